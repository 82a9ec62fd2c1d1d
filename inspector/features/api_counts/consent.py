"""The addresses that the user has agreed to send prompts to, one to a line."""

from contextlib import suppress
from pathlib import Path

from inspector.model.errors import InputError
from inspector.util.storage import MIB, config_folder, read_text, write_atomically


def consent_file() -> Path:
    return config_folder() / "api-consent.txt"


def has_consent(address: str) -> bool:
    return address in _addresses()


def remember_consent(address: str) -> None:
    """Store the user's consent. Where it cannot be stored, the user is asked again next time."""
    lines = [f"{known}\n".encode() for known in dict.fromkeys([*_addresses(), address])]
    with suppress(OSError, InputError):
        consent_file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(consent_file(), lines)


def _addresses() -> list[str]:
    try:
        return [address.rstrip("/") for address in read_text(consent_file(), MIB).split()]
    except InputError:
        return []
