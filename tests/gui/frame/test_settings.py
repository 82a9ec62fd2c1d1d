from pathlib import Path

import pytest
from msgspec.structs import replace

from inspector.formats.settings import load_settings, settings_file
from inspector.gui.frame.settings import SettingsDialog
from tests.support.window import choose, start_session


@pytest.fixture
def window(open_window, project):
    return open_window(project)


def test_a_pasted_configuration_folder_brings_its_sessions(window, env, project, home, settle):
    start_session(replace(env, variables={"CLAUDE_CONFIG_DIR": str(home / "work")}), project)
    assert not window.state.listing.sessions
    choose(window, "Settings…")
    dialog = window.findChild(SettingsDialog)
    dialog.folder.setText(' "~/work" ')
    dialog.save.click()
    settle()
    assert Path(load_settings().client_config_folder) == home / "work"
    assert [session.title for session in window.state.listing.sessions] == ["Session first"]


@pytest.mark.parametrize(
    ("typed", "said"), [("~/absent", "no such program"), ("bin/x", "full path")]
)
def test_a_wrong_path_is_named_and_not_saved(window, typed, said):
    choose(window, "Settings…")
    dialog = window.findChild(SettingsDialog)
    dialog.client.setText(typed)
    dialog.save.click()
    assert said in dialog.problem.detail.text()
    assert not settings_file().exists()


def test_settings_that_cannot_be_read_are_not_written_over(window):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text('{"version": 99}')
    choose(window, "Settings…")
    assert window.findChild(SettingsDialog) is None
    assert "newer Prompt Inspector" in window.messages.error.detail.text()
