"""A sentence's verdict: from the record if there is one, and from the files that hold it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from inspector.features.why.file_search import FileSearch, Hit
from inspector.features.why.file_verdicts import FileExplainer
from inspector.features.why.in_extensions import ARRIVES_AS, in_extension
from inspector.features.why.session_history import SessionHistory, TurnRange
from inspector.model.layers import Layer
from inspector.model.parts import FILE_KINDS, Part, Tier
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import FileVerdict, SentenceVerdict, SimilarPassage, Subject
from inspector.util.text.query import LONGEST_QUOTATION, TextMatch, TextQuery
from inspector.util.text.similarity import Similarity
from inspector.util.text.words import sentence_around

_LEAST_SIMILARITY = 0.5
_RANKS = {"sent": 0, "waiting": 1, "never": 2, "not-found": 3}
_JSON_ESCAPE = re.compile(r"(\\\\)|\\[nrt]")
_JSON_LITERAL = re.compile(r'\\(["\\])')
_JSON_LINE = re.compile(r'^\{"', re.MULTILINE)
_JSON_QUOTE = re.compile(r'(?<!\\)"')


class LayerMatch(NamedTuple):
    """A place where a layer holds a sentence."""

    layer: Layer
    match: TextMatch

    @property
    def quote(self) -> str:
        text = _searchable(self.layer)
        start, end = sentence_around(text, self.match.start, self.match.end)
        for mark in _JSON_QUOTE.finditer(text, start, end) if _is_json(self.layer) else ():
            if mark.end() <= self.match.start:
                start = mark.end()
            elif mark.start() >= self.match.end:
                end = mark.start()
                break
        quote = text[start:end]
        return _JSON_LITERAL.sub(r"\1", quote) if _is_json(self.layer) else quote


def match_in_layer(layer: Layer, text_query: TextQuery, lenient: bool = False) -> LayerMatch | None:
    match = next(text_query.matches(_searchable(layer), lenient), None)
    return LayerMatch(layer, match) if match else None


def _is_json(layer: Layer) -> bool:
    if layer.label.kind == "tool-result":
        return bool(_JSON_LINE.search(layer.text or ""))
    return layer.tier == "tools" or layer.label.kind == "tool-call"


def _searchable(layer: Layer) -> str:
    """Tools, calls and some results are JSON, whose line breaks would cling to the next word."""
    if _is_json(layer):
        return _JSON_ESCAPE.sub(lambda found: found[1] or " \n", layer.text or "")
    return layer.text or ""


class SentenceExplainer:
    """Gives a sentence its verdict."""

    def __init__(
        self, files: FileExplainer, subject: Subject, progress: Progress = no_progress
    ) -> None:
        self._files = files
        self._record = files.history
        self._subject = subject
        self._sources: dict[str, FileVerdict] = {}
        self._search = FileSearch(files.loaded, progress) if files.loaded else None

    def verdict(self, text_query: TextQuery) -> SentenceVerdict:
        history = self._record
        if history and (turn_ranges := layers_holding(history, text_query)):
            return self._sent(history, turn_ranges, text_query)
        if printed := self._lost_from_hook(text_query):
            return printed
        on_disk = self._on_disk(text_query)
        # Words that a file holds exactly are no misquote of other words.
        if history and not (on_disk and on_disk[0].exact):
            meant = on_disk[0].matched if on_disk else _misquoted(history, text_query)
            if meant and (turn_ranges := layers_holding(history, corrected := TextQuery(meant))):
                return replace(self._sent(history, turn_ranges, corrected), corrected=meant)
        if on_disk:
            verdict = on_disk[1]
            similar = self._similar(text_query, False) if verdict.reason == "added-later" else None
            hidden = bool(history and any(one.has_remainder for one in history.timeline.requests))
            return replace(verdict, similar=similar, unproven=verdict.unproven or hidden)
        return SentenceVerdict(
            subject=self._subject,
            status="not-found",
            provenance=history.request.provenance if history else "predicted",
            unproven=bool(history and (history.timeline.redacted or history.has_gaps())),
            similar=self._similar(text_query, True),
        )

    def every_hit(self, text_query: TextQuery) -> list[Hit]:
        return list(self._search.every_hit(text_query)) if self._search else []

    def of_hit(self, hit: Hit) -> SentenceVerdict:
        """The verdict on one place in a file, if no request holds that place."""
        if hit.path not in self._sources:
            self._sources[hit.path] = self._files.verdict(hit.path)
        return self._from_file(hit, self._sources[hit.path])

    def _sent(
        self,
        history: SessionHistory,
        turn_ranges: list[TurnRange[LayerMatch]],
        text_query: TextQuery,
    ) -> SentenceVerdict:
        in_files = [
            turn_range
            for turn_range in turn_ranges
            if turn_range.item.layer.label.kind in FILE_KINDS
        ]
        chosen = (in_files or turn_ranges)[0]
        layer = chosen.item.layer
        presence = replace(
            history.presence(in_files or turn_ranges), first_turn=turn_ranges[0].first_turn
        )
        remaining = (
            turn_range.item.layer.label.kind
            for turn_range in turn_ranges
            if turn_range.lost_turn is None
        )
        verdict = SentenceVerdict(
            subject=self._subject,
            status="sent",
            provenance=layer.provenance,
            quote=chosen.item.quote,
            file=layer.file,
            layer=layer.name,
            found_in=layer.label.kind,
            presence=presence,
            remains_in=None if presence.held else next(remaining, None),
            layer_turn=chosen.first_turn,
        )
        if in_files and layer.file:
            hits = self._search.hits_in(layer.file, text_query) if self._search else ()
            hit = next((hit for hit in hits if hit.exact and not hit.dropped), None)
            source = self._files.verdict(layer.file)
            return replace(
                verdict,
                line=hit.line if hit else None,
                source=source,
                outdated=not hit and source.change is not None and not source.change.unsaved,
            )
        if (on_disk := self._on_disk(text_query)) and on_disk[0].exact:
            found = on_disk[1]
            # A message that shares a few words with a file's sentence says nothing of it.
            is_chat = layer.label.kind in ("message", "thinking", "tool-call")
            if is_chat and not match_in_layer(
                layer, TextQuery(on_disk[0].quote[:LONGEST_QUOTATION])
            ):
                return verdict
            own_kinds = ARRIVES_AS.get(found.extension.kind, ()) if found.extension else ()
            return replace(
                verdict,
                file=found.file,
                line=found.line,
                source=found.source,
                extension=found.extension,
                reason=None if layer.label.kind in own_kinds else found.reason,
            )
        return verdict

    def _on_disk(self, text_query: TextQuery) -> tuple[Hit, SentenceVerdict] | None:
        """The best place on disk that holds the sentence: an exact match in a sent file."""
        best: tuple[tuple[bool, int], Hit, SentenceVerdict] | None = None
        for hit in self._search.hits(text_query) if self._search else ():
            verdict = self.of_hit(hit)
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
        if source.extension:
            return in_extension(verdict, hit, source)
        if source.status == "never":
            return verdict
        if hit.dropped and source.reason != "already-read":
            return replace(verdict, status="never", reason=hit.dropped)
        if source.status == "waiting" or not self._record or source.unproven:
            return verdict
        if source.found_in:
            return replace(verdict, status="never")
        if source.change and not source.change.unsaved:
            return replace(verdict, status="never", reason="added-later")
        cut = "memory-cut" if source.kind == "memory" else "file-cut"
        return replace(verdict, status="never", reason=cut if source.cut else "not-recorded")

    def _lost_from_hook(self, text_query: TextQuery) -> SentenceVerdict | None:
        """The verdict on text that a hook printed, and that did not reach the model."""
        history = self._record
        support = history and history.timeline.kind.append_only and history.client.extensions
        if not (history and support):
            return None
        for hook, output in support.lost_hook_output(history.timeline.path):
            if match := next(text_query.matches(output), None):
                start, end = sentence_around(output, match.start, match.end)
                return SentenceVerdict(
                    subject=self._subject,
                    status="never",
                    provenance="recorded",
                    quote=output[start:end],
                    reason=hook.reason,
                    extension=hook,
                )
        return None

    def _similar(self, text_query: TextQuery, on_disk: bool) -> SimilarPassage | None:
        similarity = Similarity(text_query.text)
        best = (
            self._search.most_similar(similarity, _LEAST_SIMILARITY)
            if self._search and on_disk
            else None
        )
        for layer in _instructing(self._record) if self._record else ():
            text = layer.span.content or _searchable(layer)
            found = similarity.best_in(text, _LEAST_SIMILARITY)
            if found and (best is None or found.score > best[0]):
                passage = text[found.start : found.end]
                best = found.score, SimilarPassage(text=passage, file=layer.file, layer=layer.name)
        return best[1] if best else None


def layers_holding(history: SessionHistory, text_query: TextQuery) -> list[TurnRange[LayerMatch]]:
    def pick(part: Part, tier: Tier, turn: int) -> Iterator[LayerMatch]:
        if part.may_contain(text_query.prefilter_terms):
            layers = history.layers(part, tier, turn)
            yield from filter(None, (match_in_layer(layer, text_query) for layer in layers))

    return history.turn_ranges(pick)


def _instructing(history: SessionHistory) -> Iterator[Layer]:
    """Every copy of a file, and the first request: little enough to be read whole."""
    yield from (
        turn_range.item for turn_ranges in history.copies.values() for turn_range in turn_ranges
    )
    for turn, tier, _, part in history.timeline.arrivals():
        if turn > 1:
            return
        yield from history.layers(part, tier, turn)


def _misquoted(history: SessionHistory, text_query: TextQuery) -> str | None:
    for layer in _instructing(history):
        if found := match_in_layer(layer, text_query, lenient=True):
            return _searchable(layer)[found.match.start : found.match.end]
    return None
