"""What each bundled example sets out to show."""

import shutil
from itertools import groupby
from pathlib import Path

import pytest

from inspector.features.registry.examples import example_copy, examples
from inspector.util.resources import resource
from tests.support.registries import NAME


class Example:
    def __init__(self, cli, folder, name):
        shutil.copytree(resource("examples", name), folder, dirs_exist_ok=True)
        self.cli, self.folder = cli, folder

    def ask(self, command, *flags, status=0, **values):
        sets = [word for name, value in values.items() for word in ("--set", f"{name}={value}")]
        return self.cli.json(command, self.folder / NAME, *flags, *sets, status=status)

    def layers(self, *flags, **values):
        return {one["name"]: one for one in self.ask("layers", *flags, **values)["layers"]}

    def text(self, name, *flags, **values):
        return self.layers(*flags, **values)[name]["text"]

    def tools(self, **values):
        return [tool["name"] for tool in self.ask("export", "--as", "request", **values)["tools"]]

    def hashes(self, **values):
        answer = self.ask("layers", **values)
        return answer["breakpoints"][0]["prefix_hash"], answer["hash"]

    def misses(self, **values):
        turns = self.ask("turns", **values)["turns"]
        assert turns[0]["predicted"]["write"], "the example is too short to be cached"
        return {one["turn"]: one["change"]["layer"] for one in turns if one["miss"]}

    def rules(self, status=0, **values):
        return [one["rule"] for one in self.ask("check", status=status, **values)["findings"]]

    def edit(self, old, new, file=NAME):
        text = (self.folder / file).read_text(encoding="utf-8")
        assert text.count(old) == 1
        (self.folder / file).write_text(text.replace(old, new), encoding="utf-8")


def opening(name):
    return pytest.fixture(lambda cli, project: Example(cli, project, name))


six, four = opening("six-layer"), opening("four-tier")
fragments, minimal = opening("fragments"), opening("minimal-agent")


def bands(layers):
    return [
        group
        for group, _ in groupby(
            one["group"] for one in layers.values() if one["tier"] != "messages"
        )
    ]


@pytest.mark.parametrize("name", ["starter", "four-tier", "fragments", "minimal-agent"])
def test_it_passes_every_check_and_never_misses(cli, project, name):
    example = Example(cli, project, name)
    assert (example.rules(), example.misses()) == ([], {})


def test_an_opened_example_is_a_copy_that_keeps_edits(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project))
    assert [one.name for one in examples()] == [
        "six-layer",
        "four-tier",
        "fragments",
        "minimal-agent",
    ]
    path = Path(example_copy("minimal-agent"))
    assert not path.is_relative_to(resource())
    assert (path.parent / ".claude" / "rules" / "testing.md").exists()
    path.write_text("# Mine")
    assert Path(example_copy("minimal-agent")).read_text() == "# Mine"


def test_six_layers_and_a_seventh_for_a_coordinator(six):
    layers = six.layers()
    assert bands(layers) == [
        "Tools", "Default prompt: static", "Default prompt: dynamic", "CLAUDE.md", "Permissions",
        "Extensions", "Appended prompt", "Default prompt: uncached",
    ]  # fmt: skip
    default = [name for name, one in layers.items() if one["group"].startswith("Default")]
    assert default == [
        "intro", "system", "tasks", "actions", "tools", "tone", "efficiency",
        "session guidance", "memory", "environment", "language", "MCP instructions", "scratchpad",
        "result clearing", "token budget",
    ]  # fmt: skip
    assert set(bands(six.layers(coordinator="true"))) - set(bands(layers)) == {"Coordinator"}


def test_six_layer_scopes(six):
    def scopes(**values):
        answer = six.ask("layers", **values)
        names = [layer["name"] for layer in answer["layers"]]
        return [(one["scope"], names[one["after"] + 1]) for one in answer["breakpoints"]]

    assert scopes() == [("global", "session guidance"), ("org", "token budget")]
    assert scopes(boundary="false") == [("org", "token budget")]
    assert "scope" not in str(six.ask("export", "--as", "request"))


def test_six_layer_computes_memory_once_and_the_budget_each_turn(six):
    first, last = six.layers("--turn", 1), six.layers()
    assert first["memory"]["text"] == last["memory"]["text"]
    assert first["token budget"]["text"] != last["token budget"]["text"]


def test_six_layer_deferred_tools_are_names_only(six):
    layers = six.layers("--turn", 1)
    assert layers["edit_notebook"]["tokens"] == 0
    assert "- edit_notebook\n" in layers["deferred tools"]["text"]
    assert "Jupyter" not in layers["deferred tools"]["text"]


