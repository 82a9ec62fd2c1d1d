"""A sentence's verdict: from the record if there is one, and from the files that hold it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from inspector.features.why.file_search import FileSearch, Hit
from inspector.features.why.file_verdicts import FileJudge
from inspector.features.why.session_history import FILE_KINDS, Record, Stay
from inspector.model.layers import Layer
from inspector.model.parts import Part, Tier
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import FileVerdict, Lookalike, SentenceVerdict, Subject
from inspector.util.text.query import Match, Quotation
from inspector.util.text.similarity import Likeness
from inspector.util.text.words import sentence_around

_LEAST_LIKENESS = 0.5
_RANKS = {"sent": 0, "waiting": 1, "never": 2, "not-found": 3}
# The kinds of layer that show that such a file was used or listed.
_ARRIVES_AS: dict[str | None, tuple[str, ...]] = {
    "skill": ("skills",),
    "command": ("skills", "message"),
    "agent": ("agents", "section"),
    "output style": ("section",),
}
_JSON_ESCAPE = re.compile(r"\\[nrt]")
_JSON_QUOTE = re.compile(r'(?<!\\)"')
_DESCRIPTION = re.compile(r"^description:.*(?:\n[ \t].*)*", re.MULTILINE)
_NAME = re.compile(r"^name:", re.MULTILINE)
_HIDDEN_SKILL = re.compile(r"^disable-model-invocation:\s*true", re.MULTILINE)


class Sighting(NamedTuple):
    layer: Layer
    match: Match

    @property
    def quote(self) -> str:
        text = _searchable(self.layer)
        start, end = sentence_around(text, self.match.start, self.match.end)
        for mark in _JSON_QUOTE.finditer(text, start, end) if _is_json(self.layer) else ():
            if mark.end() <= self.match.start:
                start = mark.end()
            elif mark.start() >= self.match.end:
                return text[start : mark.start()]
        return text[start:end]


def sighting(layer: Layer, quotation: Quotation, lenient: bool = False) -> Sighting | None:
    match = next(quotation.matches(_searchable(layer), lenient), None)
    return Sighting(layer, match) if match else None


def _is_json(layer: Layer) -> bool:
    return layer.tier == "tools" or layer.label.kind == "tool-call"


def _searchable(layer: Layer) -> str:
    """Tools and their calls are shown as JSON, whose line breaks would cling to the next word."""
    if _is_json(layer):
        return _JSON_ESCAPE.sub(" \n", layer.text or "")
    return layer.text or ""


class SentenceJudge:
    def __init__(
        self, files: FileJudge, subject: Subject, progress: Progress = no_progress
    ) -> None:
        self._files = files
        self._record = files.record
        self._subject = subject
        self._search = FileSearch(files.inspection, progress) if files.inspection else None

    def verdict(self, quotation: Quotation) -> SentenceVerdict:
        record = self._record
        if record and (stays := _stays(record, quotation)):
            return self._sent(record, stays, quotation)
        on_disk = self._on_disk(quotation)
        # Words that a file holds exactly are no misquote of other words.
        if record and not (on_disk and on_disk[0].exact):
            meant = on_disk[0].matched if on_disk else _misquoted(record, quotation)
            if meant and (stays := _stays(record, corrected := Quotation(meant))):
                return replace(self._sent(record, stays, corrected), corrected=meant)
        if on_disk:
            verdict = on_disk[1]
            similar = self._similar(quotation, False) if verdict.reason == "added-later" else None
            return replace(verdict, similar=similar)
        return SentenceVerdict(
            subject=self._subject,
            status="not-found",
            provenance=record.snapshot.provenance if record else "predicted",
            unproven=bool(record and (record.timeline.redacted or record.has_gaps())),
            similar=self._similar(quotation, True),
        )

    def _sent(
        self, record: Record, stays: list[Stay[Sighting]], quotation: Quotation
    ) -> SentenceVerdict:
        in_files = [stay for stay in stays if stay.item.layer.label.kind in FILE_KINDS]
        chosen = (in_files or stays)[0]
        layer = chosen.item.layer
        presence = replace(record.presence(in_files or stays), first_turn=stays[0].first_turn)
        remaining = (stay.item.layer.label.kind for stay in stays if stay.lost_turn is None)
        verdict = SentenceVerdict(
            subject=self._subject,
            status="sent",
            provenance=layer.provenance,
            quote=chosen.item.quote,
            file=layer.file,
            layer=layer.name,
            carrier=layer.label.kind,
            presence=presence,
            echo=None if presence.held else next(remaining, None),
            layer_turn=chosen.first_turn,
        )
        if in_files and layer.file:
            hits = self._search.hits_in(layer.file, quotation) if self._search else ()
            hit = next((hit for hit in hits if hit.exact and not hit.dropped), None)
            source = self._files.verdict(layer.file)
            return replace(
                verdict,
                line=hit.line if hit else None,
                source=source,
                outdated=not hit and source.change is not None and not source.change.unsaved,
            )
        if (on_disk := self._on_disk(quotation)) and on_disk[0].exact:
            found = on_disk[1]
            use = found.source.use if found.source else None
            reason = None if layer.label.kind in _ARRIVES_AS.get(use, ()) else found.reason
            return replace(
                verdict, file=found.file, line=found.line, source=found.source, reason=reason
            )
        return verdict

    def _on_disk(self, quotation: Quotation) -> tuple[Hit, SentenceVerdict] | None:
        """Of several places, an exact one that gets furthest."""
        best: tuple[tuple[bool, int], Hit, SentenceVerdict] | None = None
        sources: dict[str, FileVerdict] = {}
        for hit in self._search.hits(quotation) if self._search else ():
            if hit.path not in sources:
                sources[hit.path] = self._files.verdict(hit.path)
            verdict = self._from_file(hit, sources[hit.path])
            rank = (not hit.exact, _RANKS[verdict.status])
            if best is None or rank < best[0]:
                best = rank, hit, verdict
            if rank == (False, 0):
                break
        return best[1:] if best else None

    def _from_file(self, hit: Hit, source: FileVerdict) -> SentenceVerdict:
        """For text that the record, if there is one, does not hold."""
        verdict = SentenceVerdict(
            subject=self._subject,
            status=source.status,
            provenance=source.provenance,
            quote=hit.quote,
            corrected=None if hit.exact else hit.matched,
            file=hit.path,
            line=hit.line,
            reason=source.reason,
            source=source,
            unproven=source.unproven,
        )
        if source.use:
            return self._from_used_file(verdict, hit)
        if source.status == "never":
            return verdict
        if hit.dropped and source.reason != "already-read":
            return replace(verdict, status="never", reason=hit.dropped)
        if source.status == "waiting" or not self._record or source.unproven:
            return verdict
        if source.carrier:
            return replace(verdict, status="never")
        if source.change and not source.change.unsaved:
            return replace(verdict, status="never", reason="added-later")
        cut = "memory-cut" if source.kind == "memory" else "file-cut"
        return replace(verdict, status="never", reason=cut if source.cut else "not-recorded")

    def _from_used_file(self, verdict: SentenceVerdict, hit: Hit) -> SentenceVerdict:
        """Of front matter, only the description reaches the model: in a list, at the start."""
        if hit.dropped == "garbled":
            return replace(verdict, status="never", reason=hit.dropped)
        inspection = self._files.inspection
        marked = inspection.marked(hit.path) if inspection else None
        if hit.dropped != "in-frontmatter" or not (inspection and marked):
            return verdict
        head = marked.source[: marked.dropped[0].end]
        description = _DESCRIPTION.search(head)
        use = verdict.source.use if verdict.source else None
        hidden = use in ("output style", "skill's file") or _HIDDEN_SKILL.search(head)
        if not description or hit.matched not in description[0] or hidden:
            return replace(verdict, status="never", reason=hit.dropped)
        listed = inspection.lists_at_start(hit.path) and (use != "agent" or _NAME.search(head))
        if not listed or (self._record and not verdict.unproven):
            return replace(verdict, status="never", reason="not-listed")
        return replace(
            verdict, status="sent", reason=None, carrier="agents" if use == "agent" else "skills"
        )

    def _similar(self, quotation: Quotation, on_disk: bool) -> Lookalike | None:
        likeness = Likeness(quotation.text)
        best = (
            self._search.most_alike(likeness, _LEAST_LIKENESS) if self._search and on_disk else None
        )
        for layer in _instructing(self._record) if self._record else ():
            text = layer.span.content or _searchable(layer)
            found = likeness.best_in(text, _LEAST_LIKENESS)
            if found and (best is None or found.score > best[0]):
                passage = text[found.start : found.end]
                best = found.score, Lookalike(text=passage, file=layer.file, layer=layer.name)
        return best[1] if best else None


def _stays(record: Record, quotation: Quotation) -> list[Stay[Sighting]]:
    def pick(part: Part, tier: Tier, turn: int) -> Iterator[Sighting]:
        if part.may_hold(quotation.telltales):
            layers = record.layers(part, tier, turn)
            yield from filter(None, (sighting(layer, quotation) for layer in layers))

    return record.stays(pick)


def _instructing(record: Record) -> Iterator[Layer]:
    """Every copy of a file, and the first request: little enough to be read whole."""
    yield from (stay.item for stays in record.copies.values() for stay in stays)
    for turn, tier, _, part in record.timeline.arrivals():
        if turn > 1:
            return
        yield from record.layers(part, tier, turn)


def _misquoted(record: Record, quotation: Quotation) -> str | None:
    for layer in _instructing(record):
        if found := sighting(layer, quotation, lenient=True):
            return _searchable(layer)[found.match.start : found.match.end]
    return None
