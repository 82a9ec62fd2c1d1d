"""What is known of each model: its tokenizer, window, cache minimum and prices."""

from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from inspector.model.errors import InputError
from inspector.model.model_info import ModelInfo, Prices, Vocabulary
from inspector.model.request import Request
from inspector.providers import all_providers, provider_by_id
from inspector.providers.base import Provider
from inspector.util.json_input import BadJson, decode
from inspector.util.resources import resource
from inspector.util.storage import MIB, config_folder, read_text, write_atomically

_MAX_PRICE = 1_000_000


class _Table(Struct, frozen=True):
    as_of: str
    default: str
    models: dict[str, ModelInfo]
    short_names: dict[str, str] = {}


class Catalogue(Struct, frozen=True):
    """All known models, with the user's own prices."""

    default: str
    defaults: dict[str, str]  # by provider
    models: dict[str, ModelInfo]
    short_names: dict[str, str]  # a client's own, such as "opus"
    user_as_of: str | None = None
    problem: InputError | None = None  # why the user's prices were not used


class _UserModel(Struct, forbid_unknown_fields=True):
    """Prices are per million tokens."""

    input: Decimal | None = None
    output: Decimal | None = None
    write_5m: Decimal | None = None
    write_1h: Decimal | None = None
    read: Decimal | None = None
    name: Annotated[str, Meta(min_length=1)] | None = None
    context_window: Annotated[int, Meta(gt=0)] | None = None
    min_cacheable: Annotated[int, Meta(ge=0)] | None = None


class _UserPrices(Struct, forbid_unknown_fields=True):
    as_of: str | None = None
    models: dict[str, object] = {}


def prices_file() -> Path:
    return config_folder() / "prices.json"


def ensure_prices_file() -> Path:
    """The user's prices file, made with an example, if the user has none yet."""
    path = prices_file()
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError.from_os(error, path.parent) from error
        example = {"models": {"my-model": {"input": 3, "output": 15}}}
        write_atomically(path, [msgspec.json.format(msgspec.json.encode(example)), b"\n"])
    return path


@cache
def catalogue() -> Catalogue:
    """The bundled table with the user's prices, as they were at the last `refresh`."""
    return _catalogue(*_prices_stamp())


def refresh() -> Catalogue:
    """The same object for as long as the user's file stays as it is."""
    if _catalogue(*_prices_stamp()) is not catalogue():
        catalogue.cache_clear()
        find_model.cache_clear()
    return catalogue()


def require_good_prices() -> None:
    """Raise InputError if the user's prices file is broken."""
    if problem := refresh().problem:
        raise problem


def _prices_stamp() -> tuple[Path | None, int, int]:
    path = prices_file()
    try:
        status = path.stat()
    except OSError:
        return None, 0, 0
    return path, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=1)
def _catalogue(path: Path | None, modified: int, size: int) -> Catalogue:
    tables = [_bundled_table(provider) for provider in all_providers()]
    known = Catalogue(
        default=tables[0].default,
        defaults={table.models[table.default].provider: table.default for table in tables},
        short_names={name: key for table in tables for name, key in table.short_names.items()},
        models={key: model for table in tables for key, model in table.models.items()},
    )
    try:
        return _with_user_prices(known, path) if path else known
    except InputError as problem:
        return replace(known, problem=problem)


def _bundled_table(provider: Provider) -> _Table:
    table = msgspec.json.decode(resource(provider.models.TABLE).read_bytes(), type=_Table)
    models = {
        key: replace(model, provider=provider.id, as_of=table.as_of)
        for key, model in table.models.items()
    }
    return replace(table, models=models)


def _with_user_prices(known: Catalogue, path: Path) -> Catalogue:
    text = read_text(path, MIB)
    try:
        user = msgspec.convert(decode(text.encode()) if text.strip() else {}, _UserPrices)
    except (BadJson, msgspec.ValidationError) as error:
        raise InputError(str(error), path) from error
    models, named = dict(known.models), set[str]()
    for model_id, entry in user.models.items():
        key = _key(known, model_id)
        try:
            if key in named:
                raise ValueError("another entry names the same model")
            named.add(key)
            base = models.get(key) or _guess(known, model_id)
            models[key] = _overridden(base, msgspec.convert(entry, _UserModel))
        except ValueError as error:
            raise InputError(f'model "{model_id}": {error}', path) from error
    return replace(known, models=models, user_as_of=user.as_of)


