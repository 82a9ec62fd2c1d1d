import pytest

from inspector.model.environment import Options
from inspector.model.errors import InputError
from inspector.model.layers import layers_of
from inspector.sources.open_source import OpenSource
from tests.support.registries import CORE, section, turns, write


def test_each_turn_appends_to_the_one_before_and_shares_its_parts(project, env):
    path = write(project, CORE, turns({}, {}, {}))
    first, _, third = OpenSource(str(path), env).read().requests
    assert (first.messages.length, third.messages.length) == (1, 5)
    assert third.messages.shared_length(first.messages) == 1
    assert third.system[0] is first.system[0]


def test_a_turn_overrides_the_user_from_then_on(project, env):
    path = write(project, section("a", "{{v}}"), turns({}, {"v": "turn"}, {}), variables={"v": ""})
    timeline = OpenSource(str(path), env, Options(variables={"v": "user"})).read()
    assert [one.system[0].body()["text"] for one in timeline.requests] == ["user", "turn", "turn"]


def test_a_layer_says_when_it_has_gone_stale(project, env):
    kept = section("a", "{{v}}", freeze=True, version=2, note="Why")
    path = write(project, kept, turns({}, {"v": "b"}, {}, {"v": "a"}), variables={"v": "a"})
    labels = [layers_of(one)[0].label for one in OpenSource(str(path), env).read().requests]
    stale = "frozen, stale since turn 2"
    assert [label.detail for label in labels] == ["frozen", stale, stale, "frozen"]
    assert (labels[0].version, labels[0].note) == ("2", "Why")


def test_a_file_that_is_still_missing_is_watched(project, env):
    open_source = OpenSource(str(write(project, section("a", file="sub/a.md"))), env)
    with pytest.raises(InputError, match=r'toml:2: file "sub/a.md" of section "a"'):
        open_source.read()
    assert str(project / "sub" / "a.md") in open_source.watched.files


def test_what_is_assumed_or_amiss_is_said(project, cli):
    path = write(project, section("a", "A", locked="sha256:"), model="")
    model, lock = cli.json("layers", path, "--count", "none")["notices"]
    assert ("names no model" in model, '"a" has changed' in lock) == (True, True)
    assert 'unknown variable "who"' in cli.run("layers", path, "--set", "who=Bo", status=2)


def test_a_registry_of_section_patterns_alone_can_be_checked(project, cli):
    assert cli.json("check", write(project, section("a", match="# A")))["findings"] == []
    assert "no [[section]]" in cli.run("check", write(project), status=2)


def test_the_loser_of_a_conflict_is_shown_as_skipped(project, cli):
    path = write(project, section("a", "A", priority=1, conflicts="b"), section("b", "B"))
    said = '"b" is skipped: it conflicts with "a", which has a higher priority.'
    assert said in cli.run("layers", path, "--count", "none")


def test_a_value_that_misses_a_condition_by_its_spelling_is_named(project, cli):
    path = write(project, CORE, section("s", "S", when={"role": "main"}), variables={"role": "x"})

    def notices(role):
        return cli.json("layers", path, "--count", "none", "--set", f"role={role}")["notices"]

    assert notices("Main") == ['role is "Main", so a `when` that asks for "main" is not met.']
    assert notices("main") == notices("reader") == []
