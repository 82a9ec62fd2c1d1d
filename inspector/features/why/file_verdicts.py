"""Each file's verdict: the prediction and, where there is one, the record that overrules it."""

import os
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from inspector.clients.claude_code.loader.load import Inspection
from inspector.clients.claude_code.telltales import (
    AGENTS_WITHOUT_FILES,
    OUTPUT_STYLES,
    file_kind,
    unquoted,
)
from inspector.features.why.file_changes import change_since, saved_since
from inspector.features.why.session_history import FILE_KINDS, Record, Stay
from inspector.model.layers import Layer
from inspector.model.load_result import SentFile, SkippedFile
from inspector.model.parts import Part, Tier
from inspector.model.verdicts import Absence, FileVerdict, Status
from inspector.util.text.query import telltales_of

_SHORTEST_CARRIED = 20  # characters; less could be anywhere by chance


class FileJudge:
    """With no `inspection` the folder is not on this machine; with no `record`, nothing has run."""

    def __init__(self, inspection: Inspection | None, record: Record | None) -> None:
        self.inspection = inspection
        self.record = record

    def candidates(self) -> list[FileVerdict]:
        """Those that were or will be sent, in order; then the others."""
        known: dict[str, SentFile | SkippedFile] = {}
        if self.inspection:
            trace = self.inspection.trace
            known |= {file.path: file for file in (*trace.start, *trace.after_reads)}
            known |= {file.path: file for file in trace.skipped if not file.prose}
        paths = dict.fromkeys((*(self.record.copies if self.record else ()), *known))
        return [self._judged(known[p]) if p in known else self.verdict(p) for p in paths]

    def verdict(self, path: str, anywhere: bool = False) -> FileVerdict:
        """For any path. `anywhere` also seeks its text in layers that are no instruction files."""
        if self.inspection:
            return self._judged(self.inspection.explain(path), anywhere)
        record = self.record
        if not record or path not in record.copies:
            unproven = not (record and record.shows_start_files)
            absent = FileVerdict(path=path, kind="project", status="never", unproven=unproven)
            return replace(absent, provenance=record.snapshot.provenance) if record else absent
        kind = file_kind(record.copies[path][0].item.label)
        return _as_recorded(FileVerdict(path=path, kind=kind, status="sent"), record)

    @cached_property
    def _uses(self) -> dict[str, str]:
        return dict(self.inspection.on_use()) if self.inspection else {}

    def _use_of(self, file: SkippedFile) -> str | None:
        if file.reason != "not-imported" or file.missing:
            return None
        is_style = os.path.basename(os.path.dirname(file.path)) == OUTPUT_STYLES
        return "output style" if is_style else self._uses.get(file.path)

    def _judged(self, file: SentFile | SkippedFile, anywhere: bool = False) -> FileVerdict:
        predicted, record = self._predicted(file), self.record
        if not record or not self.inspection:
            return predicted
        predicted = replace(predicted, opened_turn=record.opened.get(file.path))
        if file.path in record.copies:
            return self._sent(predicted, record, self.inspection)
        if predicted.same_as:
            other = self.verdict(predicted.same_as)
            shared = {"path": file.path, "same_as": other.path, "skipped": predicted.skipped}
            return replace(other, text=None, **shared)
        if (anywhere or predicted.opened_turn) and (stays := self._carriers(predicted, record)):
            return replace(
                self._absent(predicted, record),
                status="sent",
                provenance=stays[0].item.provenance,
                carrier=stays[0].item.label.kind,
                presence=record.presence(stays),
                unproven=False,
            )
        return self._absent(predicted, record)

    def _predicted(self, file: SentFile | SkippedFile) -> FileVerdict:
        verdict = FileVerdict(
            path=file.path, kind=file.kind, status="sent", importer=file.importer, line=file.line
        )
        if isinstance(file, SentFile):
            expected = replace(file, text="")
            return self._with_losses(
                replace(verdict, expected=expected, text=file.text, cut=file.cut)
            )
        if use := self._use_of(file):
            return replace(verdict, status="waiting", skipped=file, use=use)
        same_as = file.other if file.reason == "duplicate" else None
        return replace(verdict, status=_status(file), skipped=file, same_as=same_as)

    def _with_losses(self, verdict: FileVerdict) -> FileVerdict:
        text = verdict.text or ""
        suspect = verdict.cut or "\ufffd" in text or "\0" in text
        marked = self.inspection.marked(verdict.path) if suspect and self.inspection else None
        dropped = marked.dropped if marked else ()
        return replace(
            verdict,
            cut_line=next((one.first_line for one in dropped if one.reason.endswith("-cut")), None),
            garbled=any(one.reason == "garbled" for one in dropped),
        )

    def _sent(self, predicted: FileVerdict, record: Record, inspection: Inspection) -> FileVerdict:
        skipped, stays = predicted.skipped, record.copies[predicted.path]
        change = change_since(predicted, record, inspection)
        verdict = replace(_as_recorded(predicted, record), change=change, same_as=None)
        if verdict.cut and not change and (marked := inspection.marked(verdict.path)):
            verdict = replace(verdict, cut_line=_first_lost_line(marked.source, verdict.text or ""))
        if not skipped or skipped.waiting:
            return verdict  # The client has more triggers than the reads that a record lists.
        emptied = change and (change.deleted or skipped.reason == "empty")
        return replace(
            verdict,
            kind=verdict.kind if skipped.importer else file_kind(stays[0].item.label),
            unpredicted=not emptied and skipped.reason not in ("already-read", "duplicate"),
        )

    def _absent(self, predicted: FileVerdict, record: Record) -> FileVerdict:
        if not record.shows_start_files and not predicted.read:
            return replace(predicted, unproven=predicted.status != "not-found")
        proven = replace(predicted, provenance=record.snapshot.provenance)
        if predicted.skipped:
            # Only the record can say that something was sent.
            return replace(proven, status="never") if proven.status == "sent" else proven
        absence = self._absence(predicted, record)
        waits = predicted.read and absence == "added-later"
        return replace(
            proven, status="waiting" if waits else "never", absence=absence, text=None, cut=False
        )

    def _absence(self, predicted: FileVerdict, record: Record) -> Absence:
        agent = None if predicted.read else record.timeline.agent
        if agent in AGENTS_WITHOUT_FILES:
            return "not-given"
        turn = record.opened.get(predicted.read or "", record.last_load)
        loaded = record.time_of(turn)
        if loaded and any(saved_since(path, loaded) for path in self._route(predicted)):
            return "added-later"
        return "not-given" if agent else "not-recorded"

    def _route(self, verdict: FileVerdict) -> Iterator[str]:
        """The file, and each importer that has changed or was not sent either."""
        yield verdict.path
        if verdict.importer:
            importer = self.verdict(verdict.importer)
            if importer.change or importer.absence == "added-later":
                yield from self._route(importer)

    def _carriers(self, verdict: FileVerdict, record: Record) -> list[Stay[Layer]]:
        """The other layers that hold every line of the file."""
        text = (self.inspection.text(verdict.path) if self.inspection else None) or ""
        # A skill's or command's arguments are filled in where it has a `$`.
        lines = {line.strip() for line in text.splitlines() if not (verdict.use and "$" in line)}
        if sum(map(len, lines)) < (1 if verdict.opened_turn else _SHORTEST_CARRIED):
            return []
        telltales = telltales_of(max(sorted(lines), key=len))

        def pick(part: Part, tier: Tier, turn: int) -> Iterator[Layer]:
            for layer in record.layers(part, tier, turn) if part.may_hold(telltales) else ():
                held = layer.text or ""
                if layer.label.kind not in FILE_KINDS and all(line in held for line in lines):
                    yield layer

        return record.stays(pick)


def _status(file: SkippedFile) -> Status:
    if file.reason in ("duplicate", "already-read"):
        return "sent"
    if file.missing and not file.importer:
        return "not-found"
    return "waiting" if file.waiting else "never"


def _as_recorded(verdict: FileVerdict, record: Record) -> FileVerdict:
    stays = record.copies[verdict.path]
    latest = stays[-1].item
    return replace(
        verdict,
        status="sent",
        provenance=latest.provenance,
        text=None if latest.span.withheld else latest.span.content,
        cut=latest.span.cut,
        cut_line=None,
        garbled=verdict.garbled and "\ufffd" in (latest.span.content or ""),
        presence=record.presence(stays),
    )


def _first_lost_line(source: str, sent: str) -> int | None:
    """Follows the lines that were sent through the source, which also has those dropped."""
    lines = enumerate(unquoted(source).split("\n"), 1)
    last = None
    for kept in filter(None, map(str.strip, unquoted(sent).split("\n"))):
        last = next(((n, line.rstrip().endswith(kept)) for n, line in lines if kept in line), None)
    return last and last[0] + last[1]
