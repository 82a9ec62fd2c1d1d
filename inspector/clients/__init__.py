"""The coding agents whose prompts the app explains, and the one table that names them."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from inspector.clients.base import Client
from inspector.formats.settings import AppSettings
from inspector.model.environment import Environment, Options
from inspector.providers.base import Provider, Segmenter

# Each module holds a `CLIENT`, and is imported on first use. The first is the default.
_CLIENTS = {
    "claude-code": "inspector.clients.claude_code.client",
    "codex": "inspector.clients.codex.client",
    "gemini": "inspector.clients.gemini.client",
}
ALL = "all"  # in place of a client's id, where a command can answer for several


def client_ids() -> list[str]:
    return list(_CLIENTS)


def client_by_id(client_id: str | None) -> Client:
    """The client with this id, or the default one for None."""
    client: Client = import_module(_CLIENTS[client_id or client_ids()[0]]).CLIENT
    return client


def all_clients() -> list[Client]:
    return [client_by_id(client_id) for client_id in _CLIENTS]


def chosen_clients(choice: str | None) -> list[Client]:
    """The clients that a value of `--for` names."""
    return all_clients() if choice == ALL else [client_by_id(choice)]


def for_client(options: Options, client_id: str | None) -> Options:
    """The same options for another client, to which the flags of the first mean nothing."""
    client = client_by_id(client_id)
    if client is client_by_id(options.client):
        return options
    return replace(options, client=None if client is client_by_id(None) else client.id, flags=())


def segmenter_for(provider: Provider, registries: Sequence[str]) -> Segmenter:
    """What names the layers of a provider's request bodies."""
    segmenter = client_of_provider(provider).segmenter(registries)
    assert segmenter, "a provider whose bodies are read has a client that can name their layers"
    return segmenter


def client_of_provider(provider: Provider) -> Client:
    """The client whose framing is looked for in a provider's requests."""
    return next(client for client in all_clients() if client.provider_id == provider.id)


def configured_environment(settings: AppSettings) -> Environment:
    """The environment of this machine.

    An app started from a dock lacks the shell's variables, hence the setting.
    """
    env, variable = Environment.current(), client_by_id(None).config_variable
    if settings.client_config_folder and not env.variables.get(variable):
        folder = str(Path(settings.client_config_folder).expanduser())
        return replace(env, variables={**env.variables, variable: folder})
    return env
