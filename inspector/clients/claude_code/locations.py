"""Where Claude Code keeps its configuration and its sessions."""

import os
import re
import unicodedata

from inspector.model.environment import Environment

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:\\Program Files\\ClaudeCode",
}
_LINUX_MANAGED = "/etc/claude-code"
_LONGEST_FOLDER_NAME = 200
_CHOSEN_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def config_folder(env: Environment) -> str:
    return env.variables.get("CLAUDE_CONFIG_DIR") or os.path.join(env.home, ".claude")


def state_file(env: Environment) -> str:
    """`.claude.json`, which holds the approvals of each project."""
    return os.path.join(env.variables.get("CLAUDE_CONFIG_DIR") or env.home, ".claude.json")


def managed_folder(env: Environment) -> str:
    if env.root:
        return os.path.normpath(env.root + _LINUX_MANAGED)
    return _MANAGED.get(env.platform, _LINUX_MANAGED)


def projects_folder(env: Environment) -> str:
    return os.path.join(config_folder(env), "projects")


def chosen_folder_name(env: Environment) -> str | None:
    """The user's own name for the folder under `projects/`. It needs a moved configuration."""
    name = env.variables.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    return name if env.variables.get("CLAUDE_CONFIG_DIR") and _CHOSEN_NAME.fullmatch(name) else None


def folder_name(path: str) -> str:
    """The name under `projects/` of a working folder. Names collide and cannot be decoded."""
    encoded = unicodedata.normalize("NFC", path).encode("utf-16-le", "surrogatepass")
    units = [int.from_bytes(encoded[at : at + 2], "little") for at in range(0, len(encoded), 2)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_FOLDER_NAME:
        return name
    checksum = 0
    for unit in units:
        checksum = (31 * checksum + unit) & 0xFFFFFFFF
    return f"{name[:_LONGEST_FOLDER_NAME]}-{_base36(min(checksum, 2**32 - checksum))}"


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
