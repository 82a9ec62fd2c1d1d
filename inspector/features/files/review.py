"""Everything that the Instructions tab shows of a source's files."""

import os
import shlex
import threading
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.features.checks.run import project_findings
from inspector.features.extensions import text as extension_text
from inspector.features.extensions.report import changed_extensions
from inspector.features.files.search_order import WalkRow, walk_rows
from inspector.features.files.text import consequence
from inspector.features.why.file_text import file_advice, file_title, name, needs_attention
from inspector.features.why.outdated_sessions import RecentSessions
from inspector.features.why.query import WhyQuery
from inspector.formats.dismissed import ProblemKey
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.extensions import Extension
from inspector.model.findings import Finding
from inspector.model.load_result import MarkedSource
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import FileVerdict, OutdatedSession, Subject, Verdicts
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
    def key(self) -> str:
        """What tells the row from the others. One file may define several hooks."""
        return self.verdict.extension.id if self.verdict.extension else self.verdict.path

    @property
    def kind(self) -> str:
        """What stands beside its name: a file's kind, or where an extension comes from."""
        extension = self.verdict.extension
        return (extension.plugin or extension.scope or "") if extension else self.verdict.kind

    @property
    def problem_key(self) -> ProblemKey | None:
        """For a file with a problem: the key of its problem, as the Overview has it."""
        file = self.verdict
        if file.status == "waiting" and file.skipped and file.skipped.matches_nothing:
            return ProblemKey.within("paths-match-nothing", file.path, self.cause)
        is_flawed = self.attention or self.dismissed if file.extension else file.status == "never"
        if not (is_flawed and file.reason):
            return None
        if file.extension and file.extension.command:
            return ProblemKey.within(file.reason, file.path, file.extension.command)
        if file.importer:
            return ProblemKey.within(file.reason, file.importer, self.cause)
        return ProblemKey(file.reason, file.path)


class FileReport(Struct, frozen=True):
    """The verdicts on all files, with the rows that show them."""

    verdicts: Verdicts
    rows: tuple[FileRow, ...]
    walk: tuple[WalkRow, ...]
    extension_rows: tuple[FileRow, ...] = ()

    @property
    def all_rows(self) -> tuple[FileRow, ...]:
        return *self.rows, *self.extension_rows

    def with_dismissed(self, keys: frozenset[ProblemKey]) -> "FileReport":
        """The same report, in which dismissed problems ask for no attention."""

        def marked(rows: tuple[FileRow, ...]) -> tuple[FileRow, ...]:
            return tuple(
                replace(row, attention=False, dismissed=True) if row.problem_key in keys else row
                for row in rows
            )

        return replace(self, rows=marked(self.rows), extension_rows=marked(self.extension_rows))


class LoadWhatIf(Struct, frozen=True):
    """Other conditions for a session, as the user typed them.

    Relative paths start at the project's folder.
    """

    folder: str = ""
    flags: str = ""
    read: str = ""
    call: str = ""

    def __bool__(self) -> bool:
        return bool(self.folder or self.flags or self.read or self.call)


class FileReview:
    """The verdicts, sources and findings of a source's instruction files.

    Any thread may call its methods.
    """

    def __init__(self, query: WhyQuery, baseline: Verdicts | None = None, call: str = "") -> None:
        """With a `baseline`, the files sent there are judged too. `call` is the one supposed."""
        self._query = query
        self._lock = threading.Lock()
        before, loaded = _sent(baseline), query.loaded
        verdicts = query.files(also=before)
        now = _sent(verdicts)
        self.lost = [path for path in before if path not in now]
        gained = [path for path in now if path not in before]
        self.consequence = ""
        self.changed = self.lost  # the keys of the rows that a what-if bears on
        if baseline:
            changed = changed_extensions(baseline.extensions, verdicts.extensions)
            self.changed = [*self.lost, *(one.id for one in changed)]
            effects = extension_text.what_if_effects(changed, call)
            self.consequence = consequence(self.lost, gained, baseline.subject, effects)
        self.report = _report(verdicts, (_row(file, verdicts.subject) for file in verdicts.files))
        self.watched = loaded.load_result.watched if loaded else Watched()
        if loaded and loaded.extensions:
            self.watched |= loaded.extensions.watched

    def count(self) -> FileReport:
        with self._lock:
            verdicts = self._query.with_counts(self.report.verdicts)
            # A file's wording does not depend on its count, and is slow to make for thousands.
            pairs = zip(self.report.rows, verdicts.files, strict=True)
            self.report = _report(verdicts, (replace(row, verdict=file) for row, file in pairs))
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
        calls=(what_if.call,) if what_if.call else (),
    )
    baseline = WhyQuery(project, env, counter, options, progress=progress).files()
    return FileReview(
        WhyQuery(located(what_if.folder), env, counter, supposed, progress=progress),
        baseline,
        what_if.call,
    )


def _sent(verdicts: Verdicts | None) -> dict[str, None]:
    return {
        file.path: None for file in (verdicts.files if verdicts else ()) if file.status == "sent"
    }


def _row(file: FileVerdict, subject: Subject) -> FileRow:
    return FileRow(
        file,
        name(file.path, subject),
        file_title(file, subject),
        file_advice(file, subject).explanation,
        needs_attention(file, subject),
    )


def _report(verdicts: Verdicts, rows: Iterable[FileRow]) -> FileReport:
    subject = verdicts.subject
    extension_rows = tuple(_extension_row(one, subject) for one in verdicts.extensions)
    return FileReport(verdicts, tuple(rows), tuple(walk_rows(verdicts)), extension_rows)


def _extension_row(extension: Extension, subject: Subject) -> FileRow:
    verdict = FileVerdict(
        path=extension.path or "",
        kind="project",
        status=extension_text.shown_status(extension, subject),
        provenance=extension.provenance,
        tokens=extension.tokens,
        extension=extension,
    )
    return FileRow(
        verdict,
        extension_text.label(extension),
        extension_text.title(extension, subject),
        extension_text.advice(extension, subject).explanation,
        extension_text.needs_attention(extension, subject),
    )
