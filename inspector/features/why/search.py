"""A sentence put to a recorded session and to the next one together."""

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.why.query import Inquiry
from inspector.features.why.sentence_text import alone, together
from inspector.features.why.session_history import LayerCache
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import SentenceVerdict
from inspector.sources.open_source import Workspace
from inspector.tokens.counter import Meter


class Question(Struct, frozen=True, kw_only=True):
    sentence: str
    timeline: Timeline  # what is open
    turn: int
    host: Host
    options: Options
    project: str | None
    latest: str | None  # the transcript of that project's latest session


class Answer(Struct, frozen=True):
    sentence: str
    headline: str
    verdicts: tuple[SentenceVerdict, ...]  # a recorded session's first
    of_open: SentenceVerdict  # the one on what is open


class SentenceSearch:
    """Keeps the latest session open between questions. One thread at a time."""

    def __init__(self) -> None:
        self._latest: Workspace | None = None
        self._caches: dict[str, LayerCache] = {}

    def answer(self, question: Question, meter: Meter, progress: Progress = no_progress) -> Answer:
        def ask(source: str | Timeline, options: Options, turn: int | None) -> SentenceVerdict:
            cache = None
            if isinstance(source, Timeline) and source.kind == "transcript":
                cache = self._caches.get(source.path, {})
                self._caches = {source.path: cache}
            inquiry = Inquiry(source, question.host, meter, options, turn, progress, cache)
            return inquiry.sentence(question.sentence)

        timeline, options = question.timeline, question.options
        own = ask(timeline, options, question.turn or None)
        if timeline.kind == "project" and (latest := self._read_latest(question, progress)):
            past = ask(latest, replace(options, flags=(), reads=()), None)
            return Answer(
                question.sentence, together(past, own, "Your latest session"), (past, own), own
            )
        if timeline.kind != "project" and question.project:
            upcoming = ask(question.project, options, None)
            label = "This subagent" if timeline.agent else "This session"
            return Answer(question.sentence, together(own, upcoming, label), (own, upcoming), own)
        return Answer(question.sentence, alone(own), (own,), own)

    def _read_latest(self, question: Question, progress: Progress) -> Timeline | None:
        if question.latest is None:
            return None
        if self._latest is None or self._latest.path != question.latest:
            self._latest = Workspace(question.latest, question.host)
        try:
            return self._latest.read(progress)
        except InputError:
            return None  # It was deleted since it was listed.
