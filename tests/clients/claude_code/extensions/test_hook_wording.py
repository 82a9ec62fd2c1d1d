"""What is said of a hook whose matcher is ignored, or whose command needs bash."""

import sys

import pytest

from inspector.clients.claude_code.extensions import hook_failures
from inspector.clients.claude_code.extensions.advice import advise
from inspector.clients.reasons import PathFormatter
from tests.support.extensions import hook_settings, predict_files


def predict(event, command, matcher=None):
    return predict_files({".claude/settings.json": hook_settings(event, command, matcher)})


@pytest.mark.parametrize(
    ("event", "ending"),
    [
        ("UserPromptSubmit", "every time, as that event ignores matchers."),
        ("Stop", "every time, as that event ignores matchers."),
        ("SubagentStop", 'if that matches "deploy".'),
    ],
)
def test_an_ignored_matcher_is_not_called_a_condition(event, ending):
    (hook,) = predict(event, "true", "deploy").extensions.items
    said = advise(hook, PathFormatter("/w", "/home/u")).explanation
    assert said == f"It runs on {event} {ending}"


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the shell is bash.")
@pytest.mark.parametrize(
    ("command", "needs_bash"),
    [
        ("source .venv/bin/activate && ruff check", True),
        ("cd api && source env.sh; make", True),
        ('if [[ -n "$CI" ]]; then make; fi', True),
        ("bash -c 'cd api; source env.sh && [[ -f a ]]'", False),
        ("bash <<END\ntrue; source env.sh\nEND", False),
        ("source env.sh || . ./env.sh", False),
        (". .venv/bin/activate && ruff check source", False),
    ],
)
def test_a_command_that_needs_bash_is_a_warning(command, needs_bash):
    found = [(one.rule, one.severity) for one in predict("Stop", command).checks().findings()]
    assert found == [("needs-bash", "warning")] * needs_bash


@pytest.mark.parametrize("word", ["source", "[["])
def test_a_word_of_bash_is_not_taken_for_a_program_to_install(word):
    error = f"/bin/sh: 1: {word}: not found"
    failed = hook_failures.failure("Stop", f"{word} x", 127, error)
    for cause in (failed, hook_failures.missing_program(error)):
        assert (cause.variant, cause.detail) == ("bash", word)
