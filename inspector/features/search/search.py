"""The search box's question, asked of a recorded session and the next one together."""

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.search.story import Story, tell
from inspector.features.why.query import WhyQuery
from inspector.features.why.sentence_text import combined_headline, headline
from inspector.features.why.session_history import LayerCache
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import SentenceVerdict
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter


class SearchRequest(Struct, frozen=True, kw_only=True):
    """A sentence from the search box, with what is open."""

    sentence: str
    timeline: Timeline  # what is open
    turn: int
    env: Environment
    options: Options
    project: str | None
    latest: str | None  # the transcript of that project's latest session


class SearchResult(Struct, frozen=True):
    """A sentence's verdicts in a recorded session and in the next one."""

    sentence: str
    headline: str
    verdicts: tuple[SentenceVerdict, ...]  # a recorded session's first
    of_open: SentenceVerdict  # the one on what is open
    story: Story  # of the recorded session, if there is one


class SentenceSearch:
    """Answers the search box.

    Keeps the latest session open between questions. One thread at a time.
    """

    def __init__(self) -> None:
        self._latest: OpenSource | None = None
        self._caches: dict[str, LayerCache] = {}

    def answer(
        self, question: SearchRequest, counter: TokenCounter, progress: Progress = no_progress
    ) -> SearchResult:
        sentence, timeline, options = question.sentence, question.timeline, question.options

        def query(source: str | Timeline, options: Options, turn: int | None) -> WhyQuery:
            cache = None
            if isinstance(source, Timeline) and source.kind.append_only:
                cache = self._caches.get(source.path, {})
                self._caches = {source.path: cache}
            return WhyQuery(source, question.env, counter, options, turn, progress, cache)

        first = query(timeline, options, question.turn or None)
        own = first.sentence(sentence)
        verdicts: tuple[SentenceVerdict, ...] = (own,)
        said = headline(own)
        if timeline.kind.is_prediction and (latest := self._read_latest(question, progress)):
            first = query(latest, replace(options, flags=(), reads=()), None)
            past = first.sentence(sentence)
            verdicts, said = (past, own), combined_headline(past, own, "Your latest session")
        elif not timeline.kind.is_prediction and question.project:
            upcoming = query(question.project, options, None).sentence(sentence)
            label = "This subagent" if timeline.agent else "This session"
            verdicts, said = (own, upcoming), combined_headline(own, upcoming, label)
        return SearchResult(sentence, said, verdicts, own, tell(first, sentence, options, progress))

    def _read_latest(self, question: SearchRequest, progress: Progress) -> Timeline | None:
        if question.latest is None:
            return None
        if self._latest is None or self._latest.path != question.latest:
            self._latest = OpenSource(question.latest, question.env)
        try:
            return self._latest.read(progress)
        except InputError:
            return None  # It was deleted since it was listed.
