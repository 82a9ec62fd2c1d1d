import json

import pytest

from inspector.clients import client_by_id
from inspector.features.files.review import FileReview
from inspector.features.fixes.project import Project
from inspector.features.overview.problem import Inspection
from inspector.features.overview.problems import find_problems
from inspector.features.why.query import WhyQuery
from inspector.model.environment import Options
from inspector.model.timeline import no_progress
from inspector.tokens.counter import TokenCounter
from tests.support.spending import start_session, talk, transcript_path

COMMAND = "prettier --write ."


def define_hook(project, command):
    hooks = {"PostToolUse": [{"hooks": [{"type": "command", "command": command}]}]}
    (project / ".claude").mkdir(exist_ok=True)
    (project / ".claude" / "settings.json").write_text(json.dumps({"hooks": hooks}))


@pytest.fixture
def problems(home, project, env):
    define_hook(project, COMMAND)
    for days in (3, 2):
        session = talk(start_session(home, project, f"day-{days}", days=days), 1)
        failure = {"exitCode": 127, "stderr": "prettier: command not found"}
        session.attach(
            "hook_non_blocking_error", hookEvent="PostToolUse", command=COMMAND, **failure
        )

    def find():
        opened = Project(str(project), env, Options())
        sessions = tuple(opened.client.session_finder(str(project), env).sessions())
        return find_problems(Inspection(opened, sessions, TokenCounter("none"), no_progress))

    return find


def test_a_hook_that_failed_is_a_problem(problems):
    (problem,) = problems()
    assert (problem.place, problem.severity) == ("PostToolUse hook", "error")
    assert "prettier: command not found" in problem.message
    assert "Seen in 2 sessions" in problem.message
    assert problem.transcript.endswith("day-2.jsonl")


def test_it_is_none_once_the_hook_has_been_changed(project, problems):
    define_hook(project, "npx prettier --write .")
    assert not problems()


@pytest.mark.parametrize(("days", "severity"), [(1, "note"), (-1, "error")])
def test_it_is_minor_if_the_script_changed_after_it(home, project, problems, days, severity):
    command = "./format.sh"
    define_hook(project, command)
    (project / "format.sh").write_text("#!/bin/sh\n")
    (project / "format.sh").chmod(0o755)
    session = talk(start_session(home, project, "denied", days=days), 1)
    failure = {"exitCode": 126, "stderr": "/bin/sh: 1: ./format.sh: Permission denied"}
    session.attach("hook_non_blocking_error", hookEvent="PostToolUse", command=command, **failure)
    (problem,) = problems()
    assert problem.severity == severity
    assert ("has changed since" in problem.message) == (severity == "note")


def test_it_is_none_once_the_hook_has_worked(home, project, problems):
    session = talk(start_session(home, project, "later"), 1)
    session.attach("hook_success", hookEvent="PostToolUse", command=COMMAND)
    assert not problems()


def test_it_is_dismissed_under_the_same_key_as_on_the_instructions_tab(project, env, problems):
    (problem,) = problems()
    timeline = client_by_id(None).open_transcript(problem.transcript).read()
    review = FileReview(WhyQuery(timeline, env, TokenCounter("none"), Options()))
    (row,) = review.report.extension_rows
    assert row.problem_key == problem.key


def fork_today(home, project, name):
    copy = transcript_path(home, project, "fork")
    copy.write_bytes(transcript_path(home, project, name).read_bytes())
    talk(start_session(home, project, "fork", days=0), 1)


def test_a_failure_that_a_fork_copied_is_not_a_new_one(home, project, problems):
    (before,) = problems()
    fork_today(home, project, "day-2")
    assert [problem.message for problem in problems()] == [before.message]


def test_a_fork_does_not_bring_back_a_failure(home, project, problems):
    session = talk(start_session(home, project, "later"), 1)
    session.attach("hook_success", hookEvent="PostToolUse", command=COMMAND)
    fork_today(home, project, "day-2")
    assert not problems()
