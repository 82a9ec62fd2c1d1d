"""What a client must know for advice on what to cut from its prompt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from msgspec import Struct

from inspector.model.extensions import Extension
from inspector.model.fixes import Edit
from inspector.model.layers import CountedRequest
from inspector.model.timeline import Progress

if TYPE_CHECKING:
    from inspector.clients.base import LoadedProject


class Feature(NamedTuple):
    """Something in a prompt that could be cut, by the name that transcripts give it."""

    kind: str  # "mcp-server", "skill", "agent", "file" or "tool-search"
    name: str


# Stands for the tool definitions that were sent in full because tool search was off.
TOOL_SEARCH_OFF = Feature("tool-search", "tool search")


class RecordedUse(Struct, frozen=True):
    """What one transcript was sent, and what it used."""

    sent: dict[Feature, int]  # each with the first turn that held all of it
    used: Counter[Feature]


class Share(Struct, frozen=True):
    """The part of a request that would go."""

    layers: frozenset[int] = frozenset()  # whole layers, by their index
    removed: str = ""  # text in other layers
    added: str = ""  # text that would take its place
    added_tokens: int = 0  # and any such text that is known only by its size


class Trimming(Protocol):
    """Which extensions a client's sessions were sent and used, and how to turn them off."""

    def recorded_use(self, transcript: str, progress: Progress) -> RecordedUse: ...

    def feature(self, extension: Extension) -> Feature: ...

    def other_names(self, extension: Extension) -> list[str]: ...

    def needed_by(self, extension: Extension) -> list[Feature]:
        """What an extension may use without any call by the model."""

    def share(self, feature: Feature, counted: CountedRequest) -> Share:
        """What a recorded request would lose without a server, or with tool search."""

    def list_change(self, before: Sequence[Extension], after: Sequence[Extension]) -> Share:
        """How the lists of skills and subagents differ between two predictions."""

    def turn_off(self, extension: Extension, loaded: LoadedProject) -> tuple[Edit, ...]:
        """The edits that keep it out of this project's prompt; none if no edit can."""

    def asks_for_tool_search(self, loaded: LoadedProject) -> bool:
        """Whether a setting turns tool search on, whatever past sessions did."""

    def turn_on_tool_search(self, loaded: LoadedProject) -> tuple[str, tuple[Edit, ...]] | None:
        """What switches tool search off, with the edits that undo that; None if nothing does."""
