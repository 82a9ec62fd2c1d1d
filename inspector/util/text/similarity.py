"""The passages of a text that are most like a sentence. Likeness is of words, not of meaning."""

import re
from itertools import pairwise
from typing import NamedTuple

from inspector.util.text.words import is_unspaced, lowered, sentence_around, words

_STEM = 5
_MOST_TRIED = 300  # sentences of one text
_COMMON = frozenset(
    [
        "a",
        "about",
        "after",
        "all",
        "also",
        "always",
        "an",
        "and",
        "any",
        "are",
        "as",
        "at",
        "be",
        "before",
        "but",
        "by",
        "can",
        "do",
        "does",
        "each",
        "every",
        "for",
        "from",
        "has",
        "have",
        "if",
        "in",
        "into",
        "is",
        "it",
        "its",
        "may",
        "must",
        "never",
        "no",
        "not",
        "of",
        "on",
        "only",
        "or",
        "run",
        "should",
        "so",
        "than",
        "that",
        "the",
        "their",
        "then",
        "there",
        "these",
        "they",
        "this",
        "to",
        "use",
        "used",
        "using",
        "was",
        "we",
        "what",
        "when",
        "which",
        "will",
        "with",
        "you",
        "your",
    ]
)


class ScoredPassage(NamedTuple):
    """A passage, and how similar it is."""

    score: float  # from 0 to 1
    start: int
    end: int


class Similarity:
    """Scores passages by the words that they share with a sentence."""

    def __init__(self, sentence: str) -> None:
        self._stems = _stems(sentence)
        self._any_stem = re.compile("|".join(map(re.escape, sorted(self._stems))))

    def best_in(self, text: str, least: float) -> ScoredPassage | None:
        if not self._stems:
            return None
        plain, best, position, tried = lowered(text), None, 0, 0
        # A score of `least` takes this many shared stems, even with a sentence of nothing else.
        enough = least * least * len(self._stems)
        if sum(stem in plain for stem in self._stems) < enough:
            return None
        while tried < _MOST_TRIED and (hit := self._any_stem.search(plain, position)):
            start, end = sentence_around(text, *hit.span())
            position, tried = max(end, hit.end()), tried + 1
            if sum(plain.find(stem, start, end) >= 0 for stem in self._stems) < enough:
                continue
            theirs = _stems(text[start:end])
            score = len(theirs & self._stems) / (len(theirs) * len(self._stems) or 1) ** 0.5
            if score >= least and (best is None or score > best.score):
                best = ScoredPassage(score, start, end)
        return best


def _stems(sentence: str) -> set[str]:
    """The starts of its telling words; pairs of characters where a script has no spaces."""
    found = [word.text for word in words(sentence) if not word.optional]
    spaced = [word for word in found if word[0].isalnum() and not is_unspaced(word)]
    stems = {_stem(word) for word in spaced if word not in _COMMON and len(word) > 1}
    return stems | {a + b for a, b in pairwise(found) if is_unspaced(a) and is_unspaced(b)}


def _stem(word: str) -> str:
    return (word.removesuffix("s") if len(word) > 3 else word)[:_STEM]
