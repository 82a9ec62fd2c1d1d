"""Whether each hook fires in a new session, waits for another trigger, or can never run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.extensions import matchers
from inspector.clients.claude_code.extensions.calls import (
    FILE_TOOLS,
    Call,
    Event,
    as_call,
    later_events,
    session_events,
)
from inspector.clients.claude_code.extensions.definitions import Definition
from inspector.clients.claude_code.extensions.hook_entries import (
    IGNORE_MATCHERS,
    TOOL_EVENTS,
    HookEntry,
    hook_entries,
)
from inspector.clients.claude_code.extensions.json_files import JsonFile, strings
from inspector.clients.claude_code.extensions.plugins import Plugin
from inspector.clients.claude_code.extensions.scripts import bash_word, script_fault, unset_variable
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.model.extensions import Cause, Extension, ExtensionState
from inspector.model.fixes import Edit, RemoveJson, SetJson
from inspector.util.filesystem import is_inside

_FAULTS_OF_WHOLE_FILES = ("settings-invalid", "guard-hook-invalid")
_TOOLS_BY_LETTERS = {tool.lower(): tool for tool in matchers.TOOLS} | {"shell": "Bash"}
_REMOVED_TOOLS = {"MultiEdit": "Edit"}
_STARTS = {one: one for one in ("startup", "resume", "clear", "compact")} | {"start": "startup"}
_SERVER_ALONE = re.compile(r"mcp__(?:(?!__).)+")
_ALTERNATIVES = re.compile(r"\{[^{},]*,[^{}]*\}")


class HookSource(Struct, frozen=True):
    """A file that holds hooks, with the cause if none of them can run."""

    file: JsonFile
    scope: str
    cause: Cause | None = None
    plugin: Plugin | None = None
    owner: Call | None = None  # the call that starts the skill or subagent that holds them


def plugin_hooks(plugin: Plugin) -> Iterator[HookSource]:
    for file in plugin.hook_files:
        broken = Cause("settings-invalid", "", file.error.cause, file.path) if file.error else None
        yield HookSource(file, "plugin", plugin.cause or broken, plugin)


def front_matter_hooks(one: Definition, owner: Extension, setup: Setup) -> HookSource:
    cause = None if owner.available else owner.cause
    if one.kind == "agent" and one.place.plugin:
        cause = cause or Cause("wrong-location", "plugin-agent")
    elif one.kind == "agent" and one.place.scope in ("project", "added"):
        cause = cause or setup.untrusted
    hooks = one.header.fields["hooks"]
    file = JsonFile(one.path, one.header.source, {"hooks": hooks})
    call = Call("Agent" if one.kind == "agent" else "Skill", owner.name)
    return HookSource(file, one.place.scope, cause, one.place.plugin, call)


class Hooks:
    """Gives each hook handler its state."""

    def __init__(self, setup: Setup, servers: Sequence[Extension]) -> None:
        self._setup = setup
        off = {one.name for one in servers if one.reason == "server-disabled"}
        self._servers_off = off - {one.name for one in servers if one.available}

    def judge(self, source: HookSource) -> Iterator[Extension]:
        numbers: Counter[str] = Counter()
        for entry in hook_entries(source.file):
            state, cause, call = self._outcome(entry, source)
            if cause and source.owner and not cause.code.startswith("script-"):
                cause = replace(cause, edits=())  # JSON edits do not fit front matter.
            condition = entry.handler.get("if")
            written = str(entry.handler.get("tool")) if entry.server else entry.command
            yield Extension(
                kind="hook",
                name=entry.event,
                state=state,
                path=source.file.path,
                line=source.file.line_of(entry.event, written),
                number=numbers[entry.event],
                scope=source.scope,
                plugin=source.plugin.name if source.plugin else None,
                cause=cause,
                description=next(iter(strings(entry.handler.get("statusMessage"))), None),
                command=entry.command,
                matcher=entry.matcher,
                condition=condition if isinstance(condition, str) else None,
                trigger=str(call) if call else None,
            )
            numbers[entry.event] += 1

    def _outcome(
        self, entry: HookEntry, source: HookSource
    ) -> tuple[ExtensionState, Cause | None, Call | None]:
        fault = self._barred(entry, source) or self._fault(entry, source)
        if not fault:
            state, cause, call = self._when(entry, source)
            if state != "never":
                is_command = entry.handler.get("type") == "command"
                unset = unset_variable(entry.command, self._setup) if is_command else None
                bash = bash_word(entry.command, self._setup) if _uses_sh(entry) else None
                cause = entry.ignored_filter or unset or bash or cause
            return state, cause, call
        # A hook whose script cannot start is still tried, and fails.
        is_tried = fault.code.startswith("script-")
        return "never", fault, self._when(entry, source)[2] if is_tried else None

    def _when(
        self, entry: HookEntry, source: HookSource
    ) -> tuple[ExtensionState, Cause | None, Call | None]:
        events = self._events(source.owner)
        if events is None:
            return "waiting", Cause("owner-not-run", detail=str(source.owner), waiting=True), None
        cause = Cause("event-not-raised", waiting=True)
        for event in (event for event in events if event.name == entry.event):
            try:
                selected = not event.subjects or matchers.matches(entry.matcher, event.subjects)
            except matchers.BadMatcher:
                return "never", Cause("matcher-invalid", "slow"), None
            if selected and self._condition_holds(entry, event):
                return "fires", None, event.call
            if selected or cause.code != "if-no-match":
                code = "if-no-match" if selected else "matcher-no-match"
                tried = str(event.call) if selected else event.subjects[0]
                cause = Cause(code, detail=tried, waiting=True)
        return "waiting", cause, None

    def _condition_holds(self, entry: HookEntry, event: Event) -> bool:
        condition, setup = entry.handler.get("if"), self._setup
        if not condition or not event.call:
            return not condition
        return matchers.condition_holds(condition, event.call, setup.cwd, setup.env.home)

    def _events(self, owner: Call | None) -> Sequence[Event] | None:
        """The events that a source's hooks see; None if its skill or subagent does not run."""
        if not owner:
            return session_events(self._setup.calls)
        calls = list(dropwhile(lambda call: call != owner, self._setup.calls))
        if not calls:
            return None
        if owner.tool == "Skill":
            return list(later_events(calls[1:]))
        own = list(takewhile(lambda call: call.tool != "Agent", calls[1:]))
        during = [event for event in later_events(own) if event.call]
        return [*during, Event("Stop"), Event("SubagentStop")]

    def _barred(self, entry: HookEntry, source: HookSource) -> Cause | None:
        """Why a hook is not even registered."""
        setup, cause = self._setup, source.cause
        if cause and cause.code not in _FAULTS_OF_WHOLE_FILES:
            return cause
        is_managed = source.scope == "managed"
        off = setup.switch("--bare") or (None if is_managed else setup.turned_off)
        if not (off or is_managed):
            off = self._managed_only(source.plugin)
        if cause and cause.code == "settings-invalid":
            return off or cause
        disabled = self._disabled_everywhere if is_managed else self._disabled
        return off or entry.fault or cause or disabled

    def _managed_only(self, plugin: Plugin | None) -> Cause | None:
        for value, one in self._setup.values("allowManagedHooksOnly", "managed")[:1]:
            if value is True and not (plugin and plugin.managed):
                return Cause("managed-only", "", "allowManagedHooksOnly", one.file.path)
        return None if plugin else self._setup.plugins_only("hooks")

    @cached_property
    def _disabled_everywhere(self) -> Cause | None:
        return self._disabled if self._setup.value("disableAllHooks", "managed") else None

    @cached_property
    def _disabled(self) -> Cause | None:
        for value, one in self._setup.values("disableAllHooks"):
            if value is True:
                path = one.file.path
                edits = (RemoveJson(path, ("disableAllHooks",)),) if path else ()
                return Cause("hooks-disabled", other=path, edits=edits)
            if one.scope != "project":  # A project cannot turn on what the user turned off.
                break
        return None

    def _fault(self, entry: HookEntry, source: HookSource) -> Cause | None:
        """Why a registered hook can never run."""
        if cause := _matcher_fault(entry, source.file.path) or _condition_fault(entry):
            return cause
        if entry.server in self._servers_off:
            return Cause("server-disabled", "hook", entry.server)
        if not _uses_sh(entry):
            return None
        folder = source.plugin.folder if source.plugin else None
        cause = script_fault(entry.command, self._setup, folder)
        if not (cause and cause.code == "script-missing" and cause.variant in ("", "exit-2")):
            return cause
        blocks = cause.variant == "exit-2" and entry.event in ("PreToolUse", "UserPromptSubmit")
        if source.scope == "project" and self._is_outside(cause.other or ""):
            return replace(cause, variant="outside-blocks" if blocks else "outside")
        return replace(cause, variant="blocks" if blocks else "")

    def _is_outside(self, script: str) -> bool:
        """Whether a script is one that a team's machines may have although CI lacks it."""
        setup = self._setup
        checkout = setup.configuration.checkout
        is_stray_slash = setup.files.state(setup.cwd + script) == "file"
        return not (is_stray_slash or is_inside(script, checkout.root if checkout else setup.cwd))


