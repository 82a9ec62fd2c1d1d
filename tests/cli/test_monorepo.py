"""Answers and fixes in a repository with packages, dependencies and samples."""

import json

import pytest

from tests.support.loading import write

SETTINGS = ".claude/settings.json"
SKILL = "---\ndescription: How to ship.\n---\nShip it.\n"
AGENT = "---\nname: review\ndescription: Reviews code.\n---\nReview.\n"


def hook(command, matcher="Edit"):
    entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    return json.dumps({"hooks": {"PostToolUse": [entry]}})


def fixes(cli, project, *arguments):
    return cli.json("fix", project, "--count", "none", *arguments)["fixes"]


@pytest.mark.parametrize(
    ("matcher", "script", "reason"),
    [
        ("edit", ".claude/hooks/lint.py", "matcher-no-match"),
        ("Edit", ".claude/hooks/gone.py", "script-missing"),
        ("Edit", ".claude/hooks/lint.py", "event-not-raised"),
    ],
)
def test_a_script_has_the_fault_of_its_hook(cli, project, matcher, script, reason):
    command = f'python3 "$CLAUDE_PROJECT_DIR"/{script}'
    write(project, {SETTINGS: hook(command, matcher), ".claude/hooks/lint.py": "pass\n"})
    assert cli.json("why", project, "--file", script)["reason"] == reason
    assert "Nothing needs to change" not in cli.run("why", project, "--file", script)


@pytest.mark.parametrize(
    ("importer", "namesake", "offered"),
    [
        ("CLAUDE.md", "vendor/lib/release.md", False),
        ("CLAUDE.md", "tests/fixtures/release.md", False),
        ("CLAUDE.md", "notes/release.md", True),
    ],
)
def test_an_import_is_not_corrected_to_a_dependency(cli, project, importer, namesake, offered):
    write(project, {importer: "@docs/release.md\n", namesake: "Publish it.\n"})
    assert bool(fixes(cli, project)) == offered


def test_a_nested_agents_file_is_imported_beside_itself(cli, project):
    write(project, {"CLAUDE.md": "Be brief.\n", "db/AGENTS.md": "Append only.\n", "db/a.py": ""})
    [offered] = fixes(cli, project)
    fixes(cli, project, "--only", offered["id"], "--apply")
    assert (project / "db/CLAUDE.md").read_text().strip() == "@AGENTS.md"
    assert (project / "CLAUDE.md").read_text() == "Be brief.\n"


def severities(cli, project, status=0):
    return [one["severity"] for one in cli.json("check", project, status=status)["findings"]]


@pytest.mark.parametrize("folder", ["_archive", "Disabled", "team/old", "skills.bak"])
def test_a_skill_that_was_set_aside_stays_there(cli, project, folder):
    path = f".claude/skills/{folder}/ship/SKILL.md"
    write(project, {path: SKILL})
    assert severities(cli, project) == ["note"]
    fixes(cli, project, "--apply")
    assert (project / path).exists()


@pytest.mark.parametrize(
    ("name", "text", "harmless"),
    [
        ("notes.md", "Run ./run.sh.", True),
        ("scripts/run.sh", "cat ../notes.md", True),
        ("notes.md", "Run .claude/skills/team/ship/run.sh.", False),
        ("notes.md", "Read ../shared.md.", False),
        ("scripts/run.sh", "cd ../../../..", False),
    ],
)
def test_a_move_names_the_files_whose_paths_it_breaks(cli, project, name, text, harmless):
    folder = ".claude/skills/team/ship"
    write(project, {f"{folder}/SKILL.md": SKILL, f"{folder}/{name}": text})
    [offered] = fixes(cli, project)
    assert (name in " ".join(offered["consequences"])) != harmless


def test_a_move_that_breaks_a_path_is_not_safe(cli, project):
    write(project, {".claude/skill/ship/SKILL.md": SKILL})
    assert fixes(cli, project)[0]["safe"]
    write(project, {"CLAUDE.md": "Follow .claude/skill/ship/SKILL.md for each release.\n"})
    assert not fixes(cli, project)[0]["safe"]


@pytest.mark.parametrize("folder", ["node_modules", "tools/dist", ".venv"])
def test_a_fresh_checkout_passes_without_its_installed_programs(cli, project, folder):
    write(project, {SETTINGS: hook(f'node "$CLAUDE_PROJECT_DIR"/{folder}/lint.js')})
    assert severities(cli, project) == ["warning"]
    write(project, {f"{folder}/other.js": ""})
    assert severities(cli, project, status=1) == ["error"]


