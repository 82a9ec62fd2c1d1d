"""Cut tools, system blocks and messages into named spans."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from inspector.clients.claude_code import CLIENT_ID, framing
from inspector.clients.section_patterns import (
    PatternFinder,
    SectionPattern,
    SectionPatterns,
    patterns_of_sections,
)
from inspector.formats.registry.parse import load_registry
from inspector.model.blocks import MEDIA, THINKING, Json, block_text, well_formed
from inspector.model.parts import OTHER, USER_MESSAGE, Label, Span
from inspector.util.resources import resource

_NEWLINES = re.compile(r"\n*")
_PARAGRAPH_END = re.compile(r"\n\n+(?=\S)")
_HEADING = re.compile(r"^# ", re.MULTILINE)
_WRAPPER_START = re.compile("^" + framing.OPEN, re.MULTILINE)
# What may open a block that has no wrapper. Anything else there is the user's own text.
_BARE_KINDS = ("summary", "skills", "message")
_APPENDED = Label("Appended prompt", "section", detail="inferred from its place", changes="session")


BUNDLED_REGISTRY = resource("registries", "claude-code.toml")


@cache
def bundled_patterns() -> list[SectionPattern]:
    """The starts of Claude Code's own sections."""
    fixed = patterns_of_sections(load_registry(str(BUNDLED_REGISTRY)).sections, custom=False)
    variable = framing.VARIABLE_OPENINGS.items()
    return [*fixed, *(SectionPattern(regex, label, "messages") for regex, label in variable)]


class Attachments(Protocol):
    """A transcript's knowledge of the texts that the client added to messages."""

    def at(self, text: str, start: int) -> tuple[int, framing.Attachment] | None:
        """The length and meaning of the longest such text that begins here."""


class Boundary(NamedTuple):
    """The start of a span in a block's text."""

    start: int
    label: Label
    content: str | None = None
    cut: bool = False


def _placed(cuts: Sequence[Boundary], start: int) -> list[Boundary]:
    """The cuts of a stretch that begins at `start`. The first takes any wrapper before it."""
    return [cut._replace(start=start + cut.start * bool(n)) for n, cut in enumerate(cuts)]


