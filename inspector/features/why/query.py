"""Questions about what reaches the model, put to the next session or to a recorded one."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from inspector.clients.claude_code.loader.document import trim
from inspector.clients.claude_code.loader.load import Inspection, inspect_project
from inspector.features.files.listing import counting_model
from inspector.features.why.file_verdicts import FileJudge
from inspector.features.why.placement import place
from inspector.features.why.sentence_verdicts import SentenceJudge, sighting
from inspector.features.why.session_history import FILE_KINDS, LayerCache, Record
from inspector.model.environment import Host, Options
from inspector.model.layers import Sandwich
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import FileVerdict, SentenceVerdict, Subject, Verdicts
from inspector.sources.open_source import Workspace
from inspector.tokens.counter import Meter
from inspector.util.text.query import Quotation

_RUN_HERE = ("transcript", "probe", "requests")


class Inquiry:
    """Sees one state of the disk. Use it from one thread at a time."""

    def __init__(
        self,
        source: str | Timeline,
        host: Host,
        meter: Meter,
        options: Options = Options(),
        turn: int | None = None,
        progress: Progress = no_progress,
        cache: LayerCache | None = None,
    ) -> None:
        """`source` is a project's folder, or anything that has been opened."""
        self.host, self._meter, self._options, self._progress = host, meter, options, progress
        self._timeline = None if isinstance(source, str) else source
        self.record: Record | None = None
        self.folder: str | None
        if isinstance(source, str) or source.kind == "project":
            self.folder = source if isinstance(source, str) else source.path
        else:
            self.record = Record(source, turn, progress, cache)
            here = source.kind in _RUN_HERE and source.cwd and os.path.isdir(source.cwd)
            self.folder = source.cwd if here else None

    @cached_property
    def inspection(self) -> Inspection | None:
        """The prediction; for a recorded session, with its model and its reads."""
        if self.folder is None:
            return None
        options = self._options
        if self.record:
            options = replace(
                options, model=self.record.snapshot.model, reads=tuple(self.record.opened)
            )
        return inspect_project(self.folder, self.host, options)

    @cached_property
    def subject(self) -> Subject:
        record = self.record
        if not record:
            return Subject(cwd=os.path.realpath(self.folder or ""), home=self.host.home)
        timeline, saved = record.timeline, record.timeline.verdicts
        return Subject(
            cwd=timeline.cwd,
            home=saved.subject.home if saved else self.host.home,
            title=timeline.title,
            turn=None if record.snapshot.provenance == "predicted" else record.turn,
            agent=timeline.agent,
            client_version=record.snapshot.client_version,
            partial=not record.shows_start_files,
            on_disk=self.folder is not None,
            saved=timeline.kind == "snapshot",
            redacted=timeline.redacted,
        )

    @cached_property
    def _judge(self) -> FileJudge:
        return FileJudge(self.inspection, self.record)

    @cached_property
    def sandwich(self) -> Sandwich:
        if self.record:
            return self._meter.measure(self.record.snapshot, self._progress)
        opened = self._timeline or Workspace(self.folder or "", self.host, self._options).read()
        return self._meter.measure(opened.turn(), self._progress)

    def files(self, also: Iterable[str] = ()) -> Verdicts:
        """The candidate files and these others, as yet uncounted."""
        if saved := self._timeline and self._timeline.verdicts:
            subject = replace(saved.subject, saved=True, redacted=self.subject.redacted)
            return replace(saved, subject=subject)
        files = self._judge.candidates()
        listed = {file.path for file in files}
        files += (self._judge.verdict(path) for path in also if path not in listed)
        walk = self.inspection.trace.walk if self.inspection else ()
        return Verdicts(subject=self.subject, files=tuple(files), walk=walk)

    def counted(self, verdicts: Verdicts) -> Verdicts:
        return replace(verdicts, files=tuple(self._counted(verdicts.files)))

    def file(self, path: str) -> FileVerdict:
        (verdict,) = self._counted([self._judge.verdict(path, anywhere=True)])
        is_sent = verdict.status == "sent" and not verdict.carrier
        return placed(verdict, self.sandwich) if is_sent else verdict

    def sentence(self, text: str) -> SentenceVerdict:
        quotation = Quotation(text)
        verdict = SentenceJudge(self._judge, self.subject, self._progress).verdict(quotation)
        if (
            not self.record
            and verdict.status != "sent"
            and verdict.reason in (None, "not-imported")
        ):
            return self._among_clients_layers(verdict, quotation)
        if verdict.status != "sent" or verdict.unproven:
            return verdict
        return self._placed(verdict, Quotation(verdict.corrected or text))

    def _placed(self, verdict: SentenceVerdict, quotation: Quotation) -> SentenceVerdict:
        """At its last place in the request, by preference in the file that the verdict names."""
        if verdict.presence and not verdict.presence.held:
            return verdict
        layers = list(enumerate(self.sandwich.layers))
        layers.sort(
            key=lambda pair: (pair[1].label.kind in FILE_KINDS, pair[1].file == verdict.file)
        )
        for index, layer in reversed(layers):
            if seen := sighting(layer, quotation):
                within = seen.match.start, seen.match.end
                return replace(verdict, placement=place(self.sandwich, index, within, seen.quote))
        return verdict

    def _among_clients_layers(
        self, verdict: SentenceVerdict, quotation: Quotation
    ) -> SentenceVerdict:
        """The next session is likely to have the system prompt, hooks and tools of the last."""
        for layer in self.sandwich.layers:
            if layer.provenance == "borrowed" and (seen := sighting(layer, quotation)):
                found = SentenceVerdict(
                    subject=self.subject,
                    status="sent",
                    provenance="borrowed",
                    quote=seen.quote,
                    file=verdict.file,
                    line=verdict.line,
                    layer=layer.name,
                    carrier=layer.label.kind,
                )
                return self._placed(found, quotation)
        return verdict

    def _counted(self, files: Sequence[FileVerdict]) -> Sequence[FileVerdict]:
        inspection = self.inspection
        if self._meter.counter == "none":
            return files
        texts = [
            file.text or (trim(inspection.text(file.path) or "") if inspection else "")
            for file in files
        ]
        model = self._options.model
        if not model and self._timeline:
            model = (self.record.snapshot if self.record else self._timeline.turn()).model
        model = counting_model(inspection, model) if inspection else model
        counts = self._meter.count(texts, model or "", self._progress) or []
        return [
            replace(file, tokens=count) if text and not (file.same_as or file.tokens) else file
            for file, text, count in zip(files, texts, counts, strict=True)
        ]


def placed(verdict: FileVerdict, sandwich: Sandwich) -> FileVerdict:
    """With the place of its last copy in this request, if that holds one."""
    path = verdict.same_as or verdict.path
    for index, layer in reversed(list(enumerate(sandwich.layers))):
        if layer.file == path and layer.label.kind in FILE_KINDS:
            return replace(verdict, placement=place(sandwich, index))
    return verdict


def file_verdicts(
    timeline: Timeline,
    host: Host,
    meter: Meter,
    options: Options = Options(),
    turn: int | None = None,
) -> Verdicts | None:
    """What a snapshot saves. None for a source that has no instruction files."""
    inquiry = Inquiry(timeline, host, meter, options, turn)
    verdicts = inquiry.counted(inquiry.files())
    return verdicts if verdicts.files or verdicts.walk else None
