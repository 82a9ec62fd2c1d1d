import re
import sys

import pytest

from inspector.cli.output import Styled, print_table, say

CODES = re.compile(r"\x1b\[\d+m")


@pytest.fixture
def terminal(monkeypatch):
    """Call it in the test itself, since pytest replaces the output after the fixtures ran."""

    def terminal(columns):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.delenv("NO_COLOR", raising=False)

    return terminal


@pytest.mark.parametrize("command", ["layers", "turns", "sessions"])
def test_a_terminal_gets_colour_and_lines_that_fit(cli, terminal, monkeypatch, command):
    assert "\x1b" not in cli.run(command, "--demo")
    terminal(80)
    colored = cli.run(command, "--demo")
    assert CODES.search(colored)
    assert max(map(len, CODES.sub("", colored).splitlines())) <= 80
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli.run(command, "--demo")


def test_layers_fold_like_the_window_and_have_bars_on_a_terminal(cli, terminal):
    folded = cli.run("layers", "--demo", "--turn", 14)
    assert "File reads" in folded
    assert "Cache broke here: the MCP tool" in folded
    assert "█" not in folded
    assert "Read webhooks/retry.py" not in folded
    assert "Read webhooks/retry.py" in cli.run("layers", "--demo", "--all")
    terminal(100)
    assert "█" * 12 in cli.run("layers", "--demo")


def test_sentences_wrap_and_commands_stay_whole(terminal, capfd):
    terminal(20)
    say("  Fix: import it from the other file")
    say("printf @AGENTS.md >> CLAUDE.md", wrap=False)
    assert capfd.readouterr().out.splitlines() == [
        "  Fix: import it",
        "  from the other",
        "  file",
        "printf @AGENTS.md >> CLAUDE.md",
    ]


def test_coloured_text_cannot_steer_the_terminal(terminal, capfd):
    terminal(80)
    print_table(("Name",), [(Styled("\x1b[2J", "danger"),)])
    assert "\x1b" not in CODES.sub("", capfd.readouterr().out)


def test_turns_of_a_project_point_to_the_latest_session(cli, project):
    assert "try `turns latest`" in cli.run("turns", project, "--count", "quick")
    assert "turns latest" not in cli.run("turns", "--demo")
