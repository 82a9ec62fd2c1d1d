"""Reading the spending of one project, or of all, from the summaries of their transcripts."""

import time
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import groupby

from inspector.clients import client_by_id
from inspector.clients.base import Client
from inspector.features.usage.charges import Charge
from inspector.features.usage.period import Period
from inspector.features.usage.spending import Conversation, Item, Spending, Totals
from inspector.features.usage.summaries import Summaries, TranscriptEntry
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, no_progress
from inspector.model.transcript_summary import TranscriptFacts
from inspector.util.filesystem import is_inside
from inspector.util.git_checkout import project_roots
from inspector.util.storage import stamp

_CLOCK_SLACK = 24 * 3600  # how far a file's time may lag behind the times inside it
_QUARTER_HOUR = 900  # Every time zone starts its days on one.
_UNKNOWN_PROJECT = "(unknown)"

_Found = dict[str, tuple[Client, TranscriptEntry]]


class SpendingReader:
    """Reads what some clients spent in a project, or in all if `project` is None.

    Asked again, it reads only what has changed. Use it from one thread at a time.
    """

    def __init__(self, clients: Sequence[Client], env: Environment, project: str | None) -> None:
        self._clients, self._env, self._project = clients, env, project
        self._summaries = Summaries()
        # The transcripts that were tried since nothing was last pending, each with its failure.
        self._tried: dict[str, InputError | None] = {}

    def read(
        self,
        period: Period,
        progress: Progress = no_progress,
        *,
        losses: bool = True,
        seconds: float = float("inf"),
    ) -> Spending:
        """The spending of a period. Without `losses`, cache misses are not looked into.

        After `seconds` it returns what it has, and the next call goes on with what is `pending`.
        """
        files, summaries = self._files(period), self._summaries
        summaries.load(files)
        budget = _Budget(seconds, progress)
        # A transcript that keeps growing is read once in a round, or it would hold up the others.
        tried, self._tried = self._tried, {}
        try:
            changed = [path for path in files if not (path in tried or summaries.is_current(path))]
            for path, report in budget.spend_on(changed):
                try:
                    tried[path] = None
                    summaries.update(files[path], path, report)
                except InputError as error:
                    tried[path] = InputError(f"it was skipped: {error.cause}", path)
            unread = {*(changed - tried.keys()), *filter(tried.get, tried)}
            found = self._in_project(
                {path: (files[path], summaries.entry(path)) for path in files if path not in unread}
            )
            missed = [p for p in found if losses and _has_unchecked_turns(found[p][1], period)]
            for path, report in budget.spend_on(missed):
                summaries.find_losses(files[path], path, report)
        finally:
            summaries.save()
        self._tried = tried if budget.pending else {}
        problems = [*filter(None, tried.values())]
        problems += [error for path, (_, one) in found.items() for error in _problems(path, one)]
        return Spending(period, tuple(_items(found, period)), tuple(problems), budget.pending)

    def _in_project(self, found: _Found) -> _Found:
        """Folder names collide, so only a session's working directory says where it belongs."""
        if self._project is None:
            return found
        roots = project_roots(self._project, self._env)

        def belongs(path: str) -> bool:
            cwd = _session_facts(found, path).cwd
            return cwd is None or any(is_inside(cwd, root) for root in roots)

        return {path: found[path] for path in found if belongs(path)}

    def _files(self, period: Period) -> dict[str, Client]:
        """The transcripts that may hold replies of the period, last written first."""
        files = {
            path: client
            for client in self._clients
            for path in client.summaries.transcripts(self._env, self._project)
        }
        if self._project is None:
            self._summaries.forget_deleted(files)
        written = {path: now[0] / 1e9 for path in files if (now := stamp(path))}
        recent = (path for path in written if written[path] > period.start - _CLOCK_SLACK)
        return {path: files[path] for path in sorted(recent, key=lambda path: -written[path])}


def session_title(session: Spending) -> str:
    """The title of the one session that this spending belongs to."""
    first = min(session.conversations, key=lambda one: one.facts.parent is not None)
    facts = None if first.facts.parent else first.facts
    return client_by_id(first.client).summaries.title(first.session, facts) or first.session_id


class _Budget:
    """The time that one reading may take. At least one transcript is always worked on."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self.pending = 0
        self._deadline, self._progress = time.monotonic() + seconds, progress
        self._started = False

    def spend_on(self, paths: list[str]) -> Iterator[tuple[str, Progress]]:
        """The paths that there is time for, each with a `Progress` for the work on it."""
        for done, path in enumerate(paths):
            if self._started and time.monotonic() > self._deadline:
                self.pending += len(paths) - done
                return
            self._started = True
            self._progress(done, len(paths))
            yield path, partial(self._report, done, len(paths))

    def _report(self, done: int, total: int, _done_within: int, _total_within: int) -> None:
        self._progress(done, total)


def _session_facts(found: _Found, path: str) -> TranscriptFacts:
    """The facts of a transcript's session, or its own if the session was not found."""
    return found.get(found[path][1].facts.parent or path, found[path])[1].facts


def _has_unchecked_turns(entry: TranscriptEntry, period: Period) -> bool:
    turns, start, end = set(entry.unchecked), period.start, period.end
    return bool(turns) and any(c.turn in turns and start <= c.time < end for c in entry.charges)


def _problems(path: str, entry: TranscriptEntry) -> Iterator[InputError]:
    facts = entry.facts
    if count := facts.malformed_lines:
        others = f", as were {count - 1:,} more" if count > 1 else ""
        cause = f"this line is malformed and was skipped{others}"
        yield InputError(cause, path, facts.first_malformed_line)
    if facts.stopped:
        yield InputError(f"only part of it was read: {facts.stopped}", path)


def _items(found: _Found, period: Period) -> Iterator[Item]:
    """Each reply counts in the transcript that it was first written to."""

    def age(path: str) -> tuple[bool, bool, float, str]:
        facts = found[path][1].facts
        return facts.parent is not None, facts.forked, facts.created or 0, path

    seen: set[str] = set()
    start, end, days = period.start, period.end, _Days()

    def day_and_model(charge: Charge) -> tuple[date, str]:
        return days[charge.time // _QUARTER_HOUR], charge.model

    for path in sorted(found, key=age):
        client, entry = found[path]
        charges = [c for c in entry.charges if start <= c.time < end and c.reply not in seen]
        seen.update([charge.reply for charge in charges])
        project = _session_facts(found, path).cwd or _UNKNOWN_PROJECT
        conversation = Conversation(path, client.id, entry.facts, project)
        for (day, model), group in groupby(charges, day_and_model):
            run = list(group)
            yield Item(conversation, day, model, run, Totals.of(run))


class _Days(dict[float, date]):
    """The local day of each quarter of an hour."""

    def __missing__(self, quarter: float) -> date:
        day = self[quarter] = date.fromtimestamp(quarter * _QUARTER_HOUR)
        return day
