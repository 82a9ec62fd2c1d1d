import pytest

from inspector.formats.settings import (
    Preferences,
    load_preferences,
    preferences_file,
    preferred_host,
    save_preferences,
)
from inspector.model.errors import InputError

VERSION_1 = '{\n"version": 1,\n"client_config_folder": "~/配置",\n"client_path": "/opt/c"\n}\n'


def stored(text, **how):
    preferences_file().parent.mkdir(parents=True, exist_ok=True)
    preferences_file().write_text(text, **{"encoding": "utf-8"} | how)
    return load_preferences()


def test_what_is_saved_is_loaded():
    assert load_preferences() == Preferences()
    save_preferences(Preferences(client_path="/opt/claude"))
    assert load_preferences().client_path == "/opt/claude"


@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_version_1_opens_however_it_was_saved(how):
    preferences = stored(VERSION_1, **how)
    assert (preferences.client_config_folder, preferences.client_path) == ("~/配置", "/opt/c")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "mend or delete"), ('{"client_path": 3}', "client_path"), ('{"version": 2}', "upgrade")],
)
def test_a_bad_file_is_refused_and_kept(text, cause):
    with pytest.raises(InputError, match=cause):
        stored(text)
    assert preferences_file().read_text() == text


def test_the_variable_wins_over_the_setting(home, monkeypatch):
    preferences = Preferences(client_config_folder="~/c")
    assert preferred_host(preferences).env["CLAUDE_CONFIG_DIR"] == str(home / "c")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/set")
    assert preferred_host(preferences).env["CLAUDE_CONFIG_DIR"] == "/set"
