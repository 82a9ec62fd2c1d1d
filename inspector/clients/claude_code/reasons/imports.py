"""Why a path after an `@` imports nothing."""

import re
from collections.abc import Callable

from inspector.clients.claude_code.reasons.common import import_it, place, the_import
from inspector.clients.claude_code.reasons.fixes import as_import, correct_import
from inspector.clients.reasons import Advice, PathFormatter, Reason
from inspector.model.load_result import SkippedFile


def _importer_skipped(file: SkippedFile, paths: PathFormatter) -> Advice:
    importer = paths.name(file.importer)
    waits = file.waiting or file.detail in ("nested-not-read", "paths-no-match")
    state = "is still waiting for a read" if waits else "is not loaded itself"
    cause = f"It is imported at {place(file, paths)}, but that file {state}."
    if file.waiting:
        return import_it(file, paths, cause, "To load it at the start, import")
    return Advice(cause, f"Get {importer} to load first. Run `why --file` on it to see how.")


def _mention(where: str, remedy: str) -> Callable[[SkippedFile, PathFormatter], Advice]:
    def advice(file: SkippedFile, paths: PathFormatter) -> Advice:
        cause = f"{the_import(file, paths)} {where}."
        # Quotes and brackets come in pairs, so only a bare path is corrected where it stands.
        in_place = file.reason == "import-trailing-text" or (
            file.reason == "import-syntax" and not re.search(r"""["'`“<(\[]""", file.written or "")
        )
        is_meant = file.reason in ("import-trailing-text", "import-in-html")
        fixes = correct_import(file, file.path, paths, in_place=in_place, safe=is_meant)
        return Advice(cause, remedy, as_import(file.instead or ""), fixes)

    return advice


# Where several fit one path, the first applies.
REASONS = (
    Reason("importer-skipped", "Importer not loaded", _importer_skipped),
    Reason(
        "import-in-code",
        "Import inside code",
        _mention(
            "is in a code span or block, where nothing is imported",
            "Write it outside the code, on a line of its own, and close any open ``` above it.",
        ),
        "note",
    ),
    Reason(
        "import-in-comment",
        "Import inside a comment",
        _mention(
            "is in a comment or in front matter, where nothing is imported",
            "Write it in the text, on a line of its own.",
        ),
    ),
    Reason(
        "import-in-html",
        "Import inside HTML",
        _mention(
            "is in an HTML block, which lasts until a blank line and imports nothing",
            "Put a blank line before and after it.",
        ),
        "warning",
    ),
    Reason(
        "import-trailing-text",
        "Text after the import",
        _mention(
            "is followed directly by text, which Claude Code treats as part of the path",
            "Put a space after the path.",
        ),
        "warning",
    ),
    Reason(
        "import-syntax",
        "Malformed import",
        _mention(
            "is not written in the form that Claude Code parses as an import",
            "Write this on a line of its own.",
        ),
        "warning",
    ),
)
# The reasons for an `@` that Claude Code does not take for an import of that file.
MENTIONS = tuple(reason.code for reason in REASONS if reason.code != "importer-skipped")
