"""The saved verdicts on instruction files. The rules in `types` hold here too."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field

from inspector.formats.snapshot.values import Count, FileKind, LayerKind, Provenance, Scope


class SentFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How the loading rules send a file: at the start, or after the read of `read`."""

    path: str
    kind: FileKind
    scope: Scope
    text: str
    cut: bool = False
    importer: str | None = None
    line: Count | None = None
    read: str | None = None
    spelled: str | None = None
    inlined: bool = False


class SkippedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A path that is not sent, with the code of the reason and the facts behind it."""

    path: str
    kind: FileKind
    reason: str
    waiting: bool = False
    importer: str | None = None
    line: Count | None = None
    written: str | None = None
    detail: str | None = None
    settings: str | None = None
    other: str | None = None
    missing: bool = False
    prose: bool = False
    folder: str | None = None
    patterns: tuple[str, ...] = ()
    trigger: str | None = None
    taken: bool = False
    instead: str | None = None
    searched: bool = False
    copied_in: str | None = None
    also: SkippedFile | None = None


class Step(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One place that the client tries. `outcome` is "sent", "absent" or a reason's code."""

    path: str
    scope: Scope
    folder: str
    outcome: str
    importer: str | None = None
    read: str | None = None


class Presence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The turns of the source in which a file arrived, was last lost, and came back."""

    first_turn: Count
    lost_turn: Count | None = None
    compacted: bool = False
    back_turn: Count | None = None


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The session was sent another text than the file held at the time of the export."""

    held: Literal["old", "new", "both"] | None = None
    new_turn: Count | None = None
    noted_turn: Count | None = None
    deleted: bool = False
    unsaved: bool = False
    diff: str | None = None


class FileVerdict(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whether one file reached the model. `skipped` is what the loading rules say against it."""

    path: str
    kind: FileKind
    status: Literal["sent", "waiting", "never", "not-found"]
    provenance: Provenance = "predicted"
    tokens: Count | None = None
    text: str | None = None
    importer: str | None = None
    line: Count | None = None
    expected: SentFile | None = None
    skipped: SkippedFile | None = None
    same_as: str | None = None
    absence: Literal["added-later", "not-given", "not-recorded"] | None = None
    cut: bool = False
    cut_line: Count | None = None
    garbled: bool = False
    presence: Presence | None = None
    change: Change | None = None
    found_in: LayerKind | None = field(default=None, name="carrier")
    opened_turn: Count | None = None
    unpredicted: bool = False
    unproven: bool = False


class Cause(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Why an extension falls short: the code of the reason, and the facts behind it."""

    code: str
    variant: str = ""
    detail: str | None = None
    other: str | None = None
    instead: str | None = None
    error: str | None = None
    line: Count | None = None
    waiting: bool = False
    incidental: bool = False


class SubagentInput(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The instruction files and skills that a subagent is sent at its start."""

    files: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    missing_skills: tuple[str, ...] = ()
    skill_list: bool = False


class Extension(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What became of one skill, command, subagent, hook, output style or MCP server."""

    kind: Literal["skill", "command", "agent", "hook", "output-style", "mcp-server"]
    name: str
    state: Literal[
        "listed", "listed-cut", "name-only", "on-demand", "user-only", "absent",
        "active", "fires", "waiting", "never", "enabled", "failed",
    ]  # fmt: skip
    path: str | None = None
    line: Count | None = None
    number: Count = 0
    scope: str | None = None
    plugin: str | None = None
    cause: Cause | None = None
    provenance: Provenance = "predicted"
    tokens: Count | None = None
    command: str | None = None
    matcher: str | None = None
    condition: str | None = None
    trigger: str | None = None
    receives: SubagentInput | None = None
    used_in: tuple[Count, ...] | None = None


class Subject(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A recorded session up to `turn` or, without one, the next session."""

    cwd: str | None = None
    home: str | None = None
    import_host: str | None = None
    title: str | None = None
    turn: Count | None = None
    agent: str | None = None
    client_version: str | None = None
    partial: bool = False
    on_disk: bool = True
    redacted: bool = False


class Verdicts(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The instruction files, the folder walk and the extensions, as of the last turn exported."""

    subject: Subject
    files: tuple[FileVerdict, ...] = ()
    walk: tuple[Step, ...] = ()
    extensions: tuple[Extension, ...] = ()
