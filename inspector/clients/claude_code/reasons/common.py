"""The phrases and fixes that several reasons share."""

from msgspec.structs import replace

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.reasons.fixes import add_import, import_host
from inspector.clients.reasons import Advice, PathFormatter, file_fix
from inspector.model.fixes import SetJson
from inspector.model.load_result import SkippedFile
from inspector.util.shell import shell_command

_APPROVAL = "hasClaudeMdExternalIncludesApproved"

GET_SUBMODULES = "Run git submodule update --init. In CI, check out submodules too."


def place(file: SkippedFile, paths: PathFormatter) -> str:
    return paths.name(file.importer) + (f":{file.line}" if file.line else "")


def the_import(file: SkippedFile, paths: PathFormatter) -> str:
    return f"@{file.written} at {place(file, paths)}"


def import_it(
    file: SkippedFile, paths: PathFormatter, explanation: str, verb: str = "Import"
) -> Advice:
    """The advice for a file that nothing brings in."""
    importer = import_host(paths)
    if not paths.is_below(file.path) or not names.has_text_ending(file.path) or "#" in file.path:
        return Advice(explanation, f"Copy its text into {paths.name(importer)}.")
    fix = add_import(file, importer, paths)
    return Advice(explanation, f"{verb} it from {paths.name(importer)}.", fix)


def approval(file: SkippedFile, paths: PathFormatter, explanation: str, otherwise: str) -> Advice:
    edit = SetJson(file.settings or "", ("projects", file.detail or "", _APPROVAL), True)
    fix = replace(
        file_fix(file, paths, "approve", "Approve this project's imports from outside", edit),
        consequence=(
            "Any file that this project imports, now or later, is then sent without asking you."
        ),
    )
    return Advice(
        explanation,
        f"{otherwise}, or approve outside files when Claude Code asks, which is this line "
        f'under projects["{file.detail}"] in {paths.name(file.settings)}.',
        f'"{_APPROVAL}": true',
        (fix,),
    )


def start_in(folder: str) -> str | None:
    return shell_command("cd {0} && claude", "Set-Location -LiteralPath {0}; claude", folder)


def start_with_folder(folder: str, switch: str) -> str | None:
    start = "claude --add-dir {0}"
    return shell_command(f"{switch}=1 {start}", f"$env:{switch} = '1'; {start}", folder)
