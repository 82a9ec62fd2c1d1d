"""A fix as data: the edits that cure a fault. Commands and previews are made from these."""

from msgspec import Struct


class Append(Struct, frozen=True):
    """Add a line, as a paragraph of its own, to the end of a file that may not exist yet."""

    path: str
    line: str


class Move(Struct, frozen=True):
    """Move or rename a file. Nothing is overwritten."""

    path: str
    target: str


class Copy(Struct, frozen=True):
    """Copy a file. Nothing is overwritten."""

    path: str
    target: str


class AllowReading(Struct, frozen=True):
    """Let the owner read a file or folder."""

    path: str


Edit = Append | Move | Copy | AllowReading


class Fix(Struct, frozen=True):
    """The edits that cure one fault, in order. Their paths are absolute."""

    edits: tuple[Edit, ...]
