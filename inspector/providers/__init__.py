"""The API providers, and the one table that names them."""

from functools import cache
from importlib import import_module

from inspector.providers.base import Provider, WireProvider

# Each module holds a `PROVIDER`, and is imported on first use. The first is the default.
_PROVIDERS = {
    "anthropic": "inspector.providers.anthropic.provider",
    "openai": "inspector.providers.openai.provider",
    "google": "inspector.providers.google.provider",
}


def provider_ids() -> list[str]:
    return list(_PROVIDERS)


@cache
def provider_by_id(provider_id: str) -> Provider:
    provider: Provider = import_module(_PROVIDERS[provider_id]).PROVIDER
    return provider


def default_provider() -> WireProvider:
    """The provider whose request bodies the app reads and writes, as in logs and registries."""
    providers = map(provider_by_id, _PROVIDERS)
    return next(provider for provider in providers if isinstance(provider, WireProvider))


def all_providers() -> list[Provider]:
    return [provider_by_id(provider_id) for provider_id in _PROVIDERS]
