"""Why a file is not sent although Claude Code looks for it, or parses an import of it."""

import json

from msgspec.structs import replace

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.loader.near_misses import owner
from inspector.clients.claude_code.reasons.common import (
    GET_SUBMODULES,
    approval,
    import_it,
    start_in,
    the_import,
)
from inspector.clients.claude_code.reasons.fixes import (
    add_import,
    as_import,
    copy,
    correct_import,
    import_line,
    rewritten_import,
)
from inspector.clients.claude_code.reasons.ordinary_files import is_binary
from inspector.clients.reasons import NO_CHANGE, Advice, PathFormatter, Reason, file_fix
from inspector.model.fixes import (
    AllowReading,
    FileSent,
    Fix,
    JsonEdit,
    RemoveFromJsonList,
    RemoveFrontMatterKey,
    RemoveJson,
    ReplaceText,
    SetJson,
)
from inspector.model.load_result import SkippedFile
from inspector.util.shell import is_windows_path
from inspector.util.storage import MIB

# `check` says the same, so that one dismissal holds for both.
NO_FILE_MATCHES = (
    "No file matches this rule's paths: ({detail}), so it loads only if Claude creates one."
)
_PATTERNS_SHOWN = 4
_BOTH_MODE = '"pluginConfigs": ' + json.dumps(
    {names.AGENTS_PLUGIN: {"options": {"instructionFiles": names.BOTH_MODE}}}
)


def listed(patterns: tuple[str, ...]) -> str:
    more = len(patterns) - _PATTERNS_SHOWN
    shown = ", ".join(f'"{pattern}"' for pattern in patterns[:_PATTERNS_SHOWN])
    return f"{shown} and {more} more" if more > 0 else shown


def _settings(file: SkippedFile, paths: PathFormatter) -> str:
    return paths.name(file.settings) if file.settings else "Claude Code's flags"


def _setting(
    file: SkippedFile, paths: PathFormatter, what: str, edit: JsonEdit, consequence: str = ""
) -> tuple[Fix, ...]:
    """The fix that changes the settings file at fault. There is none for a flag."""
    fix = file_fix(file, paths, "setting", f"{what} in {_settings(file, paths)}", edit)
    return (replace(fix, consequence=consequence),) if file.settings else ()


