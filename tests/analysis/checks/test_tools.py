import pytest

from inspector.analysis.checks.passages import Passage
from inspector.analysis.checks.tools import tool_notes


@pytest.mark.parametrize(
    ("description", "lacking"),
    [
        ("", "what it does, when to use it, when not to or what it returns"),
        ("Refund one order.", "when to use it, when not to or what it returns"),
        ("Look up a rate. Must be called for every quote.", "when not to"),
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


def test_tools_that_lack_the_same_share_a_note():
    (note,) = tool_notes(Passage(f"t{n}", "Do it.") for n in range(8))
    assert '"t4" and 3 more' in note.message
