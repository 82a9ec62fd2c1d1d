"""The problems that the user has dismissed. They are kept with this app, not in the project."""

import re
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec import Struct

from inspector.model.blocks import text_digest
from inspector.model.errors import InputError
from inspector.util.storage import MIB, config_folder, read_text, write_atomically

VERSION = 1
_NUMBER = re.compile(r"(?<![\w/.-])\d[\d,]*(?![\w/-]|\.\w)")  # and not a part of a name


class ProblemKey(Struct, frozen=True, order=True):
    """What identifies a problem while lines are added above it and its counts change."""

    rule: str
    file: str  # or the project's folder, for a problem that has no file
    detail: str = ""  # a digest that tells apart the problems of one rule in one file

    @classmethod
    def within(cls, rule: str, file: str, message: str) -> "ProblemKey":
        """The key of a problem that concerns only a part of its file."""
        return cls(rule, file, text_digest(_NUMBER.sub("", message))[:12])


class _Stored(Struct):
    version: int = VERSION
    dismissed: list[ProblemKey] = []


def dismissed_file() -> Path:
    return config_folder() / "dismissed.json"


def load_dismissed() -> frozenset[ProblemKey]:
    path = dismissed_file()
    text = read_text(path, 16 * MIB).strip() if path.exists() else ""
    try:
        stored = msgspec.json.decode(text or "{}", type=_Stored)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error}; correct or delete this file", path) from error
    if stored.version > VERSION:
        raise InputError("a newer Prompt Inspector wrote it; upgrade this one", path)
    return frozenset(stored.dismissed)


def set_dismissed(keys: Collection[ProblemKey], dismissed: bool) -> frozenset[ProblemKey]:
    """Dismiss or restore some problems, and return all that are dismissed now."""
    path, before = dismissed_file(), load_dismissed()
    now = before.union(keys) if dismissed else before.difference(keys)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError.from_os(error, path.parent) from error
    content = msgspec.json.encode(_Stored(dismissed=sorted(now)))
    write_atomically(path, [msgspec.json.format(content), b"\n"])
    return now
