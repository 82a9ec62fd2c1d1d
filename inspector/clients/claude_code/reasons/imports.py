"""Why an import loads nothing, or why a path after an `@` is no import."""

from collections.abc import Callable

from inspector.clients.claude_code import instruction_files as names
from inspector.clients.reasons import Advice, PathFormatter, as_import
from inspector.model.load_result import SkippedFile

_APPROVAL = '"hasClaudeMdExternalIncludesApproved": true'


def place(file: SkippedFile, paths: PathFormatter) -> str:
    return paths.name(file.importer) + (f":{file.line}" if file.line else "")


def the_import(file: SkippedFile, paths: PathFormatter) -> str:
    return f"@{file.written} at {place(file, paths)}"


def import_it(
    file: SkippedFile, paths: PathFormatter, explanation: str, verb: str = "Import"
) -> Advice:
    """For a file that nothing brings in."""
    env = paths.load_result.import_host or paths.paths.join(paths.cwd, "CLAUDE.md")
    if not paths.is_below(file.path) or not names.has_text_ending(file.path) or "#" in file.path:
        return Advice(explanation, f"Copy its text into {paths.name(env)}.")
    command = paths.append(paths.import_line(file.path, env), env)
    return Advice(explanation, f"{verb} it from {paths.name(env)}.", command)


def approval(file: SkippedFile, paths: PathFormatter, explanation: str, otherwise: str) -> Advice:
    return Advice(
        explanation,
        f"{otherwise}, or approve outside files when Claude Code asks, which is this line "
        f'under projects["{file.detail}"] in {paths.name(file.settings)}.',
        _APPROVAL,
    )


def _too_deep(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = (
        f"The import {the_import(file, paths)} is hop {names.DEEPEST_IMPORT + 1} of a chain, "
        f"and Claude Code follows {names.DEEPEST_IMPORT}."
    )
    return import_it(file, paths, cause, "Shorten the chain, or import")


def _external(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.prose:
        return _missing(file, paths)
    leads = f"The import {the_import(file, paths)} leads outside the start folder"
    if file.missing:
        cause = f"{leads}, to {paths.name(file.path)}, where there is no file."
        return _corrected(file, paths, cause)
    if not file.detail:
        return Advice(
            f"{leads}, which is never allowed in a file that loads on demand.",
            "Move the file into the start folder, or copy its text into the importer.",
        )
    cause = f"{leads}, and outside imports are not approved for this project."
    return approval(file, paths, cause, "Start in a folder that holds both files")


def _missing(file: SkippedFile, paths: PathFormatter) -> Advice:
    if file.prose:
        return Advice(
            f"Claude Code takes {the_import(file, paths)} for an import, and finds no such file.",
            "If it is not meant as one, it does no harm; backticks keep it from being tried.",
            f"`@{file.written}`",
        )
    cause = (
        f"The import {the_import(file, paths)} names {paths.name(file.path)}, which does not exist."
    )
    return _corrected(file, paths, cause)


def _corrected(file: SkippedFile, paths: PathFormatter, cause: str) -> Advice:
    if file.other and file.instead:
        remedy = f"If you meant {paths.name(file.other)}, write this, with a space after it."
        return Advice(cause, remedy, as_import(file.instead))
    if "*" in (file.written or ""):
        return Advice(cause, "Imports have no wildcards: name each file, or use .claude/rules.")
    return Advice(cause, "Correct the path, which starts at the importing file's own folder.")


def _not_text(file: SkippedFile, paths: PathFormatter) -> Advice:
    named = file.other or file.path
    stem, ending = paths.paths.splitext(named)
    if not file.importer:
        return Advice(
            f"It links to {paths.name(named)}, and Claude Code reads no {ending} file.",
            "Replace the link with a copy, or give its target the ending .md.",
        )
    return Advice(
        f"The import {the_import(file, paths)} is passed over, as Claude Code reads no "
        f"{ending} file.",
        "If it is text, make this copy, then change that import to "
        f"{paths.import_line(f'{stem}.md', file.importer)} (the command only copies).",
        paths.copy(named, f"{stem}.md"),
    )


def _importer_skipped(file: SkippedFile, paths: PathFormatter) -> Advice:
    importer = paths.name(file.importer)
    waits = file.waiting or file.detail in ("nested-not-read", "paths-no-match")
    state = "is still waiting for a read" if waits else "is not loaded itself"
    cause = f"It is imported at {place(file, paths)}, but that file {state}."
    if file.waiting:
        return import_it(file, paths, cause, "To have it from the start, import")
    return Advice(cause, f"See what keeps {importer} out, and mend that.")


def _mention(where: str, remedy: str) -> Callable[[SkippedFile, PathFormatter], Advice]:
    def advice(file: SkippedFile, paths: PathFormatter) -> Advice:
        cause = f"{the_import(file, paths)} {where}."
        return Advice(cause, remedy, as_import(file.instead or ""))

    return advice


IMPORT_CAUSES = {
    "import-too-deep": _too_deep,
    "import-external": _external,
    "import-missing": _missing,
    "import-not-text": _not_text,
    "importer-skipped": _importer_skipped,
    "import-in-code": _mention(
        "is in a code span or block, where nothing is imported",
        "Write it outside the code, on a line of its own, and close any open ``` above it.",
    ),
    "import-in-comment": _mention(
        "is in a comment or in front matter, where nothing is imported",
        "Write it in the text, on a line of its own.",
    ),
    "import-in-html": _mention(
        "is in an HTML block, which lasts until a blank line and imports nothing",
        "Put a blank line before and after it.",
    ),
    "import-trailing-text": _mention(
        "has text stuck to its end, which Claude Code takes for part of the path",
        "Put a space after the path.",
    ),
    "import-syntax": _mention(
        "is not written in the form that Claude Code parses as an import",
        "Write this on a line of its own.",
    ),
}
