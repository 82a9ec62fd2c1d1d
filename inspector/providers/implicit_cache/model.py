"""Each turn's use of an implicit cache, from the usage that was recorded."""

from itertools import takewhile

from msgspec.structs import replace

from inspector.diff.first_difference import first_difference
from inspector.model.cache_report import Miss, MissCause, Outcome, TurnReport
from inspector.model.difference import Difference
from inspector.model.layers import Measure
from inspector.model.model_info import ModelInfo
from inspector.model.parts import Part
from inspector.model.request import Request
from inspector.model.usage import Spend, Usage
from inspector.providers.catalogue import find_model
from inspector.providers.implicit_cache.text import DEFAULT_EFFORT, OLD_THINKING
from inspector.providers.pricing import priced_model, rates, spend_of, terms_of


class ImplicitCache:
    """A `CacheModel` that reports what was read and where the prefix changed. It predicts no hit.

    A turn still counts as a hit if it reads up to `slack` tokens less than the turn before sent.
    """

    def __init__(self, slack: int, measure: Measure | None) -> None:
        self._slack, self._measure = slack, measure
        self._turns: list[TurnReport] = []

    def keep_turns(self, count: int) -> None:
        del self._turns[count:]

    def send(self, request: Request) -> tuple[TurnReport, Spend]:
        usage = request.usage if request.usage and request.usage.total else None
        before = self._turns[-1] if self._turns else None
        change = first_difference(_as_sent(before.request), _as_sent(request)) if before else None
        miss = self._miss(before, request, usage, change) if before and usage else None
        predicted = None
        if usage is None and before is None and self._measure:
            predicted = Usage(uncached=self._measure(request).total or 0)
        split, spend = usage or predicted, Spend()
        if split:
            spend = spend_of(priced_model(request), split, None, terms_of(request))
        report = TurnReport(
            turn=len(self._turns) + 1,
            request=request,
            usage=usage,
            predicted=predicted,
            outcome=_outcome(usage, miss, before is None),
            usd=spend.usd,
            change=change,
            miss=miss,
        )
        self._turns.append(report)
        return report, spend

    def _miss(
        self, before: TurnReport, request: Request, usage: Usage, change: Difference | None
    ) -> Miss | None:
        model = find_model(_as_sent(request).model)
        readable = min(before.tokens or 0, usage.total)
        lost = readable - usage.read
        if readable < model.min_cacheable or (usage.read and lost <= self._slack):
            return None
        then, now = before.request.time, request.time
        idle = (now - then).total_seconds() if then and now else None
        expired = bool(idle and model.cache_seconds and idle > model.cache_seconds)
        settings = _changed_settings(before.request, request, model)
        sure = [name for name in settings if name != DEFAULT_EFFORT]
        unexplained = 0 if sure else self._unchanged_tokens(request, change) - usage.read
        unexplained = unexplained if change and unexplained > self._slack else 0
        cause: MissCause
        if expired and (unexplained or not (change or sure)):
            cause, unexplained = "expiry", 0
        elif change:
            cause = "compaction" if request.compacted and change.tier != "model" else "change"
        elif settings:
            cause = "settings"
        else:
            cause = "unknown" if usage.read or usage.write or self._has_cached() else "not-caching"
        miss = Miss(
            cause=cause,
            since=before.turn,
            lost_tokens=lost,
            unexplained=min(unexplained, lost),
            difference=change,
            settings=settings,
            idle=idle,
            expired=expired,
        )
        if not (price := rates(priced_model(request), usage.total, terms_of(request))):
            return miss
        written = min(lost, usage.write)
        paid = price.of(Usage(uncached=lost - written, write=written))
        return replace(miss, lost_usd=paid - lost * price.read)

    def _has_cached(self) -> bool:
        return any(turn.usage and turn.usage.read + turn.usage.write for turn in self._turns)

    def _unchanged_tokens(self, request: Request, change: Difference | None) -> int:
        """The size of the latest turn that lies wholly before a change."""
        if change is None or change.tier != "messages":
            return 0
        for turn in reversed(self._turns):
            held = turn.request.messages
            if held.length <= change.place[1]:
                is_prefix = request.messages.prefix(held.length).digest == held.digest
                same_model = _as_sent(turn.request).model == _as_sent(request).model
                return turn.tokens or 0 if is_prefix and same_model else 0
        return 0


def _as_sent(request: Request) -> Request:
    """Recorded usage belongs to the model that was asked, whichever it is now priced for."""
    return replace(request, model=request.sent_model) if request.sent_model else request


def _changed_settings(before: Request, request: Request, model: ModelInfo) -> tuple[str, ...]:
    keys = sorted({*before.params, *request.params})
    changed = [key for key in keys if before.params.get(key) != request.params.get(key)]
    if "effort" in changed and not ("effort" in before.params and "effort" in request.params):
        changed[changed.index("effort")] = DEFAULT_EFFORT
    if not model.keeps_thinking and _ends_a_task_with_thinking(before, request):
        changed.append(OLD_THINKING)
    return tuple(changed)


def _ends_a_task_with_thinking(before: Request, request: Request) -> bool:
    """Whether a new prompt follows reasoning that the turn before still held."""
    if not any(map(_is_prompt, request.messages.parts(before.messages.length))):
        return False
    task = takewhile(lambda part: not _is_prompt(part), reversed(before.messages.parts()))
    return any(span.label.kind == "thinking" for part in task for span in part.spans())


def _is_prompt(part: Part) -> bool:
    is_message = any(span.label.kind == "message" for span in part.spans())
    return is_message and part.body()["role"] == "user"


def _outcome(usage: Usage | None, miss: Miss | None, is_first: bool) -> Outcome:
    if miss and miss.cause != "not-caching":
        return "miss"
    if usage and usage.read:
        return "hit"
    return "cold" if is_first else "uncached"
