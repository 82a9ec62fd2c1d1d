"""The ways in which the clients write a path on Windows."""

import json

import pytest

from inspector.clients.claude_code.extensions.calls import Call
from inspector.clients.claude_code.extensions.matchers import condition_holds
from inspector.clients.gemini.chats.store import cwd_of
from inspector.util.command_line import commands
from tests.support.loading import write
from tests.support.other_clients import Chat
from tests.support.systems import needs_windows

pytestmark = needs_windows


def sent(cli, project, client):
    return [one["path"] for one in cli.json("files", project, "--for", client)["start"]]


def test_codex_finds_a_trusted_project_whose_key_is_in_lower_case(cli, home, project):
    entry = f"[projects.'{str(project).lower()}']\ntrust_level = 'trusted'"
    write(home, {".codex/config.toml": entry})
    settings = 'project_doc_fallback_filenames = ["TEAM.md"]'
    write(project, {".codex/config.toml": settings, "TEAM.md": "Be brief.\n"})
    assert sent(cli, project, "codex") == [str(project / "TEAM.md")]


def test_gemini_finds_the_memory_of_a_project_that_it_stored_in_lower_case(cli, home, project):
    stored = {
        ".gemini/trustedFolders.json": json.dumps({str(project).lower(): "TRUST_FOLDER"}),
        ".gemini/projects.json": json.dumps({"projects": {str(project).lower(): "app"}}),
        ".gemini/tmp/app/memory/MEMORY.md": "Be brief.\n",
    }
    write(home, stored)
    assert sent(cli, project, "gemini") == [str(home / ".gemini/tmp/app/memory/MEMORY.md")]


def test_a_gemini_session_has_its_folders_own_letter_case(cli, home, project):
    Chat(home, project).prompt("Hello").reply("Hi", 100)
    write(home, {".gemini/tmp/app/.project_root": str(project).lower()})
    (listed,) = cli.json("sessions", project, "--for", "gemini")["sessions"]
    assert cwd_of(listed["transcript"]) == str(project)


@pytest.mark.parametrize("line", ["rm /c/app/dist/a.js", "cd /c/app && rm dist/a.js"])
def test_a_path_of_git_bash_names_its_drive(line):
    command = commands(line, r"D:\other")[-1]
    assert command.path(command.words[1]) == r"C:\app\dist\a.js"


@pytest.mark.parametrize(("drive", "holds"), [("d", True), ("c", False)])
def test_a_hooks_condition_names_a_drive_as_a_deny_rule_does(drive, holds):
    call = Call("Edit", r"src\a.py")
    assert condition_holds(f"Edit(//{drive}/app/**)", call, r"D:\app", r"C:\Users\ana") is holds


@pytest.mark.parametrize(("client", "top"), [("claude-code", "CLAUDE.md"), ("gemini", "GEMINI.md")])
@pytest.mark.parametrize("written", ["docs/a.txt.", "docs/a.txt...", "docs./a.txt"])
def test_a_dot_at_the_end_of_a_name_is_not_dropped(cli, home, project, client, top, written):
    write(home, {".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"})})
    write(project, {top: f"See @{written}\n", "docs/a.txt": "Be brief.\n"})
    files = cli.json("files", project, "--for", client)
    assert [one["path"] for one in files["start"]] == [str(project / top)]
    reasons = {one["path"]: one["reason"] for one in files["skipped"]}
    assert reasons[str(project / written)] == "import-missing"
