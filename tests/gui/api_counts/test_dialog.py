import pytest

from inspector.gui.api_counts.dialog import ApiCountDialog, count_with_api
from tests.support import counting_server as server
from tests.support.counting_server import counting_server  # noqa: F401
from tests.support.sessions import chat, new_session


@pytest.fixture
def window(api, open_window, env, project):
    writer, path = new_session(env, project)
    chat(writer, 2)
    return open_window(path)


@pytest.fixture
def ask(window, settle):
    """Gives the dialog, or None if it has closed by itself."""

    def ask():
        count_with_api(window.state, window)
        settle()
        return window.findChild(ApiCountDialog)

    return ask


def test_cancelling_the_question_sends_nothing(api, ask, shown_text, settle):
    dialog = ask()
    assert f"Send this prompt to {api.url}?" in shown_text(dialog)
    dialog.cancel.click()
    settle()
    assert api.bodies == []
    assert ask() is not None


def test_the_user_is_asked_once_and_only_the_button_sends(api, ask, window, settle, shown_text):
    window.state.selection.select_turn(1)
    ask().go.click()
    settle()
    counted = window.state.results.turn_view.counted
    assert (counted.count_method, counted.total) == ("api", server.count(api.bodies[0]))
    assert "counted by the api" in shown_text(window).lower()

    api.bodies.clear()
    window.state.selection.select_turn(2)
    settle()
    assert (window.state.results.turn_view.counted.count_method != "api", api.bodies) == (True, [])
    assert ask() is None
    assert window.state.results.turn_view.counted.count_method == "api"


def test_a_failure_keeps_the_offline_counts(api, ask, window, settle, shown_text):
    before = window.state.results.turn_view.counted.tokens
    api.override = lambda body: (529, server.error("Overloaded"))
    dialog = ask()
    dialog.go.click()
    settle()
    assert "overloaded (529)" in shown_text(dialog)
    assert window.state.results.turn_view.counted.tokens == before

    api.override = lambda body: None
    dialog.go.click()
    settle()
    assert window.state.results.turn_view.counted.count_method == "api"
