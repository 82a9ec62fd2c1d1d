"""Everything that the Instructions tab shows of a source's files."""

import os
import shlex
import threading

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.features.checks.run import project_findings
from inspector.features.files.search_order import WalkRow, walk_rows
from inspector.features.files.text import consequence
from inspector.features.why.file_text import file_advice, file_title, name, needs_attention
from inspector.features.why.outdated_sessions import RecentSessions
from inspector.features.why.query import WhyQuery
from inspector.formats.dismissed import ProblemKey
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.findings import Finding
from inspector.model.load_result import MarkedSource
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import FileVerdict, OutdatedSession, Verdicts
from inspector.model.watched import Watched
from inspector.tokens.counter import TokenCounter


class FileRow(Struct, frozen=True):
    """One line of the Instructions tab's list."""

    verdict: FileVerdict
    name: str
    title: str
    cause: str
    attention: bool
    dismissed: bool = False

    @property
    def problem_key(self) -> ProblemKey | None:
        """For a file that is never sent: the key of its problem, as the Overview has it."""
        file = self.verdict
        if file.status != "never" or not file.reason:
            return None
        if file.importer:
            return ProblemKey.within(file.reason, file.importer, self.cause)
        return ProblemKey(file.reason, file.path)


class FileReport(Struct, frozen=True):
    """The verdicts on all files, with the rows that show them."""

    verdicts: Verdicts
    rows: tuple[FileRow, ...]
    walk: tuple[WalkRow, ...]

    def with_dismissed(self, keys: frozenset[ProblemKey]) -> "FileReport":
        """The same report, in which dismissed problems ask for no attention."""
        rows = (
            replace(row, attention=False, dismissed=True) if row.problem_key in keys else row
            for row in self.rows
        )
        return replace(self, rows=tuple(rows))


class LoadWhatIf(Struct, frozen=True):
    """Other conditions for a session, as the user typed them.

    Relative paths start at the project's folder.
    """

    folder: str = ""
    flags: str = ""
    read: str = ""

    def __bool__(self) -> bool:
        return bool(self.folder or self.flags or self.read)


class FileReview:
    """The verdicts, sources and findings of a source's instruction files.

    Any thread may call its methods.
    """

    def __init__(self, query: WhyQuery, baseline: Verdicts | None = None) -> None:
        """With a `baseline`, the files that are sent there are judged too."""
        self._query = query
        self._lock = threading.Lock()
        before, loaded = _sent(baseline), query.loaded
        verdicts = query.files(also=before)
        now = _sent(verdicts)
        self.lost = [path for path in before if path not in now]
        gained = [path for path in now if path not in before]
        self.consequence = consequence(self.lost, gained, baseline.subject) if baseline else ""
        self.report = _report(verdicts)
        self.watched = loaded.load_result.watched if loaded else Watched()

    def count(self) -> FileReport:
        with self._lock:
            self.report = _report(self._query.with_counts(self.report.verdicts))
        return self.report

    def source(self, path: str) -> MarkedSource | None:
        with self._lock:
            loaded = self._query.loaded
            return loaded.marked(path) if loaded else None

    def outdated(
        self, file: FileVerdict, recent: RecentSessions, progress: Progress
    ) -> list[OutdatedSession]:
        """The open session aside, whose verdict says so already."""
        loaded, history = self._query.loaded, self._query.history
        if not loaded:
            return []
        with self._lock:
            return recent.outdated(
                file, loaded, progress, history.timeline.path if history else None
            )

    def findings(self, counter: TokenCounter) -> list[Finding] | None:
        """The findings of `check`. None where there are no files to check."""

        with self._lock:
            loaded = self._query.loaded
            return project_findings(loaded, counter) if loaded else None


def review_what_if(
    what_if: LoadWhatIf,
    project: str,
    env: Environment,
    counter: TokenCounter,
    options: Options,
    progress: Progress = no_progress,
) -> FileReview:
    """The next session under other conditions, against the next session as it is."""

    def located(typed: str) -> str:
        path = env.home + typed[1:] if typed[:2] in ("~", "~/", "~" + os.sep) else typed
        return os.path.normpath(os.path.join(project, path))

    try:
        flags = shlex.split(
            what_if.flags.replace("\\", "\\\\") if os.sep == "\\" else what_if.flags
        )
    except ValueError as error:
        raise InputError("the flags have a quotation mark that is not closed") from error
    program = client_by_id(options.client).terms.program
    supposed = replace(
        options,
        flags=(*options.flags, *(flags[1:] if flags[:1] == [program] else flags)),
        reads=(*options.reads, *([located(what_if.read)] if what_if.read else [])),
    )
    baseline = WhyQuery(project, env, counter, options, progress=progress).files()
    return FileReview(
        WhyQuery(located(what_if.folder), env, counter, supposed, progress=progress), baseline
    )


def _sent(verdicts: Verdicts | None) -> dict[str, None]:
    return {
        file.path: None for file in (verdicts.files if verdicts else ()) if file.status == "sent"
    }


def _report(verdicts: Verdicts) -> FileReport:
    subject = verdicts.subject
    rows = (
        FileRow(
            file,
            name(file.path, subject),
            file_title(file, subject),
            file_advice(file, subject).explanation,
            needs_attention(file, subject),
        )
        for file in verdicts.files
    )
    return FileReport(verdicts, tuple(rows), tuple(walk_rows(verdicts)))
