"""The reasons that hold for any client, and the helpers with which a client words its own."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from inspector.clients.base import Terms
from inspector.clients.common.tool_files import OTHER_TOOL
from inspector.clients.reasons import NO_CHANGE, Advice, PathFormatter, Reason, file_fix, move_fix
from inspector.model.fixes import AllowReading, ConvertToUtf8, FindingGone, Fix
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.util.shell import shell_command

Explain = Callable[[SkippedFile, PathFormatter], Advice]
MakeAction = Callable[[SkippedFile, PathFormatter], Fix | str | None]

_EXTENSION_FOLDERS = ("/skills/", "/commands/", "/agents/", "/hooks/", "/prompts/")
_CLIENT_FOLDERS = ("/.agents/", "/.codex/", "/.gemini/")
# The remedies for these reasons put a file's text where the whole team may read it.
_SHARING_REASONS = ("wrong-name", "wrong-location", "not-imported", OTHER_TOOL)


def says(cause: str, remedy: str = "", action: MakeAction | None = None) -> Explain:
    """An explanation from two templates, whose fields are the facts of a `SkippedFile`."""

    def explain(file: SkippedFile, paths: PathFormatter) -> Advice:
        facts = {
            "file": paths.name(file.path),
            "other": paths.name(file.other),
            "settings": paths.name(file.settings),
            "folder": paths.name(file.folder or paths.os_path.dirname(file.path)),
            "detail": file.detail,
            "at": f" ({file.detail})" if file.detail else "",
            "written": file.written,
            "mention": f"@{file.written} at {paths.name(file.importer)}:{file.line}",
            "importer": paths.name(file.importer),
        }
        return Advice(cause.format(**facts), remedy.format(**facts), action and action(file, paths))

    return explain


def by_detail(variants: Mapping[str | None, Explain], otherwise: Explain) -> Explain:
    """An explanation that the file's `detail` chooses."""
    return lambda file, paths: variants.get(file.detail, otherwise)(file, paths)


def misplaced(cause: str) -> Explain:
    """The explanation for a file that belongs at `other`."""

    def explain(file: SkippedFile, paths: PathFormatter) -> Advice:
        advice = says(cause, "Move its text into {other}.")(file, paths)
        if file.missing:
            return Advice("There is no file at this path.", "Check its spelling, or create it.")
        if file.taken or not file.other:
            return advice
        folder_of = paths.os_path.dirname
        verb = "Rename" if folder_of(file.path) == folder_of(file.other) else "Move"
        fix = move_fix(file, file.other, paths)
        # Further down, such a name is mostly that of a page about agents.
        fix = replace(fix, safe=fix.safe and folder_of(file.path) == paths.cwd)
        return replace(advice, remedy=f"{verb} it to {paths.name(file.other)}.", action=fix)

    return explain


def start_there(terms: Terms) -> MakeAction:
    """The command that starts the client in the file's folder."""
    program = terms.program
    return lambda file, paths: shell_command(
        f"cd {{0}} && {program}",
        f"Set-Location -LiteralPath {{0}}; {program}",
        file.folder or paths.os_path.dirname(file.path),
    )


def ordinary_file(terms: Terms, otherwise: Explain) -> Explain:
    """The explanation for a file that no rule names. `otherwise` serves for a document."""

    def explain(file: SkippedFile, paths: PathFormatter) -> Advice:
        path = file.path.replace("\\", "/").lower()
        if file.missing:
            return Advice("There is no file at this path.", "Check its spelling, or create it.")
        if file.detail == "folder":
            return Advice("It is a folder, and only files are sent.", "Ask about a file in it.")
        is_extension = any(name in path for name in _EXTENSION_FOLDERS)
        if is_extension and any(name in path for name in _CLIENT_FOLDERS):
            return Advice(
                "It is not sent as an instruction file. It may be a skill, command, subagent or "
                f"hook, and Prompt Inspector does not check those for {terms.name}.",
                "Open a session and search it to see what was sent.",
            )
        if not path.endswith((".md", ".mdx", ".markdown", ".rst")):
            return Advice(
                f"It is not an instruction file. {terms.agent} sees it only if it reads the file.",
                NO_CHANGE,
            )
        return otherwise(file, paths)

    return explain


def _allow_reading(file: SkippedFile, paths: PathFormatter) -> Fix:
    title = f"Make {paths.name(file.path)} readable"
    return file_fix(file, paths, "allow", title, AllowReading(file.path))


def _garbled(file: SkippedFile, paths: PathFormatter) -> Advice:
    fix = Fix(
        source="check",
        action="utf-8",
        subject=file.path,
        title=f"Save {paths.name(file.path)} as UTF-8",
        reason=file.reason,
        edits=(ConvertToUtf8(file.path),),
        goal=FindingGone(file.reason, file.path),
    )
    cause = says("{file} is not saved as UTF-8, so its text{at} arrives garbled.")(file, paths)
    return Advice(cause.explanation, "Save it as UTF-8.", alternatives=(fix,))


def reason_table(terms: Terms, *own: Reason) -> dict[str, Reason]:
    """A client's reasons by code: those that all clients share, then its own."""
    shared = (
        Reason("duplicate", "Sent under another path", says("It is sent as {other}.")),
        Reason(
            "broken-link",
            "Broken link",
            says(
                "{file} is a link to a file that does not exist.", "Repair the link, or delete it."
            ),
            "error",
        ),
        Reason(
            "not-a-file",
            "Not a file",
            says("{file} is not a regular file, so it is skipped.", "Put a file at this path."),
            "warning",
        ),
        Reason(
            "unreadable",
            "Cannot be read",
            says("You have no permission to read {file}.", "Make it readable.", _allow_reading),
            "error",
        ),
        Reason(
            "empty",
            "Empty",
            says(
                "It contains no text, so nothing is sent.", "Write something in it, or delete it."
            ),
            "note",
        ),
        Reason(
            "outside-project",
            "Outside the project",
            says(
                f"{terms.name} does not look in {{folder}} when it starts here.",
                f"Start {terms.name} in that folder.",
                start_there(terms),
            ),
        ),
        Reason("garbled", "Not UTF-8", _garbled, "error", note="not UTF-8, so garbled"),
        Reason(
            "added-later",
            "Added after the start",
            says(
                "The text{at} was written to {file} after the session had loaded that file.",
                f"{terms.reload}.",
            ),
        ),
    )
    return {reason.code: reason for reason in (*shared, *own)}


def advice_from(
    reasons: Mapping[str, Reason],
    when_sent: Callable[[SentFile, PathFormatter], Advice],
    file: SentFile | SkippedFile,
    result: LoadResult,
    own_file: str,
) -> Advice:
    """The advice for a file. `own_file` says where the user's private instructions belong."""
    paths = PathFormatter.of(result)
    if isinstance(file, SentFile):
        return when_sent(file, paths)
    if file.reason not in reasons:  # from a snapshot that a later release saved
        return Advice(
            f"It is not sent, for a reason that this release does not know: {file.reason}."
        )
    advice = reasons[file.reason].explain(file, paths)
    is_private = file.path.lower().endswith(".local.md") and not file.missing
    if is_private and file.reason in _SHARING_REASONS:
        private = f"If it is private, as its name suggests, copy its text only into {own_file}."
        return replace(advice, remedy=f"{private} Otherwise: {advice.remedy}")
    return advice
