import shlex
from importlib import import_module

import pytest

from inspector.cli.help import EXAMPLES, CommandParser
from inspector.cli.main import COMMANDS, run_command, window_arguments
from inspector.model.errors import InputError


@pytest.mark.parametrize(("typed", "meant"), [("layer", "layers"), ("Costs", "cost")])
def test_a_mistyped_command_opens_no_window(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"try '{meant}'"):
        window_arguments([typed])
    (tmp_path / typed).mkdir()
    assert window_arguments([typed]).source == typed


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_examples_that_parse(command, capsys):
    with pytest.raises(SystemExit):
        run_command(command, ["--help"])
    assert f"examples:\n  prompt-inspector {command}" in capsys.readouterr().out
    parser = CommandParser(command, "")
    import_module(f"inspector.cli.{command}").configure(parser)
    for example in EXAMPLES[command]:
        parser.parse_intermixed_args(shlex.split(example)[1:])


def test_an_option_that_does_not_apply_is_not_shown_but_is_accepted(cli, project, capfd):
    with pytest.raises(SystemExit):
        run_command("sessions", ["--help"])
    assert "--turn" not in capfd.readouterr().out
    assert cli.json("sessions", project, "--turn", 1)["sessions"] == []
