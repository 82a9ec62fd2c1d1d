import pytest

from inspector.diff.text import in_brief, remarks, what_changed
from tests.support.comparisons import compared, request, tool


def said(old, new):
    shown = compared(*(request(system="# Rules\n" + words) for words in (old, new)), "none")
    return what_changed(shown.difference)


def test_the_layer_the_place_and_the_words():
    assert said("Use tabs.\nMore.", "Use spaces.\nMore.") == (
        "The layer “Rules” changed at line 2, column 5: “Use tabs.” became “Use spaces.”."
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("a b", "a\u00a0b", "U+0020 space → U+00A0 no-break space"),
        ("ab", "a\u200bb", "“a‹U+200B›b”"),
        ("a\nb", "a\r\nb", "line break → carriage return"),
        ("a", "a ", "end of the text → U+0020 space"),
        ("a", "a\n", "“a” became “a↵”"),
        ("a", "a\nUse tabs.\nMore.", "“a” became “a↵Use tabs.”"),
        ("a\n\nUse tabs.", "a", "“a↵↵Use tabs.” became “a”"),
        ("a\nb", "a c\nb", "“a↵” became “a c”"),
        ("cat", "c\u0430t", "U+0430 cyrillic small letter a"),
        ("a", "a\x1b[2J", "‹U+001B›[2J"),
    ],
)
def test_what_cannot_be_seen_is_named(old, new, words):
    assert words in said(old, new)


def test_a_change_of_order_alone_is_named_as_such():
    shown = compared(*(request(tools=list(map(tool, names))) for names in ("ab", "ba")), "none")
    assert in_brief(shown.difference) == "the tools changed order, starting with b"
    turned = tool("a")
    turned["input_schema"] = dict(reversed(turned["input_schema"].items()))
    shown = compared(request(tools=[tool("a")]), request(tools=[turned]), "none")
    assert what_changed(shown.difference).startswith("The tool a changed only in the order of its")
    assert remarks(shown.leading_change) == ["It changed only in the order of its keys."]


def test_a_model_switch_names_both():
    shown = compared(request(), request(model="claude-haiku-4-5"), "none")
    assert "Sonnet 4.5 to " in what_changed(shown.difference)
    assert what_changed(shown.difference).endswith("Haiku 4.5.")
