"""The tokens that the API reported of a request, and their sum over many."""

from __future__ import annotations

from decimal import Decimal

from msgspec import Struct

from inspector.model.blocks import Json


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
    """The tokens that the API reported for one request.

    The input counts are those of the prompt as it was sent. If the API then ran a model again, as
    for an advisor, a server tool or a compaction, each such run is one of the `passes`.
    """

    uncached: int = 0
    read: int = 0
    write: int = 0
    write_1h: int | None = None  # the part of `write` kept for an hour; None if not reported
    output: int = 0
    speed: str | None = None
    inference_geo: str | None = None
    service_tier: str | None = None
    model: str | None = None  # the model that ran, if the reply named it
    web_searches: int = 0
    output_unfinished: bool = False  # `output` was recorded before the reply had ended
    passes: tuple[Usage, ...] = ()  # billed on top of the counts above
    continues: bool = False  # a pass in which the answering model went on with its reply

    @property
    def total(self) -> int:
        """The size of the prompt."""
        return self.uncached + self.read + self.write

    def hour_writes(self, ttl: str | None) -> int:
        """The written tokens that are kept for an hour. `ttl` serves if that was not reported."""
        hour = self.write * (ttl == "1h") if self.write_1h is None else self.write_1h
        return min(hour, self.write)

    def as_api(self) -> Json:
        """The API's top-level figures, which add up the passes of the answering model."""
        own = [self, *(each for each in self.passes if each.continues)]
        write = sum(each.write for each in own)
        usage: Json = {
            "input_tokens": sum(each.uncached for each in own),
            "cache_read_input_tokens": sum(each.read for each in own),
            "cache_creation_input_tokens": write,
            "output_tokens": self.output,
        }
        if self.write_1h is not None:
            hour = sum(each.write_1h or 0 for each in own)
            usage["cache_creation"] = {
                "ephemeral_5m_input_tokens": max(write - hour, 0),
                "ephemeral_1h_input_tokens": hour,
            }
        if self.web_searches:
            usage["server_tool_use"] = {"web_search_requests": self.web_searches}
        return usage


class Spend(Struct, frozen=True):
    """A sum over requests. The dollars are those of the requests that have a price."""

    requests: int = 0
    read: int = 0
    write: int = 0
    uncached: int = 0
    output: int = 0
    usd: Decimal | None = None
    no_cache_usd: Decimal | None = None
    unpriced: frozenset[str] = frozenset()  # model ids
    unfinished: int = 0  # requests whose output was recorded before the reply had ended

    @property
    def tokens(self) -> int:
        """The input tokens."""
        return self.read + self.write + self.uncached

    def __add__(self, other: Spend) -> Spend:
        return Spend(
            self.requests + other.requests,
            self.read + other.read,
            self.write + other.write,
            self.uncached + other.uncached,
            self.output + other.output,
            _sum(self.usd, other.usd),
            _sum(self.no_cache_usd, other.no_cache_usd),
            self.unpriced | other.unpriced,
            self.unfinished + other.unfinished,
        )


def _sum(one: Decimal | None, other: Decimal | None) -> Decimal | None:
    return other if one is None else one if other is None else one + other
