"""Text that a section takes from its surroundings. Each provider is imported on first use."""

import os
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from inspector.clients.claude_code.loader.front_matter import text_fields
from inspector.clients.claude_code.loader.load import load
from inspector.clients.claude_code.locations import config_folder
from inspector.formats.registry.types import TextProvider
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import SentFile
from inspector.sources.registry.files import Files
from inspector.sources.registry.git_summary import git_summary
from inspector.sources.registry.minimal_instructions import MinimalInstructions
from inspector.util.filesystem import is_inside


class Provided(Struct, frozen=True):
    """The text that a provider gives a section."""

    text: str
    lack: str  # why there is no text, should there be none
    file: str | None = None  # the one file that it all comes from
    withheld: tuple[str, ...] = ()  # files outside the registry's folder that the project names


class ProviderContext:
    """The disk at one moment: what is read from it is kept."""

    def __init__(self, files: Files, env: Environment) -> None:
        self.files = files
        self.env = env
        self._provided: dict[TextProvider, Provided] = {}

    def provide(
        self, provider: TextProvider, now: datetime, guides: Sequence[str], deferred: Sequence[str]
    ) -> Provided:
        match provider:
            case "date":
                return Provided(f"Today's date is {now:%Y-%m-%d}.", "")
            case "time":
                return Provided(f"The time is {now.isoformat(timespec='seconds')}.", "")
            case "tool-guides":
                return Provided("\n\n".join(guides), "no enabled tool has a guide")
            case "deferred-tools":
                text = _listed("These tools exist, but must be loaded before use:", deferred)
                return Provided(text, "no enabled tool is deferred")
        if provider not in self._provided:
            self._provided[provider] = _FROM_DISK[provider](self)
        return self._provided[provider]


def _listed(heading: str, entries: Sequence[str]) -> str:
    return "\n- ".join([heading, *entries]) if entries else ""


def _quoted(
    around: ProviderContext, texts: Sequence[tuple[str, str]], lack: str, withheld: Iterable[str]
) -> Provided:
    """Paths in the project are relative, so that two checkouts of it share a cache."""
    inside = os.path.join(around.files.cwd, "")
    quotes = [f"From {path.removeprefix(inside)}:\n\n{text}" for path, text in texts if text]
    only_file = texts[0][0] if len(texts) == 1 and os.path.isabs(texts[0][0]) else None
    return Provided("\n\n".join(quotes), lack, only_file, tuple(withheld))


def _loaded(around: ProviderContext, memory: bool, lack: str) -> Provided:

    load_result = load(
        around.files.cwd, around.env, Options(revision=around.files.revision), scan=False
    )
    around.files.watch(load_result.watched)
    found = [file for file in load_result.start if (file.kind == "memory") == memory]
    withheld = [file.path for file in found if not _may_quote(around, file)]
    texts = [(file.path, file.text) for file in found if file.path not in withheld]
    return _quoted(around, texts, lack, withheld)


def _may_quote(around: ProviderContext, file: SentFile) -> bool:
    """The user's own files, yes. What a project's imports, links or settings lead to, if inside."""
    if file.scope in ("managed", "user"):
        return True
    if file.kind == "memory" and is_inside(file.path, config_folder(around.env)):
        return True
    if file.kind in ("ancestor", "local"):
        return around.files.allows_above(file.path)
    return around.files.allows(file.path)


def _minimal_instructions(around: ProviderContext) -> Provided:

    reader = MinimalInstructions(around.files, around.env.home, around.env.root)
    return _quoted(around, reader.texts(), "there is no CLAUDE.md and no rule", reader.withheld)


def _catalogued(around: ProviderContext, what: str, inner: str | None) -> Provided:
    """Names and descriptions from the front matter in `.claude/skills` or `.claude/agents`."""
    files, entries, withheld = around.files, dict[str, str](), []
    users_own = config_folder(around.env)
    for base in (os.path.join(files.cwd, ".claude"), users_own):
        for entry in files.listing(os.path.join(base, what)):
            path = os.path.join(entry, inner) if inner else entry
            if not path.endswith(".md") or not files.exists(path):
                continue
            if base != users_own and not files.allows(path):
                withheld.append(path)
                continue
            name, description = _described(files.read(path, vetted=True))
            name = name or os.path.basename(entry).removesuffix(".md")
            entries.setdefault(name, f"{name}: {description}" if description else name)
    text = _listed(f"Available {what}:", list(entries.values()))
    return Provided(text, f"there are no {what} in .claude/{what}", withheld=tuple(withheld))


def _described(source: str) -> tuple[str, str]:

    fields = text_fields(source)
    name, description = (" ".join(fields.get(key, "").split()) for key in ("name", "description"))
    return name, description


def _environment(around: ProviderContext) -> Provided:
    lines = [f"Working folder: {around.files.cwd}", f"Platform: {around.env.platform}"]
    if shell := around.env.variables.get("SHELL"):
        lines.append(f"Shell: {os.path.basename(shell)}")
    return Provided("\n".join(lines), "")


def _git(around: ProviderContext) -> Provided:

    try:
        text, watched = git_summary(around.files.cwd)
    except InputError as error:
        return Provided("", error.cause)
    around.files.watch(watched)
    return Provided(text, "")


_FROM_DISK: dict[TextProvider, Callable[[ProviderContext], Provided]] = {
    "instructions": lambda around: _loaded(around, False, "no instruction file loads here"),
    "memory": lambda around: _loaded(around, True, "this project has no memory"),
    "minimal-instructions": _minimal_instructions,
    "skills": lambda around: _catalogued(around, "skills", "SKILL.md"),
    "agents": lambda around: _catalogued(around, "agents", None),
    "environment": _environment,
    "git": _git,
}
