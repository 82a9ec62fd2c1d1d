"""Stand-ins for text, names and paths. Equal originals get equal stand-ins, within one export."""

import hmac
import json
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Container
from typing import Any

from inspector.clients.base import Client
from inspector.providers import all_providers
from inspector.providers.catalogue import find_model, full_id, plain_id

_ROOT = "/redacted"
_ABSOLUTE = re.compile(r"[\\/]|[A-Za-z]:[\\/]")
_VERSION = re.compile(r"\d{1,3}(?:\.\d{1,4}){1,2}")
_NOUNS = {
    "instructions": "Instruction file",
    "mcp": "MCP instructions",
    "hook": "Hook output",
    "other": "Unrecognised text",
}


class Aliases:
    """The replacements for text, names and paths in one export."""

    def __init__(self, client: Client) -> None:
        self.public = client.public_names
        self.extension_words = client.extensions.PUBLIC_WORDS if client.extensions else ()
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
        if path in self.public.VIRTUAL_PATHS:
            return path
        names = "/".join(map(self._path_name, re.split(r"[\\/]", path)))
        return f"{_ROOT}/{names.lstrip('/')}".rstrip("/") if _ABSOLUTE.match(path) else names

    def optional_path(self, path: str | None) -> str | None:
        return path and self.path(path)

    def _path_name(self, name: str) -> str:
        if not name or (name.isascii() and name.lower() in self.public.PATH_NAMES):
            return name
        ending = os.path.splitext(name)[1]
        return self.word(name, (), "name") + (ending if ending in self.public.PATH_ENDINGS else "")

    def tool(self, name: str) -> str:
        prefix = self.public.TOOL_PREFIX
        server, _, tool = name.removeprefix(prefix).partition("__")
        if name.startswith(prefix) and tool:
            return f"{prefix}{self.server(server)}__{self.word(tool, (), 'tool')}"
        return self.word(name, self.public.TOOLS, "tool")

    def server(self, name: str) -> str:
        """One alias for both spellings, since a tool's name has `_` for punctuation."""
        return self.word(re.sub(r"[^\w-]", "_", name), (), "server")

    def agent(self, name: str | None) -> str | None:
        return name and self.word(name, self.public.AGENTS, "agent")

    def model(self, model_id: str) -> str:
        if any(provider.models.PUBLIC_ID.fullmatch(model_id) for provider in all_providers()):
            return model_id
        if find_model(model_id).known:
            window = "[1m]" if model_id.lower().endswith("[1m]") else ""
            return plain_id(full_id(model_id)) + window
        return self.word(model_id, (), "model")

    def label(self, name: str, kind: str) -> str:
        """The name of a layer of this kind, of a "group" or of a "bundle"."""
        if kind in ("tool", "mcp-tool"):
            return self.tool(name)
        if name in self.public.LABELS:
            return name
        match name.split(": ", 1):
            case ["Tool call" as lead, tool]:
                return f"{lead}: {self.tool(tool)}"
            case ["MCP server" | "MCP instructions" as lead, server]:
                return f"{lead}: {self.server(server)}"
        if file := self.public.FILE_LABEL.fullmatch(name):
            return f"{file[1]} {self._path_name(file[2])}" if file[2] else name
        noun = _NOUNS.get(kind) or kind.replace("-", " ").capitalize()
        return f"{noun} {self._number(noun, name)}"


def client_version(version: str | None) -> str | None:
    return version if version and _VERSION.fullmatch(version) else None
