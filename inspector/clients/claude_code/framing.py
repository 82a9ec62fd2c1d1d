"""The tags and headers in which Claude Code wraps what it adds to a request."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from inspector.model.blocks import Json, well_formed
from inspector.model.parts import FileKind, Label
from inspector.util.filesystem import with_capital_drive

OPEN = "<system-reminder>\n"
CLOSE = "\n</system-reminder>"
BILLING_HEADER = "x-anthropic-billing-header:"
DYNAMIC_BOUNDARY = "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__"
MCP_PREFIX = "mcp__"
# The sections of the bundled registry that logic depends on, by `Label.id`.
IDENTITY = "Identity"
INTRODUCTION = "Introduction"
PREAMBLE = "Instructions preamble"
SESSION_CONTEXT = "Session context"
GIT_ATTRIBUTION = "Git attribution"
INVOKED_SKILL = "Invoked skill"
TOKEN_BUDGET = "Token budget"
DEFERRED_TOOLS = "Deferred tool names"
# Lower-case phrases of the framing, by which most messages can be skipped unread.
FILE_PHRASES = ("contents of ",)
NOTE_PHRASES = ("changed on disk", "was modified", "no longer present")
NESTED_AGENTS_HOOK = re.compile(
    r"tool\.call hook additional context: (?:<persisted-output>\n.*\n\n.*\n)?Contents of "
)

SCOPE_LABELS = {
    "managed": "organization-managed policy instructions",
    "user": "user's private global instructions for all projects",
    "project": "project instructions, checked into the codebase",
    "local": "user's private project instructions, not checked in",
    "memory": "user's auto-memory, persists across conversations",
}
_SCOPES = {label: scope for scope, label in SCOPE_LABELS.items()}

# Openings that start with a name of the user's, which a registry's literal `match` cannot hold.
VARIABLE_OPENINGS = {
    r"[A-Za-z.]{1,40}(?::\S{1,200})? hook (?:additional context|success|blocking error)": Label(
        "Hook output", "hook", changes="session"
    ),
    r"[^\n]{1,80} output style is active": Label(
        "Output style reminder", "reminder", changes="turn"
    ),
    r"Note: [^\n]{1,1000}? (?:changed on disk|was modified)": Label(
        "Changed file", "file-change", changes="turn"
    ),
    r"Contents of [^\n]{1,1000}:\n": Label("On-demand instructions", "framing"),
}
# The section that an attachment is, whatever its opening.
SECTION_OF_ATTACHMENT = {
    "hook_success": "Hook output",
    "hook_additional_context": "Hook output",
    "edited_text_file": "Changed file",
    "file": "Mentioned file",
    "directory": "Mentioned folder",
    "plan_mode": "Permission mode",
    "auto_mode": "Permission mode",
    "invoked_skills": "Invoked skills",
    "skill_listing": "Skills list",
    "agent_listing_delta": "Agents list",
    "deferred_tools_delta": "Deferred tool names",
    "mcp_instructions_delta": "MCP instructions",
}
# Before `renderedRole` was recorded, these went to the user message and the rest to the system's.
USER_ATTACHMENTS = (
    "instructions",
    "file",
    "directory",
    "session_context",
    "remote_session_change",
    "compact_file_reference",
)

_PATH = r"(?:[/\\]|[A-Za-z]:[\\/])[^\n]*?|<[a-z-]+>"
_HEADER = re.compile(
    rf"(?:^|(?<=context: ))Contents of ({_PATH})(?: \(([^()\n]*)\))?:\n\n", re.MULTILINE
)
_REMOVED = re.compile(r"\n\nInstructions no longer present: ([^\n]+)")
_OLD_CONTEXT = re.compile(r"\n# (?:currentDate|userEmail)\n")
_CUT_NOTICE = re.compile(
    r"(?:(?<!\n)\n+(?:> \n)?> (?:WARNING: |Only the start )[^\n]*"
    r"|\n\.\.\.\n</persisted-output>)\n?\Z"
)
# What could pass for the client's own framing is marked: a header at the start, a tag later on.
_LOOK_ALIKE = re.compile(r"^(?=[ #]*(?:contents of|instructions no longer present))", re.I | re.M)
_LOOK_ALIKE_MARK = "[text of this file, not a heading from Claude Code] "
_TAG = re.compile(r"<(?=/?system-reminder>)")
_ESCAPED_TAG = re.compile(r"<\\(?=/?system-reminder>)")
_QUOTING_NOTE = re.compile(r"Each line's [^\n]*\n\n")
_CHANGED_PATH = re.compile(rf"Note: ({_PATH}) (?:changed on disk|was modified)")
_SKILL_FOLDER = re.compile(rf"Base directory for this skill: ({_PATH})(?:\n|$)")
_HOOK_NAME = re.compile(r"(\S{1,240}) hook ")
_OWN_KINDS: dict[str | None, FileKind] = {"managed": "managed", "user": "user", "local": "local"}
_NAMED_FILES = ("claude.md", "claude.local.md", "agents.md")


_QUOTE_MARKS = re.compile(r"^(?:> )+", re.MULTILINE)


class Attachment(Struct, frozen=True):
    """What a transcript says of a piece of text that the client added."""

    type: str
    paths: tuple[str, ...] = ()  # the files that it holds or is about
    servers: tuple[str, ...] = ()


class FramedFile(Struct, frozen=True):
    """An instruction file as it stands in a request."""

    start: int  # of its header
    label: Label
    content: str | None  # None: the notice of a file that is gone
    cut: bool = False


def unwrapped(text: str) -> str:
    return (
        text.rstrip("\n").removeprefix(OPEN).removesuffix(CLOSE) if text.startswith(OPEN) else text
    )


def file_header(path: str, scope: str | None) -> str:
    return f"Contents of {path}{f' ({SCOPE_LABELS[scope]})' if scope else ''}:\n\n"


def escaped(text: str, scope: str | None) -> str:
    """A file's text with the marks that keep it apart from its framing."""
    if scope in (None, "memory"):
        return _TAG.sub(r"<\\", text)
    return _LOOK_ALIKE.sub(_LOOK_ALIKE_MARK, text)