class ClaudeCodeSegmenter:
    """Cuts a request into layers at Claude Code's framing and the user's own sections."""

    def __init__(
        self, registries: Sequence[str] = (), attachments: Attachments | None = None
    ) -> None:
        self._patterns = SectionPatterns(registries, bundled_patterns)
        self._attachments = attachments

    @property
    def problems(self) -> list[str]:
        return self._patterns.problems

    def is_unsent(self, block: Json) -> bool:
        return framing.is_billing_block(block)

    def tool(self, tool: Json, built_in: bool) -> list[Span]:
        label = framing.tool_label(tool)
        if label.kind == "tool" and built_in:
            label = replace(label, bundle="Built-in tools")
        return [Span(label)]

    def client_of(self, system: Sequence[Json]) -> str | None:
        pattern = self._patterns.system.first_in(block_text(system[0])) if system else None
        return CLIENT_ID if pattern and pattern.label.id == framing.IDENTITY else None

    def system(
        self, block: Json, client: bool, parts: Sequence[str] = (), last: bool = False
    ) -> list[Span]:
        """The spans of a system block.

        `parts` are the pieces that the client joined into this block, where those are known.
        """
        text = block_text(block)
        if not (client or parts) and (own := self._patterns.rendered.label(text, "system")):
            return _spans(_sections(text, self._patterns.custom_system, own), 0)
        if not parts:
            finder = self._patterns.system if client else self._patterns.custom_system
            cuts = _sections(text, finder, at_headings=True)
            return _spans(_with_appended(cuts) if client and last else cuts, 0)
        cuts, start = [], 0
        for index, part in enumerate(map(well_formed, parts)):
            found = self._system_part(part, first=index == 0, last=last and index == len(parts) - 1)
            cuts += _placed(found, start)
            start += len(part) + 2
        return _spans(cuts, 0)

    def _system_part(self, part: str, first: bool, last: bool) -> list[Boundary]:
        pattern = self._patterns.system.first_in(part)
        if pattern and pattern.label.id == framing.INTRODUCTION:
            return _sections(part, self._patterns.system)
        if pattern:
            label = pattern.label
        elif first:
            label = Label("Custom prompt", "section", changes="project")
        else:
            label = _APPENDED if last else Label(_title(part), "section", changes="release")
        return _sections(part, self._patterns.custom_system, label)

    def message(self, message: Json) -> list[Span]:
        role = message.get("role")
        return [
            span
            for index, block in enumerate(message["content"])
            for span in _spans(self._block(block, role), index)
        ]

    def _block(self, block: Json, role: str | None) -> list[Boundary]:
        kind = block.get("type")
        if kind == "tool_result":
            detail = "error" if block.get("is_error") else None
            own = Label("Tool result", "tool-result", detail=detail, changes="turn")
            return self._among_reminders(block_text(block), own)
        if kind != "text":
            return [Boundary(0, _block_label(block))]
        if role == "assistant":
            return [Boundary(0, Label("Assistant message", "message", changes="turn"))]
        if role == "system":
            return self._system_message(block_text(block))
        text = block_text(block)
        if section := self._rendered_section(text):
            return _sections(text, self._patterns.custom_messages, section)
        return self._among_reminders(
            text, Label("User message", "message", changes="turn", id=USER_MESSAGE)
        )

    def _rendered_section(self, text: str) -> Label | None:
        """The user's section that this block is, unless it is one of Claude Code's own."""
        label = None if self._attachments else self._patterns.rendered.label(text, "messages")
        return (
            None if label and self._patterns.messages.first_in(framing.unwrapped(text)) else label
        )

    def _attachment(self, text: str, start: int) -> tuple[int, framing.Attachment] | None:
        return self._attachments.at(text, start) if self._attachments else None

    def _among_reminders(self, text: str, own: Label) -> list[Boundary]:
        pattern = self._patterns.messages.first_in(text) if own.kind == "message" else None
        if pattern and pattern.label.kind == "summary":
            return [Boundary(0, pattern.label)]  # The reminders inside it are part of it.
        cuts: list[Boundary] = []
        position = 0
        for start, end, attachment in self._reminders(text, in_result=own.kind == "tool-result"):
            if text[position:start].strip():
                cuts += _placed(self._bare(text[position:start], own), position)
            cuts += _placed(self._piece(text[start:end], attachment), start)
            position = end
        if text[position:].strip() or not cuts:
            cuts += _placed(self._bare(text[position:], own), position)
        return cuts

    def _reminders(
        self, text: str, in_result: bool
    ) -> Iterator[tuple[int, int, framing.Attachment | None]]:
        position = 0
        while framing.OPEN in text and (found := _WRAPPER_START.search(text, position)):
            start = found.start()
            if known := self._attachment(text, start):
                position = start + known[0]
                yield start, position, known[1]
                continue
            close = text.find(framing.CLOSE, start)
            if close < 0:
                return
            position = close + len(framing.CLOSE)
            # A tool's output may quote a reminder. The client's own come last, and are on record.
            if not in_result or (self._attachments is None and _only_reminders(text, position)):
                yield start, position, None

    def _bare(self, text: str, own: Label) -> list[Boundary]:
        if own.kind == "tool-result":
            return [Boundary(0, own)]
        pattern = self._patterns.messages.first_in(text)
        if pattern and pattern.label.kind in _BARE_KINDS:
            own = replace(pattern.label, file=framing.subject_file(text))
        return _sections(text, self._patterns.custom_messages, own)

    def _system_message(self, text: str) -> list[Boundary]:
        cuts: list[Boundary] = []
        start = 0
        while start < len(text):
            length, attachment = self._attachment(text, start) or (0, None)
            end = start + length if attachment else self._next_piece(text, start)
            cuts += _placed(self._piece(text[start:end], attachment), start)
            start = _after_newlines(text, end)
        return cuts or [Boundary(0, Label("System message", "message", changes="turn"))]

    def _next_piece(self, text: str, start: int) -> int:
        for gap in _PARAGRAPH_END.finditer(text, start):
            head = text[gap.end() : gap.end() + 1200]
            if self._attachment(text, gap.end()) or self._patterns.messages.first_in(head):
                return gap.end()
        return len(text)

    def _piece(self, piece: str, attachment: framing.Attachment | None) -> list[Boundary]:
        """One reminder or attachment, with its wrapper if it has one."""
        inner = framing.unwrapped(piece)
        label = self._piece_label(inner, attachment)
        if label.kind == "framing" or framing.NESTED_AGENTS_HOOK.match(inner):
            if files := framing.framed_files(piece, attachment.paths if attachment else ()):
                cuts = [Boundary(file.start, file.label, file.content, file.cut) for file in files]
                shared = label.id in (framing.PREAMBLE, framing.SESSION_CONTEXT)
                return [Boundary(0, label), *cuts] if shared else cuts
            return _sections(piece, self._patterns.messages, label, merge_lead=True)
        if label.kind == "mcp" and attachment:
            return _per_server(piece, label, attachment.servers)
        if label.kind == "hook":
            label = replace(label, detail=framing.hook_name(inner))
        subject = attachment.paths[0] if attachment and attachment.paths else None
        label = replace(label, file=subject or framing.subject_file(inner))
        return _sections(piece, self._patterns.custom_messages, label)

    def _piece_label(self, inner: str, attachment: framing.Attachment | None) -> Label:
        pattern = self._patterns.messages.first_in(inner)
        if attachment is None:
            return pattern.label if pattern else Label(_title(inner), "other", OTHER)
        if pattern and pattern.custom:
            return pattern.label
        named = self._patterns.label_with(framing.SECTION_OF_ATTACHMENT.get(attachment.type))
        name = attachment.type.replace("_", " ").capitalize()
        return named or (pattern.label if pattern else Label(name, "reminder", changes="turn"))


