"""A section registry as it is written, before anything is read or rendered."""

import os
from typing import Literal

from msgspec import Struct

from inspector.model.blocks import Json
from inspector.model.parts import ChangeRate, LayerKind

FILE_NAME = "prompt-sections.toml"
SCHEMA_NAME = "prompt-sections.schema.json"
DEFAULT_MAX_TOKENS = 4096

SectionPlace = Literal["system", "first-message", "latest-message"]
MatchTier = Literal["system", "messages"]
Ttl = Literal["5m", "1h"]
TextProvider = Literal[
    "instructions",
    "memory",
    "skills",
    "agents",
    "environment",
    "git",
    "date",
    "time",
    "tool-guides",
    "deferred-tools",
    "minimal-instructions",
]
Variables = dict[str, str]
Condition = dict[str, tuple[str, ...]]  # each variable must have one of its values


class Caching(Struct, frozen=True):
    """What a `breakpoint` asks for."""

    line: int | None
    ttl: Ttl = "5m"
    scope: str | None = None

    def control(self) -> Json:
        """The `cache_control` value to send. Endpoints may refuse `scope`, so it has none."""
        return {"type": "ephemeral"} | ({} if self.ttl == "5m" else {"ttl": self.ttl})


class Tool(Struct, frozen=True, kw_only=True, eq=False):
    """A `[[tool]]` of a registry."""

    name: str
    line: int | None
    description: str | None
    input_schema: Json
    guide: str | None
    when: Condition
    deferred: bool
    breakpoint: Caching | None


class Section(Struct, frozen=True, kw_only=True, eq=False):
    """A `[[section]]` of a registry."""

    name: str
    line: int | None
    group: str | None
    changes: ChangeRate | None
    kind: LayerKind
    version: str | None
    note: str | None

    match: tuple[str, ...]
    tier: MatchTier | None  # where `match` applies; None for both
    one_paragraph: bool

    text: str | None
    file: str | None
    provider: TextProvider | None
    tag: str | None
    place: SectionPlace
    when: Condition
    breakpoint: Caching | None
    locked: str | None  # in lower case, with its "sha256:"
    priority: int
    conflicts: tuple[str, ...]
    freeze: bool

    @property
    def produced(self) -> bool:
        """Whether it has text to send. Otherwise it is only recognised, or only a breakpoint."""
        return (self.text, self.file, self.provider) != (None, None, None)


class Registry(Struct, frozen=True, kw_only=True, eq=False):
    """A parsed section registry."""

    path: str  # absolute
    allow_outside: bool
    model: str | None
    max_tokens: int
    variables: Variables
    tools: tuple[Tool, ...]
    sections: tuple[Section, ...]
    turns: tuple[Variables, ...]
    cache_messages: Caching | None
    dynamic_to_user: bool

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)
