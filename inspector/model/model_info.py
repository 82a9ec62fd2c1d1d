"""What is known of a language model: its tokenizer, window, cache minimum and prices."""

from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct, field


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


class ToolPreamble(Struct, frozen=True):
    """The tokens that the API adds to a request with tools."""

    auto: int
    forced: int | None = None


class ModelInfo(Struct, frozen=True, kw_only=True):
    """One model's tokenizer, limits and prices."""

    name: str
    aliases: tuple[str, ...] = ()
    provider: str = ""  # the id of the provider whose table lists it
    vocabulary: str = field(name="ctok_version")
    context_window: int
    min_cacheable: int
    tool_preamble: ToolPreamble
    keeps_thinking: bool
    default_thinking: str = "disabled"  # the thinking type of a request that names none
    default_effort: str = "high"
    usd_per_mtok: Prices | None = None
    long_context: LongContext | None = None
    inferred: tuple[str, ...] = ()  # fields that no source states
    known: bool = True  # False: its sizes are guesses from the default model
    priced_by_user: bool = False


class Vocabulary(Struct, frozen=True):
    """A tokenizer's vocabulary, with the factors that estimate its counts."""

    family: str  # vocabularies of one family cut text alike
    quick_scale: float  # its tokens for each o200k token
    bytes_per_token: float


class TokenCost(NamedTuple):
    """What something costs in a request: texts to tokenize, and a fixed number of tokens."""

    texts: tuple[str, ...] = ()
    fixed: int = 0
    guessed: bool = False
