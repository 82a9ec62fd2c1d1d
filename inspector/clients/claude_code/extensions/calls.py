"""The tool calls that a user supposes, and the hook events that a session with them raises."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from inspector.model.errors import InputError

FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit")
_CALL = re.compile(r"([\w.-]+)(?:\((.*)\))?", re.DOTALL)


class Call(Struct, frozen=True):
    """A tool call, or a permission rule, written as `Tool` or `Tool(ARGUMENT)`."""

    tool: str
    argument: str | None = None

    def __str__(self) -> str:
        return self.tool if self.argument is None else f"{self.tool}({self.argument})"


class Event(Struct, frozen=True):
    """One occasion on which hooks run."""

    name: str
    subjects: tuple[str, ...] = ()  # what a matcher is tried on; none if matchers are ignored
    call: Call | None = None


def as_call(text: str) -> Call | None:
    found = _CALL.fullmatch(text.strip())
    return Call("Agent" if found[1] == "Task" else found[1], found[2]) if found else None


def parse_call(text: str) -> Call:
    if call := as_call(text):
        return call
    raise InputError(f"{text!r} is not a tool call; write it like 'Bash(git push)'")


def session_events(calls: Sequence[Call]) -> list[Event]:
    """The events of a new session with one prompt and these calls, which all succeed."""
    return [Event("SessionStart", ("startup",)), Event("UserPromptSubmit"), *later_events(calls)]


def later_events(calls: Sequence[Call]) -> Iterator[Event]:
    for call in calls:
        names = ("Agent", "Task") if call.tool == "Agent" else (call.tool,)
        yield Event("PreToolUse", names, call)
        if call.tool == "Agent":
            yield Event("SubagentStart", (call.argument or "general-purpose",), call)
            yield Event("SubagentStop", (call.argument or "general-purpose",), call)
        yield Event("PostToolUse", names, call)
        yield Event("PostToolBatch", (), call)
    yield from (Event("MessageDisplay"), Event("Stop"), Event("SessionEnd", ("other",)))
