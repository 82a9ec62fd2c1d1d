"""The entry point of `why`: questions about the next session or a recorded one."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import LoadedProject
from inspector.features.extensions.report import next_extensions, session_extensions, with_tokens
from inspector.features.extensions.text import is_idle
from inspector.features.why.file_verdicts import FileExplainer
from inspector.features.why.placement import place, place_file
from inspector.features.why.sentence_verdicts import SentenceExplainer, match_in_layer
from inspector.features.why.session_history import LayerCache, SessionHistory
from inspector.model.environment import Environment, Options
from inspector.model.extensions import Extension
from inspector.model.layers import CountedRequest
from inspector.model.parts import FILE_KINDS
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import FileVerdict, SentenceVerdict, Subject, Verdicts
from inspector.providers.catalogue import first_model
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from inspector.util.text.query import TextQuery


class WhyQuery:
    """Answers whether a file or a sentence reaches the model, in one session or the next.

    Use it from one thread at a time.
    """

    def __init__(
        self,
        source: str | Timeline,
        env: Environment,
        counter: TokenCounter,
        options: Options = Options(),
        turn: int | None = None,
        progress: Progress = no_progress,
        cache: LayerCache | None = None,
    ) -> None:
        """`source` is a project's folder, or anything that has been opened."""
        self.env, self._counter, self._options, self._progress = env, counter, options, progress
        self._timeline = None if isinstance(source, str) else source
        self.history: SessionHistory | None = None
        self.folder: str | None
        if isinstance(source, str) or source.kind.is_prediction:
            self.folder = source if isinstance(source, str) else source.path
        else:
            self.history = SessionHistory(source, turn, progress, cache)
            here = source.kind.ran_here and source.cwd and os.path.isdir(source.cwd)
            self.folder = source.cwd if here else None

    @cached_property
    def loaded(self) -> LoadedProject | None:
        """The prediction; for a recorded session, with its model and its reads."""
        if self.folder is None:
            return None
        options = self._options
        if self.history:
            options = replace(
                options,
                client=self.history.timeline.client,
                model=self.history.request.model,
                reads=tuple(self.history.opened),
                client_version=self.history.request.client_version,
            )
        return client_by_id(options.client).load(self.folder, self.env, options)

    @cached_property
    def subject(self) -> Subject:
        history = self.history
        notices = self.loaded.load_result.notices if self.loaded else ()
        import_host = self.loaded.load_result.import_host if self.loaded else None
        if not history:
            return Subject(
                notices=notices,
                client=self._options.client,
                cwd=os.path.realpath(self.folder or ""),
                home=self.env.home,
                import_host=import_host,
            )
        timeline, saved = history.timeline, history.timeline.verdicts
        return Subject(
            client=timeline.client,
            cwd=timeline.cwd,
            home=saved.subject.home if saved else self.env.home,
            import_host=saved.subject.import_host if saved else import_host,
            title=timeline.title,
            turn=None if history.request.provenance == "predicted" else history.turn,
            agent=timeline.agent,
            client_version=history.request.client_version,
            notices=notices,
            partial=not history.shows_start_files,
            on_disk=self.folder is not None,
            saved=timeline.kind.is_saved,
            redacted=timeline.redacted,
        )

    @cached_property
    def _explainer(self) -> FileExplainer:
        return FileExplainer(self.loaded, self.history, lambda: self.extensions)

    @cached_property
    def extensions(self) -> Sequence[Extension]:
        """The skills, hooks and other extensions, as yet uncounted."""
        if self.history:
            return session_extensions(self.history.timeline, self.loaded, self.history.turn)
        return next_extensions(self.loaded, self._options, self._timeline) if self.loaded else ()

    def counted_extensions(self) -> tuple[Extension, ...]:
        return with_tokens(self.extensions, self._counter, self._model, self._progress)

    @cached_property
    def sentences(self) -> SentenceExplainer:
        return SentenceExplainer(self._explainer, self.subject, self._progress)

    @cached_property
    def counted(self) -> CountedRequest:
        if self.history:
            return self._counter.measure(self.history.request, self._progress)
        opened = self._timeline or OpenSource(self.folder or "", self.env, self._options).read()
        return self._counter.measure(opened.turn(), self._progress)

    def files(self, also: Iterable[str] = ()) -> Verdicts:
        """The candidate files and these others, as yet uncounted."""
        if saved := self._timeline and self._timeline.verdicts:
            subject = replace(saved.subject, saved=True, redacted=self.subject.redacted)
            return replace(saved, subject=subject)
        files = self._explainer.candidates()
        listed = {file.path for file in files}
        files += (self._explainer.verdict(path) for path in also if path not in listed)
        walk = self.loaded.load_result.walk if self.loaded else ()
        extensions = tuple(one for one in self.extensions if not is_idle(one))
        return Verdicts(subject=self.subject, files=tuple(files), walk=walk, extensions=extensions)

    def with_counts(self, verdicts: Verdicts) -> Verdicts:
        extensions = with_tokens(verdicts.extensions, self._counter, self._model, self._progress)
        return replace(verdicts, files=tuple(self._counted(verdicts.files)), extensions=extensions)

    def file(self, path: str) -> FileVerdict:
        (verdict,) = self._counted([self._explainer.verdict(path, anywhere=True)])
        is_sent = verdict.status == "sent" and not verdict.found_in
        return placed(verdict, self.counted) if is_sent else verdict

    def sentence(self, text: str) -> SentenceVerdict:
        text_query = TextQuery(text)
        verdict = self.sentences.verdict(text_query)
        if (
            not self.history
            and verdict.status != "sent"
            and verdict.reason in (None, "not-imported")
            and not verdict.extension
        ):
            return self._among_clients_layers(verdict, text_query)
        if verdict.status != "sent" or verdict.unproven:
            return verdict
        return self._placed(verdict, TextQuery(verdict.corrected or text))

    def _placed(self, verdict: SentenceVerdict, text_query: TextQuery) -> SentenceVerdict:
        """At its last place in the request, by preference in the file that the verdict names."""
        if verdict.presence and not verdict.presence.held:
            return verdict
        layers = list(enumerate(self.counted.layers))
        layers.sort(
            key=lambda pair: (pair[1].label.kind in FILE_KINDS, pair[1].file == verdict.file)
        )
        for index, layer in reversed(layers):
            if seen := match_in_layer(layer, text_query):
                within = seen.match.start, seen.match.end
                return replace(verdict, placement=place(self.counted, index, within, seen.quote))
        return verdict

    def _among_clients_layers(
        self, verdict: SentenceVerdict, text_query: TextQuery
    ) -> SentenceVerdict:
        """The next session is likely to have the system prompt, hooks and tools of the last."""
        for layer in self.counted.layers:
            if layer.provenance == "borrowed" and (seen := match_in_layer(layer, text_query)):
                found = SentenceVerdict(
                    subject=self.subject,
                    status="sent",
                    provenance="borrowed",
                    quote=seen.quote,
                    file=verdict.file,
                    line=verdict.line,
                    layer=layer.name,
                    found_in=layer.label.kind,
                )
                return self._placed(found, text_query)
        return verdict

    @property
    def _model(self) -> str:
        model = self._options.model
        if not model and self._timeline:
            model = (self.history.request if self.history else self._timeline.turn()).model
        return first_model(model, self.loaded.load_result.model if self.loaded else None)

    def _counted(self, files: Sequence[FileVerdict]) -> Sequence[FileVerdict]:
        loaded = self.loaded
        if self._counter.count_method == "none":
            return files
        texts = [file.text or (loaded.trimmed_text(file.path) if loaded else "") for file in files]
        counts = self._counter.count(texts, self._model, self._progress) or []
        return [
            replace(file, tokens=count) if text and not (file.same_as or file.tokens) else file
            for file, text, count in zip(files, texts, counts, strict=True)
        ]


def placed(verdict: FileVerdict, counted: CountedRequest) -> FileVerdict:
    """The verdict with the place of its last copy in this request, if that holds one."""
    path = verdict.same_as or verdict.path
    for index, layer in reversed(list(enumerate(counted.layers))):
        if layer.file == path and layer.label.kind in FILE_KINDS:
            return replace(verdict, placement=place_file(counted, index))
    return verdict


def file_verdicts(
    timeline: Timeline,
    env: Environment,
    counter: TokenCounter,
    options: Options = Options(),
    turn: int | None = None,
) -> Verdicts | None:
    """What a snapshot saves. None for a source that has no instruction files."""
    query = WhyQuery(timeline, env, counter, options, turn)
    verdicts = query.with_counts(query.files())
    # A server's arguments often hold a key, and were never part of a request.
    extensions = tuple(
        replace(one, command=None) if one.kind == "mcp-server" else one
        for one in verdicts.extensions
    )
    is_empty = not (verdicts.files or verdicts.walk or extensions)
    return None if is_empty else replace(verdicts, extensions=extensions)