def _block_label(block: Json) -> Label:
    kind = well_formed(str(block.get("type")))
    name = kind.replace("_", " ").capitalize()
    if kind in THINKING:
        return Label(name, "thinking", changes="turn")
    if kind in MEDIA:
        return Label(name, "media", changes="turn")
    if kind.endswith("tool_use"):
        return Label(well_formed(f"Tool call: {block.get('name')}"), "tool-call", changes="turn")
    return Label(name, "tool-result" if kind.endswith("tool_result") else "message", changes="turn")


def _sections(
    text: str,
    finder: PatternFinder,
    lead: Label | None = None,
    *,
    at_headings: bool = False,
    merge_lead: bool = False,
) -> list[Boundary]:
    """Cut at each opening. `lead` labels what comes before the first, else that is "Other"."""
    labels: dict[int, Label | None] = {}
    if at_headings:
        labels = dict.fromkeys(found.start() for found in _HEADING.finditer(text))
    for start, pattern in finder.all_in(text):
        if pattern.label == lead:
            continue
        labels[start] = pattern.label
        if pattern.one_paragraph and (end := _PARAGRAPH_END.search(text, start)):
            labels.setdefault(end.end(), None)
    starts = sorted(labels)
    if not starts or (
        text[: starts[0]].strip() not in ("", framing.OPEN.strip()) and not merge_lead
    ):
        labels[0] = lead
        starts.insert(0, 0)
    return [
        Boundary(start, labels[start] or Label(_title(text[start : start + 200]), "other", OTHER))
        for start in starts
    ]


def _with_appended(cuts: list[Boundary]) -> list[Boundary]:
    """All that follows the last of the client's own sections, whatever headings it has."""
    end = max((n + 1 for n, cut in enumerate(cuts) if cut.label.group != OTHER), default=len(cuts))
    return cuts[:end] + [cut._replace(label=_APPENDED) for cut in cuts[end : end + 1]]


def _per_server(piece: str, label: Label, servers: Sequence[str]) -> list[Boundary]:
    cuts: list[Boundary] = []
    for server in servers:
        start = piece.find(f"\n## {server}\n", cuts[-1].start + 1 if cuts else 0)
        if start >= 0:
            cuts.append(Boundary(start + 1, replace(label, name=f"{label.name}: {server}")))
    return cuts or [Boundary(0, label)]


def _only_reminders(text: str, position: int) -> bool:
    position = _after_newlines(text, position)
    return position == len(text) or (
        text.startswith(framing.OPEN, position) and text[-40:].rstrip().endswith(framing.CLOSE)
    )


def _after_newlines(text: str, position: int) -> int:
    found = _NEWLINES.match(text, position)
    return found.end() if found else position


def _title(text: str) -> str:
    """A name for text that no registry knows: its heading or first words."""
    words = text.lstrip("# \r\n").partition("\n")[0].split()
    title = " ".join(words[:6])[:48]
    return (title + "…" if title != " ".join(words) else title) or "Empty text"


def _spans(cuts: Sequence[Boundary], block: int) -> list[Span]:
    """Each cut runs to the next, and the first starts at 0: so the spans tile the block."""
    edges = [0, *(cut.start for cut in cuts[1:]), None]
    return [
        Span(cut.label, block, start or 0, end, cut.content, cut.cut)
        for cut, (start, end) in zip(cuts, pairwise(edges), strict=True)
    ]
