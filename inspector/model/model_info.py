"""What is known of a language model: its tokenizer, window, cache minimum and prices."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct


class Prices(Struct, frozen=True):
    """US dollars per million tokens."""

    input: Decimal
    output: Decimal
    write_5m: Decimal
    write_1h: Decimal
    read: Decimal


class LongContext(Struct, frozen=True):
    """The higher prices of a request above some size."""

    above_tokens: int
    usd_per_mtok: Prices


class PriceChange(Struct, frozen=True):
    """The prices that apply from a day on."""

    since: date
    usd_per_mtok: Prices
    long_context: LongContext | None = None


class ToolPreamble(Struct, frozen=True):
    """The tokens that the API adds to a request with tools."""

    auto: int
    forced: int | None = None


class ModelInfo(Struct, frozen=True, kw_only=True):
    """One model's tokenizer, limits and prices."""

    name: str
    aliases: tuple[str, ...] = ()
    provider: str = ""  # the id of the provider whose table lists it
    vocabulary: str
    context_window: int
    min_cacheable: int
    cache_seconds: int | None = None  # an implicit cache may drop an entry after this long
    tool_preamble: ToolPreamble = ToolPreamble(0)
    keeps_thinking: bool
    default_thinking: str = "disabled"  # the thinking type of a request that names none
    default_effort: str = "high"
    usd_per_mtok: Prices | None = None
    long_context: LongContext | None = None
    price_changes: tuple[PriceChange, ...] = ()  # oldest first
    as_of: str = ""  # the day on which its provider's prices were checked
    inferred: tuple[str, ...] = ()  # fields that no source states
    known: bool = True  # False: its sizes are guesses from the default model
    priced_by_user: bool = False

    @property
    def vocabulary_is_assumed(self) -> bool:
        return not self.known or "vocabulary" in self.inferred

    def change_on(self, day: date) -> PriceChange | None:
        """The change of prices that is in force on a day."""
        return next((one for one in reversed(self.price_changes) if one.since <= day), None)


class Vocabulary(Struct, frozen=True):
    """A tokenizer's vocabulary, with the factors that estimate its counts."""

    family: str  # vocabularies of one family cut text alike
    quick_scale: float  # its tokens for each o200k token
    bytes_per_token: float
    caveat: str = ""  # for a model that is only assumed to have it


class TokenCost(NamedTuple):
    """What something costs in a request: texts to tokenize, and a fixed number of tokens."""

    texts: tuple[str, ...] = ()
    fixed: int = 0
    guessed: bool = False
