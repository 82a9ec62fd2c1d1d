"""Why a file is not sent that has the wrong name, or lies where the client does not look."""

from msgspec.structs import replace

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.reasons.common import import_it, start_in, start_with_folder
from inspector.clients.claude_code.reasons.fixes import copy, move
from inspector.clients.claude_code.reasons.ordinary_files import (
    is_binary,
    is_document,
    not_imported,
)
from inspector.clients.reasons import NO_CHANGE, Advice, PathFormatter, Reason
from inspector.model.fixes import Fix, ReplaceText
from inspector.model.load_result import SkippedFile


def _moved(file: SkippedFile, paths: PathFormatter, cause: str, verb: str = "Move") -> Advice:
    target = paths.name(file.other)
    if file.missing:
        return Advice(f"There is no file at this path. {cause}", f"Use {target} instead.")
    if file.taken or not file.other:
        return Advice(cause, f"Move its text into {target}, which exists already.")
    fixes = move(file, file.other, paths)
    hides = len(fixes) > 1 and paths.is_below(file.other)
    care = ", and add @AGENTS.md to it, which it would otherwise hide" if hides else ""
    first, *others = fixes if hides else fixes[::-1]
    return Advice(cause, f"{verb} it to {target}{care}.", first, tuple(others))


def _config_moved(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = f"CLAUDE_CONFIG_DIR points at {paths.name(file.detail)}, so ~/.claude is not read."
    if not (file.path.endswith(".md") or paths.os_path.basename(file.path) == "settings.json"):
        return Advice(cause, NO_CHANGE)
    return _moved(file, paths, cause)


def _memory_topic(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice(
        f"Auto memory loads only {names.MEMORY_NAME}. Claude sees this file only if it opens it.",
        f"Put what Claude must always know in {paths.name(file.other)}.",
    )


def _other_memory(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = f"A session that starts here takes its memory from {paths.name(file.other)} alone."
    return _moved(file, paths, cause, "If it belongs to this project, move")


def _folder_not_enabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    folder, switch = file.other or "", names.ADDED_FOLDERS_SWITCH
    cause = (
        f"A folder given with --add-dir supplies instruction files only while {switch} is on."
        if file.detail == switch
        else f"{paths.name(folder)} is added by permissions.additionalDirectories, "
        "which supplies no instruction files."
    )
    remedy = "Start with both the flag and the variable."
    return Advice(cause, remedy, start_with_folder(folder, switch))


def _not_markdown(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = "Claude Code loads only the rules whose name ends in .md, in lower case."
    if is_document(file.path):
        return _scoped(file, _moved(file, paths, cause, "Rename"))
    if is_binary(file.path):
        return Advice(cause, NO_CHANGE)
    return Advice(cause, "If it is a rule that should load, give it the extension .md.")


def _other_tool(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = f"It is {file.detail}'s instruction file, which Claude Code does not read."
    if not file.other:
        return import_it(file, paths, cause, "If Claude should follow it too, import")
    if file.taken:
        return Advice(cause, f"Keep {paths.name(file.other)} in sync with it.")
    remedy = "Copy it to the rules folder, where only a paths: key scopes a rule."
    return _scoped(file, Advice(cause, remedy, copy(file, file.path, file.other, paths)))


def _scoped(file: SkippedFile, advice: Advice) -> Advice:
    """Cursor scopes a rule with globs:, which Claude Code ignores."""
    if not (file.patterns and isinstance(fix := advice.action, Fix)):
        return advice
    edits = (*fix.edits, ReplaceText(file.other or "", "\nglobs:", "\npaths:"))
    fix = replace(fix, title=f"{fix.title}, and change globs: to paths:", edits=edits)
    remedy = f"{advice.remedy} Change its globs: to paths:, or it will load in every session."
    return replace(advice, remedy=remedy, action=fix)


def _wrong_name(file: SkippedFile, paths: PathFormatter) -> Advice:
    own, right = paths.os_path.basename(file.path), paths.os_path.basename(file.other or "")
    if own == "AGENTS.override.md":
        cause = f"Codex reads {own}, but Claude Code does not; its own private file is {right}."
        return Advice(cause, f"If Claude should have this text too, copy it into {right}.")
    slip = "in that letter case" if own.lower() == right.lower() else f"not {own}"
    return _moved(file, paths, f"Claude Code looks for the exact name {right}, {slip}.", "Rename")


def _wrong_location(file: SkippedFile, paths: PathFormatter) -> Advice:
    folder, name = paths.os_path.split(file.path)
    cause = f"Claude Code does not look for {name} in {paths.name(folder)}."
    # A folder called `rules` may just as well hold a linter's documentation.
    is_guess = paths.is_below(file.path) and paths.portable(file.path).startswith("rules/")
    return _moved(file, paths, cause, "If it is meant for Claude, move" if is_guess else "Move")


def _outside(file: SkippedFile, paths: PathFormatter) -> Advice:
    folder = file.other or paths.os_path.dirname(file.path)
    if file.detail:
        return Advice(
            "From an added folder, Claude Code loads only the top-level files at the start, and "
            "nothing on demand.",
            f"Make it an always-on file of that folder, or start in {paths.name(folder)}.",
            start_in(folder),
        )
    return Advice(
        f"It belongs to {paths.name(folder)}, which is neither above nor below the working "
        "directory.",
        "Start there, or add that folder.",
        start_with_folder(folder, names.ADDED_FOLDERS_SWITCH),
    )


# Where several fit one path, the first applies.
REASONS = (
    Reason("config-dir-moved", "Configuration folder moved", _config_moved),
    Reason("memory-topic-file", "Memory topic file", _memory_topic),
    Reason("memory-other-project", "Another project's memory", _other_memory),
    Reason("add-dir-not-enabled", "Added folder not enabled", _folder_not_enabled, "note"),
    Reason("rule-not-markdown", "Rule not named .md", _not_markdown, "warning"),
    Reason("other-tool", "Another tool's file", _other_tool, "note", usual=True),
    Reason("wrong-name", "Wrong name", _wrong_name, "warning"),
    Reason("wrong-location", "Wrong folder", _wrong_location, "warning"),
    Reason("outside-project", "Outside the project", _outside),
    Reason("not-imported", "Not imported", not_imported),
)
