"""The tool calls of a recorded session, and the commands and paths that a rule can forbid."""

from typing import Literal

from msgspec import Struct

from inspector.model.blocks import Json

Action = Literal["run", "edit", "read"]
# "failed" is for an edit or a read that had no effect. A command that exits with an error has run.
CallOutcome = Literal["done", "refused", "failed"]
# The project for everyone, for one person, or all projects.
Audience = Literal["team", "me", "user"]
ANY_WORD = "<…>"  # in a command's pattern


class ToolCall(Struct, frozen=True, kw_only=True, eq=False):
    """One call that a reply made."""

    id: str
    transcript: str
    turn: int  # the turn whose reply made it
    tool: str
    input: Json
    action: Action | None  # None for a tool that neither runs a command nor opens a file
    target: str  # the command line, or the file's absolute path
    cwd: str | None
    prompt: str  # what the user had typed last
    outcome: CallOutcome
    may_create: bool = False  # it writes a whole file, which may be a new one


class Ban(Struct, frozen=True):
    """A command that may not be run, or a path that may not be edited or read."""

    action: Action
    pattern: str  # the words of a command, or a glob with forward slashes that starts at `folder`
    folder: str | None = None  # where it holds; None for everywhere
    exceptions: tuple[str, ...] = ()  # patterns that are allowed all the same
    through_runners: bool = False  # the command is also forbidden after `npx` or `uv run`
    in_any_form: bool = False  # and also as `python -m NAME` or `.venv/bin/NAME`
    allows_new_files: bool = False  # only a change to an existing file is forbidden