@pytest.mark.parametrize("folder", ["cli/templates/default", "test/__fixtures__/broken"])
def test_a_missing_import_in_a_sample_is_a_note(cli, project, folder):
    write(project, {f"{folder}/CLAUDE.md": "@docs/setup.md\n"})
    assert severities(cli, project) == ["note"]
    assert severities(cli, project / folder, status=1) == ["error"]


def test_a_nested_import_written_from_the_root_is_corrected(cli, project):
    write(project, {"web/CLAUDE.md": "@docs/a.md\n", "web/a.ts": "", "docs/a.md": "Add alt text."})
    fixes(cli, project, "--apply")
    assert (project / "web/CLAUDE.md").read_text() == "@../docs/a.md\n"


def test_a_list_of_tools_is_not_a_similar_instruction(cli, project):
    text = "Use npm for global tools."
    write(project, {"CLAUDE.md": text, ".claude/agents/review.md": AGENT})
    assert not cli.json("why", project, "--text", text)["placement"]["lookalikes"]


def test_a_root_rule_for_another_package_is_not_blamed_on_its_patterns(cli, project):
    rule = ".claude/rules/api.md"
    write(project, {rule: "---\npaths: api/**\n---\nUse JSON.\n", "api/a.py": "", "web/a.ts": ""})
    asked = ("why", project / "web", "--file", project / rule, "--read", project / "api/a.py")
    answer = cli.json(*asked)
    assert answer["verdict"] == "waiting"
    assert "only if that file is below the working directory" in answer["explanation"]
    assert "once Claude reads or writes a file" in answer["explanation"]
    assert "--add-dir" in answer["fix"]
    assert cli.json(*asked, "--", "--add-dir", project / "api")["verdict"] == "sent"


@pytest.fixture
def uses_submodule(project):
    modules = '[submodule "team"]\n\tpath = team\n\turl = ../team.git\n'
    files = {".git/HEAD": "", ".gitmodules": modules, "CLAUDE.md": "@team/style.md\n"}
    write(project, files | {SETTINGS: hook("bash team/lint.sh"), "docs/style.md": "Not meant.\n"})
    for link in (".claude/skills/ship", ".claude/rules/team.md"):
        (project / link).parent.mkdir()
        try:
            (project / link).symlink_to(f"../../team/{link.rpartition('/')[2]}")
        except OSError:
            pytest.skip("This account may not make links.")
    (project / "team").mkdir()
    return project


def test_a_submodule_that_is_not_checked_out_is_named_as_the_cause(cli, uses_submodule):
    findings = cli.json("check", uses_submodule)["findings"]
    assert [one["severity"] for one in findings] == ["warning"] * 4
    assert all("git submodule update" in one["fix"] for one in findings)
    assert fixes(cli, uses_submodule) == []


def test_what_a_checked_out_submodule_lacks_is_an_error(cli, uses_submodule):
    write(uses_submodule, {"team/README.md": "Shared.\n"})
    assert severities(cli, uses_submodule, status=1) == ["error"] * 4


@pytest.mark.parametrize(
    ("group", "handler", "is_ignored"),
    [
        ({"matchers": "Edit"}, {}, True),
        ({}, {"matcher": "Edit"}, True),
        ({"matcher": "Bash", "if": "Bash(git *)"}, {}, True),
        ({"matcher": "Bash", "description": "Lints."}, {"if": "Bash(ls *)"}, False),
    ],
)
def test_a_hook_whose_filter_is_ignored_gets_a_warning(cli, project, group, handler, is_ignored):
    entry = group | {"hooks": [{"type": "command", "command": "true"} | handler]}
    write(project, {SETTINGS: json.dumps({"hooks": {"PreToolUse": [entry]}})})
    assert severities(cli, project) == ["warning"] * is_ignored
    [found] = cli.json("extensions", project, "--call", "Bash(ls -l)")["extensions"]
    assert found["state"] == "fires"


def test_a_misspelt_matcher_key_is_renamed(cli, project):
    write(project, {SETTINGS: hook("true").replace("matcher", "matchers")})
    [offered] = fixes(cli, project)
    fixes(cli, project, "--only", offered["id"], "--apply")
    assert (project / SETTINGS).read_text() == hook("true")
