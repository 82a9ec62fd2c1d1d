"""Turns and parts, with only what counting, comparing and the cache's rules need."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from inspector.dialect import public_names as public
from inspector.export.redaction.aliases import Aliases, client_version
from inspector.model.blocks import Json, block_text, content_digest, inner_blocks
from inspector.snapshot_format.types import Label, Marker, Part, Source, Span, Turn, Usage

_REST = "redacted"  # the key that holds a digest of all the keys left out
_PARAMS = (
    "cache_control",
    "context_management",
    "inference_geo",
    "max_tokens",
    "output_config",
    "output_format",
    "service_tier",
    "speed",
    "thinking",
    "tool_choice",
)
_KEYS = re.compile(
    "type|role|ttl|scope|is_error|defer_loading|citations|enabled|budget_tokens|display|effort|"
    "output_config|format|edits|keep|disable_parallel_tool_use|cache_missed_input_tokens"
)
_WORDS = re.compile(
    "user|assistant|system|text|image|document|thinking|redacted_thinking|search_result|"
    "(?:server_|mcp_)?tool_use|(?:web_search_|web_fetch_|mcp_)?tool_result|tool_reference|"
    "tool_addition|custom|ephemeral|5m|1h|global|us|not_available|standard|priority|batch|fast|"
    "auto|any|tool|none|all|enabled|disabled|adaptive|omitted|summarized|updates|json_schema|"
    "low|medium|high|xhigh|max|(?:model|system|tools|messages)_changed|"
    "previous_message_not_found|unavailable|"
    r"(?:clear_thinking|clear_tool_uses|compact|web_search|web_fetch|code_execution)_20\d{6}"
)
_MARKER_STEPS = ("tools", "system", "messages", "content")
_SCALE = re.compile(r"(?:precise|quick)/\d\.\d")


class Redactor:
    def __init__(self) -> None:
        self.aliases = Aliases()

    def source(self, source: Source) -> Source:
        return Source(
            title="Redacted snapshot",
            turns=source.turns,
            cwd=self.aliases.optional_path(source.cwd),
            agent=self.aliases.agent(source.agent),
            login=source.login,
        )

    def turn(self, turn: Turn) -> Turn:
        return Turn(
            number=turn.number,
            model=self.aliases.model(turn.model),
            provenance=turn.provenance,
            prompt=turn.prompt,
            messages=turn.messages,
            params={key: self._value(turn.params[key]) for key in _PARAMS if key in turn.params},
            markers=tuple(
                Marker(path=marker.path, value=self._value(marker.value))
                for marker in turn.markers
                if all(isinstance(step, int) or step in _MARKER_STEPS for step in marker.path)
            ),
            markers_inferred=turn.markers_inferred,
            time=turn.time,
            client_version=client_version(turn.client_version),
            usage=self._usage(turn.usage) if turn.usage else None,
            miss_reason=self._value(turn.miss_reason),
            compacted=turn.compacted,
            resumed=turn.resumed,
            reads=tuple(map(self.aliases.path, turn.reads)),
            partial=turn.partial,
            counter=turn.counter,
            overhead=_sizes(turn.overhead),
            verified=turn.verified,
        )

    def _usage(self, usage: Usage) -> Usage:
        return Usage(
            uncached=usage.uncached,
            read=usage.read,
            write=usage.write,
            write_1h=usage.write_1h,
            output=usage.output,
            speed=self._value(usage.speed),
            inference_geo=self._value(usage.inference_geo),
            service_tier=self._value(usage.service_tier),
        )

    def _value(self, value: Any) -> Any:
        """The API's own keys and words stay, with their numbers; the rest becomes digests."""
        if isinstance(value, dict):
            kept = {key: self._value(value[key]) for key in value if _KEYS.fullmatch(key)}
            rest = {key: item for key, item in value.items() if key not in kept}
            return kept | ({_REST: self.aliases.digest(content_digest(rest))} if rest else {})
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, str) and not _WORDS.fullmatch(value):
            return self.aliases.text(value)
        return value

    def part(self, part: Part) -> Part:
        by_block: dict[int, list[Span]] = defaultdict(list)
        for span in part.spans:
            by_block[span.block].append(span)
        blocks, spans = [], list[Span]()
        originals = part.body["content"] if part.tier == "messages" else [part.body]
        for index, original in enumerate(originals):
            own = by_block[index]
            marks = self._marks(original, own)
            blocks.append(self._block(original, "".join(marks)))
            ends: list[int | None] = [*accumulate(map(len, marks[:-1])), None]
            starts = [0, *(end or 0 for end in ends)]
            spans += map(self._span, own, starts, ends)
        if part.tier == "messages":
            envelope = {key: value for key, value in part.body.items() if key != "content"}
            body = self._value(envelope) | {"content": blocks}
        else:
            body = blocks[0]
        digest = self.aliases.digest(part.digest)
        return Part(tier=part.tier, digest=digest, spans=tuple(spans), body=body)

    def _marks(self, block: Json, spans: Sequence[Span]) -> list[str]:
        """A layer does not change because another comes to follow it, after a blank line."""
        text = block_text(block) if block.get("type") in ("text", "thinking", "tool_result") else ""
        return [
            self.aliases.text(piece if span is spans[-1] else piece.removesuffix("\n\n"))
            for span in spans
            for piece in (text[span.start : span.end],)
        ]

    def _block(self, block: Json, marks: str) -> Json:
        kind, kept = block.get("type"), Json()
        if kind in ("text", "thinking"):
            kept[kind] = marks
        elif kind == "tool_result":
            others = [self._value(b) for b in inner_blocks(block) if b.get("type") != "text"]
            kept["content"] = [{"type": "text", "text": marks}, *others]
        elif isinstance(block.get("name"), str):
            kept["name"] = self.aliases.tool(block["name"])
        rest: Json = self._value({key: value for key, value in block.items() if key not in kept})
        # These two are shown and compared by one key alone.
        if kind == "tool_use":
            kept["input"] = {_REST: rest.pop(_REST, "")}
        elif kind in ("image", "document"):
            kept["source"] = {_REST: rest.pop(_REST, "")}
        return rest | kept

    def _span(self, span: Span, start: int, end: int | None) -> Span:
        return Span(
            label=self._label(span.label),
            block=span.block,
            start=start,
            end=end,
            content=span.content and self.aliases.text(span.content),
            cut=span.cut,
            withheld=True,
            sizes=_sizes(span.sizes),
        )

    def _label(self, label: Label) -> Label:
        aliases = self.aliases
        return Label(
            name=aliases.label(label.name, label.kind),
            kind=label.kind,
            group=label.group and aliases.label(label.group, "group"),
            bundle=label.bundle and aliases.label(label.bundle, "bundle"),
            detail=label.detail if label.detail in public.DETAILS else None,
            file=aliases.optional_path(label.file),
            changes=label.changes,
            provenance=label.provenance,
        )


def _sizes(sizes: dict[str, int]) -> dict[str, int]:
    return {scale: size for scale, size in sizes.items() if _SCALE.fullmatch(scale)}
