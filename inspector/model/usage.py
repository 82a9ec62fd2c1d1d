"""The tokens that the API reported of a request, and their sum over many."""

from decimal import Decimal

from msgspec import Struct

from inspector.model.blocks import Json


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
    """The tokens that the API reported for one request."""

    uncached: int = 0
    read: int = 0
    write: int = 0
    write_1h: int | None = None  # the part of `write` kept for an hour; None if not reported
    output: int = 0
    speed: str | None = None
    inference_geo: str | None = None
    service_tier: str | None = None

    @property
    def total(self) -> int:
        """The size of the prompt."""
        return self.uncached + self.read + self.write

    def as_api(self) -> Json:
        usage: Json = {
            "input_tokens": self.uncached,
            "cache_read_input_tokens": self.read,
            "cache_creation_input_tokens": self.write,
            "output_tokens": self.output,
        }
        if self.write_1h is not None:
            usage["cache_creation"] = {
                "ephemeral_5m_input_tokens": max(self.write - self.write_1h, 0),
                "ephemeral_1h_input_tokens": self.write_1h,
            }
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

    @property
    def tokens(self) -> int:
        """The input tokens."""
        return self.read + self.write + self.uncached

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.requests + other.requests,
            self.read + other.read,
            self.write + other.write,
            self.uncached + other.uncached,
            self.output + other.output,
            _sum(self.usd, other.usd),
            _sum(self.no_cache_usd, other.no_cache_usd),
            self.unpriced | other.unpriced,
        )


def _sum(one: Decimal | None, other: Decimal | None) -> Decimal | None:
    return other if one is None else one if other is None else one + other
