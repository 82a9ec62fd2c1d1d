"""The client's two kinds of pattern: gitignore lines, and globs over a whole absolute path."""

import fnmatch
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import Any

from msgspec import Struct

_PIECE = re.compile(r"\\.|\[[^\]]+\]|.", re.DOTALL)
_WILDCARD = re.compile(r"\\|\[.*\]|[*?]+")
_ABSOLUTE_START = re.compile(r"(?:\./)?(?:\*{0,2}[/\\]|\*\*$|[!{]|[@+*?]?\(|[A-Za-z]:)")
_ANY_FOLDERS = "**"
_MATCH_SECONDS = 0.25  # An ordinary pattern takes microseconds.


class IgnoreLine(Struct, frozen=True):
    """One gitignore line, in lower case and without a final `/**`, which the client drops."""

    negated: bool
    folders_only: bool
    segments: tuple[str, ...]  # from the base down
    prefix: str  # the leading folders that hold no wildcard, each with its slash

    @property
    def literals(self) -> list[str]:
        """Texts that every matching path holds."""
        return [text for segment in self.segments for text in _WILDCARD.split(segment) if text]

    def depths(self, names: list[str]) -> set[int]:
        """Each count of leading names that matches. Never backtracks."""
        reached = {0}
        for place, segment in enumerate(self.segments, 1):
            if segment == _ANY_FOLDERS:
                least = min(reached) + (place == len(self.segments) and not self.folders_only)
                reached = set(range(least, len(names) + 1))
            else:
                reached = {
                    at + 1 for at in reached if at < len(names) and _fits(names[at], segment)
                }
            if not reached:
                break
        return reached - {0, len(names)} if self.folders_only else reached - {0}


@lru_cache(maxsize=8192)
def parse_line(pattern: str) -> IgnoreLine:
    body = pattern.lower().removesuffix("/**").removeprefix("!")
    # A leading `#` makes a comment, which no name matches.
    segments = [""] if pattern.startswith("#") else body.removesuffix("/").split("/")
    if len(segments) == 1:
        segments.insert(0, _ANY_FOLDERS)
    elif not segments[0]:
        del segments[0]
    plain = takewhile(lambda segment: not _WILDCARD.search(segment), segments[:-1])
    prefix = "".join(f"{segment}/" for segment in plain)
    return IgnoreLine(pattern.startswith("!"), body.endswith("/"), tuple(segments), prefix)


def can_match(pattern: str) -> bool:
    """Whether a line can select any path. `./src` cannot."""
    line = parse_line(pattern)
    return not line.negated and not {"", ".", ".."}.intersection(line.segments)


def selects(patterns: Iterable[str], relative_path: str) -> bool:
    """Whether the lines select a file or a folder above it. The path has forward slashes."""
    path = relative_path.lower()
    selected: set[int] = set()
    for line in map(parse_line, patterns):
        if path.startswith(line.prefix):
            depths = line.depths(path.split("/"))
            selected = selected - depths if line.negated else selected | depths
    return bool(selected)


def _fits(name: str, segment: str) -> bool:
    if not _WILDCARD.search(segment):
        return name == segment
    return fnmatch.fnmatchcase(name, _as_fnmatch(segment))


@lru_cache(maxsize=8192)
def _as_fnmatch(segment: str) -> str:
    def translate(found: re.Match[str]) -> str:
        piece = found[0]
        if piece.startswith("\\") and len(piece) == 2:
            return f"[{piece[1]}]" if piece[1] in "*?[" else piece[1]
        # The client has no negated class: `[!a]` lists `!` and `a`.
        return f"[{piece[2:-1]}!]" if piece.startswith("[!") and len(piece) > 3 else piece

    return _PIECE.sub(translate, segment)


def can_exclude(pattern: str) -> bool:
    """Whether an entry of `claudeMdExcludes` can fit the absolute path of a file."""
    return bool(_ABSOLUTE_START.match(pattern)) and not pattern.endswith("/")


def excludes(pattern: str, path: str) -> bool:
    """Whether one entry of `claudeMdExcludes` matches a path that has forward slashes.

    Raises TimeoutError for a pattern that backtracks without end.
    """
    negated = pattern.startswith("!") and not pattern.startswith("!(")
    body = (pattern.removeprefix("!") if negated else pattern).replace("\\", "/").removeprefix("./")
    if body == path:
        return not negated
    return any(one.match(path, timeout=_MATCH_SECONDS) for one in _expressions(body)) != negated


@lru_cache(maxsize=8192)
def _expressions(body: str) -> list[Any]:
    """Compiled with `regex`, which can be given a time limit where `re` cannot."""
    import regex  # type: ignore[import-untyped]
    from wcmatch import glob

    style = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.EXTGLOB | glob.FORCEUNIX
    # Where the client's matcher differs: `[!a]` lists `!`, brackets group, `*` may be the empty
    # name before the first slash, and a final `/**` may be nothing.
    body = re.sub(r"(?<![@!?*+])\(", "@(", body.replace("[!", "[\\!"))
    body = body.removeprefix("*") if body.startswith("*/") else body
    try:
        sources, _ = glob.translate([body, body.removesuffix("/**")], flags=style)
        return [regex.compile(source) for source in sources]
    except Exception:  # wcmatch exports no type for a pattern past its limits.
        return []
