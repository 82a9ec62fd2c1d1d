"""The results of examining a registry."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from inspector.model.findings import Finding
from inspector.model.parts import ChangeRate
from inspector.sources.registry.source import Stale


class Variable(Struct, frozen=True):
    """A registry's variable, with the values that matter."""

    name: str
    default: str
    choices: tuple[str, ...]  # the values that a `when` asks for, and the default; else none
    is_switch: bool  # it is true or false
    imposed: tuple[int, str] | None  # the [[turn]] that overrides the user by now, and its value


class LeftOut(Struct, frozen=True):
    """A tool or section that a turn does not send."""

    name: str
    what: Literal["tool", "section"]
    reason: str
    line: int | None
    breakpoint: bool  # its breakpoint is left out with it


class RegistryOutline(Struct, frozen=True, kw_only=True):
    """One turn under one set of variables, as far as it is known without counting."""

    variables: tuple[Variable, ...]
    dynamic_to_user: bool  # as the file has it
    left_out: tuple[LeftOut, ...]
    stale: tuple[Stale, ...]
    withholds: bool  # a provider found files outside the registry's folder


class OrderGain(Struct, frozen=True):
    """What one request gains by a better order."""

    tokens: int  # more that are read from the cache
    usd: Decimal | None


class OrderedLayer(Struct, frozen=True):
    """A layer in a proposed order."""

    name: str
    changes: ChangeRate
    tokens: int
    marked: bool  # a breakpoint follows it


class Suggestion(Struct, frozen=True, kw_only=True):
    """The system sections from the most stable to the least."""

    order: tuple[OrderedLayer, ...]
    reordered: bool  # False: only the breakpoints differ
    each_turn: OrderGain  # after a session's first
    each_session: OrderGain  # on its first turn, while another session keeps the cache warm


class RegistryReview(Struct, frozen=True):
    """A registry's findings, and a better order if there is one."""

    findings: tuple[Finding, ...]  # of all turns, errors first
    suggestion: Suggestion | None


class HashedPrefix(Struct, frozen=True):
    """A cached prefix with its hash and size."""

    after: str  # the name of its last layer
    hash: str
    tokens: int | None
    too_short: bool


class Hashes(Struct, frozen=True):
    """The hashes of a request and of its cached prefixes."""

    full: str
    prefixes: tuple[HashedPrefix, ...]  # those that end before anything that a user says


class PrefixSharing(Struct, frozen=True):
    """Whether two sets of variables share a cache."""

    first: Hashes
    second: Hashes
    common: HashedPrefix | None  # the longest that both have
    parting: str | None  # the first layer that differs
