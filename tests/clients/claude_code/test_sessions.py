import json
import subprocess
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from inspector.clients.claude_code.sessions import ClaudeCodeSessions, known_projects
from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.features.sessions.lookup import transcript_named
from tests.support.sessions import appending_to, chat, new_session


def on_day(env, cwd, name, day, turns=1):
    writer, path = new_session(env, cwd, name, start=datetime(2026, 12, day, tzinfo=UTC))
    chat(writer, turns, about=name)
    return writer, path


def listed(env, project):
    return [session.id for session in ClaudeCodeSessions(str(project), env).sessions()]


def test_newest_first_with_those_from_subfolders(env, project):
    on_day(env, project, "middle", 2)
    on_day(env, project / "api", "below", 3)
    on_day(env, project, "oldest", 1)
    assert listed(env, project) == ["below", "middle", "oldest"]


def test_a_folder_whose_name_only_looks_alike_is_left_out(env, project):
    on_day(env, project.with_name("app-api"), "sibling", 1)
    on_day(env, project / "api", "below", 1)
    assert listed(env, project) == ["below"]


def test_sessions_in_worktrees_belong_to_the_project(env, project, tmp_path):
    git = ["git", "-C", project, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    tree = tmp_path / "elsewhere"
    for command in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", tree]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    on_day(env, tree, "in-tree", 1)
    assert listed(env, project) == ["in-tree"]


def test_title_turns_and_subagents(env, project):
    writer, path = on_day(env, project, "main", 1, turns=3)
    child = path.with_suffix("") / "subagents" / "agent-1.jsonl"
    chat(TranscriptWriter(appending_to(child), str(project), sidechain=True), 2)
    meta = {"agentType": "Explore", "description": "Look"}
    child.with_suffix(".meta.json").write_text(json.dumps(meta))
    finder = ClaudeCodeSessions(str(project), env)
    (session,) = finder.sessions()
    assert (session.title, session.turns) == ("main 1", 3)
    assert [(s.title, s.agent, s.turns) for s in session.subagents] == [
        ("Explore: Look", "Explore", 2)
    ]
    writer.title("Renamed")
    chat(writer, 1)
    assert [(s.title, s.turns) for s in finder.sessions()] == [("Renamed", 4)]


def test_a_session_that_only_ran_forked_skills_opens_the_first_fork(env, project):
    writer, path = new_session(env, project, "forked")
    writer.prompt("/review")
    forks = [path.with_suffix("") / "subagents" / f"agent-{day}.jsonl" for day in (1, 2)]
    for day, fork in enumerate(forks, 1):
        start = datetime(2026, 12, day, tzinfo=UTC)
        chat(TranscriptWriter(appending_to(fork), str(project), sidechain=True, start=start), day)
    finder = ClaudeCodeSessions(str(project), env)
    (session,) = finder.sessions()
    assert (session.id, session.title, session.transcript) == ("forked", "/review", str(forks[0]))
    assert [one.turns for one in (session, *session.subagents)] == [1, 2]
    assert not list(finder.heads())


def test_a_session_that_only_ran_a_forked_skill_is_found_by_id_and_named(env, project, cli):
    name = "66666666-1111-4111-8111-111111111111"
    writer, path = new_session(env, project, name)
    writer.prompt("/review")
    fork = path.with_suffix("") / "subagents" / "agent-1.jsonl"
    chat(TranscriptWriter(appending_to(fork), str(project), sidechain=True), 1)
    # The client marks the skill's text as its own, so the fork has no prompt to take a title from.
    fork.write_bytes(fork.read_bytes().replace(b'"type":"user"', b'"type":"user","isMeta":true'))
    assert transcript_named(name[:8], str(project), env, None) == str(fork)
    assert cli.run("turns", fork).startswith("Subagent of “/review”\n")


def test_files_that_hold_no_answered_turn_are_left_out(env, project):
    _, path = on_day(env, project, "good", 1)
    new_session(env, project, "unanswered")[0].prompt("Hello?")
    path.with_name("junk.jsonl").write_bytes(b"\0\1\2\n")
    path.with_name("folder.jsonl").mkdir()
    assert listed(env, project) == ["good"]


def test_known_projects_are_those_that_still_exist(env, project):
    on_day(env, project, "a", 1)
    on_day(env, project, "b", 2)
    on_day(env, project.with_name("deleted"), "c", 3)
    assert [(known.path, known.sessions) for known in known_projects(env)] == [(str(project), 2)]


@pytest.mark.parametrize("rename", [str.swapcase, lambda _: "work"])
def test_a_folder_in_another_letter_case_or_with_a_chosen_name_is_found(env, project, rename):
    _, path = on_day(env, project, "one", 1)
    path.parent.rename(path.parent.with_name(rename(path.parent.name)))
    variables = {"CLAUDE_CONFIG_DIR": str(path.parents[2]), "CLAUDE_CODE_PROJECT_DIR_NAME": "work"}
    assert listed(replace(env, variables=variables), project) == ["one"]
