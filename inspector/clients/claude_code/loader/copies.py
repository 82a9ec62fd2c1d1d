"""Whether a file that is not sent says much the same as one that is."""

from functools import lru_cache

_COPIED_SHARE = 0.7


def is_copied(text: str, other: str) -> bool:
    """Whether most of a text's lines, by length, are also in the other."""
    own, theirs = _lines(text), _lines(other)
    return bool(own) and sum(map(len, own & theirs)) >= _COPIED_SHARE * sum(map(len, own))


@lru_cache(maxsize=256)
def _lines(text: str) -> frozenset[str]:
    return frozenset(
        filter(None, (" ".join(line.split()).lstrip("#-*+> ") for line in text.splitlines()))
    )
