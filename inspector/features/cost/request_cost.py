"""The cost of one request of what is open, and of an edit to it."""

import os
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.diff.first_difference import first_difference
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cost.forecast import Scenario, VolatileLayer, own_scenario
from inspector.features.cost.layer_costs import LayerCost, layer_costs
from inspector.features.cost.what_if import PendingEdit
from inspector.model.cache_report import CacheReport, TurnReport
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.layers import CountedRequest, Layer
from inspector.model.parts import FILE_KINDS, EditEffect, Label, Tier
from inspector.model.request import Request
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.usage import Spend
from inspector.providers.catalogue import find_model, vocabulary_of
from inspector.providers.pricing import SessionCost, session_cost
from inspector.sources.open_source import OpenSource, with_model
from inspector.tokens.counter import TokenCounter
from inspector.util.storage import MIB, read_bytes

_RECENTLY = timedelta(hours=1)


class RequestCost(Struct, frozen=True, eq=False):
    """What one request and each of its layers cost."""

    scenario: Scenario | None  # the session's own; None if the request's size is not known
    layers: list[LayerCost]
    request: Request

    def edit_effect(self, layer: Layer) -> EditEffect:
        return _effect(layer.label, layer.tier, self.request)


def request_cost(
    report: CacheReport,
    number: int,
    counted: CountedRequest,
    counter: TokenCounter,
    model: str | None = None,
    progress: Progress = no_progress,
) -> RequestCost:
    """Price a request.

    `model` prices it for another model, and counts it again if that has another tokenizer.
    """
    turn, request = report.turns[number - 1], counted.request
    model = model or request.model
    if not _counted_alike(model, request.model):
        counted = counter.measure(replace(request, model=model), progress)
    reported = turn.usage and _counted_alike(model, request.sent_model or request.model)
    tokens = turn.tokens if reported else counted.total or turn.tokens
    scenario = None
    if tokens is not None:
        scenario = replace(own_scenario(report.turns, turn, tokens), model=model)
        if not scenario.is_implicit:
            scenario = replace(
                scenario,
                hour_tokens=min(counted.hour_tokens, tokens) if scenario.ttl == "5m" else 0,
                volatile=_volatile_layers(counted, report.turns),
                lacks_breakpoint=all(one.tier != "messages" for one in request.breakpoints()),
            )
    session = report.turns[:number] if number > 1 and model == request.model else ()
    layers = layer_costs(counted, session)
    return RequestCost(scenario, layers, request)


def _volatile_layers(
    counted: CountedRequest, turns: Sequence[TurnReport]
) -> tuple[VolatileLayer, ...]:
    """The cached tools and system sections that change in every turn, as declared or as seen."""
    changed = {turn.change and turn.change.layer for turn in turns[1:]}
    seen = changed if len(turns) > 2 and len(changed) == 1 else set()
    cached = max((placed.after + 1 for placed in counted.breakpoints), default=0)
    return tuple(
        VolatileLayer(layer.name, counted.kept_before(index))
        for index, layer in enumerate(counted.layers[:cached])
        if layer.tier != "messages" and not (layer.label.frozen or layer.deferred)
        if layer.name in seen or (layer.label.changes == "turn" and not counted.request.client)
    )


def whole_session(
    report: CacheReport,
    listed: RecordedSession | None,
    model: str | None,
    progress: Progress = no_progress,
) -> SessionCost | None:
    """A session's cost, with the subagents of the listed session.

    None for one request that was never sent.
    """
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
    timeline = with_model(OpenSource(transcript, Environment.current()).read(), model)
    # A fork's file starts with replies that are its parent's.
    own = CacheAnalyzer(TokenCounter("none")).update(timeline).turns[-spend.requests :]
    return CacheReport(timeline, own, spend).lost_usd


def _counted_alike(one: str, other: str) -> bool:
    return vocabulary_of(find_model(one)).family == vocabulary_of(find_model(other)).family


def _effect(label: Label, tier: Tier, request: Request) -> EditEffect:
    if request.client:
        return client_by_id(request.client).edit_effect(label, tier, request.client_version)
    return "frozen" if label.frozen else "rewritten"


def edit_on_disk(
    timeline: Timeline, before: CountedRequest | None, counted: CountedRequest, now: datetime
) -> PendingEdit | None:
    """The latest edit to a source's files, and its effect on the cache.

    `before` is the same turn as it was before the source last changed.
    """
    if timeline.kind.append_only:
        return _edit_since(timeline, counted, now)
    if before and timeline.kind.has_revisions:
        return _edit_between(before, counted)
    return None


def _edit_between(before: CountedRequest, after: CountedRequest) -> PendingEdit | None:
    difference = first_difference(before.request, after.request, same_timeline=False)
    if difference is None or difference.label is None or difference.tier == "model":
        return None
    label, tier = difference.label, difference.tier
    if difference.status in ("added", "removed"):
        # The first difference looks at one tier, so it cannot see a move to another.
        places = [
            {layer.tier for layer in side.layers if layer.name == label.name}
            for side in (before, after)
        ]
        if all(places) and not places[0] & places[1] and tier != "tools":
            difference = replace(difference, status="moved")
    breakpoints = [placed for placed in after.breakpoints if not placed.too_short]
    kept = [c.prefix_tokens or 0 for c in breakpoints if c.breakpoint.place < difference.place]
    cached = (breakpoints[-1].prefix_tokens or 0) if breakpoints else 0
    return PendingEdit(
        effect=_effect(label, tier, after.request),
        difference=difference,
        added=None if before.total is None or after.total is None else after.total - before.total,
        kept=max(kept, default=0),
        lost=cached - max(kept, default=0),
    )


def instruction_layers(counted: CountedRequest) -> dict[str, Layer]:
    """The layers of instruction files, by file, each as it was last sent."""
    sent = (layer for layer in counted.layers if layer.label.kind in FILE_KINDS)
    return {layer.file: layer for layer in sent if layer.file and os.path.isabs(layer.file)}


def _edit_since(timeline: Timeline, counted: CountedRequest, now: datetime) -> PendingEdit | None:
    """A recent edit to one of a session's instruction files, made after its last turn."""
    last, client = timeline.turn(), client_by_id(timeline.client)
    if last.time is None:
        return None
    since = max(last.time, now - _RECENTLY).timestamp()
    for file, layer in instruction_layers(counted).items():
        try:
            if os.path.getmtime(file) <= since:
                continue
            if not client.is_copy(layer.span, client.file_text(read_bytes(file, 4 * MIB))):
                return PendingEdit(effect=_effect(layer.label, layer.tier, last), file=file)
        except (OSError, InputError):
            continue
    return None
