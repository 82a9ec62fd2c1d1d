"""The managed policy on this machine, and whether it permits a dry run."""

import os
import plistlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from inspector.clients.claude_code import locations
from inspector.clients.claude_code.probe import invocation
from inspector.model.dry_run import DryRunOptions
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.util.json_input import decode
from inspector.util.storage import MIB, read_bytes

_LARGEST_POLICY = 4 * MIB
_MACOS_FOLDER = "/Library/Managed Preferences"


def check_policy(env: Environment, choices: DryRunOptions) -> None:
    """Check the managed policy.

    Raises InputError if a policy rules the run out, or cannot be read.
    """
    servers = os.path.join(locations.managed_folder(env), invocation.MANAGED_MCP)
    if os.path.lexists(servers) and not choices.mcp:
        raise _declined(
            "it keeps MCP servers on, so a dry run works only if you allow them", servers
        )
    for place, policy in _policies(env):
        if not isinstance(policy, dict):
            raise _declined("it cannot be read as settings, so it cannot be checked", place)
        if objection := invocation.policy_objection(policy, choices):
            raise _declined(objection, place)


def _declined(reason: str, place: str) -> InputError:
    return InputError(f"this managed policy rules out a dry run: {reason}", place)


def _policies(env: Environment) -> Iterator[tuple[str, Any]]:
    folder = Path(locations.managed_folder(env))
    yield from _read(folder / "managed-settings.json", _json)
    for path in sorted(folder.glob("managed-settings.d/[!.]*.json")):
        yield from _read(path, _json)
    yield from _read(Path(locations.config_folder(env), invocation.SERVER_POLICY), _json)
    if env.platform == "darwin":
        profiles = Path((env.root or "") + _MACOS_FOLDER)
        for owner in (env.variables.get("USER", ""), ""):
            yield from _read(profiles / owner / invocation.MACOS_POLICY, plistlib.loads)
    if sys.platform == "win32" and not env.root:
        import winreg

        name, value = invocation.WINDOWS_POLICY
        for hive in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            with suppress(FileNotFoundError), winreg.OpenKey(hive, name) as key:
                yield name, _parsed(str(winreg.QueryValueEx(key, value)[0]).encode(), _json)


def _read(path: Path, parse: Callable[[bytes], Any]) -> Iterator[tuple[str, Any]]:
    if os.path.exists(path):
        try:
            yield str(path), _parsed(read_bytes(path, _LARGEST_POLICY), parse)
        except InputError:
            yield str(path), None


def _parsed(raw: bytes, parse: Callable[[bytes], Any]) -> Any:
    try:
        return parse(raw)
    except (ValueError, ExpatError):
        return None


def _json(raw: bytes) -> Any:
    return decode(raw) if raw.decode("utf-8-sig").strip() else {}
