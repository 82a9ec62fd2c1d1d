import re

import pytest

from inspector.model.environment import Options
from inspector.sources.open_source import OpenSource
from tests.support.registries import section, system, tool, write


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def provide(project, env):
    def provide(provider, **options):
        path = write(project, section("p", provider=provider))
        provide.timeline = OpenSource(str(path), env, Options(**options)).read()
        return "".join(part.body()["text"] for part in provide.timeline.turn().system)

    return provide


def test_guides_and_deferred_names_are_those_of_enabled_tools(project):
    entries = (
        tool("a", guide="Guide for {{role}}."),
        tool("b", guide="Second guide.", deferred=True),
        tool("c", guide="Hidden.", deferred=True, when={"role": "other"}),
        section("guides", provider="tool-guides"),
        section("names", provider="deferred-tools"),
    )
    guides, names = system(write(project, *entries, variables={"role": "main"}))
    assert guides == "Guide for main.\n\nSecond guide."
    assert names.split("\n")[1:] == ["- b"]


def test_the_clock_and_the_environment(provide, project):
    assert re.fullmatch(r"Today's date is \d{4}-\d\d-\d\d\.", provide("date"))
    assert re.search(r"\dT\d\d:\d\d:\d\d", provide("time"))
    assert f"Working folder: {project}\n" in provide("environment")


def test_instructions_load_as_in_the_client(provide, project, home):
    put(project, {"CLAUDE.md": "Ours.<!-- x -->\n@more.md", "more.md": "Imported."})
    put(project.parent, {"CLAUDE.md": "Above."})
    put(home, {".claude/CLAUDE.md": "Personal.\n@~/notes.md", "notes.md": "Noted."})
    words = re.findall(r"^\w+(?=\.)", provide("instructions"), re.MULTILINE)
    assert words == ["Personal", "Noted", "Above", "Ours", "Imported"]
    assert provide.timeline.notices == ()
    assert str(project / "more.md") in provide.timeline.watched.files


def test_the_users_own_memory_and_skills_need_no_flag(provide, project, home):
    key = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    files = {f"projects/{key}/memory/MEMORY.md": "Likes tabs.", "skills/mine/SKILL.md": "Steps"}
    put(home / ".claude", files)
    assert provide("memory").endswith("Likes tabs.")
    assert provide("skills").endswith("- mine")


@pytest.mark.parametrize(
    ("provider", "link"),
    [
        ("instructions", "CLAUDE.md"),
        ("instructions", "CLAUDE.local.md"),
        ("instructions", "../CLAUDE.md"),
        ("minimal-instructions", "../CLAUDE.md"),
        ("minimal-instructions", ".claude/rules/a.md"),
        ("agents", ".claude/agents/a.md"),
    ],
)
def test_a_link_that_leads_outside_needs_the_flag(provide, project, home, provider, link):
    put(home, {".claude/private.md": "---\nname: Private\n---\nPrivate"})
    (project / link).parent.mkdir(parents=True, exist_ok=True)
    (project / link).symlink_to(home / ".claude/private.md")
    assert provide(provider) == ""
    assert "--allow-outside" in provide.timeline.notices[0]
    assert "Private" in provide(provider, allow_outside=True)


def test_a_project_cannot_move_the_memory_to_a_file_outside(provide, project, home):
    put(home, {"diary/MEMORY.md": "Private"})
    put(project, {".claude/settings.json": '{"autoMemoryDirectory": "~/diary"}'})
    assert provide("memory") == ""
    assert provide("memory", allow_outside=True).endswith("Private")


def test_skills_and_agents_are_listed_by_their_front_matter(provide, project):
    files = {
        "skills/b/SKILL.md": "\ufeff---\r\nname: ship\r\ndescription: When: done\r\n---\r\nSteps",
        "skills/a/SKILL.md": "No front matter",
        "skills/notes.txt": "Not a skill",
        "agents/critic.md": "---\ndescription: >\n  Finds\n  faults.\n---\n",
    }
    put(project / ".claude", files)
    assert provide("skills") == "Available skills:\n- a\n- ship: When: done"
    assert provide("agents") == "Available agents:\n- critic: Finds faults."


def test_minimal_instructions_go_from_the_root_down_then_rules_by_name(provide, project):
    put(project.parent, {"CLAUDE.md": "1"})
    rules = {"b.md": "4", "a.md": "3", "c.txt": "5", "deep/d.md": "6"}
    put(project, {"CLAUDE.md": "2"} | {f".claude/rules/{name}": t for name, t in rules.items()})
    assert re.findall(r"^\d$", provide("minimal-instructions"), re.MULTILINE) == [*"1234"]


def test_whole_line_includes_are_expanded_in_place(provide, project, home):
    lines = ["A", "@./sub/b.md", "  @~/c.md ", f"@{project}/d.md", "See @./d.md", "@d.md", "Z"]
    put(project, {"CLAUDE.md": "\n".join(lines), "sub/b.md": "B\n@./../d.md\n", "d.md": "D"})
    put(home, {"c.md": "C"})
    text = provide("minimal-instructions", allow_outside=True)
    assert text.split("\n")[2:] == ["A", "B", "D", "C", "D", "See @./d.md", "@d.md", "Z"]
    assert "<!-- include outside the registry's folder: ~/c.md -->" in provide(
        "minimal-instructions"
    )


def test_includes_stop_at_depth_five(provide, project):
    put(project, {"CLAUDE.md": "@./1.md"} | {f"{n}.md": f"{n}\n@./{n + 1}.md" for n in range(1, 8)})
    lines = provide("minimal-instructions").split("\n")[2:]
    assert lines == [*"12345", "<!-- include deeper than 5 levels: ./6.md -->"]


def test_a_missing_include_is_marked_and_watched(provide, project):
    put(project, {"CLAUDE.md": "@./gone.md"})
    assert provide("minimal-instructions").endswith("<!-- include not found: ./gone.md -->")
    assert str(project / "gone.md") in provide.timeline.watched.files


def test_includes_cannot_multiply_without_limit(project, cli):
    put(
        project,
        {"CLAUDE.md": "@./1.md"} | {f"{n}.md": f"@./{n + 1}.md\n" * 50 for n in range(1, 6)},
    )
    path = write(project, section("p", provider="minimal-instructions"))
    assert "more includes than the limit" in cli.run("layers", path, status=2)
