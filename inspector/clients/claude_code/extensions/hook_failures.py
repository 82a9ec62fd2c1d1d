"""Why a recorded run of a hook did not do its job, judged by its exit status and its output."""

import re
from contextlib import suppress

from inspector.model.blocks import as_object
from inspector.model.extensions import Cause
from inspector.util.json_input import BadJson, decode

_FAILURE_LEAD = "Failed with non-blocking status code: "
_REJECTED = "Hook JSON output validation failed"
_NO_REASON = "No stderr output"
_CANNOT_OPEN = re.compile(r"^\S+: (?:\d+: )?can(?:no|')t open .*No such file", re.IGNORECASE)
# Dash and bash name the file, or themselves for an inline command, and then the line.
_SYNTAX_ERROR = re.compile(
    r"^(.+?): (?:-c: )?(?:line )?\d+: (?:[Ss]yntax error|unexpected EOF)", re.MULTILINE
)
_NO_PROGRAM = re.compile(r"^.+?: (?:line )?\d+: \S+: (?:command )?not found$", re.MULTILINE)
_NO_BASH_WORD = re.compile(r": \d+: (source|\[\[): not found$", re.MULTILINE)
_NOT_FOUND = re.compile(r"not found|No such file|Cannot find module")
_RELATIVE_SCRIPT = re.compile(
    r"\s*(?:(?:sh|bash|zsh|node|python[\d.]*)\s+)?[\"']?([\w.-]+(?:/[\w.-]+)+)"
)
_CANNOT_RUN = (126, 127)
_LONGEST_ERROR = 1000


def failure(event: str, command: str, status: object, stderr: str) -> Cause:
    """The cause of a failure that blocked nothing."""
    error = stderr.removeprefix(_FAILURE_LEAD).strip()[:_LONGEST_ERROR]
    if error.startswith(_REJECTED):
        return Cause("exit-code", "rejected", error=error.partition("\n")[0])
    if script := _lost_relative_script(command, error):
        return Cause("exit-code", "relative", script, error=error)
    if word := _NO_BASH_WORD.search(error):
        return Cause("exit-code", "bash", word[1], error=error)
    may_mean_to_block = event == "PreToolUse" and status not in _CANNOT_RUN
    return Cause("exit-code", "no-block" * may_mean_to_block, str(status), error=error)


def faulty_block(command: str, stderr: str) -> Cause | None:
    """The cause, if a block gave no reason, or came from an interpreter that could not start."""
    error = stderr.strip()[:_LONGEST_ERROR]
    if error == _NO_REASON:
        return Cause("output-not-forwarded", "no-reason")
    if any(_is_own(file, command) for file in _SYNTAX_ERROR.findall(error)):
        return Cause("exit-code", "syntax", error=error)
    if not _CANNOT_OPEN.match(error):
        return None
    script = _lost_relative_script(command, error)
    return Cause("exit-code", "relative-blocks" if script else "blocks", script, error=error)


def missing_program(stderr: str) -> Cause | None:
    """The cause, if a run that ended well called a program that the shell did not find."""
    found = _NO_PROGRAM.search(stderr[:_LONGEST_ERROR])
    if not found:
        return None
    if word := _NO_BASH_WORD.search(found[0]):
        return Cause("exit-code", "bash", word[1], error=found[0])
    return Cause("exit-code", "bom" if "\ufeff#!" in found[0] else "no-program", error=found[0])


def lost_plain_output(output: str) -> Cause:
    """Why Claude did not get what a hook printed, when Claude Code took it for plain text."""
    if '"hookSpecificOutput"' in output and not output.lstrip().startswith("{"):
        return Cause("output-bad-json", "mixed")
    return Cause("output-not-forwarded")


def ignored_decision(event: str, output: str) -> Cause | None:
    """The cause, if a hook's JSON decides on a call with a field that is not read."""
    if event != "PreToolUse" or not output.lstrip().startswith("{"):
        return None
    with suppress(BadJson):
        fields = as_object(decode(output.encode(errors="replace")))
        if not fields.keys() & {"hookSpecificOutput", "decision", "continue"}:
            for name in filter(fields.get, ("permissionDecision", "block")):
                return Cause("output-bad-json", "decision", name)
    return None


def _is_own(file: str, command: str) -> bool:
    """A hook may also block on purpose, with the syntax error of a file that it has checked."""
    return file == "/bin/sh" or file.rpartition("/")[2] in re.split(r"[\s/\"']", command)[1:]


def _lost_relative_script(command: str, error: str) -> str | None:
    if not (found := _RELATIVE_SCRIPT.match(command)):
        return None
    # A shell also names the script, before a line number, when a program in it is not found.
    named = re.compile(rf"{re.escape(found[1].removeprefix('./'))}(?:'|: not found|: No such|$)")
    is_lost = any(named.search(line) and _NOT_FOUND.search(line) for line in error.splitlines())
    return found[1] if is_lost else None
