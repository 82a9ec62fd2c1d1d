"""The cost of one request of what is open, and of an edit to it."""

import os
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.clients.claude_code.versions import EditEffect, edit_effect
from inspector.diff.first_difference import first_difference
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cost.forecast import Scenario, own_scenario
from inspector.features.cost.layer_costs import LayerCost, layer_costs
from inspector.features.cost.what_if import PendingEdit
from inspector.model.cache_report import CacheReport
from inspector.model.errors import InputError
from inspector.model.layers import CountedRequest, Layer
from inspector.model.parts import Label, Span, Tier
from inspector.model.timeline import Progress, Session, Timeline, no_progress
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import SessionCost, Spend, session_cost
from inspector.sources.open_source import with_model
from inspector.tokens.counter import TokenCounter
from inspector.util.storage import MIB, read_bytes

_RECENTLY = timedelta(hours=1)


class RequestCost(Struct, frozen=True, eq=False):
    scenario: Scenario | None  # the session's own; None if the request's size is not known
    layers: list[LayerCost]
    from_client: bool  # Claude Code built it
    client_version: str | None

    def edit_effect(self, layer: Layer) -> EditEffect:
        return _effect(layer.label, layer.tier, self.from_client, self.client_version)


def request_cost(
    timeline: Timeline,
    report: CacheReport,
    number: int,
    counted: CountedRequest,
    counter: TokenCounter,
    model: str | None = None,
    progress: Progress = no_progress,
) -> RequestCost:
    """`model` prices it for another model, and counts it again if that has another tokenizer."""
    turn, request = report.turns[number - 1], counted.request
    model = model or request.model
    if not _counted_alike(model, request.model):
        counted = counter.measure(replace(request, model=model), progress)
    reported = turn.usage and _counted_alike(model, request.sent_model or request.model)
    tokens = turn.tokens if reported else counted.total or turn.tokens
    scenario = None
    if tokens is not None:
        scenario = replace(own_scenario(report.turns, turn, tokens), model=model)
    session = report.turns[:number] if number > 1 and model == request.model else ()
    layers = layer_costs(counted, session)
    return RequestCost(scenario, layers, _from_client(timeline, counted), request.client_version)


def whole_session(
    report: CacheReport,
    listed: Session | None,
    model: str | None,
    progress: Progress = no_progress,
) -> SessionCost | None:
    """With the subagents of the listed session. None for one request that was never sent."""
    if len(report.turns) == 1 and report.turns[0].usage is None:
        return None
    agents, lost = session_cost(listed, model).subagents if listed else (), [report.lost_usd]
    for done, (agent, spend) in enumerate(agents):
        progress(done, len(agents))
        lost.append(_lost_usd(agent.transcript, spend, model))
    return SessionCost(report.spend, agents, tuple(lost))


@lru_cache(maxsize=4096)
def _lost_usd(transcript: str, spend: Spend, model: str | None) -> Decimal:
    """`spend` tells whether the replies or the prices have changed, and how many are its own."""
    if spend.requests < 2:
        return Decimal(0)
    timeline = with_model(TranscriptSource(transcript).read(), model)
    # A fork's file starts with replies that are its parent's.
    own = CacheAnalyzer(TokenCounter("none")).update(timeline).turns[-spend.requests :]
    return CacheReport(own, spend).lost_usd


def _counted_alike(one: str, other: str) -> bool:
    """The first digit of the version names the vocabulary."""
    return find_model(one).ctok_version[0] == find_model(other).ctok_version[0]


def _from_client(timeline: Timeline, counted: CountedRequest) -> bool:
    request = counted.request
    if timeline.kind in ("project", "transcript", "probe") or request.client_version:
        return True
    if request.provenance == "recorded":
        return any(layer.label.kind == "instructions" for layer in counted.layers)
    return timeline.kind == "snapshot" and timeline.load_result is not None


def _effect(label: Label, tier: Tier, from_client: bool, version: str | None) -> EditEffect:
    if from_client:
        return edit_effect(label, tier, version)
    return "frozen" if "frozen" in (label.detail or "") else "rewritten"


def edit_on_disk(
    timeline: Timeline, before: CountedRequest | None, counted: CountedRequest, now: datetime
) -> PendingEdit | None:
    """`before` is the same turn as it was before the source last changed."""
    if timeline.kind == "transcript":
        return _edit_since(timeline, counted, now)
    if before and timeline.kind in ("project", "registry"):
        return _edit_between(timeline, before, counted)
    return None


def _edit_between(
    timeline: Timeline, before: CountedRequest, after: CountedRequest
) -> PendingEdit | None:
    difference = first_difference(before.request, after.request, same_timeline=False)
    if difference is None or difference.label is None or difference.tier == "model":
        return None
    breakpoints = [placed for placed in after.breakpoints if not placed.too_short]
    kept = [c.prefix_tokens or 0 for c in breakpoints if c.breakpoint.place < difference.place]
    cached = (breakpoints[-1].prefix_tokens or 0) if breakpoints else 0
    return PendingEdit(
        effect=_effect(difference.label, difference.tier, _from_client(timeline, after), None),
        difference=difference,
        added=None if before.total is None or after.total is None else after.total - before.total,
        lost=cached - max(kept, default=0),
    )


def instruction_layers(counted: CountedRequest) -> dict[str, Layer]:
    """By file, each as it was last sent."""
    sent = (layer for layer in counted.layers if layer.label.kind in ("instructions", "memory"))
    return {layer.file: layer for layer in sent if layer.file and os.path.isabs(layer.file)}


def _edit_since(timeline: Timeline, counted: CountedRequest, now: datetime) -> PendingEdit | None:
    """A recent edit to one of a session's instruction files, made after its last turn."""
    last = timeline.turn()
    if last.time is None:
        return None
    since = max(last.time, now - _RECENTLY).timestamp()
    for file, layer in instruction_layers(counted).items():
        try:
            if os.path.getmtime(file) > since and not _is_as_sent(file, layer.span):
                how = edit_effect(layer.label, layer.tier, last.client_version)
                return PendingEdit(effect=how, file=file)
        except (OSError, InputError):
            continue
    return None


def _is_as_sent(file: str, span: Span) -> bool:
    from inspector.clients.claude_code.loader.document import Document, trim

    text, sent = trim(Document.decode(read_bytes(file, 4 * MIB)).text), trim(span.content or "")
    return text.startswith(sent) if span.cut else text == sent
