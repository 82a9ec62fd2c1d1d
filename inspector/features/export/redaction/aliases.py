"""Stand-ins for text, names and paths. Equal originals get equal stand-ins, within one export."""

import hmac
import json
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Container
from functools import cache
from typing import Any

from inspector.clients.claude_code import public_names as public
from inspector.clients.claude_code.framing import MCP_PREFIX
from inspector.clients.claude_code.instruction_files import MANAGED_TEXT
from inspector.formats.registry.parse import load_registry
from inspector.providers.catalogue import find_model, full_id, plain_id
from inspector.util.resources import resource

_ROOT = "/redacted"
_ABSOLUTE = re.compile(r"[\\/]|[A-Za-z]:[\\/]")
_VERSION = re.compile(r"\d{1,3}(?:\.\d{1,4}){1,2}")
# An id may also be an ARN or a gateway's route, which name an account.
_PUBLIC_MODEL = re.compile(
    r"(?:(?:(?:us|eu|apac|au|jp|global)\.)?anthropic\.)?"
    r"claude(?:-(?:opus|sonnet|haiku|\d)){1,4}(?:[-@]20\d{6}|-latest)?(?:-v\d(?::\d)?)?(?:\[1m\])?"
)
_NOUNS = {
    "instructions": "Instruction file",
    "mcp": "MCP instructions",
    "hook": "Hook output",
    "other": "Unrecognised text",
}


class Aliases:
    def __init__(self) -> None:
        # Never written anywhere, so that no one can try guesses against a digest.
        self._key = secrets.token_bytes(32)
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)

    def digest(self, value: Any) -> str:
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        return hmac.digest(self._key, text.encode(errors="surrogatepass"), "sha256")[:8].hex()

    def text(self, text: str) -> str:
        return f"[{self.digest(text)}]" if text else ""

    def _number(self, series: str, name: str) -> int:
        numbers = self._numbers[series]
        return numbers.setdefault(name, len(numbers) + 1)

    def word(self, word: str, known: Container[str], series: str) -> str:
        return word if word in known else f"{series}-{self._number(series, word)}"

    def path(self, path: str) -> str:
        """Name by name, so that what lay in one folder still does."""
        if path == MANAGED_TEXT:
            return path
        names = "/".join(map(self._path_name, re.split(r"[\\/]", path)))
        return f"{_ROOT}/{names.lstrip('/')}".rstrip("/") if _ABSOLUTE.match(path) else names

    def optional_path(self, path: str | None) -> str | None:
        return path and self.path(path)

    def _path_name(self, name: str) -> str:
        if not name or (name.isascii() and name.lower() in public.PATH_NAMES):
            return name
        ending = os.path.splitext(name)[1]
        return self.word(name, (), "name") + (ending if ending in public.PATH_ENDINGS else "")

    def tool(self, name: str) -> str:
        server, _, tool = name.removeprefix(MCP_PREFIX).partition("__")
        if name.startswith(MCP_PREFIX) and tool:
            return f"{MCP_PREFIX}{self.word(server, (), 'server')}__{self.word(tool, (), 'tool')}"
        return self.word(name, public.TOOLS, "tool")

    def agent(self, name: str | None) -> str | None:
        return name and self.word(name, public.AGENTS, "agent")

    def model(self, model_id: str) -> str:
        if _PUBLIC_MODEL.fullmatch(model_id):
            return model_id
        if find_model(model_id).known:
            window = "[1m]" if model_id.lower().endswith("[1m]") else ""
            return plain_id(full_id(model_id)) + window
        return self.word(model_id, (), "model")

    def label(self, name: str, kind: str) -> str:
        """The name of a layer of this kind, of a "group" or of a "bundle"."""
        if kind in ("tool", "mcp-tool"):
            return self.tool(name)
        if name in public.LABELS or name in _section_names():
            return name
        match name.split(": ", 1):
            case ["Tool call" as lead, tool]:
                return f"{lead}: {self.tool(tool)}"
            case ["MCP server" | "MCP instructions" as lead, server]:
                return f"{lead}: {self.word(server, (), 'server')}"
        if file := public.FILE_LABEL.fullmatch(name):
            return f"{file[1]} {self._path_name(file[2])}" if file[2] else name
        noun = _NOUNS.get(kind) or kind.replace("-", " ").capitalize()
        return f"{noun} {self._number(noun, name)}"


def client_version(version: str | None) -> str | None:
    return version if version and _VERSION.fullmatch(version) else None


@cache
def _section_names() -> frozenset[str]:
    registry = load_registry(str(resource("registries", "claude-code.toml")))
    return frozenset(section.name for section in registry.sections)
