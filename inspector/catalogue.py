"""What is known of each model: its tokenizer, window, cache minimum and prices."""

import re
from decimal import Decimal
from functools import cache

import msgspec
from msgspec import Struct

from inspector.bundled import resource


class Prices(Struct, frozen=True):
    """US dollars per million tokens."""

    input: Decimal
    output: Decimal
    write_5m: Decimal
    write_1h: Decimal
    read: Decimal


class LongContext(Struct, frozen=True):
    above_tokens: int
    usd_per_mtok: Prices


class ToolPreamble(Struct, frozen=True):
    auto: int
    forced: int | None = None


class Model(Struct, frozen=True, kw_only=True):
    name: str
    aliases: tuple[str, ...] = ()
    ctok_version: str
    context_window: int
    min_cacheable: int
    tool_preamble: ToolPreamble
    keeps_thinking: bool
    usd_per_mtok: Prices | None = None
    long_context: LongContext | None = None
    inferred: tuple[str, ...] = ()  # fields that no source states
    known: bool = True  # False: every figure is a guess from the default model, and none a price


class Catalogue(Struct, frozen=True):
    as_of: str
    default: str
    short_names: dict[str, str]  # the client's own, such as "opus"
    models: dict[str, Model]


@cache
def catalogue() -> Catalogue:
    return msgspec.json.decode(resource("models.json").read_bytes(), type=Catalogue)


def plain_id(model_id: str) -> str:
    """Without a provider's prefix, a version, a date or `[1m]`."""
    name = re.sub(r"^.*?(?=claude-)|\[.*\]$", "", model_id.strip().lower())
    return re.sub(r"([-@]\d{8}|-latest)$", "", re.sub(r"-v\d+(:\d+)?(?=@|$)", "", name))


def full_id(model_id: str) -> str:
    """The id that the client sends for a short name such as `opus[1m]`."""
    short, bracket, window = model_id.partition("[")
    return catalogue().short_names.get(short.lower(), short) + bracket + window


@cache
def find_model(model_id: str) -> Model:
    known = catalogue()
    name = plain_id(full_id(model_id))
    for key, model in known.models.items():
        if name == key or name in model.aliases:
            if model_id.lower().endswith("[1m]"):
                return msgspec.structs.replace(model, context_window=1_000_000)
            return model
    guess = known.models[known.default]
    return msgspec.structs.replace(
        guess, name=model_id, usd_per_mtok=None, long_context=None, known=False
    )
