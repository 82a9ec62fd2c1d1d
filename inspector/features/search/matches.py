"""Every place that holds some words: the files first, then a session in order."""

import html
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.layers.titles import call_subject
from inspector.features.why.file_search import Hit
from inspector.features.why.in_extensions import ARRIVES_AS
from inspector.features.why.query import WhyQuery
from inspector.features.why.sentence_verdicts import LayerMatch, layers_holding
from inspector.features.why.session_history import SessionHistory, TurnRange
from inspector.model.blocks import formatted
from inspector.model.layers import Layer
from inspector.model.parts import FILE_KINDS, LayerKind
from inspector.model.tool_calls import ToolCall
from inspector.model.verdicts import SentenceVerdict
from inspector.util.text.query import TextQuery
from inspector.util.text.words import sentence_around

Where = Literal[
    "instruction", "extension", "system", "tool", "user", "assistant", "tool-call", "tool-result"
]
_BY_KIND: dict[LayerKind, Where] = {
    "tool-call": "tool-call",
    "tool-result": "tool-result",
    "thinking": "assistant",
    **dict.fromkeys(("tool", "mcp-tool"), "tool"),
    **dict.fromkeys(("skills", "agents", "mcp", "hook"), "extension"),
}
_MOST_IN_A_LAYER = 500
_Ranges = list[TurnRange[LayerMatch]]


class Match(Struct, frozen=True, kw_only=True):
    """One place that holds the words."""

    where: Where
    quote: str
    turn: int | None  # the first whose request held it, or the one that replied with it
    file: str | None = None
    line: int | None = None
    name: str = ""  # of its layer or its tool
    verdict: SentenceVerdict | None = None  # of a line in a file
    call_id: str | None = None


def find_matches(query: WhyQuery, text: str, calls: dict[str, ToolCall]) -> list[Match]:
    """`calls` are the session's, as those of its last reply are in no request."""
    text_query, history = TextQuery(text), query.history
    ranges = layers_holding(history, text_query) if history else []
    copies = [one for one in ranges if one.item.layer.label.kind in FILE_KINDS]
    in_files = [_in_file(query, hit, ranges) for hit in query.sentences.every_hit(text_query)]
    if not history:
        return in_files
    in_files += _only_in_copies(query, history, copies, text_query, in_files)
    said = list(_in_conversation(history, ranges))
    seen = {one.call_id for one in said}
    for call in calls.values():
        arguments = formatted(list(call.input.values())).replace("\\n", "\n")
        if call.id not in seen and next(text_query.matches(arguments), None):
            said.append(call_match(call))
    in_files.sort(key=lambda one: (one.turn is None, one.turn))
    return in_files + in_order(said)


def in_order(matches: list[Match]) -> list[Match]:
    """A turn's request comes before its reply."""
    return sorted(matches, key=lambda one: (one.turn, one.where in ("assistant", "tool-call")))


def call_match(call: ToolCall) -> Match:
    quote = call_subject({"input": call.input}, call.cwd)
    return Match(where="tool-call", quote=quote, turn=call.turn, name=call.tool, call_id=call.id)


def _holds(layer: Layer, quote: str) -> bool:
    return all(line.strip() in (layer.text or "") for line in quote.splitlines())


def _in_file(query: WhyQuery, hit: Hit, ranges: _Ranges) -> Match:
    verdict = query.sentences.of_hit(hit)
    own = [one for one in ranges if _is_copy(one.item.layer, hit, verdict)]
    if query.history and own:
        verdict = _as_sent(verdict, query.history, own)
    return _file_match(verdict, "extension" if verdict.extension else "instruction")


def _is_copy(layer: Layer, hit: Hit, verdict: SentenceVerdict) -> bool:
    """Whether a layer holds this very place of a file, and not only the same words."""
    if layer.label.kind in FILE_KINDS:
        paths = (hit.path, verdict.source.same_as if verdict.source else None)
        return layer.file in paths and not hit.dropped and _holds(layer, hit.quote)
    extension = verdict.extension
    if not extension or layer.label.kind not in ARRIVES_AS.get(extension.kind, ()):
        return False
    entry = extension.entry or ""
    if any(TextQuery(hit.matched).matches(html.unescape(entry))) and _holds(layer, entry):
        return hit.dropped == "in-frontmatter" or _holds(layer, hit.quote)
    return bool(extension.used_in) and not hit.dropped and _holds(layer, hit.quote)


def _as_sent(verdict: SentenceVerdict, history: SessionHistory, own: _Ranges) -> SentenceVerdict:
    layer = own[0].item.layer
    return replace(
        verdict,
        status="sent",
        reason=None,
        unproven=False,
        provenance=layer.provenance,
        layer=layer.name,
        found_in=layer.label.kind,
        presence=history.presence(own),
        layer_turn=own[0].first_turn,
    )


def _file_match(verdict: SentenceVerdict, where: Where) -> Match:
    return Match(
        where=where,
        quote=verdict.quote or "",
        turn=verdict.layer_turn,
        file=verdict.file,
        line=verdict.line,
        name=verdict.layer or "",
        verdict=verdict,
    )


def _only_in_copies(
    query: WhyQuery,
    history: SessionHistory,
    copies: _Ranges,
    text_query: TextQuery,
    on_disk: list[Match],
) -> list[Match]:
    """The sentences that were sent in a file which no longer holds them, or is not at hand."""
    known = {(one.file, one.line and _words(one.quote)) for one in on_disk}
    found: dict[tuple[str | None, str], _Ranges] = {}
    for copy in copies:
        layer = copy.item.layer
        text = history.client.comparable(layer.span.content or layer.text or "", layer.label.kind)
        for match in islice(text_query.matches(text), _MOST_IN_A_LAYER):
            quote = _words(text[slice(*sentence_around(text, match.start, match.end))])
            if (layer.file, quote) not in known:
                found.setdefault((layer.file, quote), []).append(copy)
    blank = SentenceVerdict(subject=query.subject, status="sent")
    return [
        _file_match(_as_sent(replace(blank, file=file, quote=quote), history, own), "instruction")
        for (file, quote), own in found.items()
    ]


def _words(text: str) -> str:
    return " ".join(text.split())


def _in_conversation(history: SessionHistory, ranges: _Ranges) -> Iterator[Match]:
    lost: set[tuple[str | None, int | None]] = set()
    for one in ranges:
        layer, kind = one.item.layer, one.item.layer.label.kind
        # What follows a change in the conversation is sent anew, and was listed already.
        is_repeat = (layer.text, one.first_turn) in lost
        lost.add((layer.text, one.lost_turn))
        if kind in FILE_KINDS or is_repeat:
            continue
        is_reply = layer.role == "assistant"
        speaker: Where = "assistant" if is_reply else "user"
        where = _BY_KIND.get(kind, speaker if kind == "message" else "system")
        is_call = where == "tool-call"
        subject = call_subject(layer.block, history.timeline.cwd) if is_call else ""
        yield Match(
            where=where,
            quote=subject if one.item.quote in subject else one.item.quote,
            turn=max(one.first_turn - is_reply, 1),
            name=str(layer.block.get("name")) if is_call else layer.name,
            call_id=layer.block.get("id") if is_call else None,
        )
