"""The user's own settings for this app."""

from pathlib import Path

import msgspec
from msgspec import Struct

from inspector.model.environment import Host
from inspector.model.errors import InputError
from inspector.util.storage import MIB, config_folder, read_text, write_atomically

VERSION = 1


class Preferences(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    client_config_folder: str | None = None  # used where CLAUDE_CONFIG_DIR is not set
    client_path: str | None = None  # the `claude` program, where it is not on the PATH


def preferences_file() -> Path:
    return config_folder() / "settings.json"


def load_preferences() -> Preferences:
    path = preferences_file()
    text = read_text(path, MIB).strip() if path.exists() else ""
    try:
        preferences = msgspec.json.decode(text or "{}", type=Preferences)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error}; mend or delete this file", path) from error
    if preferences.version > VERSION:
        raise InputError("a newer Prompt Inspector wrote it; upgrade this one", path)
    return preferences


def save_preferences(preferences: Preferences) -> None:
    path = preferences_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError.from_os(error, path.parent) from error
    write_atomically(path, [msgspec.json.format(msgspec.json.encode(preferences)), b"\n"])


def preferred_host(preferences: Preferences) -> Host:
    """This machine. An app started from a dock lacks the shell's variables, hence the setting."""
    host = Host.current()
    if preferences.client_config_folder and not host.env.get("CLAUDE_CONFIG_DIR"):
        folder = str(Path(preferences.client_config_folder).expanduser())
        return msgspec.structs.replace(host, env={**host.env, "CLAUDE_CONFIG_DIR": folder})
    return host
