"""Whether a hook's `matcher` and `if` select an event."""

import fnmatch
import os
import re
from collections.abc import Iterable

from inspector.clients.claude_code.extensions.calls import FILE_TOOLS, Call, as_call
from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.deny_paths import from_root
from inspector.util.filesystem import forward_slashes, is_inside

TOOLS = (
    *FILE_TOOLS,
    *("Bash", "PowerShell", "Glob", "Grep", "Agent", "Task", "Skill", "WebFetch", "WebSearch"),
    *("TodoWrite", "AskUserQuestion", "ExitPlanMode", "ToolSearch"),
)
_NAMES = re.compile(r"[A-Za-z0-9_\- ,|]+")
_LITERAL = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]", re.DOTALL)
# Python's own syntax, which JavaScript refuses: inline flags, other groups, possessive repeats.
_NOT_JAVASCRIPT = re.compile(r"\(\?(?![:=!<]|[ims-]+:)|\(\*|[*+?}]\+")
_COUNT = re.compile(r"\{(\d+)")
_SEPARATOR = re.compile(r"""("(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[<>]&)|[;&|\n]+""", re.DOTALL)
_ASSIGNMENTS = re.compile(r"""(?>(?:\w+=(?:"[^"]*"|'[^']*'|\S*)\s+)*)""")
_LONGEST_MATCHER = 4000
_MOST_REPEATS = 10_000
_SECONDS = 0.1


class BadMatcher(Exception):
    """A matcher that is no JavaScript regular expression, or is too costly to try."""

    def __init__(self, slow: bool = False) -> None:
        self.slow = slow


def exact_names(matcher: str) -> list[str] | None:
    """The names that a matcher lists, or None if it is a regular expression."""
    if not _NAMES.fullmatch(matcher):
        return None
    return [name.strip() for name in re.split("[|,]", matcher) if name.strip()]


def matches(matcher: str | None, subjects: Iterable[str]) -> bool:
    """Whether a matcher selects any of these names. Raises BadMatcher."""
    if not matcher or matcher == "*":
        return True
    if (names := exact_names(matcher)) is not None:
        return any(subject in names for subject in subjects)
    # Unlike `re`, this library can give up on an expression that backtracks without end.
    import regex  # type: ignore[import-untyped]

    repeats = 1
    for count in _COUNT.findall(matcher[:_LONGEST_MATCHER]):
        repeats *= max(1, int(count[:9]))
    if len(matcher) > _LONGEST_MATCHER or repeats > _MOST_REPEATS:
        raise BadMatcher(slow=True)
    if _NOT_JAVASCRIPT.search(_LITERAL.sub("x", matcher)):
        raise BadMatcher
    try:
        # JavaScript reads an escaped letter that has no meaning as that letter.
        plain = re.sub(r"\\(.)", _escape, matcher)
        pattern = regex.compile(re.sub(r"(?<!\\)\{(?!\d)", r"\\{", plain))
        return any(pattern.search(subject, timeout=_SECONDS) for subject in subjects)
    except (TimeoutError, RecursionError) as error:
        raise BadMatcher(slow=True) from error
    except (regex.error, ValueError) as error:
        raise BadMatcher from error


def _escape(found: re.Match[str]) -> str:
    return found[1] if found[1].isalpha() and found[1] not in "bBdDsSwWfnrtvux" else found[0]


def condition_holds(condition: str, call: Call, cwd: str, home: str) -> bool:
    """Whether a hook's `if` selects a call."""
    rule = as_call(condition)
    if not rule or rule.tool != call.tool:
        return False
    if rule.argument in (None, "", "*"):
        return True
    pattern, argument = rule.argument or "", call.argument or ""
    if call.tool == "Bash":
        return _command_matches(pattern, argument)
    if call.tool not in FILE_TOOLS:
        return False
    path = os.path.normpath(os.path.join(cwd, argument))
    if pattern.startswith("//"):
        return globs.selects([pattern[1:]], from_root(path))
    base, pattern = (home, pattern[1:]) if pattern.startswith("~/") else (cwd, pattern)
    pattern = pattern.removeprefix(".") if pattern.startswith("./") else pattern
    if pattern.endswith("/**") and not pattern.startswith(("/", "**")):
        pattern = f"/{pattern}"
    below = forward_slashes(path[len(base) :]).lstrip("/")
    return is_inside(path, base) and globs.selects([pattern], below)


def _command_matches(pattern: str, command: str) -> bool:
    pattern = pattern[:-2] + " *" if pattern.endswith(":*") else pattern
    if "$(" in command and not re.fullmatch(r"[^\s*]+ \*", pattern):
        return True
    glob = re.sub(r"[?\[]", r"[\g<0>]", pattern)
    parts = _SEPARATOR.sub(lambda found: found[1] or "\0", command).split("\0")
    return any(
        fnmatch.fnmatchcase(_ASSIGNMENTS.sub("", part.strip(), count=1), form)
        for part in parts
        for form in (glob, glob.removesuffix(" *"))
    )
