import pytest

from inspector.features.checks.passages import Passage
from inspector.features.checks.tool_descriptions import tool_notes


@pytest.mark.parametrize(
    ("description", "lacking"),
    [
        ("", "what it does, when to use it, when not to or what it returns"),
        ("Refund one order.", "when to use it, when not to or what it returns"),
        ("Get rate", "what it does, when to use it or when not to"),
        ("Sends a quote and returns its id. Must be called for every order.", "when not to"),
        ("Refund an order. Do not use it for gifts. Returns a receipt.", "when to use it"),
        ("Refund an order. Use it when asked, but never twice.", "what it returns"),
    ],
)
def test_what_a_description_lacks(description, lacking):
    (note,) = tool_notes([Passage("t", description)])
    assert note.severity == "note"
    assert note.message == f'Heuristic: the description of "t" seems not to say {lacking}.'


@pytest.mark.parametrize(
    "description",
    ["Refund an order. Use it when asked. Not for gifts. Returns a receipt.", "注文を返金します。"],
)
def test_a_full_description_or_another_language_gets_no_note(description):
    assert tool_notes([Passage("t", description)]) == []


def test_one_line_serves_a_look_up_unless_another_tool_reads_alike():
    tools = [Passage("grep", "Find text in the repository."), Passage("add", "Add x and y.")]
    assert tool_notes([*tools, tools[0]]) == []
    (note,) = tool_notes([*tools, Passage("search", "Find text in a repository")])
    assert '"grep", "search" seem not to say when to use it or when not to' in note.message


def test_tools_that_lack_the_same_share_a_note():
    (note,) = tool_notes(Passage(f"t{n}", "Do it.") for n in range(8))
    assert '"t4" and 3 more' in note.message
