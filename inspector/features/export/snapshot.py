"""Turns as a snapshot file, written a part at a time."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC

from msgspec import convert, to_builtins
from msgspec.structs import replace

from inspector import __version__
from inspector.features.export.distinct_parts import DistinctParts
from inspector.features.export.encoding import encoded
from inspector.features.export.redaction.requests import Redactor
from inspector.features.export.redaction.verdicts import redacted_verdicts
from inspector.features.export.saved_counts import SavedCounts
from inspector.formats.snapshot import types as saved
from inspector.formats.snapshot.verdicts import Verdicts
from inspector.model.request import Request
from inspector.model.timeline import Progress, Timeline
from inspector.tokens.counter import TokenCounter


class SnapshotFile:
    """A snapshot, ready to be written.

    Counts when it is made. Its chunks are the same each time that they are asked for.
    """

    def __init__(
        self,
        timeline: Timeline,
        turns: Mapping[int, Request],
        distinct: DistinctParts,
        counter: TokenCounter,
        redactor: Redactor | None,
        progress: Progress,
    ) -> None:
        self._timeline = timeline
        self._distinct = distinct
        self._redactor = redactor
        self._counts = SavedCounts(distinct, counter)
        self.turns: list[saved.Turn] = []
        for index, (number, request) in enumerate(turns.items()):

            def advance(done: int, total: int, index: int = index) -> None:
                progress(100 * index + 100 * done // max(total, 1), 100 * len(turns))

            advance(0, 1)
            verified = request.verify() if request.verify else None
            count_method, overhead = self._counts.count(request, advance)
            turn = _turn(number, request, *distinct.turns[index])
            self.turns.append(
                replace(turn, counter=count_method, overhead=overhead, verified=verified)
            )

    def chunks(self, progress: Progress) -> Iterator[bytes]:
        """One JSON object, with a line for each turn, prompt, part and verdict."""
        timeline, redactor = self._timeline, self._redactor
        source = saved.Source(
            title=timeline.title,
            turns=len(timeline.requests),
            cwd=timeline.cwd,
            agent=timeline.agent,
            login=timeline.subscription,
            notices=timeline.notices,
        )
        providers = {turn.provider for turn in self.turns}
        head = {
            "format": saved.FORMAT,
            "version": saved.VERSION if providers - {saved.VERSION_1_PROVIDER} else 1,
            "written_by": __version__,
            "redacted": timeline.redacted or redactor is not None,
            "source": redactor.source(source) if redactor else source,
        }
        yield encoded(to_builtins(head)).removesuffix(b"}")
        yield from _listed("turns", map(redactor.turn, self.turns) if redactor else self.turns)
        yield from _listed("prompts", self._distinct.prompts)
        parts = self._parts(progress)
        yield from _listed("parts", map(redactor.part, parts) if redactor else parts)
        if timeline.verdicts:
            verdicts = convert(timeline.verdicts, Verdicts, from_attributes=True)
            shown = redacted_verdicts(verdicts, redactor.aliases) if redactor else verdicts
            yield b',\n"verdicts":{"subject":' + encoded(to_builtins(shown.subject))
            yield from _listed("files", shown.files)
            yield from _listed("walk", shown.walk)
            if shown.extensions:
                yield from _listed("extensions", shown.extensions)
            yield b"}"
        yield b"}\n"

    def _parts(self, progress: Progress) -> Iterator[saved.Part]:
        for number, (tier, part, _) in enumerate(self._distinct.entries):
            progress(number, len(self._distinct.entries))
            spans = convert(list(part.spans()), list[saved.Span], from_attributes=True)
            counted = tuple(
                replace(span, sizes=span.sizes | self._counts.sizes.get((number, index), {}))
                for index, span in enumerate(spans)
            )
            yield saved.Part(tier=tier, digest=part.digest, spans=counted, body=part.body())


def _listed(name: str, items: Iterable[object]) -> Iterator[bytes]:
    yield f',\n"{name}":['.encode()
    for index, item in enumerate(items):
        yield (b",\n" if index else b"\n") + encoded(to_builtins(item))
    yield b"]"


def _turn(number: int, request: Request, prompt: int, messages: saved.Messages) -> saved.Turn:
    usage = request.usage
    return saved.Turn(
        number=number,
        model=request.model,
        provenance=request.provenance,
        prompt=prompt,
        messages=messages,
        provider=request.provider,
        params=request.params,
        markers=tuple(saved.Marker(path=m.path, value=m.value) for m in request.markers),
        markers_inferred=request.markers_inferred,
        sent_model=request.sent_model,
        time=request.time.astimezone(UTC).isoformat() if request.time else None,
        client=request.client,
        client_version=request.client_version,
        usage=convert(usage, saved.Usage, from_attributes=True) if usage else None,
        reply_id=request.reply_id,
        miss_reason=request.miss_reason,
        compacted=request.compacted,
        results_cleared=request.results_cleared,
        resumed=request.resumed,
        reads=request.reads,
        partial=request.partial,
    )
