"""Replies as flat, priced records, which are quick to store and to add up."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple

from inspector.model.sessions import Reply
from inspector.model.usage import Usage
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import billed_passes, rates, reply_terms, search_fee

_Rates = tuple[float, ...]


class Charge(Struct, array_like=True, gc=False):
    """What one run of a model cost. A reply has more than one if, say, an advisor ran as well."""

    reply: str  # the same in every transcript that repeats the reply
    time: float  # seconds since 1970
    turn: int  # counted from 1; 0 for a subagent that has no transcript of its own
    model: str
    priced: bool
    # From here on, the fields are those of `Totals`, in the same order.
    turns: int = 0  # 1 for a reply's first charge
    unfinished: int = 0
    uncached: int = 0
    read: int = 0
    write: int = 0
    output: int = 0
    uncached_usd: float = 0
    read_usd: float = 0
    write_usd: float = 0
    output_usd: float = 0
    search_usd: float = 0
    lost_tokens: int = 0
    lost_usd: float = 0  # the part of its writes and uncached input that a hit would have saved


FIRST_FIGURE = Charge.__struct_fields__.index("turns")


def charges_of(replies: Iterable[Reply], fallback_time: float, numbered: bool) -> Iterator[Charge]:
    """The charges of a conversation. A reply without a time takes that of the reply before it."""
    time, prices = fallback_time, _Prices()
    for turn, reply in enumerate(replies, 1):
        time = reply.time.timestamp() if reply.time else time
        # Some gateways use an id again, so only the same id at the same time is the same reply.
        key = f"{reply.id} {round(time * 1000):x}" if reply.time else reply.id
        for model, usage, terms in billed_passes(reply.model, reply.usage, reply_terms(reply)):
            first, price = usage is reply.usage, prices.rates(model, usage, terms)
            charge = Charge(
                key,
                time,
                turn if numbered else 0,
                model,
                price is not None,
                int(first),
                int(usage.output_unfinished),
                usage.uncached,
                usage.read,
                usage.write,
                usage.output,
            )
            if price:
                uncached, output, write_5m, write_1h, read = price
                hour = usage.hour_writes(reply.ttl)
                charge.uncached_usd = usage.uncached * uncached
                charge.read_usd = usage.read * read
                charge.write_usd = hour * write_1h + (usage.write - hour) * write_5m
                charge.output_usd = usage.output * output
                if usage.web_searches:
                    charge.search_usd = float(search_fee(model, usage))
            yield charge


class _Prices:
    """Rates as floats, worked out once for each model, size class and terms."""

    def __init__(self) -> None:
        self._rates: dict[tuple[object, ...], _Rates | None] = {}

    def rates(self, model: str, usage: Usage, terms: Usage) -> _Rates | None:
        long = find_model(model).long_context
        above = long is not None and usage.total > long.above_tokens
        key = (model, above, terms)
        if key not in self._rates:
            price = rates(model, usage.total, terms)
            self._rates[key] = tuple(map(float, astuple(price))) if price else None
        return self._rates[key]
