import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.model.errors import InputError
from inspector.util.text.query import LONGEST_QUOTATION, TextQuery
from inspector.util.text.words import lowered, sentence_around


def found(sentence, text, lenient=True):
    match = next(TextQuery(sentence).matches(text, lenient), None)
    return match and ("exact" if match.exact else "misquoted")


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("run make test before you push", "- **Run** `make test`\r\n  before you push."),
        ("Pass --force only when asked.", "Pass `--force` only when asked"),
        ("Use git-based tools", "Use `git`-based tools"),
        ("Read the style guide first.", "Read the [style guide](./docs/style.md) first."),
        ("Do not use tabs.", "Don’t use tabs."),
        ("You can't merge, and won't push", "You cannot merge, and will not push"),
        ("Keep lines short and names plain.", "> Keep lines short\n> and names plain."),
        ("Keep lines short and names plain.", "    11\tKeep lines short\n    12\tand names plain."),
        ("1. Build it. 2. Test it.", "1. Build it.\n2. Test it."),
        ("- [ ] Write the test", "- [x] Write the test"),
        ("所有注释都用中文书写。", "- 所有**注释**都用\n中文书写！"),
        ("使用pnpm安装依赖", "请使用 `pnpm` 安装依赖。"),
        ("ΟΔΟΣ İstanbul", "οδος istanbul"),
        ("cafe\u0301 au lait", "Café au lait"),
        ("paste customer records", "Never paste customer records."),
        ("Use tabs.", "Do not forget: use tabs."),
        ("Deploy on Tuesdays...", "Deploy on Tuesdays only."),
    ],
)
def test_form_makes_no_difference(sentence, text):
    assert found(sentence, text, lenient=False) == "exact"


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("Run tests before each commit.", "Run the tests before each commit."),
        ("Run the test before each commit.", "Run the tests before each commit."),
        ("Keep every fucntion under forty lines.", "Keep every function under forty lines."),
        ("Write a changelog entry.", "Write the changelog entry."),
        ("所有的注释都用中文书写。", "所有注释都用中文书写。"),
    ],
)
def test_a_small_misquote_is_found_and_known_for_one(sentence, text):
    assert found(sentence, text) == "misquoted"
    assert not found(sentence, text, lenient=False)


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("Always use tabs here.", "Never use tabs here."),
        ("Use tabs in scripts.", "Do not use tabs in scripts."),
        ("Do not use tabs in scripts.", "Do use tabs in scripts."),
        ("使用制表符缩进。", "不要使用制表符缩进。"),
        ("所有注释都用英文书写。", "所有注释都用中文书写。"),
        ("Deploy on Tuesdays only.", "Deploy on Thursdays only."),
        ("Deploy on Tuesdays.", "Deploy on Tuesdays\nunless it rains."),
        ("It listens on port 554", "It listens on port 5544"),
        ("We require Python 3.1", "We require Python 3.11"),
        ("Set the offset to 1", "Set the offset to -1"),
        ("Keep the size < 10", "Keep the size > 10"),
        ("Write it in C++ only", "Write it in C# only"),
        ("Speak like a sailor.", "Speak like a tailor."),
        ("Ask Kristin before you merge", "Ask Kristina before you merge"),
        ("Write to the `user` table", "Write to the `users` table"),
        ("Serve it over http only", "Serve it over https only"),
        ("Take the typical route here", "Take the atypical route here"),
    ],
)
def test_another_sentence_is_never_taken_for_it(sentence, text):
    assert not found(sentence, text)


@pytest.mark.parametrize("sentence", ["", " \n", "*** --- ...", "x" * (LONGEST_QUOTATION + 1)])
def test_what_cannot_be_sought_is_refused(sentence):
    with pytest.raises(InputError, match="the text to find"):
        TextQuery(sentence)


def test_every_match_of_a_long_text_comes_once_and_in_order():
    text = "".join(
        f"filler {n} and so on\n" + "Mind the gap.\n" * (n % 50 == 0) for n in range(999)
    )
    for lenient in (False, True):
        starts = [match.start for match in TextQuery("mind the gap").matches(text, lenient)]
        assert starts == [at for at in range(len(text)) if text.startswith("Mind", at)]


WORDS = st.lists(
    st.sampled_from(["Use", "tabs", "don't", "not", "won't", "42", "3.5", "C++", "注", "释", "x"]),
    min_size=1,
    max_size=12,
)


@given(WORDS, st.data())
def test_a_sentence_is_found_however_it_is_spaced_and_marked(words, data):
    gaps = st.sampled_from([" ", "  ", "\n", "\r\n  ", "\n> ", ", ", "\u00a0"])
    marks = st.sampled_from(["{}", "**{}**", "`{}`", "_{}_", "[{}](a/b.md)"])
    text = "".join(data.draw(marks).format(word.upper()) + data.draw(gaps) for word in words)
    text_query = TextQuery(" ".join(words))
    assert next(text_query.matches(f"Before.\n\n{text}\n\nAfter.")).exact
    # A message that holds a match must never be skipped unread.
    raw = json.dumps(text, ensure_ascii=False).encode().lower()
    assert all(word.encode() in raw for word in text_query.prefilter_terms)


@given(st.text(max_size=40), st.text(max_size=80))
def test_any_text_is_found_in_itself_and_matches_lie_inside_the_text(sentence, other):
    try:
        text_query = TextQuery(sentence)
    except InputError:
        return
    assert next(text_query.matches(text_query.text)).exact
    assert len(lowered(other)) == len(other)
    for match in text_query.matches(text := other + text_query.text, lenient=True):
        start, end = sentence_around(text, match.start, match.end)
        assert 0 <= start < end <= len(text)
