"""Which session a subagent's transcript belongs to. Claude Code 2.0 wrote the two side by side."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from inspector.clients.claude_code.transcript.index import TranscriptIndex
from inspector.model.errors import InputError
from inspector.model.timeline import no_progress
from inspector.util.storage import open_file


def read_head(path: str) -> TranscriptIndex:
    """An index of a transcript as far as its first turn, which is empty if it cannot be read."""
    index = TranscriptIndex(path)
    with suppress(InputError), open_file(path) as file:
        index.read(file, no_progress, max_turns=1)
    return index


def parent_transcript(path: str, session_id: str | None) -> str | None:
    """The transcript of the session that a subagent's transcript belongs to; else None."""
    file = Path(path)
    for folder in file.parents[:3]:
        if folder.name == "subagents":
            return f"{folder.parent}.jsonl"
    beside = file.name.startswith("agent-") and session_id
    return str(file.parent / f"{Path(session_id or '').name}.jsonl") if beside else None


class SubagentsBeside:
    """Finds a session's `agent-*.jsonl` files by the session id in their rows.

    A folder is listed again only when it has changed, and each file's start is read once.
    """

    def __init__(self) -> None:
        self._session_ids: dict[Path, str | None] = {}
        self._folders: dict[Path, tuple[int, dict[str | None, list[Path]]]] = {}

    def of(self, transcript: str) -> list[Path]:
        path = Path(transcript)
        by_session = self._by_session(path.parent)
        # A resumed session's first rows keep the old id, so the file's name is what counts.
        return by_session.get(path.stem, [])

    def _by_session(self, folder: Path) -> dict[str | None, list[Path]]:
        try:
            modified = folder.stat().st_mtime_ns
        except OSError:
            return {}
        if folder not in self._folders or self._folders[folder][0] != modified:
            found = defaultdict(list)
            for file in folder.glob("agent-*.jsonl"):
                found[self._session_id(file)].append(file)
            self._folders[folder] = (modified, found)
        return self._folders[folder][1]

    def _session_id(self, path: Path) -> str | None:
        if not self._session_ids.get(path):
            self._session_ids[path] = read_head(str(path)).session_id
        return self._session_ids[path]
