"""Skills, commands, subagents, hooks, output styles and MCP servers, and what becomes of each."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from inspector.model.parts import Provenance

ExtensionKind = Literal["skill", "command", "agent", "hook", "output-style", "mcp-server"]
ExtensionState = Literal[
    "listed",  # a skill, command or subagent whose description is in the first request
    "listed-cut",
    "name-only",
    "on-demand",  # listed only after a read
    "user-only",  # never listed, but the user can type it
    "absent",
    "active",  # an output style
    "fires",  # a hook
    "waiting",
    "never",
    "enabled",  # an MCP server
    "failed",  # a hook or server, in a recorded session
]
KIND_NAMES: dict[ExtensionKind, str] = {
    "skill": "skill",
    "command": "command",
    "agent": "subagent",
    "hook": "hook",
    "output-style": "output style",
    "mcp-server": "MCP server",
}
LISTED: tuple[ExtensionState, ...] = ("listed", "listed-cut", "name-only")


class Cause(Struct, frozen=True, omit_defaults=True):
    """Why an extension falls short: a reason code, with the facts that its explanation names."""

    code: str
    variant: str = ""  # tells apart the cases of one code
    detail: str | None = None  # the flag, pattern or value at fault
    other: str | None = None  # the path that is at fault, takes its place, or would be right
    instead: str | None = None  # the spelling that would work
    error: str | None = None  # what it reported when it failed
    line: int | None = None  # in the extension's own file
    # The `Edit`s that would cure it. They are never saved, and msgspec cannot read their union.
    edits: tuple[Any, ...] = ()
    waiting: bool = False  # a read or a tool call would end it
    incidental: bool = False  # it is only a warning about an extension that loads


class SubagentInput(Struct, frozen=True, omit_defaults=True):
    """What a subagent is sent at its start, besides its own definition."""

    files: tuple[str, ...] = ()  # instruction files
    skills: tuple[str, ...] = ()  # the names of the skills that are sent in full
    missing_skills: tuple[str, ...] = ()  # named in its definition, but not sent
    skill_list: bool = False  # it gets the list of all skills


class Extension(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One skill, command, subagent, hook, output style or MCP server."""

    kind: ExtensionKind
    name: str  # for a hook, its event
    state: ExtensionState
    path: str | None = None  # None if only a flag or a session's record tells of it
    line: int | None = None
    number: int = 0  # tells apart the hooks of one event in one file
    scope: str | None = None  # managed, user, project, local, added, nested, plugin or flag
    plugin: str | None = None
    cause: Cause | None = None
    provenance: Provenance = "predicted"
    entry: str | None = None  # its line in the list that the model is sent, or a style's text
    description: str | None = None  # in full, listed or not; for a hook, its status message
    tokens: int | None = None  # of `entry`; for a server, of its tools and instructions
    command: str | None = None  # what a hook or server runs, or a malformed hook's JSON
    matcher: str | None = None
    condition: str | None = None  # a hook's `if`
    trigger: str | None = None  # the call that fires or lists it
    grants: str | None = None  # what a skill or subagent may run or allow once it loads
    receives: SubagentInput | None = None
    used_in: tuple[int, ...] | None = None  # the turn of each recorded use; None without a record
    failed_at: tuple[datetime, ...] = ()  # the time of each recorded failure

    @property
    def id(self) -> str:
        """A name that is unique in a project, and does not depend on line numbers."""
        if self.path and self.kind not in ("hook", "mcp-server"):
            return self.path
        return f"{self.path or self.kind}#{self.name}" + (f"#{self.number}" if self.number else "")

    @property
    def reason(self) -> str | None:
        return self.cause.code if self.cause else None

    @property
    def state_reason(self) -> str | None:
        """The reason, unless it is only a warning about an extension that loads."""
        return None if self.cause and self.cause.incidental else self.reason

    @property
    def uses(self) -> int | None:
        return None if self.used_in is None else len(self.used_in)

    @property
    def available(self) -> bool:
        """Whether it is in use, or would be after some read, call or typed command."""
        if self.state == "absent":
            return self.cause is not None and self.cause.waiting
        return self.state not in ("never", "failed")


class ListEntry(Struct, frozen=True):
    """One entry of a list of skills or subagents, as it stands in a layer's text."""

    name: str
    text: str
    described: bool  # false if only its name is listed