def test_six_layer_variants(six):
    shells = {
        six.text("shell", **v)
        for v in ({}, {"os": "macos"}, {"os": "windows"}, {"sandbox": "false"})
    }
    assert len(shells) == 4
    assert len({six.hashes(audience=one)[0] for one in ("internal", "external", "autonomous")}) == 3


def test_six_layer_custom_prompt_replaces_the_default(six):
    assert bands(six.layers(custom_prompt="Be brief.")) == [
        "Tools", "Custom prompt", "CLAUDE.md", "Permissions", "Extensions", "Appended prompt",
    ]  # fmt: skip


def test_six_layer_server_breaks_the_cache_only_from_the_system_prompt(six):
    assert list(six.misses()) == [3]
    assert six.misses()[3] == "MCP instructions"
    assert six.rules() == ["changes-mid-session"]
    assert "tracker" in six.text("MCP reminder", mcp_in="reminder")
    assert (six.misses(mcp_in="reminder"), six.rules(mcp_in="reminder")) == ({}, [])


@pytest.mark.parametrize(
    ("role", "tools", "guided"),
    [
        ("main", ["search_trains", "book_ticket"], [True, True, False]),
        ("coordinator", ["delegate"], [False, False, True]),
        ("subagent", ["search_trains"], [True, False, False]),
    ],
)
def test_four_tier_roles_have_their_own_tools_and_guides(four, role, tools, guided):
    assert four.tools(role=role) == tools
    guides = four.text("tool guides", role=role)
    assert [word in guides for word in ("search_trains", "book_ticket", "brief")] == guided
    assert four.rules(role=role) == []


def test_four_tiers_with_one_skill_skipped(four):
    layers = four.layers()
    assert bands(layers) == ["Tools", "1 Persona", "2 Capabilities", "3 Context", "4 Per turn"]
    assert [name for name in layers if name.startswith("skill")] == ["skill: lowest fare"]


def test_four_tier_core_is_locked_and_the_manner_is_not(four):
    four.edit("then one fallback", "then two fallbacks")
    assert four.rules() == []
    four.edit("small company", "large company", "core.md")
    assert four.rules(status=1) == ["locked-section-changed"]


def test_four_tier_versions_and_notes_show_in_a_diff(four):
    four.edit("then one fallback", "then two fallbacks")
    four.edit('version = "3"', 'version = "4"')
    said = four.cli.run("diff", resource("examples", "four-tier", NAME), four.folder / NAME)
    assert "4" in said.partition("ersion")[2][:12]
    assert "opened with a greeting" in said


def test_four_tier_time_on_top_loses_the_cache_each_turn(four):
    assert four.misses(time_at="top") == {2: "time on top", 3: "time on top"}
    assert four.rules(status=1, time_at="top")[0] == "volatile-before-breakpoint"


def test_fragments_two_users_share_a_prefix_unless_the_environment_comes_first(fragments):
    ada, bo = (fragments.hashes(cwd=cwd) for cwd in ("/ada", "/bo"))
    assert (ada[0] == bo[0], ada[1] == bo[1]) == (True, False)
    ada, bo = (fragments.hashes(cwd=cwd, environment="first") for cwd in ("/ada", "/bo"))
    assert ada[0] != bo[0]


def test_fragments_dynamic_to_user_keeps_the_prefix(fragments):
    prefix, _ = fragments.hashes()
    fragments.edit("dynamic_to_user = false", "dynamic_to_user = true")
    assert fragments.layers()["environment"]["tier"] == "messages"
    assert fragments.hashes()[0] == prefix


def test_fragments_freezing_keeps_the_cache_across_a_branch_switch(fragments):
    assert fragments.text("git") == "Git branch: main"
    fragments.edit("\nfreeze = true", "\nfreeze = false")
    assert fragments.misses() == {3: "git"}


def test_minimal_agent_layout(minimal):
    layers = minimal.layers()
    assert bands(layers) == ["Tools", "Static core", "Dynamic block"]
    assert "release: Tag a version" in layers["skills"]["text"]
    assert "reviewer: Reads a change" in layers["agents"]["text"]
    for name in ("CLAUDE.md", "date"):
        assert layers[name]["group"] == "First message"
        assert layers[name]["text"].startswith("<system-reminder>\n")


def test_minimal_agent_expands_includes_and_then_adds_rules(minimal):
    text = minimal.text("CLAUDE.md")
    pieces = (
        "Tide tables",
        "chart datum",
        "circular include",
        "include not found",
        "published tides",
    )
    places = [text.index(piece) for piece in pieces]
    assert places == sorted(places)
