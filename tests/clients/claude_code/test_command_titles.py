import pytest

from inspector.clients import client_by_id
from tests.support.spending import start_session, talk

SHIP = "<command-message>ship</command-message>\n<command-name>/ship</command-name>"
CLEAR = "<command-name>/clear</command-name>\n<command-message>clear</command-message>"


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        (SHIP, "/ship"),
        (f"{SHIP}\n<command-args>if a < b</command-args>", "/ship if a < b"),
        (CLEAR, "A private question, number 0."),
    ],
)
def test_a_typed_command_that_sends_a_prompt_is_the_title(home, project, env, typed, title):
    writer = start_session(home, project, "one")
    writer.prompt(typed)
    talk(writer, 1)
    (session,) = client_by_id(None).session_finder(str(project), env).sessions()
    assert session.title == title
