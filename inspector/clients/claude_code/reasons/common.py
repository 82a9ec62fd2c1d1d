"""The phrases and fixes that several reasons share."""

import re

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.fixes import Append, Fix
from inspector.model.load_result import SkippedFile
from inspector.util.shell import shell_command

_APPROVAL = '"hasClaudeMdExternalIncludesApproved": true'
_MARKUP = re.compile(r"[*`<\[]|(?<![^\W_])_|_(?![^\W_])")


def place(file: SkippedFile, paths: PathFormatter) -> str:
    return paths.name(file.importer) + (f":{file.line}" if file.line else "")


def the_import(file: SkippedFile, paths: PathFormatter) -> str:
    return f"@{file.written} at {place(file, paths)}"


def import_it(
    file: SkippedFile, paths: PathFormatter, explanation: str, verb: str = "Import"
) -> Advice:
    """The advice for a file that nothing brings in."""
    importer = paths.import_host or paths.os_path.join(paths.cwd, "CLAUDE.md")
    if not paths.is_below(file.path) or not names.has_text_ending(file.path) or "#" in file.path:
        return Advice(explanation, f"Copy its text into {paths.name(importer)}.")
    fix = add_import(file.path, importer, paths)
    return Advice(explanation, f"{verb} it from {paths.name(importer)}.", fix)


def approval(file: SkippedFile, paths: PathFormatter, explanation: str, otherwise: str) -> Advice:
    return Advice(
        explanation,
        f"{otherwise}, or approve outside files when Claude Code asks, which is this line "
        f'under projects["{file.detail}"] in {paths.name(file.settings)}.',
        _APPROVAL,
    )


def as_import(path: str) -> str:
    """An import line, written so that the client parses it. Markup is harmless in a list item."""
    lead = "" if re.match(r"[A-Za-z0-9._/-]|~/", path) else "./"
    escaped = path.replace(" ", "\\ ")
    return f"{'- ' if _MARKUP.search(path) else ''}@{lead}{escaped}"


def import_line(path: str, importer: str, paths: PathFormatter) -> str:
    """The line with which `importer` would import a file."""
    return as_import(paths.relative(path, paths.os_path.dirname(importer)))


def add_import(path: str, importer: str, paths: PathFormatter) -> Fix:
    return Fix((Append(importer, import_line(path, importer, paths)),))


def start_in(folder: str) -> str | None:
    return shell_command("cd {0} && claude", "Set-Location -LiteralPath {0}; claude", folder)


def start_with_folder(folder: str, switch: str) -> str | None:
    start = "claude --add-dir {0}"
    return shell_command(f"{switch}=1 {start}", f"$env:{switch} = '1'; {start}", folder)
