"""Whether a tool call does what a rule forbids. In doubt, it does not."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from wcmatch import glob

from inspector.features.audit import programs
from inspector.model.tool_calls import ANY_WORD, Ban, ToolCall
from inspector.util.command_line import Command, Words, commands
from inspector.util.filesystem import forward_slashes, is_inside

# A program at any other path, such as `.venv/bin/pip`, may be the very one that a rule asks for.
_SYSTEM_FOLDER = re.compile(r"^(?:(?:/usr(?:/local)?|/opt/homebrew)?/s?bin/|\./)")
_ENVIRONMENT_FOLDER = re.compile(r"^(?:.*/)?(?:\.?v?env/bin|node_modules/\.bin)/")
_PYTHON = re.compile(r"(?:.*/)?python[\d.]*")
_NUMBERED_PIP = re.compile(r"^pip[\d.]+$")
_TYPED_OUTPUT = ("echo", "printf", "cat")  # Other programs' output may regenerate a file.
_READERS = ("cat", "head", "tail", "less", "more")


class _Parts(NamedTuple):
    program: str
    arguments: Words
    options: frozenset[str]
    folder: str  # the one that an option makes it work in


def _parts(words: Words) -> _Parts:
    program, rest = _SYSTEM_FOLDER.sub("", words[0]), iter(words[1:])
    arguments: list[str] = []
    options: set[str] = set()
    folder = "."
    for word in rest:
        if word == programs.FOLDER_OPTIONS.get(program) and not arguments:
            folder = next(rest, folder)
        elif word.startswith("-"):
            is_cluster = re.fullmatch(r"-[A-Za-z]{2,4}", word)
            each = [f"-{letter}" for letter in word[1:]] if is_cluster else [word.partition("=")[0]]
            if (program, word) in programs.JOINED_VALUES:
                each = [word]
            elif program == "sed" and word.startswith("-i."):  # The rest is a backup's ending.
                each = ["-i"]
            for owner in (program, " ".join((program, *arguments[:1]))):
                each = [programs.SYNONYMS.get((owner, one), one) for one in each]
            options.update(each)
            if word in programs.VALUE_OPTIONS.get(program, ()):
                next(rest, None)
        else:
            arguments.append(word)
    return _Parts(program, tuple(arguments), frozenset(options), folder)


def fits(pattern: str, words: Words) -> bool:
    """Whether a command has the pattern's program, first arguments and options."""
    wanted, given = _parts(tuple(pattern.split())), _parts(words)
    pairs = zip(wanted.arguments, given.arguments, strict=False)
    return (
        wanted.program == given.program
        and wanted.options <= given.options
        and len(wanted.arguments) <= len(given.arguments)
        and all(mine in (theirs, ANY_WORD) for mine, theirs in pairs)
    )


def spellings(pattern: str) -> Iterator[str]:
    """A command, then the same with one of its options under another name."""
    yield pattern
    words = pattern.split()
    for (owner, one), other in programs.SYNONYMS.items():
        for old, new in ((one, other), (other, one)):
            if pattern.startswith(f"{owner} ") and old in words:
                yield " ".join(new if word == old else word for word in words)


def spellings_in(call: ToolCall, ban: Ban) -> Iterator[str]:
    """The forbidden command as a call wrote it: after a runner, or with its options regrouped."""
    own = ban.pattern.split()
    for command in commands(call.target, call.cwd) if call.action == "run" else ():
        words = _as_meant(command.words, ban)
        # Any other argument belongs to this one call.
        start = (words[0], *takewhile(lambda word: word in own or word[:1] == "-", words[1:]))
        for end in range(1, len(start) + 1):
            if fits(ban.pattern, start[:end]):
                yield " ".join(command.words[: len(command.words) - len(words) + end])
                break


def after_runner(words: Words) -> Words:
    """The command that `npx` or the like runs; empty if there is no such runner."""
    return next((words[len(one) :] for one in programs.RUNNERS if words[: len(one)] == one), ())


def plain_form(words: Words) -> Words:
    """The command with its program's usual name, and no `python -m` or environment's folder."""
    if _PYTHON.fullmatch(words[0]) and words[1:2] == ("-m",) and words[2:]:
        return words[2:]
    program = _SYSTEM_FOLDER.sub("", _ENVIRONMENT_FOLDER.sub("", words[0]))
    return (_NUMBERED_PIP.sub("pip", program), *words[1:])


def _as_meant(words: Words, ban: Ban) -> Words:
    """The forbidden command that these words start indirectly, or else the words themselves."""
    forms = (ban.through_runners and after_runner(words), ban.in_any_form and plain_form(words))
    return next((form for form in forms if form and fits(ban.pattern, form)), words)


def covers(pattern: str, relative_path: str) -> bool:
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    return glob.globmatch(relative_path, [pattern, f"{pattern}/**"], flags=flags)


def breaks(call: ToolCall, ban: Ban, project: str) -> bool:
    """`project` is where the paths of a rule that holds everywhere start."""
    if ban.action == "run":
        found = commands(call.target, call.cwd) if call.action == "run" else ()
        return any(_runs(command, ban) for command in found)
    folder = ban.folder or project
    inside = (path for path in _paths(call, ban) if is_inside(path, folder))
    return any(
        covers(ban.pattern, path) and not any(covers(one, path) for one in ban.exceptions)
        for path in (forward_slashes(os.path.relpath(path, folder)) for path in inside)
    )


def _runs(command: Command, ban: Ban) -> bool:
    words = _as_meant(command.words, ban)
    if not fits(ban.pattern, words):
        return False
    wanted, given = _parts(tuple(ban.pattern.split())), _parts(words)
    cwd, more = command.path(given.folder), given.arguments[len(wanted.arguments) :]
    return not (
        (ban.folder and not (cwd and is_inside(cwd, ban.folder)))
        or (given.options - wanted.options) & programs.HARMLESS_OPTIONS
        or (wanted.arguments and programs.HARMLESS_SUBCOMMANDS.intersection(more[:1]))
        or (given.arguments[:1] == ("clean",) and "-n" in given.options)
        or words[1:] in (("-v",), ("-V",), ("-h",))
        or any(_is_excepted(one, ban.pattern, words) for one in ban.exceptions)
    )


def _is_excepted(exception: str, pattern: str, words: Words) -> bool:
    """An exception with a path or an option is an example, so any argument may be meant."""
    added = exception.split()[len(pattern.split()) :]
    if " " not in pattern and added and added[0].isalpha():
        return fits(f"{pattern} {added[0]}", words)
    return len(words) > len(pattern.split())


def _paths(call: ToolCall, ban: Ban) -> Iterator[str]:
    """The files that a call surely reads, or edits by hand."""
    if call.action == ban.action and not (ban.allows_new_files and call.may_create):
        yield call.target
    for command in commands(call.target, call.cwd) if call.action == "run" else ():
        program, arguments, options, _ = _parts(command.words)
        if ban.action == "read":
            words = arguments if program in _READERS else ()
        elif program == "sed" and options & {"-i", "--in-place"}:
            words = arguments[1:][-1:]
        else:
            words = command.outputs if program in _TYPED_OUTPUT and not ban.allows_new_files else ()
        yield from filter(None, map(command.path, words))
