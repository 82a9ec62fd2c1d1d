"""How a file on disk differs from the copies of it that a session was sent."""

import json
import os
from collections.abc import Iterator
from datetime import datetime

from inspector.clients.base import LoadedProject
from inspector.diff.text_diff import TextDiff
from inspector.features.why.session_history import SessionHistory, TurnRange
from inspector.model.layers import Layer
from inspector.model.parts import Part, Tier
from inspector.model.verdicts import FileChange, FileVerdict, Held
from inspector.util.text.query import prefilter_terms_of


def saved_since(path: str, time: datetime) -> bool:
    """A file that was moved into place keeps its modification time, so the other one counts too."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return False
    return max(status.st_mtime, status.st_ctime) > time.timestamp()


def change_since(
    file: FileVerdict, history: SessionHistory, loaded: LoadedProject
) -> FileChange | None:
    """How a file differs from the copies that a session was sent.

    None if every copy has the text that the file has now, or if that cannot be read.
    """
    copies, client = history.copies[file.path], history.client
    now = loaded.text(file.path)
    if now is None and file.skipped and file.skipped.reason == "empty":
        now = ""
    if now is None:
        return _deletion(file.path, history) if file.skipped and file.skipped.missing else None
    old = [turn_range for turn_range in copies if not client.is_copy(turn_range.item.span, now)]
    if not old:
        return None
    new = [turn_range for turn_range in copies if client.is_copy(turn_range.item.span, now)]
    last = old[-1].item
    was = client.comparable(last.span.content or "", last.label.kind)
    now = client.comparable(file.text or now, last.label.kind)
    added = {line.strip() for line in now.split("\n")} - {line.strip() for line in was.split("\n")}
    notes = [note for note in history.notes.get(file.path, ()) if _shows(note.item, added)]
    if not (new or notes) and any(added) and file.path in history.opened:
        notes = _in_tool_use(history, added)
    notes = [note for note in notes if note.first_turn >= old[-1].first_turn]
    sent_at = history.time_read(old[-1].first_turn)
    on_disk = os.path.isabs(file.path)
    return FileChange(
        held=_held(old, [*new, *notes]),
        new_turn=_arrival(new, old[-1].first_turn, history) if new else None,
        noted_turn=notes[-1].first_turn if notes else None,
        unsaved=not new and on_disk and sent_at is not None and not saved_since(file.path, sent_at),
        diff=TextDiff(was, now).unified(),
    )


def _arrival(new: list[TurnRange[Layer]], old_turn: int, history: SessionHistory) -> int:
    """When the new text followed the old. A compaction that sends it again leaves no gap."""
    presence = history.presence([one for one in new if one.first_turn >= old_turn] or new[-1:])
    return presence.back_turn or presence.first_turn


def _shows(layer: Layer, lines: set[str]) -> bool:
    if layer.label.kind == "tool-call":
        lines = {json.dumps(line, ensure_ascii=False)[1:-1] for line in lines}
    return all(line in (layer.text or "") for line in lines)


def _in_tool_use(history: SessionHistory, added: set[str]) -> list[TurnRange[Layer]]:
    """Where the model wrote the new lines itself, or read them."""
    prefilter_terms = prefilter_terms_of(max(sorted(added), key=len))

    def pick(part: Part, tier: Tier, turn: int) -> Iterator[Layer]:
        for layer in history.layers(part, tier, turn) if part.may_contain(prefilter_terms) else ():
            if layer.label.kind in ("tool-call", "tool-result") and _shows(layer, added):
                yield layer

    return history.turn_ranges(pick)


def _deletion(path: str, history: SessionHistory) -> FileChange:
    copies = history.copies[path]
    notes = [
        note for note in history.notes.get(path, ()) if note.first_turn > copies[-1].first_turn
    ]
    noted = notes[-1].first_turn if notes else None
    return FileChange(held=_held(copies, []), noted_turn=noted, deleted=True)


def _held(old: list[TurnRange[Layer]], new: list[TurnRange[Layer]]) -> Held | None:
    holds_old, holds_new = (
        any(turn_range.lost_turn is None for turn_range in turn_ranges)
        for turn_ranges in (old, new)
    )
    if holds_old:
        return "both" if holds_new else "old"
    return "new" if holds_new else None
