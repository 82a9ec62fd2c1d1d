"""Which skills and commands are listed for the model, and why the others are not."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.extensions import listing
from inspector.clients.claude_code.extensions.calls import Call
from inspector.clients.claude_code.extensions.definitions import Definition, blocking_cause
from inspector.clients.claude_code.extensions.misspelt_keys import misspelt_keys
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.front_matter import scoping
from inspector.clients.claude_code.loader.git_ignore import is_git_ignored
from inspector.model.extensions import Cause, Extension, ExtensionState
from inspector.model.fixes import RemoveFrontMatterKey, RemoveJson, ReplaceText
from inspector.util.filesystem import forward_slashes, is_inside

_LONGEST_FIRST_LINE = 100
_STOCK_DESCRIPTIONS = {"skill": "Skill", "command": "Custom command"}


class Skills:
    """Gives each skill and command its state."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._typed: dict[str, Definition] = {}  # what typing each name runs
        self._listed: set[str] = set()
        longest = listing.positive(setup.value("skillListingMaxDescChars"))
        self._longest = int(longest) or listing.LONGEST_DESCRIPTION

    def judge(self, definitions: Sequence[Definition]) -> list[Extension]:
        """Takes them strongest first, and returns them in the order of the model's list."""
        judged = [self._judged(one) for one in definitions]
        judged.sort(key=_list_order)
        return listing.within_budget(judged, self._setup)

    def _judged(self, one: Definition) -> Extension:
        setup, name = self._setup, one.prefix + one.name
        cause = blocking_cause(one, setup, "skills")
        if not cause and setup.flags.no_slash_commands:
            cause = Cause("turned-off", detail="--disable-slash-commands")
        if cause:
            is_kept = one.place.scope in ("plugin", "added") and not one.place.cause
            is_typed = is_kept and one.kind == "skill" and cause == setup.switch("--bare")
            return one.extension(name, "user-only" if is_typed else "absent", cause)
        winner = self._typed.get(name)
        if winner and winner.kind == one.kind == "skill" and one.place.scope in ("added", "nested"):
            name = f"{self._folder_name(one)}:{name}"
        trigger = self._trigger(one)
        if isinstance(trigger, Cause):
            return one.extension(name, "absent", trigger)
        shadowed = self._shadowed(one, name)
        state, cause = self._visibility(one, name)
        if name in self._listed or (shadowed and state in ("user-only", "absent")):
            return one.extension(name, "absent", shadowed)
        if state == "user-only" and one.header.is_off("user-invocable"):
            state = "absent"
        if state in ("user-only", "absent"):
            return one.extension(name, state, cause)
        self._listed.add(name)
        if state == "name-only":
            return replace(one.extension(name, state, cause), entry=f"- {name}")
        extension = self._described(one, name, shadowed and replace(shadowed, variant="typed"))
        if trigger:
            return replace(extension, state="on-demand", trigger=str(trigger))
        return extension

    def _shadowed(self, one: Definition, name: str) -> Cause | None:
        winner = self._typed.setdefault(name, one)
        if winner is one:
            return None
        is_nearer = winner.place.scope == one.place.scope and winner.kind == one.kind
        return Cause("shadowed", "intended" if is_nearer else "", other=winner.path)

    def _folder_name(self, one: Definition) -> str:
        folder = os.path.dirname(one.place.folder)
        if one.place.scope == "added":
            return os.path.basename(folder)
        return forward_slashes(os.path.relpath(folder, self._setup.cwd))

    def _trigger(self, one: Definition) -> Call | Cause | None:
        """For a skill that waits for a read: the call that lists it, or why none has."""
        setup = self._setup
        if one.place.scope == "nested":
            folder = os.path.dirname(one.place.folder)
            if is_git_ignored(folder, setup.configuration.checkout, setup.files, is_folder=True):
                return Cause("git-ignored", other=folder)
            calls = (call for path, call in setup.opened.items() if is_inside(path, folder))
            return next(calls, Cause("nested-not-read", other=folder, waiting=True))
        if one.kind != "skill" or one.place.plugin or "paths" not in one.header.fields:
            return None
        scope = scoping(one.header.source)
        if not scope.patterns:
            return None
        for path, call in setup.opened.items():
            if globs.selects(scope.patterns, forward_slashes(os.path.relpath(path, setup.cwd))):
                return call
        cause = Cause("paths-no-match", detail=", ".join(scope.patterns), line=scope.line)
        if any(map(globs.can_match, scope.patterns)):
            return replace(cause, waiting=True)
        dotted = (pattern for pattern in scope.patterns if pattern.startswith("./"))
        edits = tuple(ReplaceText(one.path, old, old[2:], scope.line) for old in dotted)
        return replace(cause, variant="never", edits=edits)

    def _visibility(self, one: Definition, name: str) -> tuple[ExtensionState, Cause | None]:
        setup, header = self._setup, one.header
        value, settings = (None, None) if one.place.plugin else setup.entry("skillOverrides", name)
        path = settings.file.path if settings else None
        edits = (RemoveJson(path, ("skillOverrides", name)),) if path else ()
        override = Cause("override", str(value), other=path, edits=edits)
        if value == "off":
            return "absent", override
        if off := setup.variable_on(names.ON_DEMAND_SWITCH):
            return "user-only", off
        if one.place.plugin and not (header.text("description") or header.text("when_to_use")):
            fault = header.fault or misspelt_keys(one, "description")
            return "user-only", fault or Cause("no-description", "plugin")
        if header.is_on("disable-model-invocation"):
            allowed = RemoveFrontMatterKey(one.path, "disable-model-invocation")
            variant = "nobody" if header.is_off("user-invocable") else ""
            return "user-only", Cause("model-invocation-off", variant, edits=(allowed,))
        if value == "user-invocable-only":
            return "user-only", override
        if unavailable := setup.tool_unavailable("Skill"):
            return "user-only", unavailable
        return ("name-only", override) if value == "name-only" else ("listed", None)

    def _described(self, one: Definition, name: str, shadowed: Cause | None) -> Extension:
        header = one.header
        parts = (header.text("description") or _first_line(header.body), header.text("when_to_use"))
        text = description = " ".join(" - ".join(filter(None, parts)).split())
        cause = header.fault or header.early_end
        if not cause and header.is_collection("description"):
            cause = Cause("no-description", "not-text")
        if not cause and not header.text("description"):
            cause = misspelt_keys(one, "description") or Cause("no-description", one.kind, parts[0])
        cause = cause or shadowed or self._setup.denial("Skill", name) or misspelt_keys(one)
        state: ExtensionState = "listed"
        if len(text) > self._longest:
            state, text = "listed-cut", text[: self._longest - 1] + "…"
            cause = Cause("description-cap", detail=f"{self._longest:,}")
        given = header.text("name") if one.kind == "skill" else ""
        alias = one.prefix + given if given not in ("", one.name) and " " not in given else ""
        return replace(
            one.extension(name, state, cause),
            description=description,
            entry=listing.skill_entry(name, alias, text or _STOCK_DESCRIPTIONS[one.kind]),
        )


def _first_line(body: str) -> str:
    line = body.lstrip("\ufeff").strip().partition("\n")[0].lstrip("#").strip()
    return line if len(line) <= _LONGEST_FIRST_LINE else line[: _LONGEST_FIRST_LINE - 3] + "..."


def _list_order(one: Extension) -> tuple[int, str]:
    if one.plugin:
        return (2 if one.kind == "command" else 3), ""
    return (1, one.name.lower()) if one.kind == "command" else (0, "")
