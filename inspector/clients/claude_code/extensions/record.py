"""What a transcript proves about extensions: which were listed, used, cut or failing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from inspector.clients.claude_code.extensions import hook_failures, listing
from inspector.clients.claude_code.extensions.json_files import strings
from inspector.clients.claude_code.extensions.record_rows import relevant_rows
from inspector.clients.claude_code.extensions.servers import tool_prefix
from inspector.clients.claude_code.framing import MCP_PREFIX
from inspector.clients.claude_code.transcript.attachments import rendered_texts
from inspector.model.blocks import Json, as_list, as_object, as_text, block_text, well_formed
from inspector.model.extensions import (
    KIND_NAMES,
    LISTED,
    Cause,
    Extension,
    ExtensionKind,
    ExtensionState,
)
from inspector.util.json_input import timestamp

_TYPED = re.compile(r"(?:<command-message>.*\s*)?<command-name>/?([^<]+)</command-name>")
_BLOCKED = re.compile(r"(\w+):\S+ hook error: \[(.*?)\]: (.*)", re.DOTALL)
_CUT_OUTPUT = "<persisted-output>"
_SEVERITY = ("output-not-forwarded", "output-bad-json", "output-cap", "exit-code")

# The last is a hook's command. A slash command counts as a skill.
ExtensionKey = tuple[ExtensionKind, str, str | None]


class Record:
    """The extensions that one transcript tells of, up to a turn."""

    def __init__(self, transcript: str, turn: int | None = None) -> None:
        self.seen: dict[ExtensionKey, Extension] = {}
        self.uses: dict[ExtensionKey, list[int]] = defaultdict(list)
        self.lost_output: dict[str, ExtensionKey] = {}
        self.complete: set[ExtensionKind] = set()  # the kinds whose whole list is on record
        self._built_in: set[ExtensionKey] = set()
        self._tool_calls: list[tuple[str, int]] = []
        self._failures: dict[ExtensionKey, list[datetime]] = defaultdict(list)
        for self._turn, row in relevant_rows(transcript, turn):
            self._time = timestamp(row.get("timestamp"))
            if attachment := as_object(row.get("attachment")):
                self._attachment(attachment, "".join(rendered_texts(row)))
            elif row.get("subtype") == "stop_hook_summary":
                self._stop_summary(row)
            else:
                self._message(row)

    def _note(
        self,
        key: ExtensionKey,
        state: ExtensionState,
        cause: Cause | None = None,
        entry: str | None = None,
    ) -> None:
        if state == "failed" and self._time:
            self._failures[key].append(self._time)
        self.seen[key] = Extension(
            kind=key[0],
            name=key[1],
            command=key[2],
            state=state,
            cause=cause,
            entry=entry,
            provenance="recorded",
        )

    def _attachment(self, attachment: Json, rendered: str) -> None:
        kind = as_text(attachment.get("type"))
        if kind.startswith("hook_"):
            self._hook(kind, attachment, bool(rendered))
        elif kind == "async_hook_response":
            if (attachment.get("hookEvent"), attachment.get("exitCode")) == ("PreToolUse", 2):
                self._ran(("hook", "PreToolUse", None), Cause("exit-code", "background"))
        elif kind == "skill_listing":
            self._skills(as_text(attachment.get("content")) or rendered)
        elif kind == "agent_listing_delta":
            self.complete.add("agent")
            names, lines = (_texts(attachment.get(key)) for key in ("addedTypes", "addedLines"))
            for name, line in zip(names, lines, strict=False):
                self._note(("agent", name, None), "listed", entry=line)
            self._built_in.update(("agent", name, None) for name in listing.BUILT_IN_AGENTS)
        elif kind == "output_style_instructions":
            style = as_object(attachment.get("style"))
            name = as_text(style.get("name"))
            entry = listing.style_entry(name, as_text(style.get("prompt")))
            self._note(("output-style", name, None), "active", entry=entry)
        else:
            self._servers(kind, attachment)

    def _skills(self, text: str) -> None:
        entries = listing.list_entries(text, of_agents=False)
        is_first = "skill" not in self.complete
        self.complete.add("skill")
        self._built_in.update(("skill", one.name, None) for one in listing.built_in_skills(entries))
        for entry in entries:
            key: ExtensionKey = ("skill", entry.name, None)
            state: ExtensionState = "listed" if is_first else "on-demand"
            if key in self.seen and self.seen[key].state == "listed":
                state = "listed"
            if not entry.described:
                self._note(key, "name-only", Cause("listing-budget", "recorded"), entry.text)
            elif entry.text.endswith("…") and len(entry.text) > listing.LONGEST_DESCRIPTION:
                cause = Cause("description-cap", detail=f"{listing.LONGEST_DESCRIPTION:,}")
                self._note(key, "listed-cut", cause, entry.text)
            else:
                self._note(key, state, entry=entry.text)

    def _servers(self, kind: str, attachment: Json) -> None:
        names = _texts(attachment.get("addedNames"))
        if kind == "mcp_instructions_delta":
            for name, block in zip(names, _texts(attachment.get("addedBlocks")), strict=False):
                cause = Cause("instructions-cap") if block.endswith("[truncated]") else None
                self._note(("mcp-server", name, None), "enabled", cause)
            return
        self._tool_calls += ((name, 0) for name in names if name.startswith(MCP_PREFIX))
        for server in map(as_object, as_list(attachment.get("failedMcpServers"))):
            cause = Cause("server-failed", error=as_text(server.get("error")))
            self._note(("mcp-server", as_text(server.get("name")), None), "failed", cause)
        for name in _texts(attachment.get("needsAuthMcpServers")):
            self._note(("mcp-server", name, None), "failed", Cause("server-failed", "login"))

    def _hook(self, kind: str, attachment: Json, rendered: bool) -> None:
        event, block = (
            as_text(attachment.get("hookEvent")),
            as_object(attachment.get("blockingError")),
        )
        command = _command(attachment.get("command") or block.get("command"))
        key: ExtensionKey = ("hook", event, command or None)
        output, sent = as_text(attachment.get("stdout")), "".join(_texts(attachment.get("content")))
        cause = None
        if kind == "hook_non_blocking_error":
            error = as_text(attachment.get("stderr"))
            cause = hook_failures.failure(event, command, attachment.get("exitCode"), error)
        elif block:
            error = as_text(block.get("blockingError")).removeprefix(f"[{command}]: ")
            cause = hook_failures.faulty_block(command, error)
        elif kind == "hook_cancelled":
            cause = Cause("exit-code", "timeout" if command else "timeout-unnamed")
        elif sent.startswith(_CUT_OUTPUT):
            cause = Cause("output-cap")
        elif ignored := hook_failures.ignored_decision(event, output):
            cause = ignored
        elif "additionalContext" in output and "hookEventName" not in output and not sent:
            cause = Cause("output-bad-json")
        elif sent and not rendered and key[1] not in ("SessionStart", "UserPromptSubmit"):
            cause = hook_failures.lost_plain_output(output) if kind == "hook_success" else None
        elif not output:
            cause = hook_failures.missing_program(as_text(attachment.get("stderr")))
        if cause and output:
            self.lost_output[output] = key
        if cause and cause.error and cause.variant in ("", "no-block"):
            self.lost_output[cause.error] = key
        # The row with a hook's context names no command, and follows the hook's own row.
        if command or cause:
            self._ran(key, cause)

    def _ran(self, key: ExtensionKey, cause: Cause | None) -> None:
        """Keeps the worst outcome of a hook's runs, and the turns of the runs with that outcome."""
        earlier = self.seen[key].cause if key in self.seen else None
        was, now = (_SEVERITY.index(one.code) if one else -1 for one in (earlier, cause))
        is_failure = cause is not None and cause.code == "exit-code"
        if is_failure and now > was:
            self.uses[key].clear()
        if now >= was:
            self._note(key, "failed" if is_failure else "fires", cause)
        if is_failure or self.seen[key].state != "failed":
            self.uses[key].append(max(self._turn, 1))

    def _stop_summary(self, row: Json) -> None:
        for info in map(as_object, as_list(row.get("hookInfos"))):
            key: ExtensionKey = ("hook", "Stop", _command(info.get("command")))
            if key[2] and self.uses[key][-1:] != [self._turn]:
                self._ran(key, None)

    def _message(self, row: Json) -> None:
        content = as_object(row.get("message")).get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in map(as_object, as_list(blocks)):
            if block.get("type") == "tool_use":
                self._call(as_text(block.get("name")), as_object(block.get("input")))
            elif block.get("is_error") and (found := _BLOCKED.match(block_text(block))):
                cause = hook_failures.faulty_block(found[2], found[3])
                self._ran(("hook", found[1], _command(found[2])), cause)
            elif row.get("type") == "user" and (typed := _TYPED.match(as_text(block.get("text")))):
                self.uses["skill", typed[1], None].append(self._turn + 1)

    def _call(self, tool: str, arguments: Json) -> None:
        if tool == "Skill":
            self.uses["skill", as_text(arguments.get("skill")).lstrip("/"), None].append(self._turn)
        elif tool in ("Agent", "Task"):
            name = as_text(arguments.get("subagent_type")) or "general-purpose"
            self.uses["agent", name, None].append(self._turn)
        elif tool.startswith(MCP_PREFIX):
            self._tool_calls.append((tool, self._turn))

    def overrule(self, predicted: Sequence[Extension]) -> list[Extension]:
        """The predicted extensions as the record shows them, and those that only it knows."""
        # Of several with one name, the record is about the one that the rules would use.
        ranked = sorted(predicted, key=lambda one: (one.entry is None, not one.available))
        owners = {_key(one): one for one in reversed(ranked)}
        merged = [
            self._merged(one)
            if owners[_key(one)] is one or one.kind == "hook"
            else replace(one, used_in=())
            for one in predicted
        ]
        prefixes = {tool_prefix(key[1]) for key in (*owners, *self.seen) if key[0] == "mcp-server"}
        for tool, _ in self._tool_calls:
            if not tool.startswith(tuple(prefixes)):
                self._note(("mcp-server", tool.split("__")[1], None), "enabled")
        rest = (one for key, one in self.seen.items() if key not in owners)
        merged += [
            self._merged(one)
            for one in rest
            if _key(one) not in self._built_in or self.uses.get(_key(one))
        ]
        return sorted(merged, key=lambda one: list(KIND_NAMES).index(one.kind))

    def _merged(self, one: Extension) -> Extension:
        seen, used_in = self.seen.get(_key(one)), tuple(self.uses.get(_key(one), ()))
        if one.kind == "mcp-server":
            turns = [n for tool, n in self._tool_calls if tool.startswith(tool_prefix(one.name))]
            used_in = tuple(filter(None, turns))
            if turns and (not seen or seen.state == "failed"):  # It connected in the end.
                seen = replace(one, state="enabled", cause=None)
        if seen:
            # The files may tell the cause more exactly than the record does.
            cause = seen.cause
            if one.cause and one.state == seen.state and one.kind != "mcp-server":
                cause = one.cause
            elif cause and seen.state == "failed" and (one.reason or "").startswith("script-"):
                cause = one.cause and replace(one.cause, error=cause.error)
            facts = {"state": seen.state, "entry": seen.entry, "provenance": "recorded"}
            one = replace(one, failed_at=tuple(self._failures.get(_key(one), ())))
            return replace(one, cause=cause, used_in=used_in, trigger=None, **facts)
        if one.kind == "hook":
            # A quiet hook leaves no record, so it cannot be said that its event did not come.
            warning = one.cause if one.cause and one.cause.incidental else None
            return replace(one, cause=warning, trigger=None) if one.available else one
        if _key(one)[0] not in self.complete:
            return replace(one, used_in=used_in)
        if one.state in (*LISTED, "on-demand"):
            one = replace(one, state="absent", cause=Cause("not-listed"), entry=None)
        return replace(one, provenance="recorded", used_in=used_in)


def with_record(
    predicted: Sequence[Extension], transcript: str, turn: int | None = None
) -> list[Extension]:
    return Record(transcript, turn).overrule(predicted)


def lost_hook_output(transcript: str) -> list[tuple[Extension, str]]:
    record = Record(transcript)
    return [
        (replace(record.seen[key], used_in=tuple(record.uses[key])), output)
        for output, key in record.lost_output.items()
    ]


def _key(one: Extension) -> ExtensionKey:
    kind = "skill" if one.kind == "command" else one.kind
    # The record names a hook by its status message, if it has one.
    return kind, one.name, one.description or one.command if one.kind == "hook" else None


def _command(value: object) -> str:
    """A hook's command as it is written in the settings. The record shows line breaks as ␤."""
    return as_text(value).replace("␤", "\n")


def _texts(value: object) -> list[str]:
    return list(map(well_formed, strings(value)))
