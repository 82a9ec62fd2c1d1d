"""The `minimal-instructions` provider: the least that an agent needs to honour CLAUDE.md."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from inspector.model.errors import InputError
from inspector.sources.registry.files import Files

MAX_DEPTH = 5
MAX_INCLUDES = 1000

_INCLUDE = re.compile(r"^[ \t]*@((?:[.~]?[/\\]|[A-Za-z]:[/\\])[^\n\0]*)$", re.MULTILINE)


class MinimalInstructions:
    """Reads CLAUDE.md files and their includes by simplified rules."""

    def __init__(self, files: Files, home: str, root: str | None = None) -> None:
        self.withheld: list[str] = []  # found, but outside the registry's folder
        self._files = files
        self._home = home
        self._root = root
        self._includes = 0

    def texts(self) -> list[tuple[str, str]]:
        """(path, text): CLAUDE.md from the root down, then the rules by name."""
        cwd = Path(self._files.cwd)
        folders = [f for f in (*reversed(cwd.parents), cwd) if f.is_relative_to(self._root or f)]
        files = self._files
        rules = files.listing(str(cwd / ".claude" / "rules"))
        tests = {str(folder / "CLAUDE.md"): files.allows_above for folder in folders}
        tests |= {path: files.allows for path in rules if path.endswith(".md")}
        return [
            (path, self._expanded(path, ()))
            for path, allows in tests.items()
            if files.exists(path) and self._admits(path, allows)
        ]

    def _admits(self, path: str, allows: Callable[[str], bool]) -> bool:
        if not (allowed := allows(path)):
            self.withheld.append(path)
        return allowed

    def _expanded(self, path: str, chain: tuple[str, ...]) -> str:
        text = self._files.read(path, vetted=True)
        self._files.spend(len(text))
        chain = (*chain, self._files.real(path))
        return _INCLUDE.sub(lambda line: self._included(line[1].strip(), path, chain), text).strip()

    def _included(self, name: str, parent: str, chain: tuple[str, ...]) -> str:
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise InputError(f"more includes than the limit of {MAX_INCLUDES}", parent)
        base = self._home if name.startswith("~") else os.path.dirname(parent)
        path = os.path.normpath(os.path.join(base, name[2:] if name.startswith("~") else name))
        if not self._admits(path, self._files.allows):
            return f"<!-- include outside the registry's folder: {name} -->"
        if self._files.real(path) in chain:
            return f"<!-- circular include: {name} -->"
        if len(chain) > MAX_DEPTH:
            return f"<!-- include deeper than {MAX_DEPTH} levels: {name} -->"
        if not self._files.exists(path):
            return f"<!-- include not found: {name} -->"
        return self._expanded(path, chain)
