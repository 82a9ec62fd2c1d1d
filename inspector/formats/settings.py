"""The user's own settings for this app."""

from pathlib import Path

import msgspec
from msgspec import Struct

from inspector.model.errors import InputError
from inspector.util.storage import MIB, config_folder, read_text, write_atomically

VERSION = 1


class AppSettings(Struct, frozen=True, kw_only=True):
    """The contents of this app's settings.json."""

    version: int = VERSION
    client_config_folder: str | None = None  # used where CLAUDE_CONFIG_DIR is not set
    client_path: str | None = None  # the `claude` program, where it is not on the PATH


def settings_file() -> Path:
    return config_folder() / "settings.json"


def load_settings() -> AppSettings:
    path = settings_file()
    text = read_text(path, MIB).strip() if path.exists() else ""
    try:
        settings = msgspec.json.decode(text or "{}", type=AppSettings)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error}; fix or delete this file", path) from error
    if settings.version > VERSION:
        raise InputError("a newer Prompt Inspector wrote it; upgrade this one", path)
    return settings


def save_settings(settings: AppSettings) -> None:
    path = settings_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError.from_os(error, path.parent) from error
    write_atomically(path, [msgspec.json.format(msgspec.json.encode(settings)), b"\n"])
