"""The hook handlers that a file holds, whether or not they have the right shape."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.extensions.json_files import JsonFile, strings
from inspector.clients.claude_code.settings import GUARD_EVENTS, hook_group_fault
from inspector.model.blocks import Json, as_list, as_object
from inspector.model.extensions import Cause
from inspector.model.fixes import AddToJsonList, Edit, JsonKeys, RemoveJson, RenameJsonKey, SetJson

TOOL_EVENTS = (*GUARD_EVENTS, "PostToolUse", "PostToolUseFailure", "PermissionDenied")
IGNORE_MATCHERS = ("UserPromptSubmit", "Stop", "PostToolBatch", "MessageDisplay")
EVENTS = (
    *TOOL_EVENTS,
    *("SessionStart", "SessionEnd", "Setup", "UserPromptSubmit", "UserPromptExpansion"),
    *("PostToolBatch", "Stop", "StopFailure", "Interrupt", "SubagentStart", "SubagentStop"),
    *("PreCompact", "PostCompact", "PreModelSwitch", "PostModelSwitch", "Notification"),
    *("MessageDisplay", "InstructionsLoaded", "ConfigChange", "CwdChanged", "FileChanged"),
    *("DirectoryAdded", "WorktreeCreate", "WorktreeRemove", "TeammateIdle", "TaskCreated"),
    *("TaskCompleted", "Elicitation", "ElicitationResult", "PreSkillShellCommand"),
)
_BY_LETTERS = {event.lower(): event for event in EVENTS}
_COMMENT_KEY = re.compile(r"[_$/#]|comment|description|note")
_NEAR_MATCHER = re.compile(r"match(?:e[rs]|ers)?|tools?|pattern", re.IGNORECASE)
_KEY_OR_COMMAND = re.compile(r'"(\w+)"\s*:\s*(?:[\[{]|"((?:\\.|[^"\\])*+)")')


class HookEntry(Struct, frozen=True):
    """One handler, with the fault in its shape or in the spelling of its event."""

    event: str
    command: str
    keys: JsonKeys = ()  # of its group
    position: int = 0  # in its group
    handler: Json = {}
    matcher: str | None = None
    fault: Cause | None = None
    ignored_filter: Cause | None = None  # why it runs more often than its author meant

    @property
    def server(self) -> str | None:
        """The MCP server whose tool it calls."""
        return str(self.handler.get("server")) if self.handler.get("type") == "mcp_tool" else None


def hook_entries(file: JsonFile) -> Iterator[HookEntry]:
    if file.error and not file.data:
        yield from _salvaged(file.text)
    hooks = file.data.get("hooks")
    for event, groups in as_object(hooks).items():
        if _COMMENT_KEY.match(event) and isinstance(groups, str):
            continue
        for entry in _of_event(file, ("hooks", event), groups):
            yield entry if event in EVENTS else replace(entry, fault=_unknown(file, event))
    for item in as_list(hooks):
        fault = Cause("hook-invalid", detail="hooks must be a map from events to lists")
        yield HookEntry(str(as_object(item).get("event", "hooks")), _shown(item), fault=fault)
    for event in filter(EVENTS.__contains__, file.data):
        edits: tuple[Edit, ...] = ()
        if file.path and event not in as_object(hooks):
            moved = SetJson(file.path, ("hooks", event), file.data[event])
            edits = (moved, RemoveJson(file.path, (event,)))
        fault = _invalid(event, f'{event} must be inside "hooks"', edits)
        yield from (
            replace(one, fault=fault) for one in _of_event(file, (event,), file.data[event])
        )


def _of_event(file: JsonFile, keys: tuple[str, ...], groups: Any) -> Iterator[HookEntry]:
    event, is_list = keys[-1], isinstance(groups, list)
    for index, group in enumerate(groups if is_list else [groups] if groups else []):
        at: JsonKeys = (*keys, index) if is_list else keys
        right = _repaired(group)
        edits: tuple[Edit, ...] = ()
        if file.path and not hook_group_fault(right):
            edits = (SetJson(file.path, at, right if is_list else [right]),)
        matcher, handlers = as_object(group).get("matcher"), as_object(group).get("hooks")
        has_list = isinstance(handlers, list)
        for position, handler in enumerate(as_list(handlers) if has_list else [group]):
            if not is_list:
                fault: str | None = f"{event} must be a list"
            elif not has_list:
                fault = 'each entry needs a "hooks" list around its commands'
            else:
                fault = hook_group_fault({**group, "hooks": [handler]})
            yield HookEntry(
                event,
                _shown(handler) if fault else _action(handler),
                at,
                position,
                as_object(handler),
                matcher if isinstance(matcher, str) else None,
                _invalid(event, fault, edits) if fault else None,
                None if fault else _ignored_filter(file, event, at, group, handler),
            )


def _ignored_filter(
    file: JsonFile, event: str, at: JsonKeys, group: Json, handler: Json
) -> Cause | None:
    """The cause, if a tool hook's `matcher` or `if` is misspelt or stands in the wrong object."""
    if event not in TOOL_EVENTS:
        return None
    cause = Cause("misspelt-key", incidental=True)
    if group.get("if") and "if" not in handler:
        return replace(cause, variant="if-place")
    if "matcher" in group:
        return None
    if handler.get("matcher"):
        return replace(cause, variant="matcher-place")
    for key, value in group.items():
        if value and _NEAR_MATCHER.fullmatch(key):
            can_rename = file.path and isinstance(value, str)
            edits = (RenameJsonKey(file.path or "", (*at, key), "matcher"),) if can_rename else ()
            return replace(cause, variant="matcher", detail=key, edits=edits)
    return None