def _unescaped(text: str, scope: str | None) -> str:
    if scope in (None, "memory"):
        return _ESCAPED_TAG.sub("<", text)
    return re.sub(f"(?m)^{re.escape(_LOOK_ALIKE_MARK)}", "", text)


def quoted(memory: str) -> str:
    lines = escaped(memory, "memory").replace("\r\n", "\n").split("\n")
    return "\n".join(line if line.startswith("> ") else f"> {line}" for line in lines)


def file_label(path: str, scope: str | None) -> Label:
    """The label of an instruction file's layer.

    `scope` is None for a file that was loaded on demand.
    """
    path = with_capital_drive(path)
    *folders, name = re.split(r"[\\/]", path)
    if scope == "memory":
        return Label("Memory", "memory", file=path, changes="session", file_kind="memory")
    if path.startswith("<"):
        return Label(
            "Managed settings text",
            "instructions",
            file=path,
            changes="project",
            file_kind="managed",
        )
    owner = scope.capitalize() if scope else "On-demand"
    kind: FileKind
    # The user's configuration folder may have any name.
    if (".claude", "rules") in pairwise(folders) or (scope == "user" and "rules" in folders):
        title, bundle, kind = f"{owner} rule {name}", f"{owner} rules", "rule"
    elif name.lower() in _NAMED_FILES:
        title, bundle, kind = f"{owner} {name}", None, _OWN_KINDS.get(scope, "project")
    else:
        title, bundle, kind = f"{owner} import {name}", None, "import"
    return Label(title, "instructions", bundle=bundle, file=path, changes="project", file_kind=kind)


def framed_files(piece: str, paths: Sequence[str] = ()) -> list[FramedFile]:
    """The instruction files in one piece. Known paths rule out look-alike headers."""
    headers = _headers(piece, paths)
    end = len(piece.rstrip("\n")) - len(CLOSE) if piece.startswith(OPEN) else len(piece)
    after = headers[-1].end() if headers else 0
    removed = list(_REMOVED.finditer(piece, after, end))
    if trailer := removed[0] if removed else _OLD_CONTEXT.search(piece, after, end):
        end = trailer.start()
    files = []
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        body = piece[header.end() : following.start() if following else end]
        if following:
            body = body.removesuffix("\n\n" if header[2] else "\n")
        scope = _SCOPES.get(header[2] or "", "project" if header[2] else None)
        body, notices = _CUT_NOTICE.subn("", body)
        if scope == "memory" and (note := _QUOTING_NOTE.match(body)):
            body = re.sub(r"(?m)^> ", "", body[note.end() :])
        label = file_label(header[1], scope)
        files.append(FramedFile(header.start(), label, _unescaped(body, scope), bool(notices)))
    for notice in removed:
        label = Label(
            "Removed instructions",
            "file-change",
            file=with_capital_drive(notice[1]),
            changes="project",
        )
        files.append(FramedFile(notice.start(), label, None))
    return files


def _headers(piece: str, paths: Sequence[str]) -> list[re.Match[str]]:
    found = list(_HEADER.finditer(piece))
    if not paths:
        return found
    first = {header[1]: header for header in reversed(found)}
    return sorted((first[path] for path in set(paths) & set(first)), key=re.Match.start)


def quoting_note(memory_block: str) -> str:
    """The line that the client puts before quoted memory, taken from a recorded block."""
    found = _QUOTING_NOTE.search(memory_block)
    return found[0] if found else ""


def subject_file(text: str) -> str | None:
    """The file that a change notice or a skill's body names in its first line."""
    if changed := _CHANGED_PATH.match(text):
        return with_capital_drive(changed[1])
    if skill := _SKILL_FOLDER.match(text):
        return (
            with_capital_drive(skill[1]) + ("/" if skill[1].startswith("/") else "\\") + "SKILL.md"
        )
    return None


def hook_name(text: str) -> str | None:
    """The event, and any tool, that a hook's output names first: "PreToolUse:Read"."""
    found = _HOOK_NAME.match(text)
    return found[1] if found else None


def tool_label(tool: Json) -> Label:
    name = well_formed(str(tool.get("name") or tool.get("type") or "tool"))
    server, _, short = name.removeprefix(MCP_PREFIX).partition("__")
    detail = "deferred" if tool.get("defer_loading") else None
    if name.startswith(MCP_PREFIX) and short:
        return Label(
            name, "mcp-tool", bundle=f"MCP server: {server}", detail=detail, changes="session"
        )
    return Label(name, "tool", detail=detail, changes="release")


def is_billing_block(block: Json) -> bool:
    """Whether this is the billing header.

    It is neither billed nor cached, and varies within a session.
    """
    return str(block.get("text")).startswith(BILLING_HEADER)


def unquoted(memory: str) -> str:
    """Memory's text without what the client's quoting of memory adds or hides, so that two texts
    compare.
    """
    return _QUOTE_MARKS.sub("", memory).replace("<\\/", "</")
