"""Every reason in one table, and the advice for a file that is put together from it."""

from msgspec.structs import replace

from inspector.clients.claude_code.reasons import imports, loading, locations, lost_text
from inspector.clients.claude_code.reasons.common import import_it
from inspector.clients.claude_code.reasons.ordinary_files import is_document
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.util.secrets import is_secret_file

REASONS = {
    reason.code: reason
    for reason in (*loading.REASONS, *imports.REASONS, *locations.REASONS, *lost_text.REASONS)
}
RANK = {code: rank for rank, code in enumerate(REASONS)}
# An import from the main file has such a file sent too, if the reason's own fix cannot.
_IMPORTABLE = (
    *imports.MENTIONS,
    *("importer-skipped", "agents-md-shadowed", "paths-no-match", "other-tool"),
    *("wrong-name", "wrong-location", "rule-not-markdown"),
)
_SENT = {
    "managed": "Your organisation's policy is sent at the start of every session",
    "user": "Your own instructions are sent at the start of every session, in any project",
    "project": "It is sent at the start, as a project file",
    "ancestor": "It is sent at the start, because it is in a folder above the working directory",
    "local": "It is sent at the start, as your private file for this project",
    "rule": "It is sent at the start, as a rule without a paths: key",
    "memory": "It is sent at the start, as this project's auto memory",
}


def advise(file: SentFile | SkippedFile, load_result: LoadResult) -> Advice:
    paths = PathFormatter.of(load_result)
    if isinstance(file, SentFile):
        return _sent(file, paths)
    if file.reason not in REASONS:  # from a snapshot that a later release saved
        return Advice(
            f"It is not sent, for a reason that this release does not know: {file.reason}."
        )
    advice = REASONS[file.reason].explain(file, paths)
    if is_secret_file(file.path) and (file.importer or not file.missing):
        return _kept_secret(file, advice)
    if file.copied_in:
        copy = paths.name(file.copied_in)
        return Advice(
            f"{advice.explanation} However, {copy} already contains all or most of its text.",
            f"Copy any line that is missing into {copy}; an import would send the rest twice.",
        )
    if file.reason in _IMPORTABLE and not file.missing and not _is_other_material(file):
        fallback = [fix for fix in import_it(file, paths, "").fixes if fix not in advice.fixes]
        advice = replace(advice, alternatives=(*advice.alternatives, *fallback))
    if not file.also:
        return advice
    second = advise(file.also, load_result)
    if file.also.waiting and file.reason in ("agents-md-shadowed", "older-version"):
        return second  # it has the import that would be the fix
    if file.also.waiting:
        return replace(advice, explanation=f"{advice.explanation} {second.explanation}")
    # What is wrong with an import that is there already is the thing to fix.
    return replace(
        second,
        explanation=f"{advice.explanation} {second.explanation}",
        alternatives=(*second.alternatives, *advice.fixes),
    )


def _is_other_material(file: SkippedFile) -> bool:
    """An image or a script in a rules folder is not worth importing."""
    return file.reason == "rule-not-markdown" and not is_document(file.path)


def _kept_secret(file: SkippedFile, advice: Advice) -> Advice:
    """Whatever keeps a file of secrets out of the prompt, undoing that is no fix."""
    cause = f"{advice.explanation} Its name suggests that it contains secrets."
    if file.importer and file.reason not in imports.MENTIONS:
        return Advice(cause, "Remove the import, so that they are never sent.")
    return Advice(cause, "Nothing needs to change: secrets should stay out of the prompt.")


def _sent(file: SentFile, paths: PathFormatter) -> Advice:
    when = f"once Claude reads {paths.name(file.read)}" if file.read else "at the start"
    if file.importer:
        how = f"It is sent {when}, as {paths.name(file.importer)}:{file.line} imports it"
    else:
        how = f"It is sent {when}" if file.read else _SENT[file.kind]
    if is_secret_file(file.path):
        return Advice(
            f"{how}. Its name suggests that it contains secrets.",
            "Import a file that lists the names without the values instead.",
        )
    if file.cut:
        remedy = (
            REASONS["memory-cut" if file.kind == "memory" else "file-cut"]
            .for_lines(file.path, paths)
            .remedy
        )
        return Advice(f"{how}, but its end is cut off.", remedy)
    if file.spelled:
        return Advice(
            f"{how}, but only where letter case is ignored: it is stored as "
            f"{paths.name(file.spelled)}, and will not load on Linux.",
            f"Spell it {paths.name(file.path)} on disk and in git"
            f"{', or correct the import' if file.importer else ''}.",
        )
    return Advice(f"{how}.")
