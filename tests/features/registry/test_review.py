import pytest

from inspector.features.registry.results import LeftOut, Variable
from inspector.features.registry.review import RegistryReviewer
from inspector.features.registry.text import sharing_verdict
from inspector.model.environment import Options
from inspector.sources.registry.source import Stale
from inspector.tokens.counter import TokenCounter
from tests.support.registries import CORE, section, tool, turns, write

WHO = section("who", "For {{who}}")
SHORT = section("short", "Be brief.", breakpoint=True)


def test_the_outline_of_a_turn(project, env):
    entries = (
        tool("t", when={"role": ["lead", "scout"]}),
        section("a", "At {{n}}", freeze=True, conflicts="b", priority=1),
        section("b", "B", breakpoint=True),
        turns({}, {"n": 2}, {"n": 3}),
    )
    path = write(project, *entries, variables={"role": "main", "n": 1, "on": False})
    design = RegistryReviewer(str(path), env, Options())
    outline = design.outline(99)
    assert outline.variables == (
        Variable("role", "main", ("main", "lead", "scout"), False, None),
        Variable("n", "1", (), False, (3, "3")),
        Variable("on", "false", (), True, None),
    )
    assert outline.left_out == (
        LeftOut("t", "tool", 'role is "main", not "lead" or "scout"', 3, False),
        LeftOut("b", "section", 'it conflicts with "a", which has a higher priority', 13, True),
    )
    assert outline.stale == (Stale("a", 2, "At 3"),)
    assert design.outline(1).stale == ()


@pytest.mark.parametrize(
    ("entries", "who", "shared", "detail"),
    [
        ([CORE, WHO], "Bo", True, "up to “core”. They first differ at “who”."),
        ([CORE, WHO], "Ada", None, "another user"),
        ([WHO, CORE], "Bo", False, "They first differ at “who”, before any breakpoint"),
        ([SHORT, WHO], "Bo", False, "too short to cache"),
        ([WHO], "Bo", False, "both need a breakpoint"),
    ],
)
def test_whether_two_users_share_a_cache(project, env, entries, who, shared, detail):
    path = write(project, *entries, variables={"who": "Ada"}, cache_messages=True)
    other = {"who": who, "since_removed": "x"}
    verdict = sharing_verdict(
        RegistryReviewer(str(path), env, Options()).against(other, 1, TokenCounter("quick").measure)
    )
    assert verdict.shared is shared
    assert detail in verdict.detail


def test_its_hashes_are_those_of_the_command_line(project, env, cli):
    path = write(project, CORE, WHO, variables={"who": "Ada"})
    second = (
        RegistryReviewer(str(path), env, Options())
        .against({"who": "Bo"}, 1, TokenCounter("none").measure)
        .second
    )
    answer = cli.json("layers", path, "--set", "who=Bo", "--count", "none")
    assert (second.full, second.prefixes[0].hash) == (
        answer["hash"],
        answer["breakpoints"][0]["prefix_hash"],
    )
