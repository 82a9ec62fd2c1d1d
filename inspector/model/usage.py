"""What the API reported of a request."""

from typing import Any

from msgspec import Struct, ValidationError, convert

from inspector.model.blocks import Json


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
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

    @classmethod
    def from_api(cls, usage: Json) -> "Usage":
        by_ttl = usage.get("cache_creation")
        hour = by_ttl.get("ephemeral_1h_input_tokens") if isinstance(by_ttl, dict) else None
        return cls(
            uncached=_count(usage.get("input_tokens")),
            read=_count(usage.get("cache_read_input_tokens")),
            write=_count(usage.get("cache_creation_input_tokens")),
            write_1h=None if hour is None else _count(hour),
            output=_count(usage.get("output_tokens")),
            speed=_word(usage.get("speed")),
            inference_geo=_word(usage.get("inference_geo")),
            service_tier=_word(usage.get("service_tier")),
        )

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


def _count(value: Any) -> int:
    """Tools that pass usage on may write 9 as 9.0 or "9"."""
    try:
        return max(convert(value or 0, int, strict=False), 0)
    except ValidationError:
        return 0


def _word(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None
