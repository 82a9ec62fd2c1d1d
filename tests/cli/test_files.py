import os

import pytest

from inspector.clients.claude_code.versions import MEASURED_VERSION
from tests.support.loading import write
from tests.support.sessions import chat, new_session

FILES = {
    "CLAUDE.md": "<!-- aside -->\nUse tabs, @alice. @docs/style.md\n",
    "docs/style.md": "Keep functions short.\n",
    "api/CLAUDE.md": "Validate input.\n",
    "web/CLAUDE.md": "Use hooks.\n",
    "AGENTS.md": "For every tool.\n",
}


def test_json_has_the_three_lists(cli, project):
    write(project, FILES)
    answer = cli.json("files", project, "--count", "quick", "--read", "api/new.py")
    start = [(row["path"], row["kind"], row["text"], row["cut"]) for row in answer["start"]]
    assert start == [
        (str(project / "CLAUDE.md"), "project", "Use tabs, @alice. @docs/style.md", False),
        (str(project / "docs/style.md"), "import", "Keep functions short.", False),
    ]
    assert [row["text"] for row in answer["after_reads"]] == ["Validate input.\n"]
    skipped = {row["reason"]: row for row in answer["skipped"]}
    assert skipped.keys() == {"nested-not-read", "agents-md-shadowed", "import-missing"}
    assert skipped["nested-not-read"]["waiting"]
    assert "@AGENTS.md" in skipped["agents-md-shadowed"]["fix"]
    assert skipped["agents-md-shadowed"]["tokens"] is None
    assert all(2 < row["tokens"] < 30 for row in (*answer["start"], skipped["nested-not-read"]))


def test_no_counting_gives_null_tokens(cli, project):
    write(project, FILES)
    answer = cli.json("files", project, "--count", "none")
    assert answer["counter"] == "none"
    assert {row["tokens"] for row in answer["start"]} == {None}


def test_client_flags_follow_two_hyphens(cli, project):
    write(project, FILES)
    answer = cli.json("files", project, "--count", "none", "--", "--setting-sources", "user")
    assert answer["start"] == []
    assert answer["skipped"][0]["reason"] == "source-disabled"


def test_the_table_gives_cause_fix_and_measured_version(cli, project):
    write(project, FILES | {".claude/settings.json": "{,}", ".claude/rules/\x1b[2J.txt": "A"})
    shown = cli.run("files", project, "--count", "none")
    for words in (
        "Sent at the start: 2 files",
        "Waiting for a read: 2 files",
        "AGENTS.md: Hidden by a CLAUDE.md file [agents-md-shadowed]",
        f"@AGENTS.md >> {project}/CLAUDE.md",
        "probably by accident: @alice.",
        "ignores all of .claude/settings.json",
        MEASURED_VERSION,
    ):
        assert words in shown
    assert "\x1b" not in shown


def test_the_version_of_the_newest_session_in_any_project_applies(cli, project, env, tmp_path):
    (project / "AGENTS.md").write_text("Use tabs.")
    writer, older = new_session(env, project)
    chat(writer, 1)
    os.utime(older, (0, 0))
    assert cli.json("files", project)["notices"] == []
    writer, transcript = new_session(env, tmp_path / "other")
    chat(writer, 1)
    transcript.write_text(transcript.read_text().replace(MEASURED_VERSION, "2.1.280") + '{"half')
    answer = cli.json("why", project, "--file", "AGENTS.md")
    assert (answer["verdict"], answer["reason"]) == ("never", "older-version")
    said = ["On Claude Code 2.1.280, which you last used, AGENTS.md is not read."]
    assert answer["notices"] == cli.json("files", project)["notices"] == said
    assert cli.json("why", project, "--file", "AGENTS.md", "--session", older)["notices"] == []


def test_bad_input_is_refused(cli, project):
    assert "no such folder" in cli.run("files", project / "gone", status=2)
    (project / "report.json").write_text("{}")
    assert "takes a project's folder" in cli.run("files", project / "report.json", status=2)
    assert "--settings" in cli.run("files", project, "--", "--settings", "gone.json", status=2)


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_file_that_arrives_garbled_has_a_note(cli, project, client):
    (project / "AGENTS.md").write_text("Use make.\n", encoding="utf-16")
    (file,) = cli.json("files", project, "--for", client)["start"]
    assert "UTF-8" in file["fix"]
    assert "garbled" in cli.run("files", project, "--for", client)


def test_a_session_in_place_of_the_folder_gets_the_right_command(cli):
    assert "--session latest" in cli.run("files", "latest", status=2)
