"""The pieces that turns share: tools, system blocks and messages, with their named spans."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from inspector.model.blocks import Json, content_digest, positions, text_digest

Tier = Literal["tools", "system", "messages"]
TIERS: tuple[Tier, ...] = ("tools", "system", "messages")
Provenance = Literal["recorded", "reconstructed", "predicted", "borrowed", "typical"]
ChangeRate = Literal["never", "release", "project", "session", "turn"]
LayerKind = Literal[
    "framing",  # what the API or the client wraps around content
    "tool",
    "mcp-tool",
    "section",  # a named piece of a system prompt, or of the context that a client adds
    "instructions",  # a whole instruction file, as sent
    "memory",
    "file-change",  # a note that a file changed or went, without the whole file
    "skills",
    "agents",
    "mcp",
    "hook",
    "reminder",
    "summary",  # what compaction left of the conversation
    "message",
    "thinking",
    "tool-call",
    "tool-result",
    "media",
    "other",
]
# How an edit reaches a running session. "appended": the old text stays and a note follows, so
# nothing cached is lost. "frozen": the session keeps the old text until it is compacted.
EditEffect = Literal["appended", "frozen", "rewritten"]
ToolKind = Literal["read", "command"]  # a tool that reads a file, or runs a command
OTHER = "Other"
FILE_KINDS: tuple[LayerKind, ...] = ("instructions", "memory")
# What the user and the model exchange, as against what a client adds around it.
DIALOGUE_KINDS: tuple[LayerKind, ...] = ("message", "thinking", "tool-call", "tool-result")
USER_MESSAGE = "user-message"  # the id of what the user typed


FileKind = Literal[
    "managed", "user", "project", "ancestor", "local", "rule", "import", "memory", "extension"
]


class Label(Struct, frozen=True, omit_defaults=True):
    """What a stretch of a request is."""

    name: str
    kind: LayerKind
    group: str | None = None  # None: the band that its place in the request implies
    bundle: str | None = None  # neighbours with one bundle fold into a row: "MCP server: tracker"
    detail: str | None = None
    file: str | None = None
    changes: ChangeRate | None = None
    provenance: Provenance | None = None  # None: the request's
    version: str | None = None
    note: str | None = None
    # Logic reads these, and never `name` or `detail`, which are for display.
    id: str | None = None  # of a section that its client knows
    file_kind: FileKind | None = None  # of an instruction file
    frozen: bool = False  # a registry's section that a session renders only once


class Span(Struct, frozen=True, omit_defaults=True):
    """A labelled stretch of one block's text. A part's spans tile its blocks, in order."""

    label: Label
    block: int = 0
    start: int = 0
    end: int | None = None  # None: to the end of the block
    content: str | None = None  # for a file: its text as sent, without the client's framing
    cut: bool = False  # only the start of that file was sent
    withheld: bool = False  # the text is unknown (typical, redacted or missing): show none
    remainder: bool = False  # it stands for all that is not recorded, and is sized from the usage
    sizes: dict[str, int] = {}  # tokens stated in advance, by scale; see `tokens.counter`


class Part(ABC):
    """One tool, system block or message, without cache markers, loaded on demand.

    Within a timeline, two parts have the same digest exactly when they have the same content.
    Across timelines, unequal digests prove nothing: compare the bodies.
    """

    __slots__ = ("digest",)

    def __init__(self, digest: str) -> None:
        self.digest = digest

    @abstractmethod
    def body(self) -> Json:
        """The JSON, to be read only. A message's content is always a list of blocks."""

    @abstractmethod
    def spans(self) -> Sequence[Span]: ...

    def max_positions(self) -> int:
        """An upper bound on this message's lookback positions, which may spare loading it."""
        return positions(block.get("type") for block in self.body()["content"])

    def may_contain(self, words: Sequence[str]) -> bool:
        """Whether the part may hold all these words.

        False only if one of these is surely absent, in any letter case; spares loading. Each is a
        lower-case ASCII phrase with no quote or backslash, or a caseless character.
        """
        return True


class MemoryPart(Part):
    """A part in memory. Its spans may be given as a function, to be worked out on first use."""

    __slots__ = ("_body", "_spans")

    def __init__(
        self,
        body: Json,
        spans: Sequence[Span] | Callable[[], Sequence[Span]],
        digest: str | None = None,
    ) -> None:
        super().__init__(digest or content_digest(body))
        self._body = body
        self._spans = spans

    def body(self) -> Json:
        return self._body

    def spans(self) -> Sequence[Span]:
        if callable(self._spans):
            self._spans = self._spans()
        return self._spans


class History:
    """An immutable list of messages that shares its start with the list it grew from.

    `digest` covers every message so far, so two prefixes compare without loading anything.
    """

    __slots__ = ("before", "digest", "last", "length")

    def __init__(self, before: History | None = None, last: Part | None = None) -> None:
        self.before = before
        self.last = last
        self.length: int = 0 if before is None else before.length + 1
        self.digest: str = text_digest(before.digest + last.digest)[:30] if before and last else ""

    def extended(self, parts: Iterable[Part]) -> History:
        history = self
        for part in parts:
            history = History(history, part)
        return history

    def prefix(self, length: int) -> History:
        history = self
        while history.length > length and history.before:
            history = history.before
        return history

    def parts(self, start: int = 0) -> list[Part]:
        """The messages from this index on, in time proportional to their number."""
        found, history = [], self
        while history.length > start and history.before and history.last:
            found.append(history.last)
            history = history.before
        return found[::-1]

    def shared_length(self, other: History) -> int:
        """How many leading messages the two have in common."""
        mine, theirs = self.prefix(other.length), other.prefix(self.length)
        while mine.digest != theirs.digest and mine.before and theirs.before:
            mine, theirs = mine.before, theirs.before
        return mine.length

    def continued_as(self, parts: Sequence[Part]) -> History:
        """The history of exactly these messages, sharing what it can with this one."""
        kept = 0
        for mine, theirs in zip(self.parts(), parts, strict=False):
            if mine.digest != theirs.digest:
                break
            kept += 1
        return self.prefix(kept).extended(parts[kept:])
