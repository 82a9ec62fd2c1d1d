"""The bundled example registries, and copying one into a folder."""

import os
from pathlib import Path

from msgspec import Struct

from inspector import __version__
from inspector.formats.registry.parse import load_registry
from inspector.formats.registry.template import unknown
from inspector.formats.registry.types import FILE_NAME
from inspector.model.errors import InputError
from inspector.util.resources import resource
from inspector.util.storage import cache_folder, write_atomically

STARTER = "starter"
_SUMMARIES = {
    "six-layer": "A coding agent's full prompt: cache scopes, variants, deferred tools and MCP",
    "four-tier": "Persona, capabilities, context and per-turn facts, with roles and a locked core",
    "fragments": "Two users who share one cached prefix, and what stops them",
    "minimal-agent": "A cached core, a dynamic block, and CLAUDE.md in the first message",
}


class Example(Struct, frozen=True):
    """A bundled example registry."""

    name: str
    summary: str


def examples() -> list[Example]:
    return [Example(name, summary) for name, summary in _SUMMARIES.items()]


def example_copy(name: str) -> str:
    """The registry in a copy of the example's whole folder, which keeps the user's edits."""
    source, folder = resource("examples", name), cache_folder() / "examples" / __version__ / name
    for file in filter(Path.is_file, source.rglob("*")):
        target = folder / file.relative_to(source)
        if not target.exists():
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError.from_os(error, target.parent) from error
            write_atomically(target, [file.read_bytes()])
    return str(folder / FILE_NAME)


def write_example(name: str, folder: str) -> list[str]:
    """Write the registry and the files that it names, all or none, and return their paths."""

    if name != STARTER and name not in _SUMMARIES:
        raise InputError(unknown("example", name, _SUMMARIES))
    source = resource("examples", name)
    named = [section.file for section in load_registry(str(source / FILE_NAME)).sections]
    targets = {file: Path(folder, file) for file in (FILE_NAME, *named) if file}
    for target in targets.values():
        if os.path.lexists(target):
            raise InputError("it exists already, so nothing was written", target)
    written = []
    try:
        for file, target in targets.items():
            target.parent.mkdir(exist_ok=True)
            with target.open("xb") as copy:
                written.append(target)
                copy.write((source / file).read_bytes())
    except OSError as error:
        for path in written:
            path.unlink()
        raise InputError.from_os(error, target) from error
    return [str(path) for path in written]
