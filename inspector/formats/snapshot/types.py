"""The current version of the format.

These types repeat the model's on purpose, so that the model can change and saved files cannot.
Within a version, only add optional fields; anything else needs a step in `versions`.
Their docstrings are published in the JSON Schema.
"""

from __future__ import annotations

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from inspector.formats.snapshot.values import Count, LayerKind, Provenance, Sizes
from inspector.formats.snapshot.verdicts import Verdicts
from inspector.model.parts import FileKind

FORMAT: Final = "prompt-inspector-snapshot"
VERSION: Final = 2
# Version 2 adds a turn's `provider`. Readers of version 1 would take any turn for Anthropic's, so
# only a file that holds no other is written as version 1.
VERSION_1_PROVIDER: Final = "anthropic"


class Label(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a layer is. Without `group` or `provenance`, its place and its turn decide."""

    name: str
    kind: LayerKind
    group: str | None = None
    bundle: str | None = None
    detail: str | None = None
    file: str | None = None
    changes: Literal["never", "release", "project", "session", "turn"] | None = None
    provenance: Provenance | None = None
    version: str | None = None
    note: str | None = None
    file_kind: FileKind | None = None
    frozen: bool = False


class Span(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A layer: the code points from `start` to `end` (or the end) of one block's text.

    `content` is a file's text without the client's framing; `cut` says that only its start was
    sent. `withheld` says that the text is unknown or redacted. `sizes` leaves out the few tokens
    that depend on the layer's neighbours. A `remainder` stands for all that was not recorded, and
    has the tokens of the turn's usage that the other layers leave.
    """

    label: Label
    block: Count = 0
    start: Count = 0
    end: Count | None = None
    content: str | None = None
    cut: bool = False
    withheld: bool = False
    remainder: bool = False
    sizes: Sizes = {}


class Part(Struct, frozen=True, kw_only=True):
    """A tool, system block or message as the Messages API takes it, without cache markers.

    Within a file, two parts have one `digest` exactly when they have the same content.
    """

    tier: Literal["tools", "system", "messages"]
    digest: str
    spans: tuple[Span, ...]
    body: dict[str, Any]


class Prompt(Struct, frozen=True, kw_only=True):
    """A request's tools and system blocks, as indexes into `parts`."""

    tools: tuple[Count, ...]
    system: tuple[Count, ...]


class Messages(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The first `keep` messages of the earlier `turns[base]`, then these indexes into `parts`."""

    base: Count | None = None
    keep: Count = 0
    add: tuple[Count, ...] = ()


class Marker(Struct, frozen=True, kw_only=True):
    """A `cache_control` value, and the path of the object in the request that carries it."""

    path: tuple[str | int, ...]
    value: Any


class Usage(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The tokens that the API reported. `write_1h` is the part of `write` kept for an hour.

    `passes` are further runs of a model, billed on top. One that `continues` is the answering
    model's own. `output_unfinished` says that `output` was recorded before the reply had ended.
    """

    uncached: Count = 0
    read: Count = 0
    write: Count = 0
    write_1h: Count | None = None
    output: Count = 0
    speed: str | None = None
    inference_geo: str | None = None
    service_tier: str | None = None
    model: str | None = None
    web_searches: Count = 0
    output_unfinished: bool = False
    passes: tuple[Usage, ...] = ()
    continues: bool = False


class Turn(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One request. `number` is its turn in the source, and `prompt` an index into `prompts`.

    `params` is the rest of the body, and `overhead` what that costs. `time` is ISO 8601.
    `sent_model` is the source's own model, where `model` was put in its place.
    `verified` says whether a rebuild matched the client's digest, where that was checked.
    """

    number: Count
    model: str
    provenance: Provenance
    prompt: Count
    messages: Messages
    provider: str = VERSION_1_PROVIDER
    params: dict[str, Any] = {}
    markers: tuple[Marker, ...] = ()
    markers_inferred: bool = False
    sent_model: str | None = None
    time: str | None = None
    client: str | None = None
    client_version: str | None = None
    usage: Usage | None = None
    reply_id: str | None = None
    miss_reason: dict[str, Any] | None = None
    compacted: bool = False
    results_cleared: bool = False
    resumed: bool = False
    reads: tuple[str, ...] = ()
    partial: bool = False
    counter: Literal["precise", "quick"] | None = None
    overhead: Sizes = {}
    verified: bool | None = None


class Source(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What was exported. `turns` is how many it had; `login`, that a subscription paid."""

    title: str
    turns: Count
    cwd: str | None = None
    agent: str | None = None
    login: bool = False
    notices: tuple[str, ...] = ()


class Document(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A Prompt Inspector snapshot. Readers skip fields that they do not know."""

    format: Literal["prompt-inspector-snapshot"]
    version: Literal[1, 2]
    written_by: str
    redacted: bool
    source: Source
    turns: Annotated[tuple[Turn, ...], Meta(min_length=1)]
    prompts: tuple[Prompt, ...]
    parts: tuple[Part, ...]
    verdicts: Verdicts | None = None
