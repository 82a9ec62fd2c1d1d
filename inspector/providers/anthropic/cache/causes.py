"""Whether a turn missed the cache, by how much, and why."""

from msgspec.structs import replace

from inspector.diff.first_difference import differing_tools, next_difference
from inspector.model.cache_report import Miss, MissCause
from inspector.providers.anthropic.cache.settings import answered_in_passes
from inspector.providers.anthropic.cache.simulator import (
    ESTIMATE_FACTOR,
    SimulatedTurn,
    changed_settings,
)
from inspector.providers.anthropic.cache.sizes import SizeEstimator
from inspector.providers.anthropic.cache.store import CacheEntry, distance, outlived_by
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import TTL_SECONDS

# Some endpoints cache in blocks, so a read may fall this far short and still be a hit.
_SLACK_TOKENS, _SLACK_SHARE = 128, 0.005


def find_miss(base: SimulatedTurn, step: SimulatedTurn, estimator: SizeEstimator) -> Miss | None:
    """A turn's miss, if it had one.

    `base` is the turn that `step` continues. The miss has no price yet.
    """
    times = base.request.time, step.request.time
    idle = (times[1] - times[0]).total_seconds() if times[0] and times[1] else None
    miss = Miss(cause="unknown", since=base.turn, idle=idle)
    if step.state in ("unmarked", "short") or step.state == base.state == "ignored":
        return _nothing_stored(miss, step, _reusable(miss, base, step, estimator))
    if base.entry is None:
        reusable = _reusable(miss, base, step, estimator)
        unread = reusable and not step.split.read and step.state == "caching"
        return _nothing_stored(miss, base, reusable) if unread else None
    return _shortfall(miss, base, base.entry, step)


def _nothing_stored(miss: Miss, culprit: SimulatedTurn, lost: int) -> Miss:
    if culprit.state == "short":
        return replace(
            miss, cause="below-minimum", lost_tokens=lost, prefix_tokens=culprit.asked_tokens
        )
    return replace(miss, cause="not-caching", lost_tokens=lost, ignored=culprit.state == "ignored")


def _reusable(
    miss: Miss, base: SimulatedTurn, step: SimulatedTurn, estimator: SizeEstimator
) -> int:
    """How much of the earlier request this one could have read, had it been stored."""
    if (miss.idle or 0) > TTL_SECONDS[base.entry.ttl if base.entry else "5m"]:
        return 0
    tokens, difference = min(base.asked_tokens, step.split.total), step.difference
    if difference and (base.asked is None or difference.before_place <= base.asked):
        head = step.head_tokens or estimator.head(step.request)
        tokens = min(tokens, head) if difference.tier == "messages" else 0
    too_few = tokens < find_model(step.request.model).min_cacheable
    return 0 if too_few and "short" not in (base.state, step.state) else tokens


def _shortfall(
    miss: Miss, base: SimulatedTurn, entry: CacheEntry, step: SimulatedTurn
) -> Miss | None:
    read, hit = step.split.read, step.lookup.hit
    due = min(base.split.read + base.split.write, step.asked_tokens)
    changed = step.difference is not None and step.difference.before_place <= entry.place
    expected = hit is not None and (
        hit.entry.key == entry.key or (not changed and hit.place >= entry.place)
    )
    if due <= read or (expected and step.usage is None):
        return None
    miss = replace(
        miss,
        lost_tokens=due - read,
        difference=step.difference if changed and not expected else None,
        settings=() if expected else _settings(base, entry, step),
        ttl=entry.ttl,
        expired=not expected and not entry.alive(step.request.time),
    )
    slack = max(_SLACK_TOKENS, due * _SLACK_SHARE) if step.usage else 0
    if due - read <= slack and not miss.difference:
        return None
    cause = "unknown" if expected else _cause(miss, step)
    if cause == "unknown":
        return _unknown(miss, base, step)
    if cause == "lookback":
        return _out_of_reach(miss, entry, step) or _unknown(miss, base, step)
    if cause == "change":
        miss = _with_other_changes(miss, base, entry, step)
    return replace(miss, cause=cause, unexplained=_unexplained(miss, step, slack))


def _with_other_changes(
    miss: Miss, base: SimulatedTurn, entry: CacheEntry, step: SimulatedTurn
) -> Miss:
    """Undoing the first difference is no cure while others remain."""
    first, both = miss.difference, (base.request, step.request)
    assert first
    further = next_difference(*both, first)
    return replace(
        miss,
        further=further if further and further.before_place <= entry.place else None,
        tools=differing_tools(*both) if first.tier == "tools" else 0,
    )


def _settings(base: SimulatedTurn, entry: CacheEntry, step: SimulatedTurn) -> tuple[str, ...]:
    names = changed_settings(base, step.prefixes)
    if step.reached_back and step.reached_back.place <= entry.place:
        names += (step.reached_back.name,)
    return (*names, "ttl") if outlived_by(step.marks, entry.place, entry) else names


def _cause(miss: Miss, step: SimulatedTurn) -> MissCause:
    if miss.expired:
        # Beside a change, time is the cause only if it lost what the change would have kept.
        spared = step.lookup.expired
        lost_more = spared is not None and step.split.read * ESTIMATE_FACTOR < spared.tokens
        if lost_more or not (miss.difference or miss.settings):
            return "expiry"
    if miss.difference:
        compacted = step.request.compacted and miss.difference.tier != "model"
        return "compaction" if compacted else "change"
    return "settings" if miss.settings else "lookback"


def _unknown(miss: Miss, base: SimulatedTurn, step: SimulatedTurn) -> Miss | None:
    if str((step.request.miss_reason or {}).get("type")).endswith("_changed"):
        return replace(miss, cause="change")
    if step.request.results_cleared:
        return replace(miss, cause="compaction")
    shrunk = max(base.split.total - step.split.total, 0)
    if shrunk and step.split.read and answered_in_passes(base.request, step.request):
        return None
    return miss


def _out_of_reach(miss: Miss, entry: CacheEntry, step: SimulatedTurn) -> Miss | None:
    """The entry is alive, and no breakpoint finds it."""
    if step.prefixes.key(entry.place) != entry.key:
        return None
    after = next((mark.place for mark in step.marks if mark.place >= entry.place), None)
    positions = after and distance(step.request, entry.place, after)
    return replace(miss, cause="lookback", positions=positions)


def _unexplained(miss: Miss, step: SimulatedTurn, slack: float) -> int:
    """What the rules say should have been read all the same."""
    read, expected = step.split.read, step.predicted.read
    may_empty_all = {"thinking", "output_config.effort"}.intersection(miss.settings)
    if may_empty_all or expected <= read * (ESTIMATE_FACTOR if step.estimated else 1) + slack:
        return 0
    return min(expected - read, miss.lost_tokens or 0)
