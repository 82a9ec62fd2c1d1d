"""Why a part of a file is lost although the file is sent."""

from collections.abc import Callable

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.reasons import Advice, PathFormatter, Reason
from inspector.model.load_result import SkippedFile


def _lost(cause: str, remedy: str) -> Callable[[SkippedFile, PathFormatter], Advice]:
    """The explanation from a template. The file's `detail` names the lines that are lost."""

    def explain(file: SkippedFile, paths: PathFormatter) -> Advice:
        at = f" ({file.detail})" if file.detail else ""
        return Advice(cause.format(file=paths.name(file.path), at=at), remedy)

    return explain


REASONS = (
    Reason(
        "in-comment",
        "In a comment",
        _lost(
            "Claude Code removes the HTML comment{at} in {file} before it sends the file.",
            "Move the text out of the <!-- --> marks.",
        ),
        note="comment, removed",
    ),
    Reason(
        "in-frontmatter",
        "In front matter",
        _lost(
            "Claude Code treats everything between the first two --- marks{at} in {file} as "
            "front matter, and removes it.",
            "Move the text below the second ---, or delete the one on the first line.",
        ),
        note="front matter, removed",
    ),
    Reason(
        "memory-cut",
        "Past the memory limit",
        _lost(
            f"Only the first {names.MEMORY_LINES} lines of {{file}} are sent, and at most "
            f"{names.MEMORY_LENGTH:,} characters, so the rest{{at}} is lost.",
            "Move what matters to the top, and details into files beside it.",
        ),
        "warning",
        note="cut from here",
    ),
    Reason(
        "file-cut",
        "Past the length limit",
        _lost(
            "{file} is too long for a file that loads on demand, so its end{at} is cut off.",
            "Split it into smaller files, or move what matters to the top.",
        ),
        "warning",
        note="cut from here",
    ),
    Reason(
        "garbled",
        "Not UTF-8",
        _lost(
            "{file} is not saved as UTF-8, so its text{at} arrives garbled.",
            "Save it as UTF-8.",
        ),
        "error",
        note="not UTF-8, so garbled",
    ),
    Reason(
        "added-later",
        "Added after the start",
        _lost(
            "The text{at} was written to {file} after the session had loaded that file.",
            "Start a new session, or run /compact in this one, which reads the file again.",
        ),
    ),
)
