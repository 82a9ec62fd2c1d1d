"""`files --for all`, and the fix that shares one file."""

import json
from pathlib import Path

import pytest

from inspector.features.files.review import FileReview
from inspector.features.why.query import WhyQuery
from inspector.tokens.counter import TokenCounter
from tests.support.loading import write

CLIENTS = ("claude-code", "codex", "gemini")


@pytest.fixture(autouse=True)
def trusted(home, project):
    write(home, {".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"})})


def table(cli, project):
    answer = cli.json("files", project, "--for", "all")
    rows = {Path(row["path"]).relative_to(project).as_posix(): row for row in answer["files"]}
    return rows, answer


def verdicts(row):
    return [row["clients"][client]["verdict"] for client in CLIENTS]


def test_each_file_has_each_clients_verdict(cli, project):
    names = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "api/GEMINI.md", ".cursor/rules/sql.mdc")
    write(project, {name: f"The rule of {name}.\n" for name in (*names, "README.md")})
    rows, _ = table(cli, project)
    assert {name: verdicts(row) for name, row in rows.items()} == {
        "CLAUDE.md": ["sent", "never", "never"],
        "AGENTS.md": ["never", "sent", "never"],
        "GEMINI.md": ["never", "never", "sent"],
        "api/GEMINI.md": ["never", "never", "waiting"],
        ".cursor/rules/sql.mdc": ["never"] * 3,
    }
    assert rows["AGENTS.md"]["clients"]["claude-code"]["reason"] == "agents-md-shadowed"
    assert rows["AGENTS.md"]["not_told"] == ["claude-code", "gemini"]
    assert (rows[names[-1]]["not_checked"], rows[names[-1]]["not_told"]) == ("Cursor", [])
    assert "Cursor: not checked" in cli.run("files", project, "--for", "all")


@pytest.mark.parametrize("name", ["CLAUDE.md", "GEMINI.md", "AGENTS.md"])
def test_the_fix_has_every_agent_told_the_same(cli, project, name):
    write(project, {name: "Indent with tabs.\n"})
    cli.run("fix", project, "--only", table(cli, project)[1]["fix_id"], "--apply")
    rows, answer = table(cli, project)
    assert verdicts(rows["AGENTS.md"]) == ["sent"] * 3
    assert answer["fix_id"] is None
    assert "get the same instructions" in cli.run("files", project, "--for", "all")


def test_no_file_is_made_for_an_agent_that_is_not_in_use(cli, project):
    write(project, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Indent with tabs.\n"})
    cli.run("fix", project, "--only", table(cli, project)[1]["fix_id"], "--apply")
    assert sorted(path.name for path in project.iterdir()) == ["AGENTS.md", "CLAUDE.md"]


def test_equal_copies_are_no_difference(cli, project):
    write(project, dict.fromkeys(("CLAUDE.md", "AGENTS.md"), "Indent with tabs.\n"))
    rows, answer = table(cli, project)
    assert ([row["not_told"] for row in rows.values()], answer["fix_id"]) == ([[], []], None)


def test_an_agent_that_would_not_start_leaves_the_others_answered(cli, home, project):
    write(home, {".codex/config.toml": "model = "})
    write(project, {"CLAUDE.md": "Be brief.\n"})
    rows, answer = table(cli, project)
    assert verdicts(rows["CLAUDE.md"])[0] == "sent"
    assert "Codex will not start" in answer["problems"]["codex"]


def test_other_tools_files_raise_no_alarm(env, project):
    names = ("GEMINI.md", ".cursorrules", ".github/copilot-instructions.md", "AGENTS.override.md")
    write(project, dict.fromkeys(("CLAUDE.md", "CLAUDE.md.txt", *names), "Be brief.\n"))
    rows = FileReview(WhyQuery(str(project), env, TokenCounter("none"))).report.rows
    assert (len(rows), [row.name for row in rows if row.attention]) == (6, ["CLAUDE.md.txt"])
