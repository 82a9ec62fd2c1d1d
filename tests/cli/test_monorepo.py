"""Answers and fixes in a repository with packages, dependencies and samples."""

import json

import pytest

from tests.support.loading import write

SETTINGS = ".claude/settings.json"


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
        ("Edit", ".claude/hooks/lint.py", "not-imported"),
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
