import pytest

from inspector.cli.main import window_arguments
from inspector.model.errors import InputError


@pytest.mark.parametrize(("typed", "meant"), [("layer", "layers"), ("Costs", "cost")])
def test_a_mistyped_command_opens_no_window(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"try '{meant}'"):
        window_arguments([typed])
    (tmp_path / typed).mkdir()
    assert window_arguments([typed]).source == typed
