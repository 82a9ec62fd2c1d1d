"""The places from which an organisation's managed settings can come."""

import json
import os
import sys
from contextlib import suppress

from msgspec import Struct

from inspector.clients.claude_code import locations
from inspector.model.environment import Environment
from inspector.util.filesystem import FileSystem
from inspector.util.storage import MIB

SERVER_FILE = "remote-settings.json"  # Claude Code's copy of what the organisation's server set
DROP_INS = "managed-settings.d"
_PROFILES = "/Library/Managed Preferences"
_PROFILE = "com.anthropic.claudecode.plist"
_REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"
_LARGEST_POLICY = 4 * MIB


class Policy(Struct, frozen=True):
    """One file or registry value of managed settings."""

    origin: str  # "server", "device", "file" or "user-registry"
    place: str  # a path, or a name in angle brackets
    text: str | None  # as JSON; None if it cannot be read


def policy_files(env: Environment, user_folder: str, files: FileSystem) -> list[tuple[str, str]]:
    """The origin and path of each file that may hold a policy, strongest first."""
    folder = locations.managed_folder(env)
    drop_ins = sorted(files.names(os.path.join(folder, DROP_INS)), reverse=True)
    owners = dict.fromkeys((env.variables.get("USER", ""), "")) if env.platform == "darwin" else ()
    profiles = os.path.normpath((env.root or "") + _PROFILES)
    return [
        ("server", os.path.join(user_folder, SERVER_FILE)),
        *(("device", os.path.join(profiles, at, _PROFILE)) for at in owners),
        *(
            ("file", os.path.join(folder, DROP_INS, name))
            for name in drop_ins
            if name.endswith(".json") and not name.startswith(".")
        ),
        ("file", os.path.join(folder, "managed-settings.json")),
    ]


def policies(env: Environment, user_folder: str, files: FileSystem) -> list[Policy]:
    """Every policy that exists, strongest first."""
    found = [
        Policy(origin, path, _text(path, files))
        for origin, path in policy_files(env, user_folder, files)
        if files.state(path) != "absent"
    ]
    order = ("server", "device", "file", "user-registry")
    return sorted((*found, *_in_registry(env)), key=lambda policy: order.index(policy.origin))


def _text(path: str, files: FileSystem) -> str | None:
    content = files.content(path, _LARGEST_POLICY)
    if content is None or not path.endswith(".plist"):
        return None if content is None else content.decode(errors="replace")
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        return json.dumps(plistlib.loads(content), default=str)
    except (ValueError, TypeError, ExpatError):
        return None


def _in_registry(env: Environment) -> list[Policy]:
    found: list[Policy] = []
    if sys.platform == "win32" and env.platform == "win32" and not env.root:
        import winreg

        for origin, name, hive in (
            ("device", "HKLM", winreg.HKEY_LOCAL_MACHINE),
            ("user-registry", "HKCU", winreg.HKEY_CURRENT_USER),
        ):
            with suppress(FileNotFoundError), winreg.OpenKey(hive, _REGISTRY_KEY) as key:
                text = str(winreg.QueryValueEx(key, "Settings")[0])
                found.append(Policy(origin, f"<{name}\\{_REGISTRY_KEY}>", text))
    return found
