"""Why a file is not sent although it lies where the client looks."""

import json

from inspector.clients.claude_code import instruction_files as names
from inspector.clients.claude_code.reasons.imports import approval, import_it, the_import
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.load_result import SkippedFile
from inspector.util.storage import MIB

_PATTERNS_SHOWN = 4
_BOTH_MODE = '"pluginConfigs": ' + json.dumps(
    {names.AGENTS_PLUGIN: {"options": {"instructionFiles": names.BOTH_MODE}}}
)


def listed(patterns: tuple[str, ...]) -> str:
    more = len(patterns) - _PATTERNS_SHOWN
    shown = ", ".join(f'"{pattern}"' for pattern in patterns[:_PATTERNS_SHOWN])
    return f"{shown} and {more} more" if more > 0 else shown


def _settings(file: SkippedFile, paths: PathFormatter) -> str:
    return paths.name(file.settings) if file.settings else "the client's flags"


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
        return Advice(f"{switch} in {settings} turns off {what}.", f"Remove it from {settings}.")
    cause = f"The variable {switch} turns off {what}."
    return Advice(cause, "Unset it, and remove it from your shell's profile.", paths.unset(switch))


def _disabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    on_demand = file.detail == names.ON_DEMAND_SWITCH
    return _switched_off(file, paths, "loading on demand" if on_demand else "all instruction files")


def _memory_disabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.detail != "autoMemoryEnabled":
        return _switched_off(file, paths, "auto memory")
    cause = f"autoMemoryEnabled is false in {_settings(file, paths)}."
    return Advice(cause, "Turn it on there.", '"autoMemoryEnabled": true')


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
        return Advice(cause, "Turn it on under enabledPlugins.", f'"{file.detail}": true')
    cause = f'The mode "{file.detail}", set in {settings}, leaves it out.'
    return Advice(cause, "Change the mode there.", f'"instructionFiles": "{names.EITHER_MODE}"')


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
        paths.start_in(file.other or paths.cwd),
    )


def _link_external(file: SkippedFile, paths: PathFormatter) -> Advice:
    leads = f"A link leads this rule outside the start folder, to {paths.name(file.other)}"
    remedy = "Replace the link with a copy"
    if file.detail:
        return approval(file, paths, f"{leads}, and outside files are not approved.", remedy)
    return Advice(
        f"{leads}, which is never allowed for a rule that waits for a read.", f"{remedy}."
    )


def _excluded(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice(
        f'"{file.detail}" under claudeMdExcludes in {_settings(file, paths)} matches it.',
        "Remove or narrow that pattern.",
    )


def _denied(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice(
        f"The deny rule {file.detail} in {_settings(file, paths)} matches it, and Claude Code "
        "loads no project file that it may not read.",
        "Remove or narrow that rule; an allow rule does not override it.",
    )


def _broken_link(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice(
        f"It is a link to {file.detail}, which does not exist or leads round in a loop.",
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
    return Advice(cause, "Allow reading.", paths.allow_reading(locked))


def _too_large(file: SkippedFile, paths: PathFormatter) -> Advice:
    size = f"{names.LARGEST_FILE // MIB} MiB"
    return Advice(f"Claude Code passes over any file larger than {size}.", "Split or shorten it.")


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
            "Nothing needs to change.",
        )
    if file.detail:
        return Advice(
            f'{other} hides it, and holds only the text "{file.detail}", as a link does that '
            "was checked out as a plain file.",
            f"Replace the text of {other} with this line.",
            f"@{file.detail}",
        )
    cause = f"Claude Code reads AGENTS.md only in place of a CLAUDE file, and {other} is one."
    if not file.instead:
        return Advice(cause, "Have both read, with this in your user settings.json.", _BOTH_MODE)
    command = paths.append(paths.import_line(file.path, file.instead), file.instead)
    return Advice(cause, f"Import it from {paths.name(file.instead)}.", command)


def _already_read(file: SkippedFile, paths: PathFormatter) -> Advice:
    return Advice("Claude has read this file itself, so it is not added a second time.")


def _nested(file: SkippedFile, paths: PathFormatter) -> Advice:
    folder = paths.name(file.folder)
    cause = f"It lies below the start folder, so it loads only once Claude reads a file in {folder}"
    if file.patterns:
        cause += f" that matches {listed(file.patterns)}"
    if file.detail:
        return Advice(
            f"{cause}, and the deny rule {file.detail} refused {paths.name(file.other)}.",
            f"Narrow that rule in {_settings(file, paths)}.",
        )
    remedy = "To have it from the start, start there or import"
    return import_it(file, paths, f"{cause}.", remedy)


def _unmatched(file: SkippedFile, paths: PathFormatter) -> Advice:
    patterns = listed(file.patterns)
    if not file.waiting:
        return Advice(
            f"Its paths: ({patterns}) can match no file at all.",
            f"Write them as .gitignore lines, relative to {paths.name(file.folder)}, without ./",
        )
    cause = f"It loads only once Claude reads a file that matches its paths: ({patterns})"
    if file.trigger:
        remedy = "To have it in every session, remove paths: from its front matter."
        return Advice(f"{cause}, such as {paths.name(file.trigger)}.", remedy)
    return Advice(
        f"{cause}, and no file below the start folder does." if file.searched else f"{cause}.",
        f"Check the patterns, which are relative to {paths.name(file.folder)}, or remove paths:.",
    )


LOADING_CAUSES = {
    "duplicate": _duplicate,
    "instructions-disabled": _disabled,
    "source-disabled": _source_disabled,
    "instruction-mode": _mode,
    "memory-disabled": _memory_disabled,
    "worktree-main-checkout": _main_checkout,
    "worktree-copy": _worktree_copy,
    "link-external": _link_external,
    "excluded": _excluded,
    "read-denied": _denied,
    "broken-link": _broken_link,
    "not-a-file": _not_a_file,
    "unreadable": _unreadable,
    "too-large": _too_large,
    "empty": _empty,
    "agents-md-shadowed": _shadowed,
    "already-read": _already_read,
    "nested-not-read": _nested,
    "paths-no-match": _unmatched,
}
