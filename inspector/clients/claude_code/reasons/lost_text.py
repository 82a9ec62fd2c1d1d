"""The cause and the fix for a file, or a part of one, that does not reach the model."""

from msgspec.structs import replace

from inspector.clients.claude_code import instruction_files as names
from inspector.clients.claude_code.locations import MEASURED_VERSION
from inspector.clients.claude_code.reasons.imports import IMPORT_CAUSES
from inspector.clients.claude_code.reasons.loading import LOADING_CAUSES
from inspector.clients.claude_code.reasons.locations import PLACE_CAUSES
from inspector.clients.reasons import Advice, PathFormatter, line_range
from inspector.model.load_result import LoadResult, SentFile, SkippedFile

TITLES = {
    "sent": "Sent",
    "absent": "Not there",
    "duplicate": "Sent under another name",
    "instructions-disabled": "Instructions turned off",
    "source-disabled": "Source turned off",
    "instruction-mode": "Left out by the mode",
    "memory-disabled": "Memory turned off",
    "worktree-main-checkout": "In the main checkout",
    "worktree-copy": "A worktree's copy",
    "import-too-deep": "Import too deep",
    "import-external": "Import from outside",
    "link-external": "Link to outside",
    "excluded": "Excluded in settings",
    "read-denied": "Denied in settings",
    "broken-link": "Broken link",
    "import-missing": "Import not found",
    "not-a-file": "Not a file",
    "unreadable": "Not readable",
    "too-large": "Too large",
    "import-not-text": "Ending not accepted",
    "empty": "Nothing to send",
    "agents-md-shadowed": "Hidden by a CLAUDE file",
    "already-read": "Read by Claude itself",
    "nested-not-read": "Waits for a read",
    "paths-no-match": "No read has matched",
    "importer-skipped": "Importer not loaded",
    "import-in-code": "Import inside code",
    "import-in-comment": "Import inside a comment",
    "import-in-html": "Import inside HTML",
    "import-trailing-text": "Text after the import",
    "import-syntax": "Malformed import",
    "config-dir-moved": "Configuration folder moved",
    "memory-topic-file": "Memory topic file",
    "memory-other-project": "Another project's memory",
    "add-dir-not-enabled": "Added folder not enabled",
    "rule-not-markdown": "Rule not named .md",
    "other-tool": "Another tool's file",
    "wrong-name": "Wrong name",
    "wrong-location": "Wrong folder",
    "outside-project": "Outside the project",
    "not-imported": "Not imported",
    "in-comment": "In a comment",
    "in-frontmatter": "In front matter",
    "memory-cut": "Past memory's limit",
    "file-cut": "Past the length limit",
    "garbled": "Not UTF-8",
    "added-later": "Added after the start",
}
_FILE_CAUSES = LOADING_CAUSES | IMPORT_CAUSES | PLACE_CAUSES
_TEXT_CAUSES = {
    "in-comment": (
        "Claude Code removes the HTML comment{at} in {file} before it sends the file.",
        "Move the text out of the <!-- --> marks.",
    ),
    "in-frontmatter": (
        "Claude Code takes all between the first two --- marks{at} in {file} for front matter, "
        "and removes it.",
        "Move the text below the second ---, or delete the one on the first line.",
    ),
    "memory-cut": (
        f"Only the first {names.MEMORY_LINES} lines of {{file}} are sent, and at most "
        f"{names.MEMORY_LENGTH:,} characters, so the rest{{at}} is lost.",
        "Move what matters to the top, and details into files beside it.",
    ),
    "file-cut": (
        "{file} is too long for a file that loads on demand, so its end{at} is cut off.",
        "Split it into smaller files, or move what matters to the top.",
    ),
    "garbled": (
        "{file} is not saved as UTF-8, so its text{at} arrives garbled.",
        "Save it as UTF-8.",
    ),
    "added-later": (
        "The text{at} was written to {file} after the session had loaded that file.",
        "Start a new session, or run /compact in this one, which reads the file again.",
    ),
}
_SENT = {
    "managed": "Your organisation's policy is sent at the start of every session",
    "user": "Your own instructions are sent at the start of every session, in any project",
    "project": "It is sent at the start, as a project file",
    "ancestor": "It is sent at the start, as it lies in a folder above the start folder",
    "local": "It is sent at the start, as your private file for this project",
    "rule": "It is sent at the start, as a rule that no paths: key scopes",
    "memory": "It is sent at the start, as this project's auto memory",
}
_OLDER_RULES = {
    "2.1.150": "read no AGENTS.md, let links leave the start folder, missed front matter after "
    "a byte-order mark",
    "2.1.280": "read no AGENTS.md, cut nothing on demand, failed on punctuation after an import",
}


def advise(file: SentFile | SkippedFile, load_result: LoadResult) -> Advice:
    paths = PathFormatter(load_result)
    if isinstance(file, SentFile):
        return _sent(file, paths)
    if file.reason not in _FILE_CAUSES:  # from a snapshot that a later release saved
        return Advice(
            f"It is not sent, for a reason that this release does not know: {file.reason}."
        )
    advice = _FILE_CAUSES[file.reason](file, paths)
    if not file.also:
        return advice
    second = advise(file.also, load_result)
    if file.also.waiting and file.reason == "agents-md-shadowed":
        return second  # it has the import that would be the fix
    if file.also.waiting:
        return replace(advice, explanation=f"{advice.explanation} {second.explanation}")
    # What is wrong with an import that is there already is the thing to mend.
    return replace(second, explanation=f"{advice.explanation} {second.explanation}")


def _sent(file: SentFile, paths: PathFormatter) -> Advice:
    when = f"once Claude reads {paths.name(file.read)}" if file.read else "at the start"
    if file.importer:
        how = f"It is sent {when}, as {paths.name(file.importer)}:{file.line} imports it"
    else:
        how = f"It is sent {when}" if file.read else _SENT[file.kind]
    if file.cut:
        remedy = _TEXT_CAUSES["memory-cut" if file.kind == "memory" else "file-cut"][1]
        return Advice(f"{how}, but its end is cut off.", remedy)
    if file.spelled:
        return Advice(
            f"{how}, but only where letter case is ignored: it is stored as "
            f"{paths.name(file.spelled)}, and will not load on Linux.",
            f"Spell it {paths.name(file.path)} on disk and in git"
            f"{', or correct the import' if file.importer else ''}.",
        )
    return Advice(f"{how}.")


def advise_text(
    reason: str,
    path: str,
    load_result: LoadResult | None = None,
    lines: tuple[int, int] | None = None,
) -> Advice:
    """For text that is lost from a file which is sent. `lines` are the first and last lost."""
    cause, remedy = _TEXT_CAUSES[reason]
    at = f" ({line_range(*lines)})" if lines else ""
    return Advice(
        cause.format(file=PathFormatter(load_result).name(path) if load_result else path, at=at),
        remedy,
    )


def measured_on() -> str:
    return f"Predicted by rules measured on Claude Code {MEASURED_VERSION} for Linux."


def version_notice(version: str | None) -> str | None:
    """None unless a session's client is known to load other files than the rules predict."""
    older = names.older_rules(version) if version else None
    if older is None:
        return None
    return (
        f"The session ran on Claude Code {version}, but these rules are those of "
        f"{MEASURED_VERSION}. Among other differences, {older} {_OLDER_RULES[older]} and let deny "
        "rules drop nothing. Update the client, or trust the session's record."
    )