def _overridden(model: ModelInfo, user: _UserModel) -> ModelInfo:
    facts = {name: value for name, value in asdict(user).items() if value is not None}
    stated = {name: facts.pop(name) for name in Prices.__struct_fields__ if name in facts}
    for name, price in stated.items():
        if not (price.is_finite() and 0 <= price <= _MAX_PRICE):
            raise ValueError(f'"{name}" must be from 0 to {_MAX_PRICE:,} dollars')
    if model.usd_per_mtok:
        prices = replace(model.usd_per_mtok, **stated)
    elif "input" in stated and "output" in stated:
        multiples = provider_by_id(model.provider).models.USUAL_CACHE_PRICES
        usual = {name: stated["input"] * times for name, times in multiples.items()}
        prices = Prices(**(usual | stated))
        facts["inferred"] = tuple(f"usd_per_mtok.{name}" for name in usual.keys() - stated)
    else:
        raise ValueError('it is not in the bundled table, so it needs "input" and "output"')
    model = replace(model, usd_per_mtok=prices, priced_by_user=bool(stated), **facts)
    given = {f"usd_per_mtok.{name}" for name in stated} | facts.keys()
    return replace(
        model,
        inferred=tuple(name for name in model.inferred if name not in given),
        long_context=None if stated else model.long_context,
        price_changes=() if stated else model.price_changes,
    )


@lru_cache(maxsize=256)
def plain_id(model_id: str) -> str:
    """A model's id without a cloud's prefix, a version or a date."""
    for provider in all_providers():
        model_id = provider.models.plain_id(model_id)
    return model_id


def first_model(*named: str | None) -> str:
    """The full id of the first model that is named, or else of the default one."""
    return full_id(next(filter(None, named), catalogue().default))


def vocabulary_of(model: ModelInfo) -> Vocabulary:
    return provider_by_id(model.provider).tokens.VOCABULARIES[model.vocabulary]


def full_id(model_id: str) -> str:
    """The id that the client sends for a short name such as `opus[1m]`."""
    short, bracket, window = model_id.partition("[")
    return catalogue().short_names.get(short.lower(), short) + bracket + window


@cache
def find_model(model_id: str) -> ModelInfo:
    known = catalogue()
    model = known.models.get(_key(known, model_id)) or _guess(known, model_id)
    if model_id.lower().endswith("[1m]"):
        return replace(model, context_window=1_000_000)
    return model


def models_like(model_id: str) -> dict[str, ModelInfo]:
    """The models to offer in place of this one: those of its provider, and the user's own."""
    provider = find_model(model_id).provider
    models = catalogue().models.items()
    return {key: one for key, one in models if one.provider == provider or not one.known}


def model_of(request: Request) -> ModelInfo:
    """A request's model. One that is not known is guessed from the API that it was sent to."""
    model = find_model(request.model)
    if model.known or model.provider == request.provider:
        return model
    like = catalogue().models[catalogue().defaults[request.provider]]
    return replace(
        model, provider=like.provider, vocabulary=like.vocabulary, tool_preamble=like.tool_preamble
    )


def _key(known: Catalogue, model_id: str) -> str:
    name = plain_id(model_id)
    name = known.short_names.get(name, name)
    return next((key for key, model in known.models.items() if name in model.aliases), name)


def _guess(known: Catalogue, model_id: str) -> ModelInfo:
    name = plain_id(model_id)
    owners = (one.id for one in all_providers() if one.models.PUBLIC_ID.fullmatch(name))
    like = known.models[next(map(known.defaults.__getitem__, owners), known.default)]
    return replace(
        like,
        name=model_id,
        usd_per_mtok=None,
        long_context=None,
        price_changes=(),
        cache_seconds=None,
        known=False,
        priced_by_user=False,
    )