def _duplicate(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.other:
        return Advice(f"The same file is sent as {paths.name(file.other)}.")
    return Advice("Another file with the same text is sent in its place.")


def _switched_off(file: SkippedFile, paths: PathFormatter, what: str) -> Advice:
    switch = file.detail or ""
    if switch.startswith("--"):
        return Advice(f"The flag {switch} turns off {what}.", f"Start without {switch}.")
    if file.settings:
        settings = paths.name(file.settings)
        fixes = _setting(
            file, paths, f"Remove {switch}", RemoveJson(file.settings, ("env", switch))
        )
        cause = f"{switch} in {settings} turns off {what}."
        return Advice(cause, f"Remove it from {settings}.", None, fixes)
    cause = f"The variable {switch} turns off {what}."
    unset = f"Remove-Item Env:{switch}" if is_windows_path(paths.cwd) else f"unset {switch}"
    return Advice(cause, "Unset it, and remove it from your shell's profile.", unset)


def _disabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    on_demand = file.detail == names.ON_DEMAND_SWITCH
    return _switched_off(file, paths, "loading on demand" if on_demand else "all instruction files")


def _memory_disabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.detail != "autoMemoryEnabled":
        return _switched_off(file, paths, "auto memory")
    cause = f"autoMemoryEnabled is false in {_settings(file, paths)}."
    edit = SetJson(file.settings or "", (file.detail,), True)
    fixes = _setting(file, paths, "Turn on auto memory", edit)
    return Advice(cause, "Turn it on there.", '"autoMemoryEnabled": true', fixes)


def _source_disabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.detail == "--restricted":
        return _switched_off(file, paths, "user, project and local files")
    return Advice(
        f"--setting-sources leaves out {file.detail}, and with it all {file.detail} files.",
        f"Add {file.detail} to that list, or to settingSources in the SDK.",
    )


def _mode(file: SkippedFile, paths: PathFormatter) -> Advice:
    settings = _settings(file, paths)
    if file.detail == names.AGENTS_PLUGIN:
        cause = f"The plugin that reads AGENTS.md is turned off in {settings}."
        edit = SetJson(file.settings or "", ("enabledPlugins", file.detail), True)
        fixes = _setting(file, paths, "Turn on the AGENTS.md plugin", edit)
        return Advice(cause, "Turn it on under enabledPlugins.", f'"{file.detail}": true', fixes)
    cause = f'The mode "{file.detail}", set in {settings}, leaves it out.'
    keys = "pluginConfigs", names.AGENTS_PLUGIN, "options", "instructionFiles"
    edit = SetJson(file.settings or "", keys, names.EITHER_MODE)
    fixes = _setting(file, paths, f"Set the mode to {names.EITHER_MODE}", edit)
    line = f'"instructionFiles": "{names.EITHER_MODE}"'
    return Advice(cause, "Change the mode there.", line, fixes)


def _older_version(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = f"On Claude Code {file.detail}, the version in use, AGENTS.md is not read."
    if not file.instead:
        return Advice(cause, "Update Claude Code.", "claude update")
    remedy = f"Update Claude Code, or import it from {paths.name(file.instead)}."
    return Advice(cause, remedy, add_import(file, file.instead, paths))


def _main_checkout(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice(
        f"It belongs to the checkout in {paths.name(file.detail)}, whose project files a "
        "worktree inside it does not load.",
        "Put it in the worktree too: commit it and merge, or copy it.",
    )


def _worktree_copy(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice(
        f"It is the copy in the worktree {paths.name(file.other)}, and the session starts outside.",
        "To use this copy, start in the worktree.",
        start_in(file.other or paths.cwd),
    )


def _link_external(file: SkippedFile, paths: PathFormatter) -> Advice:
    leads = f"This rule is a link to a file outside the working directory, {paths.name(file.other)}"
    remedy = "Replace the link with a copy"
    if file.detail:
        return approval(file, paths, f"{leads}, and outside files are not approved.", remedy)
    return Advice(
        f"{leads}, which is never allowed for a rule that waits for a read.", f"{remedy}."
    )


def _excluded(file: SkippedFile, paths: PathFormatter) -> Advice:
    edit = RemoveFromJsonList(file.settings or "", ("claudeMdExcludes",), file.detail)
    return Advice(
        f'"{file.detail}" under claudeMdExcludes in {_settings(file, paths)} matches it.',
        "Remove or narrow that pattern.",
        alternatives=_setting(file, paths, f"Stop excluding {file.detail}", edit),
    )


def _denied(file: SkippedFile, paths: PathFormatter) -> Advice:
    edit = RemoveFromJsonList(file.settings or "", ("permissions", "deny"), file.detail)
    consequence = f"Claude may then read every file that {file.detail} protected."
    return Advice(
        f"The deny rule {file.detail} in {_settings(file, paths)} matches it, and Claude Code "
        "loads no project file that it may not read.",
        "Remove or narrow that rule; an allow rule does not override it.",
        alternatives=_setting(
            file, paths, f"Remove the deny rule {file.detail}", edit, consequence
        ),
    )


def _broken_link(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.detail == names.ABSENT_SUBMODULE:
        return Advice("It is a link into a git submodule that is not checked out.", GET_SUBMODULES)
    return Advice(
        f"It is a link to {file.detail}, which does not exist or forms a loop.",
        "Point the link at a file; a relative target starts at the link's own folder.",
    )


def _not_a_file(file: SkippedFile, paths: PathFormatter) -> Advice:
    what = "a folder" if file.detail == "folder" else "a pipe, socket or device"
    if file.importer:
        cause = f"The import {the_import(file, paths)} names {what}, and only files load."
        return Advice(cause, "Import each file by name.")
    return Advice(f"It is {what}, and only files load.", "Put a regular file in its place.")


def _unreadable(file: SkippedFile, paths: PathFormatter) -> Advice:
    locked = file.other or file.path
    what = "it" if locked == file.path else f"its folder {paths.name(locked)}"
    cause = f"You have no permission to read {what}."
    fix = file_fix(
        file, paths, "allow", f"Allow reading {paths.name(locked)}", AllowReading(locked)
    )
    return Advice(cause, "Allow reading.", fix)


def _too_large(file: SkippedFile, paths: PathFormatter) -> Advice:
    size = f"{names.LARGEST_FILE // MIB} MiB"
    return Advice(f"Claude Code skips any file larger than {size}.", "Split or shorten it.")


def _empty(file: SkippedFile, paths: PathFormatter) -> Advice:
    if not file.detail:
        return Advice("It is empty.", "Write your instructions in it, and save it.")
    return Advice(
        "Nothing is left of it once its comments and front matter are removed.",
        "Write the instructions outside <!-- --> and below the front matter.",
    )


def _shadowed(file: SkippedFile, paths: PathFormatter) -> Advice:
    other = paths.name(file.other)
    if file.taken:
        return Advice(
            f"It is the same file as {other}, and loads under that name when that one does.",
            NO_CHANGE,
        )
    if file.detail:
        edit = ReplaceText(file.other or "", file.detail, f"@{file.detail}")
        fix = file_fix(file, paths, "import", f"Turn the text of {other} into an import", edit)
        return Advice(
            f'{other} hides it, and contains only the text "{file.detail}", like a symlink that '
            "was checked out as a plain file.",
            f"Replace the text of {other} with this line.",
            f"@{file.detail}",
            (replace(fix, safe=True),),
        )
    cause = (
        f"Claude Code skips AGENTS.md because {other} exists. By default it reads AGENTS.md only "
        "when the project has no CLAUDE.md or CLAUDE.local.md."
    )
    if not file.instead:
        return Advice(cause, "To load both, add this to your user settings.json.", _BOTH_MODE)
    # An import beside a nested AGENTS.md loads it after a read, as its author meant.
    is_nested = owner(file.path) != paths.cwd
    fix = replace(add_import(file, file.instead, paths), goal=FileSent(file.path, is_nested))
    if is_nested:
        fix = replace(fix, action="import-beside")
    return Advice(cause, f"Import it from {paths.name(file.instead)}.", fix)


def _already_read(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice("Claude has read this file itself, so it is not added a second time.")


def _nested(file: SkippedFile, paths: PathFormatter) -> Advice:
    folder = paths.name(file.folder)
    cause = (
        "It is below the working directory, so it loads only once Claude reads or writes a file "
        f"in {folder}"
    )
    if file.patterns:
        cause += f" that matches {listed(file.patterns)}"
    if file.detail:
        return Advice(
            f"{cause}, and the deny rule {file.detail} refused {paths.name(file.other)}.",
            f"Narrow that rule in {_settings(file, paths)}.",
        )
    remedy = "To load it at the start, start Claude Code there or import"
    return import_it(file, paths, f"{cause}.", remedy)


def _unmatched(file: SkippedFile, paths: PathFormatter) -> Advice:
    title = f"Remove paths: from {paths.name(file.path)}, so that it always loads"
    fix = file_fix(file, paths, "unscope", title, RemoveFrontMatterKey(file.path, "paths"))
    fixes = (replace(fix, goal=FileSent(file.path)),)
    return replace(_unmatched_cause(file, paths), alternatives=fixes)


def _unmatched_cause(file: SkippedFile, paths: PathFormatter) -> Advice:
    patterns = listed(file.patterns)
    if not file.waiting:
        return Advice(
            f"Its paths: ({patterns}) cannot match any file.",
            f"Write them as .gitignore lines, relative to {paths.name(file.folder)}, without ./",
        )
    if file.matches_nothing:
        cause = NO_FILE_MATCHES.format(detail=", ".join(file.patterns))
        base = paths.name(file.folder)
        return Advice(cause, f"Check the patterns, which are relative to {base}, or remove paths:.")
    cause = f"It loads only once Claude reads or writes a file that matches its paths: ({patterns})"
    if file.trigger:
        remedy = "To have it in every session, remove paths: from its front matter."
        return Advice(f"{cause}, such as {paths.name(file.trigger)}.", remedy)
    if file.folder and len(file.folder) < len(paths.cwd) and paths.cwd.startswith(file.folder):
        base = paths.name(file.folder)
        return Advice(
            f"{cause}, and only if that file is below the working directory or in an added folder.",
            f"For files elsewhere in {base}, start Claude Code there, or add their folder with "
            f"--add-dir. Otherwise, check the patterns, which are relative to {base}.",
        )
    return Advice(
        f"{cause}, and no file below the working directory does." if file.searched else f"{cause}.",
        f"Check the patterns, which are relative to {paths.name(file.folder)}, or remove paths:.",
    )


def _too_deep(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = (
        f"The import {the_import(file, paths)} is {names.DEEPEST_IMPORT + 1} levels deep, and "
        f"Claude Code follows only {names.DEEPEST_IMPORT} levels of imports."
    )
    return import_it(file, paths, cause, "Shorten the chain, or import")


def _external(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.prose:
        return _missing(file, paths)
    leads = f"The import {the_import(file, paths)} leads outside the working directory"
    if file.missing:
        cause = f"{leads}, to {paths.name(file.path)}, where there is no file."
        return _corrected(file, paths, cause)
    if not file.detail:
        return Advice(
            f"{leads}, which is never allowed in a file that loads on demand.",
            "Move the file into the working directory, or copy its text into the importer.",
        )
    cause = f"{leads}, and outside imports are not approved for this project."
    return approval(file, paths, cause, "Start in a folder that contains both files")


def _missing(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.prose:
        return Advice(
            f"Claude Code treats {the_import(file, paths)} as an import, and finds no such file.",
            "If it is not meant as one, it does no harm; put it in backticks to have it ignored.",
            f"`@{file.written}`",
        )
    cause = (
        f"The import {the_import(file, paths)} names {paths.name(file.path)}, which does not exist."
    )
    if file.detail == names.ABSENT_SUBMODULE:
        return Advice(f"{cause} It is in a git submodule that is not checked out.", GET_SUBMODULES)
    if file.detail == names.GIT_IGNORED and not file.other:
        return Advice(
            f"{cause} Git ignores that path, so a fresh checkout lacks it.",
            "If the path is right, create the file or install what brings it.",
        )
    return _corrected(file, paths, cause)


def _corrected(file: SkippedFile, paths: PathFormatter, cause: str) -> Advice:
    if file.other and file.instead:
        remedy = f"If you meant {paths.name(file.other)}, write this, with a space after it."
        # Only a path that was written from the wrong folder, or in the wrong case, is no guess.
        written = (file.written or "").lower().lstrip("./")
        is_meant = paths.portable(file.other).lower() == written
        fixes = correct_import(file, file.other, paths, in_place=True, safe=is_meant)
        return Advice(cause, remedy, as_import(file.instead), fixes)
    if "*" in (file.written or ""):
        return Advice(cause, "Imports have no wildcards: name each file, or use .claude/rules.")
    return Advice(cause, "Correct the path, which is relative to the importing file's folder.")


def _not_text(file: SkippedFile, paths: PathFormatter) -> Advice:
    named = file.other or file.path
    stem, ending = paths.os_path.splitext(named)
    if not file.importer:
        return Advice(
            f"It links to {paths.name(named)}, and Claude Code reads no {ending} file.",
            "Replace the link with a copy, or give its target the extension .md.",
        )
    if is_binary(named):
        return Advice(
            f"The import {the_import(file, paths)} is skipped, as only text files are imported.",
            "Write its path without the @, so that Claude can open it when it needs to.",
        )
    copied = paths.relative(f"{stem}.md", paths.os_path.dirname(file.importer))
    return Advice(
        f"The import {the_import(file, paths)} is skipped, as Claude Code reads no {ending} file.",
        "If it is text, copy it to a .md file and change that import to "
        f"{import_line(f'{stem}.md', file.importer, paths)}.",
        copy(file, named, f"{stem}.md", paths, rewritten_import(file, copied)),
    )


# Where several fit one path, the first applies.
REASONS = (
    Reason("duplicate", "Sent under another name", _duplicate),
    Reason("instructions-disabled", "Instructions turned off", _disabled),
    Reason("source-disabled", "Source turned off", _source_disabled),
    Reason("instruction-mode", "Left out by the AGENTS.md mode", _mode),
    Reason("older-version", "Not read by this version", _older_version, "warning"),
    Reason("memory-disabled", "Memory turned off", _memory_disabled),
    Reason("worktree-main-checkout", "In the main checkout", _main_checkout),
    Reason("worktree-copy", "A worktree's copy", _worktree_copy),
    Reason("import-too-deep", "Import too deep", _too_deep, "error"),
    Reason("import-external", "Import from outside", _external, "warning"),
    Reason("link-external", "Link to outside", _link_external, "warning"),
    Reason("excluded", "Excluded in settings", _excluded),
    Reason("read-denied", "Denied in settings", _denied, "warning"),
    Reason("broken-link", "Broken link", _broken_link, "error"),
    Reason("import-missing", "Import not found", _missing, "error"),
    Reason("not-a-file", "Not a file", _not_a_file, "error"),
    Reason("unreadable", "Not readable", _unreadable, "error"),
    Reason("too-large", "Too large", _too_large, "error"),
    Reason("import-not-text", "File type not supported", _not_text, "error"),
    Reason("empty", "Nothing to send", _empty, "note"),
    Reason("agents-md-shadowed", "Hidden by a CLAUDE.md file", _shadowed, "warning"),
    Reason("already-read", "Read by Claude itself", _already_read),
    Reason("nested-not-read", "Waits for a read", _nested),
    Reason("paths-no-match", "No read has matched", _unmatched),
)
