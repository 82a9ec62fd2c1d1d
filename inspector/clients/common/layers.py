"""The labels and parts that the sessions of several clients have in common."""

import ntpath
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from inspector.model.blocks import Json, well_formed
from inspector.model.parts import (
    USER_MESSAGE,
    FileKind,
    Label,
    LayerKind,
    MemoryPart,
    Part,
    Span,
    Tier,
)

USER = Label("User message", "message", changes="turn", id=USER_MESSAGE)
ASSISTANT = Label("Assistant message", "message", changes="turn")
TOOL_RESULT = Label("Tool result", "tool-result", changes="turn")
IMAGE = Label("Image", "media", changes="turn")
SUMMARY = Label("Compaction summary", "summary", changes="turn")
NOT_RECORDED = "Not recorded"
BUILT_IN_TOOLS = "Built-in tools"
FILE_WORDS: dict[FileKind, str] = {
    "user": "User",
    "project": "Project",
    "ancestor": "Project",
    "import": "Imported",
    "memory": "Memory",
    "extension": "Extension",
}


class Cut(NamedTuple):
    """The place in a block's text at which a layer begins."""

    start: int
    label: Label
    content: str | None = None  # of a file
    cut: bool = False


def tiled(cuts: Sequence[Cut], block: int = 0) -> Iterator[Span]:
    """The spans from each cut to the next. The first cut is at 0; empty spans are left out."""
    for cut, following in pairwise((*cuts, None)):
        if cut and (following is None or cut.start < following.start):
            end = following.start if following else None
            yield Span(cut.label, block, cut.start, end, cut.content, cut.cut)


def file_label(
    path: str, kind: FileKind, detail: str | None = None, group: str | None = None
) -> Label:
    return Label(
        well_formed(f"{FILE_WORDS[kind]} {ntpath.basename(path)}"),
        "memory" if kind == "memory" else "instructions",
        group,
        detail=detail,
        file=path,
        changes="project",
        file_kind=kind,
    )


def call_label(tool: object) -> Label:
    return Label(well_formed(f"Tool call: {tool}"), "tool-call", changes="turn")


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def user_message(text: str, spans: Iterable[Span]) -> Part:
    return MemoryPart({"role": "user", "content": [text_block(text)]}, list(spans))


def unrecorded_part(tier: Tier, what: str) -> Part:
    """The one layer for all that a session's file lacks of a request."""
    label = Label(NOT_RECORDED, "tool" if tier == "tools" else "section", detail=what)
    return _textless(tier, Span(label, withheld=True, remainder=True))


def typical_part(tier: Tier, name: str, tokens: int, vocabulary: str) -> Part:
    """A layer of the client's own in a session that has not begun."""
    kind: LayerKind = "tool" if tier == "tools" else "section"
    label = Label(name, kind, changes="release", provenance="typical")
    return _textless(tier, Span(label, withheld=True, sizes={f"precise/{vocabulary}": tokens}))


def _textless(tier: Tier, span: Span) -> Part:
    block = text_block(f"[{span.label.name}]")
    bodies: dict[Tier, Json] = {
        "tools": {"name": span.label.name},
        "system": block,
        "messages": {"role": "user", "content": [block]},
    }
    return MemoryPart(bodies[tier], [span])
