"""The optional part of `Client` that reads tool calls, and blocks them with deny entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from inspector.model.fixes import AddToJsonList
from inspector.model.tool_calls import Audience, Ban, ToolCall

if TYPE_CHECKING:
    from inspector.clients.base import LoadedProject


class DenyList(Protocol):
    """The deny entries of one project. An entry is text in the client's own syntax."""

    @property
    def entries(self) -> frozenset[str]:
        """Those that are in force now."""

    def entry_for(self, ban: Ban, audience: Audience) -> str | None:
        """None where no entry says the same."""

    def reordered_entries(self, ban: Ban, folder_option: str | None) -> Sequence[str]:
        """Further entries for a command whose options come later, or that names a folder first."""

    def parse(self, text: str) -> tuple[str, ...]:
        """The entries in a list with commas. Raises InputError for one that would do nothing."""

    def blocks(self, entry: str, audience: Audience, call: ToolCall) -> bool: ...

    def limits(self, entries: Sequence[str]) -> str:
        """What such entries let through, in a sentence or two."""

    def edit(self, entry: str, audience: Audience) -> AddToJsonList: ...


class Enforcement(Protocol):
    """What a client's tool calls do, and how they can be refused."""

    def tool_calls(self, transcript: str) -> Sequence[ToolCall]: ...

    def deny_list(self, loaded: LoadedProject) -> DenyList: ...
