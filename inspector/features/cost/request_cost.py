"""The cost of one request of what is open, and of an edit to it."""

import os
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.clients.claude_code.versions import Arrival, arrival
from inspector.diff.first_difference import first_difference
from inspector.features.cache.analyzer import Ledger
from inspector.features.cost.forecast import Scenario, own_scenario
from inspector.features.cost.layer_costs import LayerCost, layer_costs
from inspector.features.cost.what_if import Edit
from inspector.model.cache_report import CacheReport
from inspector.model.errors import InputError
from inspector.model.layers import Layer, Sandwich
from inspector.model.parts import Label, Span, Tier
from inspector.model.timeline import Progress, Session, Timeline, no_progress
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import SessionCost, Spend, session_cost
from inspector.sources.open_source import with_model
from inspector.tokens.counter import Meter
from inspector.util.storage import MIB, read_bytes

_RECENTLY = timedelta(hours=1)


class RequestCost(Struct, frozen=True, eq=False):
    scenario: Scenario | None  # the session's own; None if the request's size is not known
    layers: list[LayerCost]
    from_client: bool  # Claude Code built it
    client_version: str | None

    def arrival(self, layer: Layer) -> Arrival:
        return _arrival(layer.label, layer.tier, self.from_client, self.client_version)


def request_cost(
    timeline: Timeline,
    report: CacheReport,
    number: int,
    sandwich: Sandwich,
    meter: Meter,
    model: str | None = None,
    progress: Progress = no_progress,
) -> RequestCost:
    """`model` prices it for another model, and counts it again if that has another tokenizer."""
    turn, snapshot = report.turns[number - 1], sandwich.snapshot
    model = model or snapshot.model
    if not _counted_alike(model, snapshot.model):
        sandwich = meter.measure(replace(snapshot, model=model), progress)
    reported = turn.usage and _counted_alike(model, snapshot.sent_model or snapshot.model)
    tokens = turn.tokens if reported else sandwich.total or turn.tokens
    scenario = None
    if tokens is not None:
        scenario = replace(own_scenario(report.turns, turn, tokens), model=model)
    session = report.turns[:number] if number > 1 and model == snapshot.model else ()
    layers = layer_costs(sandwich, session)
    return RequestCost(scenario, layers, _from_client(timeline, sandwich), snapshot.client_version)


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
    own = Ledger(Meter("none")).update(timeline).turns[-spend.requests :]
    return CacheReport(own, spend).lost_usd


def _counted_alike(one: str, other: str) -> bool:
    """The first digit of the version names the vocabulary."""
    return find_model(one).ctok_version[0] == find_model(other).ctok_version[0]


def _from_client(timeline: Timeline, sandwich: Sandwich) -> bool:
    snapshot = sandwich.snapshot
    if timeline.kind in ("project", "transcript", "probe") or snapshot.client_version:
        return True
    if snapshot.provenance == "recorded":
        return any(layer.label.kind == "instructions" for layer in sandwich.layers)
    return timeline.kind == "snapshot" and timeline.trace is not None


def _arrival(label: Label, tier: Tier, from_client: bool, version: str | None) -> Arrival:
    if from_client:
        return arrival(label, tier, version)
    return "frozen" if "frozen" in (label.detail or "") else "rewritten"


def edit_on_disk(
    timeline: Timeline, before: Sandwich | None, sandwich: Sandwich, now: datetime
) -> Edit | None:
    """`before` is the same turn as it was before the source last changed."""
    if timeline.kind == "transcript":
        return _edit_since(timeline, sandwich, now)
    if before and timeline.kind in ("project", "registry"):
        return _edit_between(timeline, before, sandwich)
    return None


def _edit_between(timeline: Timeline, before: Sandwich, after: Sandwich) -> Edit | None:
    difference = first_difference(before.snapshot, after.snapshot, same_timeline=False)
    if difference is None or difference.label is None or difference.tier == "model":
        return None
    cutoffs = [cutoff for cutoff in after.cutoffs if not cutoff.too_short]
    kept = [c.prefix_tokens or 0 for c in cutoffs if c.breakpoint.place < difference.place]
    cached = (cutoffs[-1].prefix_tokens or 0) if cutoffs else 0
    return Edit(
        arrival=_arrival(difference.label, difference.tier, _from_client(timeline, after), None),
        difference=difference,
        added=None if before.total is None or after.total is None else after.total - before.total,
        lost=cached - max(kept, default=0),
    )


def instruction_layers(sandwich: Sandwich) -> dict[str, Layer]:
    """By file, each as it was last sent."""
    sent = (layer for layer in sandwich.layers if layer.label.kind in ("instructions", "memory"))
    return {layer.file: layer for layer in sent if layer.file and os.path.isabs(layer.file)}


def _edit_since(timeline: Timeline, sandwich: Sandwich, now: datetime) -> Edit | None:
    """A recent edit to one of a session's instruction files, made after its last turn."""
    last = timeline.turn()
    if last.time is None:
        return None
    since = max(last.time, now - _RECENTLY).timestamp()
    for file, layer in instruction_layers(sandwich).items():
        try:
            if os.path.getmtime(file) > since and not _is_as_sent(file, layer.span):
                how = arrival(layer.label, layer.tier, last.client_version)
                return Edit(arrival=how, file=file)
        except (OSError, InputError):
            continue
    return None


def _is_as_sent(file: str, span: Span) -> bool:
    from inspector.clients.claude_code.loader.document import Document, trim

    text, sent = trim(Document.decode(read_bytes(file, 4 * MIB)).text), trim(span.content or "")
    return text.startswith(sent) if span.cut else text == sent
