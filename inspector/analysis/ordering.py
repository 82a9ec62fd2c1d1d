"""The order of a registry's system sections that keeps the most in the cache, and its gain."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import zip_longest

from msgspec import Struct

from inspector.catalogue import Model
from inspector.model.design import Saving, Suggestion
from inspector.model.layers import Sandwich
from inspector.model.parts import Changes

# A running program sees no release, so the first two are equally stable.
RANKS = {"never": 0, "release": 0, "project": 1, "session": 2, "turn": 3}
_MILLION = 1_000_000


class _Stretch(Struct, frozen=True):
    name: str
    changes: Changes
    tokens: int
    marked: bool  # a breakpoint ends it


def suggest_order(
    sandwich: Sandwich, model: Model, changes: Sequence[Changes]
) -> Suggestion | None:
    """`changes` is that of each system layer. None if nothing is to be gained or none is counted."""
    if sandwich.tokens is None:
        return None
    ends = {cutoff.after for cutoff in sandwich.cutoffs}
    frequencies = iter(changes)
    tools: list[_Stretch] = []
    system: list[_Stretch] = []
    for index, (layer, tokens) in enumerate(zip(sandwich.layers, sandwich.tokens, strict=True)):
        if layer.tier == "tools":
            tools.append(_Stretch(layer.name, "release", tokens, index in ends))
        elif layer.tier == "system":
            system.append(_Stretch(layer.name, next(frequencies), tokens, index in ends))
    # A breakpoint among the messages keeps the whole system prompt for the session.
    whole = any(cutoff.breakpoint.tier == "messages" for cutoff in sandwich.cutoffs)
    better = _marked_anew(sorted(system, key=lambda one: RANKS[one.changes]), tools, model, whole)
    ttl = sandwich.cutoffs[0].breakpoint.ttl if sandwich.cutoffs else "5m"

    def saving(changed: Changes) -> Saving:
        (read, cost), (new_read, new_cost) = (
            _bill([*tools, *order], changed, whole, model, ttl) for order in (system, better)
        )
        return Saving(new_read - read, None if model.usd_per_mtok is None else cost - new_cost)

    each_turn, each_session = saving("turn"), saving("session")
    if each_turn.tokens <= 0 and each_session.tokens <= 0:
        return None
    order = tuple((one.name, one.changes, one.marked) for one in better)
    return Suggestion(order=order, each_turn=each_turn, each_session=each_session)


def _marked_anew(
    ordered: list[_Stretch], tools: list[_Stretch], model: Model, whole: bool
) -> list[_Stretch]:
    """A breakpoint after each run that changes together, where it would be of use."""
    marked, prefix = [], sum(one.tokens for one in tools)
    for one, following in zip_longest(ordered, ordered[1:]):
        prefix += one.tokens
        ends_run = RANKS[following.changes] > RANKS[one.changes] if following else True
        covered = whole and following is None and one.changes == "session"
        useful = ends_run and one.changes != "turn" and prefix >= model.min_cacheable
        marked.append(_Stretch(one.name, one.changes, one.tokens, useful and not covered))
    return marked


def _bill(
    order: list[_Stretch], changed: Changes, whole: bool, model: Model, ttl: str
) -> tuple[int, Decimal]:
    """Tokens read from the cache and the price, once all that changes this often has changed."""
    read = cached = total = 0
    intact = True
    for one in order:
        total += one.tokens
        intact &= RANKS[one.changes] < RANKS[changed]
        if one.marked and total >= model.min_cacheable:
            cached, read = total, total if intact else read
    if whole and total >= model.min_cacheable:
        cached, read = total, total if intact and changed == "turn" else read
    if (prices := model.usd_per_mtok) is None:
        return read, Decimal()
    write = prices.write_1h if ttl == "1h" else prices.write_5m
    cost = read * prices.read + (cached - read) * write + (total - cached) * prices.input
    return read, cost / _MILLION