def _uses_sh(entry: HookEntry) -> bool:
    """Whether a hook is a command that the default shell runs."""
    return entry.handler.get("type") == "command" and not {"args", "shell"} & set(entry.handler)


def _matcher_fault(entry: HookEntry, path: str | None) -> Cause | None:
    matcher = entry.matcher
    if not matcher or entry.event in IGNORE_MATCHERS:
        return None
    is_tool_event = entry.event in TOOL_EVENTS

    def edits(right: str, condition: str | None = None) -> tuple[Edit, ...]:
        change = (SetJson(path or "", (*entry.keys, "matcher"), right),)
        at = (*entry.keys, "hooks", entry.position, "if")
        return (*change, SetJson(path or "", at, condition)) if condition else change

    rule = as_call(matcher)
    code = "matcher-no-match"
    if is_tool_event and (successor := _REMOVED_TOOLS.get(matcher)):
        return Cause(code, "removed", instead=successor, edits=edits(successor) if path else ())
    try:
        # The long name brings out an expression that backtracks without end.
        if matchers.matches(matcher, (f"mcp__{'a' * 40}__{'b' * 20}!", *matchers.TOOLS)):
            return None
    except matchers.BadMatcher as error:
        if error.slow:
            return Cause("matcher-invalid", "slow")
        code = "matcher-invalid"
    if is_tool_event and rule and rule.argument and rule.tool in matchers.TOOLS:
        is_simple = path and ")" not in rule.argument and "if" not in entry.handler
        cure = edits(rule.tool, matcher) if is_simple else ()
        return Cause(code, "arguments", instead=rule.tool, edits=cure)
    if code == "matcher-invalid":
        return Cause(code)
    names = matchers.exact_names(matcher) or []
    if entry.event == "SessionStart" and not set(names) & set(_STARTS.values()):
        right = "|".join(_STARTS.get(name.lower(), name) for name in names)
        if set(right.split("|")) <= set(_STARTS):
            return Cause(code, "start", instead=right, edits=edits(right) if path else ())
    meant = [_meant_tool(name) for name in names] if is_tool_event else []
    if not meant or not all(meant):
        return None
    right = "|".join(filter(None, meant))
    return Cause(code, "spelling", instead=right, edits=edits(right) if path else ())


def _meant_tool(name: str) -> str | None:
    """The matcher that was meant by a name which no tool can have."""
    return f"{name}__.*" if _SERVER_ALONE.fullmatch(name) else _TOOLS_BY_LETTERS.get(name.lower())


def _condition_fault(entry: HookEntry) -> Cause | None:
    if not (condition := entry.handler.get("if")):
        return None
    if entry.event not in TOOL_EVENTS:
        return Cause("if-no-match", "no-tool")
    rule = as_call(condition)
    if not rule or re.search(r"\)\s*(?:\|\|?|&&|,|or)\s*\w+\(", condition):
        return Cause("if-no-match", "not-a-rule")
    has_pattern = rule.argument not in (None, "", "*")
    is_misspelled = rule.tool not in matchers.TOOLS and _meant_tool(rule.tool)
    if is_misspelled or (has_pattern and rule.tool in ("Skill", "Agent")):
        return Cause("if-no-match", "not-a-rule")
    if rule.tool in FILE_TOOLS and _ALTERNATIVES.search(rule.argument or ""):
        return Cause("if-no-match", "braces")
    names = matchers.exact_names(entry.matcher or "")
    if names and rule.tool not in ("Agent", *names):
        return Cause("if-no-match", "other-tool")
    return None
