"""Text as words, so that white space, case, punctuation and Markdown marks make no difference."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

# Scripts that are written without spaces, or with optional ones: each character is a word.
_UNSPACED = (
    ("\u0e00", "\u0e7f"),
    ("\u3040", "\u9fff"),
    ("\uac00", "\ufaff"),
    ("\U00020000", "\U0003ffff"),
)
_LETTER = rf"[^\W_{''.join(map('-'.join, _UNSPACED))}]"
_SILENT = (
    r"\s*_`~\\|\[\]().,;:?\"'\u00ab\u00bb\u00ad\u200b-\u201f\u2022\u2026\u2060\ufeff"
    "、。「」『』【】《》，；：！？（）"
)
_WORD = re.compile(
    # Numbering, quote and list marks, a link's target and a check box may or may not be quoted.
    rf"""(?P<optional>(?<![^\n\t])[ ]*\d{{1,7}}(?=[\t→]|[.)][ ]|、)|(?<![^\n\t >])[>+](?=[ >])
        |(?<=\]\()[^)\s]{{1,500}}(?=\))|(?<=\[)[xX](?=\]))
    |(?P<negated>(?i:[a-z]{{2,8}}n['’]t|cannot))(?![A-Za-z])
    |(?P<word>{_LETTER}+(?:(?<=\d)[.,]\d+)*)
    |(?P<minus>(?<![\w-])-(?=\d))
    |(?P<sign>!(?==)|(?<=\w)\#|[^{_SILENT}!\#-])""",
    re.VERBOSE,
)
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_SENTENCE_END = re.compile(
    r"[.!?][*_`\"'”’)]*(?=\s)|[。！？]|(?m:^#{1,6} [^\n]*)"
    r"|\n(?=[ \t\r>]*(?:\n|[-*+#|] |#|---|[a-z_-]{1,30}: |\d+[.)\t→]|[A-Z<]|[^\0-\u024f]))"
)
_LEADING_MARKS = re.compile(r"(?:\d+[\t→] *|(?:[-*+>]|#+) +|(?:<!--|---)\s+)+")
_LONGEST_SENTENCE = 400


class Word(NamedTuple):
    """A word and its offsets."""

    text: str  # in lower case
    start: int
    end: int
    optional: bool = False


def lowered(text: str) -> str:
    """The text in lower case, with every character at its old offset."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    found = []
    for match in _WORD.finditer(text, start, len(text) if end is None else end):
        word, span = lowered(match[0].lstrip(" ")), match.span()
        if match.lastgroup == "negated":
            verb = word[:-3]
            found += [Word(_BEFORE_NOT.get(verb, verb), *span), Word("not", *span)]
        else:
            found.append(Word(word, *span, match.lastgroup == "optional"))
    return found


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def is_unspaced(word: str) -> bool:
    return word >= _UNSPACED[0][0] and any(low <= word[0] <= high for low, high in _UNSPACED)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The range of each sentence, heading or list item. A wrapped line goes on."""
    start = 0
    for end in (*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)):
        if stripped := text[start:end].lstrip():
            yield end - len(stripped), end - len(stripped) + len(stripped.rstrip())
        start = end


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole sentences that a range lies in, within reason."""
    low = max(start - _LONGEST_SENTENCE, 0)
    ranges = [(low + a, low + b) for a, b in sentences(text[low : end + _LONGEST_SENTENCE])]
    touched = [(a, b) for a, b in ranges if a < end and b > start] or [(start, end)]
    lead = _LEADING_MARKS.match(text, touched[0][0], start)
    return lead.end() if lead else touched[0][0], touched[-1][1]


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
