"""Work done off the GUI thread, where the newest request wins."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from shiboken6 import isValid

from inspector.model.errors import AppError, InputError, UnexpectedError
from inspector.model.timeline import Progress
from inspector.util.log import unexpected
from inspector.util.priority import give_way, urgent

T = TypeVar("T")
_REPORT_SECONDS = 0.1
_NO_THREAD = "the system is out of memory or threads; close some programs and press F5"


class _Superseded(BaseException):
    """Ends work that a newer request has replaced.

    Not an `Exception`, so that no handler inside the work swallows it.
    """


class _Run(Struct, eq=False):
    job: Job
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[AppError], object] | None
    cancelled: bool = False
    fraction: float | None = None
    result: Any = None
    error: AppError | None = None


class Activity(QObject):
    """All the work that is under way."""

    changed = Signal()
    failed = Signal(object)  # an InputError that its job had no handler for
    crashed = Signal(object)  # an UnexpectedError, from a job or from anywhere else
    _finished = Signal(object)
    _advanced = Signal()

    def __init__(self) -> None:
        super().__init__()
        # The runs stay here, so that the widgets their callbacks hold are never freed on a thread.
        self._runs: dict[int, _Run] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._advanced.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._runs)

    @property
    def writing(self) -> bool:
        return any(isinstance(run.job, WriteJob) for run in self._runs.values())

    def current(self) -> tuple[str, float | None] | None:
        """The label of the oldest job that has one, and how far it has come."""
        runs = (run for run in self._runs.values() if run.job.label and not run.cancelled)
        return next(((run.job.label, run.fraction) for run in runs), None)

    def cancel_all(self) -> None:
        for run in self._runs.values():
            run.job.cancel()

    def launch(self, run: _Run) -> None:
        self._runs[id(run)] = run
        if Job.serial:
            self._execute(id(run))
        else:
            thread = threading.Thread(
                target=self._execute, args=(id(run),), name="job", daemon=True
            )
            try:
                thread.start()
            except RuntimeError:
                run.error = InputError(_NO_THREAD)
                self._finished.emit(id(run))
        self.changed.emit()

    def _execute(self, key: int) -> None:
        self._work(self._runs[key])
        self._finished.emit(key)

    def _work(self, run: _Run) -> None:
        reported = time.monotonic()

        def progress(done: int, total: int) -> None:
            nonlocal reported
            give_way()
            if run.cancelled:
                raise _Superseded
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                run.fraction = done / total if total else None
                self._advanced.emit()

        try:
            run.result = run.work(progress)
        except _Superseded:
            pass
        except InputError as error:
            run.error = error.with_traceback(None)
        except Exception as error:
            run.error = unexpected(error)

    @urgent()
    def _deliver(self, key: int) -> None:
        run = self._runs.pop(key)
        if isinstance(run.error, UnexpectedError):
            self.crashed.emit(run.error)
        if isValid(run.job):
            run.job.advance()
            if run.cancelled:
                pass
            elif run.error is None:
                run.done(run.result)
            elif run.failed:
                run.failed(run.error)
            elif isinstance(run.error, InputError):
                self.failed.emit(run.error)
        self.changed.emit()


@cache
def activity() -> Activity:
    return Activity()


class Job(QObject):
    """One slot of background work. It runs one request at a time and drops all but the newest."""

    serial = False  # for tests: do the work on the GUI thread

    def __init__(self, parent: QObject, label: str = "") -> None:
        super().__init__(parent)
        self.label = label
        self._run: _Run | None = None
        self._next: _Run | None = None

    @property
    def running(self) -> bool:
        return self._next is not None or (self._run is not None and not self._run.cancelled)

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[AppError], object] | None = None,
    ) -> None:
        """Start some work in place of any that is under way.

        `work` runs on a thread and touches no Qt object. The others run on the GUI thread.
        """
        self.cancel()
        self.queue(work, done, failed)

    def queue(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[AppError], object] | None = None,
    ) -> None:
        """Run some work once the work under way has finished and delivered its result.

        Use this for changes on disk: a file that never stops growing would starve `start`.
        """
        self._next = _Run(self, work, done, failed)
        if self._run is None:
            self.advance()

    def cancel(self) -> None:
        """The work stops at its next call of `progress`, and its result is dropped."""
        self._next = None
        if self._run:
            self._run.cancelled = True

    def advance(self) -> None:
        self._run, self._next = self._next, None
        if self._run:
            activity().launch(self._run)


class WriteJob(Job):
    """A slot for work that writes the user's files. Every request runs, in order, to its end."""

    def __init__(self, parent: QObject, label: str = "") -> None:
        super().__init__(parent, label)
        self._waiting: deque[_Run] = deque()

    def queue(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[AppError], object] | None = None,
    ) -> None:
        self._waiting.append(_Run(self, work, done, failed))
        if self._run is None:
            self.advance()

    def cancel(self) -> None:
        """A write is never dropped."""

    def advance(self) -> None:
        self._next = self._waiting.popleft() if self._waiting else None
        super().advance()


def finish_writes() -> None:
    """Handle events until every write has ended, however long that takes."""
    while activity().writing:
        settle(_REPORT_SECONDS)


def settle(seconds: float = 120) -> bool:
    """Handle events until no job runs and no refresh is due. False if the time ran out."""
    deadline, quiet = time.monotonic() + seconds, 0
    # A result asks for a refresh, which shows a panel, which starts a job: a round for each.
    while quiet < 20 and time.monotonic() < deadline:
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        quiet = 0 if activity().busy else quiet + 1
        if activity().busy:
            time.sleep(0.002)
    return not activity().busy
