"""The one text in which Codex sends its AGENTS.md files.

It holds no paths, so a session's text is given to files by matching it with those on disk.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from inspector.clients.codex import names
from inspector.clients.common.layers import Cut, file_label
from inspector.model.load_result import SentFile
from inspector.model.parts import Label

OPENING = "# AGENTS.md instructions"
INFERRED = "inferred from its place"
_BETWEEN_SCOPES = "\n\n--- project-doc ---\n\n"
_BETWEEN_FILES = "\n\n"
_CLOSING = "\n</INSTRUCTIONS>"
_HEAD = re.compile(
    rf"{OPENING}(?P<project> for [^\n]*)?\n\n<INSTRUCTIONS>\n"
    r"(?:These AGENTS\.md instructions replace[^\n]*\n\n)?"
)
_WITHDRAWAL = "The previously provided AGENTS.md"

_HEADING = Label("Instructions heading", "framing", changes="session")
_WITHDRAWN = Label("Removed instructions", "reminder", changes="turn")
_UNMATCHED = Label("AGENTS.md text", "instructions", detail="matches no file", changes="project")
LABELS = (_HEADING, _WITHDRAWN, _UNMATCHED)


class Candidates(Struct, frozen=True):
    """The files that a text may have come from. One that does not exist has no text."""

    user: Sequence[SentFile] = ()
    folders: Sequence[Sequence[SentFile]] = ()  # from the project root down
    budget: int = names.DEFAULT_BUDGET


def agents_text(user: Sequence[SentFile], project: Sequence[SentFile], cwd: str) -> str:
    scopes = (
        _BETWEEN_FILES.join(file.text for file in files) for files in (user, project) if files
    )
    head = f"{OPENING} for {cwd}" if project else OPENING
    return f"{head}\n\n<INSTRUCTIONS>\n{_BETWEEN_SCOPES.join(scopes)}{_CLOSING}"


def agents_cuts(text: str, candidates: Candidates) -> list[Cut]:
    """Where each file begins in the text."""
    head = _HEAD.match(text)
    if not head:
        return [Cut(0, _UNMATCHED, text)]
    start, body = head.end(), text[head.end() :].removesuffix(_CLOSING)
    if body.startswith(_WITHDRAWAL) and not head["project"]:
        return [Cut(0, _WITHDRAWN)]
    own, between, project = body.partition(_BETWEEN_SCOPES) if head["project"] else (body, "", "")
    if head["project"] and not between:
        own, project = "", body
    cuts = [Cut(0, _HEADING)]
    if own:
        cuts.append(_edited(own, start, [candidates.user] if candidates.user else [], False))
    is_full = len(project.encode(errors="replace")) >= candidates.budget
    return [*cuts, *_project_cuts(project, start + len(own + between), candidates, is_full)]


def _project_cuts(text: str, offset: int, candidates: Candidates, is_full: bool) -> Iterator[Cut]:
    done = 0
    unmatched: list[Sequence[SentFile]] = []
    for folder in candidates.folders:
        places = ((file, _find_whole(text, file.text, done)) for file in folder if file.text)
        file, at = next(((file, at) for file, at in places if at >= 0), (None, 0))
        if file is None:
            unmatched.append(folder)
            continue
        if at > done:
            yield _edited(text[done : at - len(_BETWEEN_FILES)], offset + done, unmatched, False)
        yield Cut(offset + at, file_label(file.path, file.kind), file.text, file.cut)
        done, unmatched = at + len(file.text) + len(_BETWEEN_FILES), []
    if text[done:]:
        yield _edited(text[done:], offset + done, unmatched, is_full)


def _find_whole(text: str, part: str, start: int) -> int:
    """The offset at which the text holds this as one of its files; -1 if it does not."""
    gap = _BETWEEN_FILES
    at = f"{gap}{text[start:]}{gap}".find(f"{gap}{part}{gap}")
    return at + start if at >= 0 and start <= len(text) else -1


def _edited(text: str, start: int, folders: Sequence[Sequence[SentFile]], is_full: bool) -> Cut:
    """The cut for a text that may differ from its file, which lies in one of these folders."""
    existing = [folder for folder in folders if any(file.text for file in folder)]
    for file in existing[0] if existing else ():
        is_start = is_full and file.text.startswith(text.removesuffix("\ufffd"))
        if file.text == text or is_start:
            return Cut(start, file_label(file.path, file.kind), text, file.text != text)
    if len(existing or folders) != 1:
        return Cut(start, _UNMATCHED, text)
    lines = set(text.splitlines())

    def likeness(file: SentFile) -> tuple[int, bool]:
        shared = lines.intersection(line for line in file.text.splitlines() if line.strip())
        return len(shared), file.path.endswith(names.MAIN_NAME)

    file = max((existing or folders)[0], key=likeness)
    return Cut(start, file_label(file.path, file.kind, INFERRED), text, is_full)
