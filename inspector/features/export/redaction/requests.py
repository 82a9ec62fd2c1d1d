"""Turns and parts, with only what counting, comparing and the cache's rules need."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from inspector.clients import client_ids
from inspector.clients.base import Client
from inspector.features.export.redaction.aliases import Aliases, client_version
from inspector.formats.snapshot.types import Label, Marker, Part, Source, Span, Turn, Usage
from inspector.model.blocks import Json, block_text, content_digest, inner_blocks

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
_SCALE = re.compile(r"(?:precise|quick)/(?:\d\.\d|o200k(?:-[a-z]+)?)")


class Redactor:
    """Redacts the turns and parts of one snapshot."""

    def __init__(self, client: Client) -> None:
        self.aliases = Aliases(client)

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
            provider=turn.provider,
            params={key: self._value(turn.params[key]) for key in _PARAMS if key in turn.params},
            markers=tuple(
                Marker(path=marker.path, value=self._value(marker.value))
                for marker in turn.markers
                if all(isinstance(step, int) or step in _MARKER_STEPS for step in marker.path)
            ),
            markers_inferred=turn.markers_inferred,
            sent_model=turn.sent_model and self.aliases.model(turn.sent_model),
            time=turn.time,
            client=turn.client if turn.client in client_ids() else None,
            client_version=client_version(turn.client_version),
            usage=self._usage(turn.usage) if turn.usage else None,
            miss_reason=self._value(turn.miss_reason),
            compacted=turn.compacted,
            results_cleared=turn.results_cleared,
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
            model=usage.model and self.aliases.model(usage.model),
            web_searches=usage.web_searches,
            output_unfinished=usage.output_unfinished,
            passes=tuple(map(self._usage, usage.passes)),
            continues=usage.continues,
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
        if part.tier == "tools":
            body, spans = self._named(part.body), [self._span(s, 0, None) for s in part.spans]
        elif part.tier == "system":
            (body,), spans = self._blocks([part.body], part.spans)
        else:
            blocks, spans = self._blocks(part.body["content"], part.spans)
            body = self._keeping(part.body, {"content": blocks})
        digest = self.aliases.digest(part.digest)
        return Part(tier=part.tier, digest=digest, spans=tuple(spans), body=body)

    def _blocks(self, blocks: list[Json], spans: Sequence[Span]) -> tuple[list[Json], list[Span]]:
        """A block's text becomes a mark for each of its spans, so each can still be compared."""
        by_block: dict[int, list[Span]] = defaultdict(list)
        for span in spans:
            by_block[span.block].append(span)
        redacted, moved = [], list[Span]()
        for index, block in enumerate(blocks):
            marks = self._marks(block, by_block[index])
            redacted.append(self._block(block, "".join(marks)))
            edges = list(accumulate(map(len, marks[:-1])))
            moved += map(self._span, by_block[index], [0, *edges], [*edges, None])
        return redacted, moved

    def _marks(self, block: Json, spans: Sequence[Span]) -> list[str]:
        """A layer does not change because another comes to follow it, after a blank line."""
        text = block_text(block) if block.get("type") in ("text", "thinking", "tool_result") else ""
        return [
            self.aliases.text(piece if span is spans[-1] else piece.removesuffix("\n\n"))
            for span in spans
            for piece in (text[span.start : span.end],)
        ]

    def _block(self, block: Json, marks: str) -> Json:
        match block.get("type"):
            case "text" | "thinking" as kind:
                return self._keeping(block, {kind: marks})
            case "tool_result":
                others = [self._value(b) for b in inner_blocks(block) if b["type"] != "text"]
                return self._keeping(block, {"content": [{"type": "text", "text": marks}, *others]})
            case "tool_use" | "image" | "document" as kind:
                # Only this key is shown and compared, so the digest has to stand there.
                key = "input" if kind == "tool_use" else "source"
                named = self._named(block)
                named[key] = {_REST: named.pop(_REST, "")}
                return named
        return self._named(block)

    def _named(self, block: Json) -> Json:
        name = block.get("name")
        return self._keeping(block, {"name": self.aliases.tool(name)} if type(name) is str else {})

    def _keeping(self, original: Json, replaced: Json) -> Json:
        rest: Json = self._value({k: v for k, v in original.items() if k not in replaced})
        return rest | replaced

    def _span(self, span: Span, start: int, end: int | None) -> Span:
        return Span(
            label=self._label(span.label),
            block=span.block,
            start=start,
            end=end,
            content=span.content and self.aliases.text(span.content),
            cut=span.cut,
            withheld=True,
            remainder=span.remainder,
            sizes=_sizes(span.sizes),
        )

    def _label(self, label: Label) -> Label:
        aliases = self.aliases
        return Label(
            name=aliases.label(label.name, label.kind),
            kind=label.kind,
            group=label.group and aliases.label(label.group, "group"),
            bundle=label.bundle and aliases.label(label.bundle, "bundle"),
            detail=label.detail if label.detail in aliases.public.DETAILS else None,
            file=aliases.optional_path(label.file),
            changes=label.changes,
            provenance=label.provenance,
            file_kind=label.file_kind,
            frozen=label.frozen,
        )


def _sizes(sizes: dict[str, int]) -> dict[str, int]:
    return {scale: size for scale, size in sizes.items() if _SCALE.fullmatch(scale)}
