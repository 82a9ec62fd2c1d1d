"""Where some spending went: its causes in dollars, which add up to its total."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.usage.carried import START, Carried, Topic, carried_layers
from inspector.features.usage.charges import Charge
from inspector.features.usage.reader import session_title
from inspector.features.usage.spending import Conversation, Spending, dollars
from inspector.model.cache_report import MissCause as MissCause
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, no_progress
from inspector.providers.pricing import priced_model, rates, terms_of
from inspector.tokens.counter import TokenCounter
from inspector.util.storage import Stamp, settled_stamp

CauseKind = Literal["misses", "subagents", "carried", "start", "output", "passes", "other"]
_MOST_SESSIONS = 40  # Only the most expensive are looked into, as each is read in full.
_SMALLEST_CAUSE = Decimal("0.005")  # as a share of the total
_NEGLIGIBLE = Decimal("1e-8")
_ANALYSES_KEPT = 50


class CostCause(Struct, frozen=True, kw_only=True):
    """One cause of spending in one session, and where to look at it."""

    kind: CauseKind
    usd: Decimal
    session: str = ""  # its title; empty for a cause that several sessions share
    session_id: str = ""
    client: str | None = None
    transcript: str | None = None
    turn: int | None = None
    place: tuple[int, int, int] | None = None  # of a layer in that turn
    count: int = 0  # of misses, subagents or tool calls
    turns: int = 0  # those that carried it
    tokens: int = 0
    miss: MissCause | None = None
    shortest_pause: float | None = None  # seconds before those misses
    topic: Topic | None = None


class _Analysis(Struct):
    """What is needed of a transcript to divide up any of its turns. Turns count from 1."""

    carried: list[Carried]
    misses: dict[int, tuple[MissCause, float | None]]  # with the seconds since the turn before
    read_rates: list[float]


class CauseFinder:
    """Divides spending into its causes. It keeps what it learned of unchanged transcripts."""

    def __init__(self) -> None:
        self._analyses: dict[str, tuple[Stamp, _Analysis]] = {}

    def causes(
        self, spending: Spending, most: int, progress: Progress = no_progress
    ) -> list[CostCause]:
        """The most expensive causes, and then one of the kind "other" for all the rest."""
        total, found = spending.total.usd or Decimal(0), list[CostCause]()
        for session in list(spending.by("session").values())[:_MOST_SESSIONS]:
            found += self._of_session(session, progress)
        found = sorted(_with_one_start(found), key=lambda cause: -cause.usd)
        top = [cause for cause in found[:most] if cause.usd > total * _SMALLEST_CAUSE]
        rest = total - sum(cause.usd for cause in top)
        return [*top, CostCause(kind="other", usd=rest)] if rest > _NEGLIGIBLE else top

    def _of_session(self, session: Spending, progress: Progress) -> Iterator[CostCause]:
        title = session_title(session)
        agents: list[tuple[Conversation, list[Charge]]] = []
        found: list[tuple[Conversation, CostCause]] = []
        for conversation, charges in session.charges().items():
            own = [charge for charge in charges if charge.turn and not conversation.facts.parent]
            if len(own) < len(charges):
                others = (
                    charges if conversation.facts.parent else [c for c in charges if not c.turn]
                )
                agents.append((conversation, others))
            if own and (analysis := self._analysis(conversation, progress)):
                found += ((conversation, cause) for cause in _of_conversation(own, analysis))
        if agents:
            costs = [sum(map(_usd, charges)) for _, charges in agents]
            count = sum(one.facts.parent is not None for one, _ in agents)
            cause = CostCause(kind="subagents", usd=dollars(sum(costs)), count=count)
            found.append((agents[costs.index(max(costs))][0], cause))
        for one, cause in found:
            yield replace(
                cause,
                session=title,
                session_id=one.session_id,
                client=one.client,
                transcript=one.path,
            )

    def _analysis(self, conversation: Conversation, progress: Progress) -> _Analysis | None:
        """None if the transcript can no longer be read, which leaves its cost unexplained."""
        path, now = conversation.path, settled_stamp(conversation.path)
        known = self._analyses.pop(path, None)
        if now is None or known is None or known[0] != now:
            try:
                known = now, _analyze(conversation, progress)
            except InputError:
                return None
        self._analyses[path] = known
        if len(self._analyses) > _ANALYSES_KEPT:
            del self._analyses[next(iter(self._analyses))]
        return known[1]


def _with_one_start(causes: list[CostCause]) -> list[CostCause]:
    """All sessions start with much the same prompt, so that is one cause."""
    starts = [cause for cause in causes if cause.kind == "start"]
    if len(starts) < 2:
        return causes
    together = replace(
        max(starts, key=lambda cause: cause.usd),
        usd=sum((cause.usd for cause in starts), Decimal(0)),
        turns=sum(cause.turns for cause in starts),
        session="",
    )
    return [together, *(cause for cause in causes if cause.kind != "start")]


def _analyze(conversation: Conversation, progress: Progress) -> _Analysis:
    timeline = client_by_id(conversation.client).open_transcript(conversation.path).read(progress)
    misses, read_rates = {}, [0.0]
    for report in CacheAnalyzer(TokenCounter("none")).update(timeline, progress).turns:
        if miss := report.miss:
            for turn in range(report.turn, report.turn + miss.turns):
                misses[turn] = miss.cause, miss.idle
        request = report.request
        price = rates(priced_model(request), report.tokens or 0, terms_of(request))
        read_rates.append(float(price.read) if price else 0)
    return _Analysis(carried_layers(timeline, progress), misses, read_rates)


def _usd(charge: Charge) -> float:
    return _input_usd(charge) + charge.output_usd + charge.search_usd


def _input_usd(charge: Charge) -> float:
    return charge.read_usd + charge.write_usd + charge.uncached_usd


def _of_conversation(charges: list[Charge], analysis: _Analysis) -> Iterator[CostCause]:
    if passes := [charge for charge in charges if not charge.turns]:
        largest = max(passes, key=_usd)
        usd = dollars(sum(map(_usd, passes)))
        yield CostCause(kind="passes", usd=usd, count=len(passes), turn=largest.turn)
    turns = [c for c in charges if c.turns and c.turn < len(analysis.read_rates)]
    if not turns:
        return
    yield from _misses(turns, analysis)
    yield CostCause(
        kind="output",
        usd=dollars(sum(charge.output_usd for charge in turns)),
        tokens=sum(charge.output for charge in turns),
        turn=max(turns, key=lambda charge: charge.output).turn,
    )
    # The input, as it would have been billed without a miss, is divided among what it held.
    input_usd = dollars(sum(_input_usd(charge) - charge.lost_usd for charge in turns))
    carried = list(_carried(turns, analysis))
    explained = sum((cause.usd for cause in carried), Decimal(0))
    # Sizes that were guessed from a length can be too large. What they leave is "other".
    share = input_usd / explained if explained > input_usd else 1
    yield from (replace(cause, usd=cause.usd * share) for cause in carried)


def _misses(turns: Sequence[Charge], analysis: _Analysis) -> Iterator[CostCause]:
    by_cause: dict[MissCause, list[Charge]] = defaultdict(list)
    for charge in turns:
        if charge.lost_usd and charge.turn in analysis.misses:
            by_cause[analysis.misses[charge.turn][0]].append(charge)
    for cause, missed in by_cause.items():
        pauses = [analysis.misses[charge.turn][1] or 0 for charge in missed]
        yield CostCause(
            kind="misses",
            usd=dollars(sum(charge.lost_usd for charge in missed)),
            miss=cause,
            count=len(missed),
            tokens=sum(charge.lost_tokens for charge in missed),
            shortest_pause=min(pauses) or None,
            turn=max(missed, key=lambda charge: charge.lost_usd).turn,
        )


def _carried(turns: Sequence[Charge], analysis: _Analysis) -> Iterator[CostCause]:
    """A token costs the read price in each turn, and its share of the extra for writing it once."""
    size = len(analysis.read_rates)
    counted, read_rate, extra_rate, added = ([0.0] * size for _ in range(4))
    for layer in analysis.carried:
        added[layer.first] += max(layer.tokens, 0)
    for charge in turns:
        turn, new = charge.turn, charge.write + charge.uncached
        counted[turn], read_rate[turn] = 1, analysis.read_rates[turn]
        extra = _input_usd(charge) - charge.lost_usd - (charge.read + new) * read_rate[turn]
        extra_rate[turn] = max(extra, 0) / max(new - charge.lost_tokens, added[turn], 1)
    rates_so_far, counted_so_far = list(accumulate(read_rate)), list(accumulate(counted))

    def usd(layer: Carried) -> float:
        held = rates_so_far[layer.last] - rates_so_far[layer.first - 1]
        return layer.tokens * (held + extra_rate[layer.first])

    by_topic: dict[Topic, list[Carried]] = defaultdict(list)
    for layer in analysis.carried:
        if usd(layer):
            by_topic[layer.topic].append(layer)
    for topic, layers in by_topic.items():
        largest, held_for, reached = max(layers, key=usd), 0.0, 0
        for layer in layers:  # They are in the order of their first turns.
            if layer.last > reached:
                start, reached = max(layer.first - 1, reached), layer.last
                held_for += counted_so_far[reached] - counted_so_far[start]
        if sum(map(usd, layers)) <= 0:
            continue
        yield CostCause(
            kind="start" if topic == START else "carried",
            usd=dollars(sum(map(usd, layers))),
            topic=topic,
            count=len({layer.call for layer in layers}),
            turns=round(held_for),
            tokens=round(sum(layer.tokens for layer in layers)),
            turn=max(largest.first, turns[0].turn) if topic == START else largest.first,
            place=largest.place,
        )
