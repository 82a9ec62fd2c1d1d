"""Find a quoted sentence in a text, without ever taking another sentence for it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from inspector.model.errors import InputError
from inspector.util.text.words import Word, composed, is_unspaced, lowered, sentence_around, words

LONGEST_QUOTATION = 4000  # characters
_FILLERS = frozenset(("a", "an", "the", "please", "的", "请", "請"))
_NEGATIONS = frozenset(("not", "never", "no", "avoid", "不", "别", "別", "勿", "禁"))
_SPELLED_OTHERWISE = ("will", "shall", "not")  # as in "won't"
_WORDS_PER_SLIP = 5
_SHORTEST_FOR_SLIPS = 3
_REACH = 600  # what marks and white space may add to a quotation's length
_WORDS_IN_OPENING = 10
# All that `words` skips or makes optional.
_GAP = (
    r"(?:\]\((?=[^)\s]{0,20}[^\W_])[^)\s]*+|[\W_]|(?<=[\n\t ])\d++(?=[\t→.)、])|(?<=\[)x)"
    rf"{{0,{_REACH}}}?"
)
_ENDS_SENTENCE = re.compile(r"(?<!\.)[.!。！][\s*_`\"'”’)]*\Z")
_GOES_ON = re.compile(r"[*_` \t]*(?:\w|\r?\n[ \t]*[a-z])")
_CLAUSE_BREAK = re.compile(r"[.,;:!?。，；：！？–—]| - ")
_NAME_MARK = re.compile(r"[`/\\_@$-]\Z|\w\.\Z")


class TextMatch(NamedTuple):
    """The offsets at which a text holds a query."""

    start: int
    end: int
    exact: bool


class TextQuery:
    """A sentence to search for."""

    def __init__(self, text: str) -> None:
        self.text = composed(text).strip()
        if len(self.text) > LONGEST_QUOTATION:
            raise InputError(f"the text to find is longer than {LONGEST_QUOTATION:,} characters")
        self._words = words(self.text)
        self._needed = [word.text for word in self._words if not word.optional]
        if not any(word[0].isalnum() or not word.isascii() for word in self._needed):
            raise InputError("the text to find contains no word")
        self._ends_sentence = bool(_ENDS_SENTENCE.search(self.text))
        self._is_sentence = self._ends_sentence or self.text[0].isupper()
        self._literal = _literal(self._words) or ["n"]
        self._reach = 2 * len(self.text) + _REACH
        self.prefilter_terms = prefilter_terms_of(self.text)

    def matches(self, text: str, lenient: bool = False) -> Iterator[TextMatch]:
        """The matches, in order.

        `lenient` also accepts an article more or less, a plural and a typing slip.
        """
        slips = 0
        if lenient and len(self._needed) >= _SHORTEST_FOR_SLIPS:
            slips = max(len(self._needed) // _WORDS_PER_SLIP, 1)
        done = 0
        plain = lowered(text)
        for low, high in self._windows(plain, slips) if slips else self._exact_windows(plain):
            found = words(text, low, high)
            for first in range(len(found)):
                if found[first].start < done:
                    continue
                match = self._aligned(text, found, first, slips)
                if match and self._means_the_same(text, match):
                    done = match.end
                    yield match

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        """Matches where some of the words stand in a row, far quicker than aligning them."""
        runs: list[list[str]] = [[]]
        for word in self._words:
            if word.text == "not":  # It and the word before may be written as one.
                del runs[-1][-1:]
                runs.append([])
            elif not word.optional and word.text[0].isalnum():
                runs[-1].append(re.escape(word.text))
        run = max(runs, key=len)[:_WORDS_IN_OPENING]
        return re.compile(_GAP.join(run) or re.escape(self._literal[0]))

    def _exact_windows(self, text: str) -> Iterator[tuple[int, int]]:
        if not all(word in text for word in self._literal):
            return
        position = 0
        while found := self._opening.search(text, position):
            position = found.start() + self._reach
            low, high = max(found.start() - self._reach, 0), position + self._reach
            yield _word_edge(text, low, -1), _word_edge(text, high, 1)

    def _windows(self, text: str, slips: int) -> Iterator[tuple[int, int]]:
        """The stretches, in whole lines where those are short, that hold enough of the words."""
        present = [word for word in self._literal if word in text]
        spare = slips - (len(self._literal) - len(present))
        if spare < 0 or not present:
            return
        reach = self._reach
        anchors = re.compile("|".join(map(re.escape, present[: spare + 1])))
        position = 0
        while anchor := anchors.search(text, position):
            position = anchor.start() + reach
            low, high = max(anchor.start() - reach, 0), position + reach
            if sum(text.find(word, low, high) < 0 for word in present) <= spare:
                yield _word_edge(text, low, -1), _word_edge(text, high, 1)

    def _aligned(
        self, text: str, found: Sequence[Word], first: int, slips: int
    ) -> TextMatch | None:
        mine, theirs, left = 0, first, slips
        wanted, end = self._words, None
        while mine < len(wanted):
            quoted = wanted[mine]
            seen = found[theirs] if theirs < len(found) else None
            if seen and seen.text == quoted.text:
                mine, theirs, end = mine + 1, theirs + 1, seen.end
            elif quoted.optional:
                mine += 1
            elif seen and end and seen.optional:
                theirs += 1
            elif not left:
                return None
            elif _is_filler(quoted, self.text):
                swapped = bool(seen and end and _is_filler(seen, text))
                mine, theirs, left = mine + 1, theirs + swapped, left - 1
            elif seen and end and _is_filler(seen, text):
                theirs, left = theirs + 1, left - 1
            elif seen and _is_slip(quoted, self.text, seen, text):
                mine, theirs, end, left = mine + 1, theirs + 1, seen.end, left - 1
            else:
                return None
        return TextMatch(found[first].start, end, left == slips) if end else None

    def _means_the_same(self, text: str, match: TextMatch) -> bool:
        """A whole sentence is not found in a longer one that negates or qualifies it."""
        if self._ends_sentence and _GOES_ON.match(text, match.end):
            return False
        if not self._is_sentence:
            return True
        start = max(sentence_around(text, match.start, match.end)[0], match.start - 40)
        lead = _CLAUSE_BREAK.split(text[start : match.start].replace("\n", " "))[-1]
        return not any(word.text in _NEGATIONS for word in words(lead)[-3:])


def prefilter_terms_of(text: str) -> list[str]:
    """A few words that every exact match of this text holds; see `Part.may_hold`."""
    literal = _literal(words(text[:LONGEST_QUOTATION]))
    return [word for word in literal if (word.isascii() and word.isalnum()) or is_unspaced(word)][
        :8
    ]


def _literal(found: Sequence[Word]) -> list[str]:
    """The words that are surely spelled out. Longest first, as the long ones are rare."""
    literal = {word.text for word in found if not word.optional}.difference(_SPELLED_OTHERWISE)
    return sorted(literal, key=lambda word: (-len(word), word))


def _word_edge(text: str, offset: int, step: int) -> int:
    """The nearest line break or else space that way, so that no word is cut in two."""
    for mark in ("\n", " "):
        if step < 0:
            edge = text.rfind(mark, max(offset - _REACH, 0), offset)
        else:
            edge = text.find(mark, offset, offset + _REACH)
        if edge >= 0:
            return edge
    return min(max(offset + step * _REACH, 0), len(text))


def _is_filler(word: Word, text: str) -> bool:
    return word.text in _FILLERS and not _is_name(word, text)


def _is_name(word: Word, text: str) -> bool:
    """Capitalised inside a sentence, or part of code or a path."""
    before, after = text[max(word.start - 4, 0) : word.start], text[word.end : word.end + 2]
    if _NAME_MARK.search(before) or re.match(r"[`/\\_(]|\.\w", after):
        return True
    return text[word.start].isupper() and before.rstrip(" *")[-1:].isalnum()


def _is_slip(quoted: Word, text_query: str, seen: Word, text: str) -> bool:
    """A plural, or a letter dropped, doubled or swapped. A changed letter makes another word."""
    from rapidfuzz.distance import OSA, Hamming

    short, long = sorted((quoted.text, seen.text), key=len)
    if not (short + long).isalpha() or short[0] != long[0] or OSA.distance(short, long) != 1:
        return False
    if _is_name(quoted, text_query) or _is_name(seen, text):
        return False
    if long == short + "s":
        return len(short) > 2 and any(vowel in short for vowel in "aeiouy")
    return len(long) > 5 and (len(short) < len(long) or Hamming.distance(short, long) == 2)
