"""All that is shown of a source's instruction files: worked out once, and then asked for more."""

import os
import shlex
import threading

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.files.search_order import WalkRow, walk_rows
from inspector.features.files.text import consequence
from inspector.features.why.file_text import file_advice, file_title, name, needs_attention
from inspector.features.why.outdated_sessions import RecentSessions
from inspector.features.why.query import Inquiry
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.model.findings import Finding
from inspector.model.load_result import MarkedSource
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import FileVerdict, OutdatedSession, Verdicts
from inspector.model.watched import Watched
from inspector.tokens.counter import Meter


class FileRow(Struct, frozen=True):
    verdict: FileVerdict
    name: str
    title: str
    cause: str
    attention: bool


class Report(Struct, frozen=True):
    verdicts: Verdicts
    rows: tuple[FileRow, ...]
    walk: tuple[WalkRow, ...]


class WhatIf(Struct, frozen=True):
    """As the user typed them. Relative paths start at the project's folder."""

    folder: str = ""
    flags: str = ""
    read: str = ""

    def __bool__(self) -> bool:
        return bool(self.folder or self.flags or self.read)


class Review:
    """Any thread may call its methods."""

    def __init__(self, inquiry: Inquiry, baseline: Verdicts | None = None) -> None:
        """With a `baseline`, the files that are sent there are judged too."""
        self._inquiry = inquiry
        self._lock = threading.Lock()
        before, inspection = _sent(baseline), inquiry.inspection
        verdicts = inquiry.files(also=before)
        now = _sent(verdicts)
        self.lost = [path for path in before if path not in now]
        gained = [path for path in now if path not in before]
        self.consequence = consequence(self.lost, gained, baseline.subject) if baseline else ""
        self.report = _report(verdicts)
        self.watched = inspection.trace.watched if inspection else Watched()

    def count(self) -> Report:
        with self._lock:
            self.report = _report(self._inquiry.counted(self.report.verdicts))
        return self.report

    def source(self, path: str) -> MarkedSource | None:
        with self._lock:
            inspection = self._inquiry.inspection
            return inspection.marked(path) if inspection else None

    def outdated(
        self, file: FileVerdict, recent: RecentSessions, progress: Progress
    ) -> list[OutdatedSession]:
        """The open session aside, whose verdict says so already."""
        inspection, record = self._inquiry.inspection, self._inquiry.record
        if not inspection:
            return []
        with self._lock:
            return recent.outdated(
                file, inspection, progress, record.timeline.path if record else None
            )

    def findings(self, meter: Meter) -> list[Finding] | None:
        """None where there are no files to check."""
        from inspector.features.checks.run import project_findings

        with self._lock:
            inspection = self._inquiry.inspection
            return project_findings(inspection, meter) if inspection else None


def suppose(
    what_if: WhatIf,
    project: str,
    host: Host,
    meter: Meter,
    options: Options,
    progress: Progress = no_progress,
) -> Review:
    """The next session under other conditions, against the next session as it is."""

    def located(typed: str) -> str:
        path = host.home + typed[1:] if typed[:2] in ("~", "~/", "~" + os.sep) else typed
        return os.path.normpath(os.path.join(project, path))

    try:
        flags = shlex.split(
            what_if.flags.replace("\\", "\\\\") if os.sep == "\\" else what_if.flags
        )
    except ValueError as error:
        raise InputError("the flags have a quotation mark that is not closed") from error
    supposed = replace(
        options,
        flags=(*options.flags, *(flags[1:] if flags[:1] == ["claude"] else flags)),
        reads=(*options.reads, *([located(what_if.read)] if what_if.read else [])),
    )
    baseline = Inquiry(project, host, meter, options, progress=progress).files()
    return Review(
        Inquiry(located(what_if.folder), host, meter, supposed, progress=progress), baseline
    )


def _sent(verdicts: Verdicts | None) -> dict[str, None]:
    return {
        file.path: None for file in (verdicts.files if verdicts else ()) if file.status == "sent"
    }


def _report(verdicts: Verdicts) -> Report:
    subject = verdicts.subject
    rows = (
        FileRow(
            file,
            name(file.path, subject),
            file_title(file, subject),
            file_advice(file, subject).explanation,
            needs_attention(file),
        )
        for file in verdicts.files
    )
    return Report(verdicts, tuple(rows), tuple(walk_rows(verdicts)))
