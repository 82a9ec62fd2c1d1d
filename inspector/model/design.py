"""What is known of a registry beyond the requests that it renders to."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct


class Variable(Struct, frozen=True):
    name: str
    default: str
    choices: tuple[str, ...]  # the values that a `when` asks for, and the default; else none
    per_turn: bool  # a [[turn]] sets it, and so overrides the user


class LeftOut(Struct, frozen=True):
    name: str
    what: Literal["tool", "section"]
    reason: str
    line: int | None
    breakpoint: bool  # its breakpoint is left out with it


class Stale(Struct, frozen=True):
    """A frozen section that would render otherwise in this turn."""

    name: str
    since_turn: int


class Saving(Struct, frozen=True):
    """What one request gains by a better order."""

    tokens: int  # more that are read from the cache
    usd: Decimal | None


class Suggestion(Struct, frozen=True, kw_only=True):
    """The system sections from the most stable to the least."""

    order: tuple[tuple[str, str, bool], ...]  # name, how often it changes, breakpoint after it
    each_turn: Saving  # after a session's first
    each_session: Saving  # on its first turn, while another session keeps the cache warm