def _invalid(event: str, detail: str, edits: tuple[Edit, ...]) -> Cause:
    return Cause("hook-invalid", "guard" * (event in GUARD_EVENTS), detail, edits=edits)


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _action(handler: Json) -> str:
    if handler["type"] == "mcp_tool":  # as a transcript names it
        return f"{handler.get('server', '')}/{handler.get('tool', '')}"
    key = {"command": "command", "http": "url"}.get(handler["type"], "prompt")
    return str(handler.get(key, ""))


def _repaired(group: Any) -> Json:
    """The group that was most likely meant."""
    fields = dict(as_object(group))
    matcher = fields.pop("matcher", None)
    right: Json = {} if matcher is None else {"matcher": "|".join(strings(matcher)) or matcher}
    if "hooks" not in fields:
        return right | {"hooks": [_repaired_handler(fields or group)]}
    handlers = fields["hooks"] if isinstance(fields["hooks"], list) else [fields["hooks"]]
    return right | fields | {"hooks": list(map(_repaired_handler, handlers))}


def _repaired_handler(handler: Any) -> Json:
    fields: Json = {"command": handler} if isinstance(handler, str) else dict(as_object(handler))
    if "command" in fields and fields.get("type") in (None, "shell", "bash", "script"):
        fields.pop("type", None)
        fields = {"type": "command", **fields}
    if isinstance(timeout := fields.get("timeout"), str) and re.fullmatch("[0-9]{1,9}", timeout):
        fields["timeout"] = int(timeout)
    return fields


def _unknown(file: JsonFile, event: str) -> Cause:
    near = get_close_matches(re.sub(r"[\W_]", "", event[:60]).lower(), _BY_LETTERS, 1, 0.85)
    if not near:
        return Cause("unknown-event", "unknown")
    right = _BY_LETTERS[near[0]]
    path, hooks = file.path or "", as_object(file.data.get("hooks"))
    edits: tuple[Edit, ...] = (RenameJsonKey(path, ("hooks", event), right),)
    if right in hooks and isinstance(groups := hooks.get(event), list):
        added = (AddToJsonList(path, ("hooks", right), group) for group in groups)
        edits = (*added, RemoveJson(path, ("hooks", event)))
    return Cause("unknown-event", instead=right, edits=edits if path else ())


def _salvaged(text: str) -> Iterator[HookEntry]:
    """The commands that follow an event's name in a file that is no JSON at all."""
    event = None
    for key, value in _KEY_OR_COMMAND.findall(text):
        if key == "command" and event:
            yield HookEntry(event, value.replace('\\"', '"'))
        elif not value and key != "hooks":
            event = key if key in EVENTS else None
