"""The hooks and servers that look right in the files, but failed in recent sessions."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

from inspector.clients import client_by_id
from inspector.clients.extensions import ProjectExtensions
from inspector.clients.reasons import PathFormatter
from inspector.features.overview import text as wording
from inspector.features.overview.problem import Inspection, Problem
from inspector.formats.dismissed import ProblemKey
from inspector.model.errors import InputError
from inspector.model.extensions import Extension
from inspector.model.sessions import RecordedSession
from inspector.util.storage import Stamp, stamp

_LATEST_SESSIONS = 30
_Name = tuple[str, str, str | None]
_Record = tuple[RecordedSession, Extension]
_EARLIEST = datetime.min.replace(tzinfo=UTC)


def recorded_failures(inspection: Inspection) -> Iterator[Problem]:
    """One that has worked since, or that the files no longer define, is left out."""
    project = inspection.project
    support, predicted = project.client.extensions, project.loaded.extensions
    if not (support and predicted):
        return
    paths = PathFormatter.of(project.loaded.load_result)
    # One that can never work has a finding of `check` already.
    defined = {
        _name(one): one
        for one in predicted.items
        if one.kind in ("hook", "mcp-server") and one.available
    }
    records: dict[_Name, list[_Record]] = {}
    own = [one for one in inspection.sessions if one.client in (None, project.client.id)]
    for done, session in enumerate(own[:_LATEST_SESSIONS] if defined else ()):
        inspection.progress(done, min(len(own), _LATEST_SESSIONS))
        for one in _recorded(project.client.id, session.transcript, stamp(session.transcript)):
            records.setdefault(_name(one), []).append((session, one))
    for name, recorded in records.items():
        seen = sorted(_without_copies(recorded), key=lambda r: _time(r) or _EARLIEST, reverse=True)
        session, latest = seen[0]
        if latest.state == "failed" and (extension := defined.get(name)):
            count = sum(one.state == "failed" for _, one in seen)
            advice = support.advise(latest, paths)
            file = extension.path or project.cwd
            message = f"{advice.explanation} {wording.how_often(count, _time(seen[0]))}"
            is_stale = _script_changed(predicted, extension, _time(seen[0]))
            yield Problem(
                # The same as `FileRow.problem_key`, so that one dismissal holds in both places.
                key=ProblemKey.within(latest.reason or "failed", file, extension.command or ""),
                severity="note" if is_stale else support.severity(latest) or "warning",
                place=wording.extension_place(extension),
                message=f"{message} {wording.SCRIPT_CHANGED}" if is_stale else message,
                advice=advice.fix,
                file=extension.path,
                line=extension.line,
                transcript=session.transcript,
            )


def _script_changed(predicted: ProjectExtensions, hook: Extension, since: datetime | None) -> bool:
    """Whether the text or the mode of a hook's script has changed since this time."""
    if not (since and hook.kind == "hook" and hook.command):
        return False
    return any(
        os.path.basename(path) in hook.command
        and path != hook.path
        and (found := stamp(path))
        and max(found[0], found[2]) > since.timestamp() * 1e9
        and hook in predicted.at(path)
        for path in predicted.watched.files
    )


def _without_copies(newest_first: list[_Record]) -> list[_Record]:
    """A forked session repeats the failures of the session that it was forked from."""
    kept, known = list[_Record](), set[datetime]()
    for session, one in reversed(newest_first):
        if one.state != "failed" or not one.failed_at or not known.issuperset(one.failed_at):
            kept.append((session, one))
        known.update(one.failed_at)
    return kept[::-1]


def _time(record: _Record) -> datetime | None:
    """When it last failed or, if it worked, when its session was last active."""
    session, one = record
    return max(one.failed_at) if one.state == "failed" and one.failed_at else session.updated


def _name(extension: Extension) -> _Name:
    return extension.kind, extension.name, extension.command if extension.kind == "hook" else None


@lru_cache(maxsize=4 * _LATEST_SESSIONS)
def _recorded(client_id: str, transcript: str, _stamp: Stamp) -> tuple[Extension, ...]:
    """The hooks and servers in a transcript. The stamp makes a changed file be read again."""
    support = client_by_id(client_id).extensions
    try:
        found = support.with_record((), transcript) if support else []
    except InputError:
        return ()  # The spending names the transcripts that cannot be read.
    return tuple(one for one in found if one.kind in ("hook", "mcp-server"))
