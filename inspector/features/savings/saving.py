"""One thing that could be cut, and the advice as a whole."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from inspector.model.errors import InputError
from inspector.model.fixes import Fix

Kind = Literal["mcp-server", "skill", "command", "agent", "duplicate", "rule", "tool-search"]


class Saving(Struct, frozen=True, kw_only=True):
    """Something that every request holds and does not need."""

    kind: Kind
    name: str
    tokens: int  # what every request would lose
    usd: Decimal | None  # what that cost in the period; None without a price
    sessions: int  # those that were sent it
    uses: int | None = None  # None where use does not apply
    detail: str = ""  # the other file of a duplicate, the fault of a rule, or the setting at fault
    file: str | None = None
    line: int | None = None
    fixes: tuple[Fix, ...] = ()  # proved, best first
    members: tuple["Saving", ...] = ()  # for several skills or subagents that are cut together
    is_group: bool = False


class Savings(Struct, frozen=True, kw_only=True):
    """All that could be cut from a project's prompt."""

    items: tuple[Saving, ...]  # the largest first
    start_tokens: int | None  # the size of the next session's first request
    start_is_estimated: bool  # some of it has only a typical size
    start_caveats: tuple[str, ...] = ()  # why the real size will differ
    total_tokens: int  # what all the cuts together would take off
    sessions: int  # those that the evidence comes from
    client: str  # the name of the client whose next session it is
    unchecked: bool = False  # that client's extensions are not looked at
    problems: tuple[InputError, ...] = ()  # the transcripts that could not be read in full
