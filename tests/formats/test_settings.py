import pytest

from inspector.clients import configured_environment
from inspector.formats.settings import AppSettings, load_settings, save_settings, settings_file
from inspector.model.errors import InputError

VERSION_1 = '{\n"version": 1,\n"client_config_folder": "~/配置",\n"client_path": "/opt/c"\n}\n'


def stored(text, **how):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(text, **{"encoding": "utf-8"} | how)
    return load_settings()


def test_what_is_saved_is_loaded():
    assert load_settings() == AppSettings()
    save_settings(AppSettings(client_path="/opt/claude"))
    assert load_settings().client_path == "/opt/claude"


@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_version_1_opens_however_it_was_saved(how):
    settings = stored(VERSION_1, **how)
    assert (settings.client_config_folder, settings.client_path) == ("~/配置", "/opt/c")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "fix or delete"), ('{"client_path": 3}', "client_path"), ('{"version": 2}', "upgrade")],
)
def test_a_bad_file_is_refused_and_kept(text, cause):
    with pytest.raises(InputError, match=cause):
        stored(text)
    assert settings_file().read_text() == text


def test_the_variable_wins_over_the_setting(home, monkeypatch):
    settings = AppSettings(client_config_folder="~/c")
    assert configured_environment(settings).variables["CLAUDE_CONFIG_DIR"] == str(home / "c")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/set")
    assert configured_environment(settings).variables["CLAUDE_CONFIG_DIR"] == "/set"
