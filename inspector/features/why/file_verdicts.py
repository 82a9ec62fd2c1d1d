"""Each file's verdict: the prediction and, where there is one, the record that overrules it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import Client, LoadedProject
from inspector.features.why.file_changes import change_since, saved_since
from inspector.features.why.in_extensions import file_status, most_pressing
from inspector.features.why.session_history import SessionHistory, TurnRange
from inspector.model.extensions import Extension
from inspector.model.layers import Layer
from inspector.model.load_result import SentFile, SkippedFile
from inspector.model.parts import FILE_KINDS, Part, Tier
from inspector.model.verdicts import Absence, FileVerdict, VerdictStatus
from inspector.util.text.query import prefilter_terms_of

_SHORTEST_CARRIED = 20  # characters; less could be anywhere by chance


class FileExplainer:
    """Gives each file its verdict.

    With no `loaded` the folder is not on this machine; with no `history`, nothing has run.
    """

    def __init__(
        self,
        loaded: LoadedProject | None,
        history: SessionHistory | None,
        recorded: Callable[[], Sequence[Extension]] = tuple,
    ) -> None:
        """`recorded` gives the extensions as the session's record shows them."""
        self._recorded = recorded
        self.loaded = loaded
        self.history = history

    def candidates(self) -> list[FileVerdict]:
        """The verdicts on the files that were or will be sent, in order; then the others."""
        known: dict[str, SentFile | SkippedFile] = {}
        if self.loaded:
            load_result = self.loaded.load_result
            known |= {file.path: file for file in (*load_result.start, *load_result.after_reads)}
            known |= {file.path: file for file in load_result.skipped if not file.prose}
        paths = dict.fromkeys((*(self.history.copies if self.history else ()), *known))
        verdicts = (self._judged(known[p]) if p in known else self.verdict(p) for p in paths)
        # A misnamed skill has its row among the extensions.
        return [
            replace(one, extension=None) for one in verdicts if one.presence or not one.extension
        ]

    def verdict(self, path: str, anywhere: bool = False) -> FileVerdict:
        """The verdict for any path.

        `anywhere` also seeks its text in layers that are no instruction files.
        """
        if self.loaded:
            return self._judged(self.loaded.explain(path), anywhere)
        history = self.history
        if not history or path not in history.copies:
            shown = history and history.shows_start_files and not history.client.unrecorded_scopes
            unproven = not shown
            absent = FileVerdict(path=path, kind="project", status="never", unproven=unproven)
            return replace(absent, provenance=history.request.provenance) if history else absent
        kind = history.copies[path][0].item.label.file_kind or "project"
        return _as_recorded(FileVerdict(path=path, kind=kind, status="sent"), history)

    def _judged(self, file: SentFile | SkippedFile, anywhere: bool = False) -> FileVerdict:
        predicted, history = self._predicted(file), self.history
        if not history or not self.loaded:
            return predicted
        predicted = replace(predicted, opened_turn=history.opened.get(file.path))
        if file.path in history.copies:
            return self._sent(predicted, history, self.loaded)
        if predicted.same_as:
            other = self.verdict(predicted.same_as)
            shared = {"path": file.path, "same_as": other.path, "skipped": predicted.skipped}
            return replace(other, text=None, **shared)
        if (anywhere or predicted.opened_turn) and (
            turn_ranges := self._other_layers(predicted, history)
        ):
            return replace(
                self._absent(predicted, history),
                status="sent",
                provenance=turn_ranges[0].item.provenance,
                found_in=turn_ranges[0].item.label.kind,
                presence=history.presence(turn_ranges),
                unproven=False,
            )
        return self._absent(predicted, history)

    def _predicted(self, file: SentFile | SkippedFile) -> FileVerdict:
        verdict = FileVerdict(
            path=file.path, kind=file.kind, status="sent", importer=file.importer, line=file.line
        )
        if isinstance(file, SentFile):
            expected = replace(file, text="")
            return self._with_losses(
                replace(verdict, expected=expected, text=file.text, cut=file.cut)
            )
        if extension := self._extension(file):
            return replace(verdict, status=file_status(extension), extension=extension)
        same_as = file.other if file.reason == "duplicate" else None
        return replace(verdict, status=_status(file), skipped=file, same_as=same_as)

    def _extension(self, file: SkippedFile) -> Extension | None:
        """What a file defines, unless it is also meant as instructions."""
        loaded = self.loaded
        if not (loaded and loaded.extensions) or file.importer or file.waiting:
            return None
        found = loaded.extensions.at(file.path)
        support = client_by_id(loaded.load_result.client).extensions
        if not (found and support) or found[0].reason == "not-imported" != file.reason:
            return None
        if self.history:
            ids = {one.id for one in found}
            found = [one for one in self._recorded() if one.id in ids] or found
        return most_pressing(found, support)

    def _with_losses(self, verdict: FileVerdict) -> FileVerdict:
        text = verdict.text or ""
        suspect = verdict.cut or "\ufffd" in text or "\0" in text
        marked = self.loaded.marked(verdict.path) if suspect and self.loaded else None
        dropped = marked.dropped if marked else ()
        return replace(
            verdict,
            cut_line=next((one.first_line for one in dropped if one.reason.endswith("-cut")), None),
            garbled=any(one.reason == "garbled" for one in dropped),
        )

    def _sent(
        self, predicted: FileVerdict, history: SessionHistory, loaded: LoadedProject
    ) -> FileVerdict:
        skipped, turn_ranges = predicted.skipped, history.copies[predicted.path]
        change = change_since(predicted, history, loaded)
        verdict = replace(_as_recorded(predicted, history), change=change, same_as=None)
        if verdict.cut and not change and (marked := loaded.marked(verdict.path)):
            verdict = replace(
                verdict,
                cut_line=_first_lost_line(marked.source, verdict.text or "", history.client),
            )
        if not skipped or skipped.waiting:
            return verdict  # The client has more triggers than the reads that a record lists.
        emptied = change and (change.deleted or skipped.reason == "empty")
        return replace(
            verdict,
            kind=verdict.kind
            if skipped.importer
            else turn_ranges[0].item.label.file_kind or "project",
            unpredicted=not emptied and skipped.reason not in ("already-read", "duplicate"),
        )

    def _absent(self, predicted: FileVerdict, history: SessionHistory) -> FileVerdict:
        if predicted.extension:
            return replace(predicted, provenance=predicted.extension.provenance)
        hidden = predicted.expected and predicted.expected.scope in history.client.unrecorded_scopes
        if hidden or not (history.shows_start_files or predicted.read):
            return replace(predicted, unproven=predicted.status != "not-found")
        proven = replace(predicted, provenance=history.request.provenance)
        if predicted.skipped:
            # Only the record can say that something was sent.
            return replace(proven, status="never") if proven.status == "sent" else proven
        absence = self._absence(predicted, history)
        waits = predicted.read and absence == "added-later"
        return replace(
            proven, status="waiting" if waits else "never", absence=absence, text=None, cut=False
        )

    def _absence(self, predicted: FileVerdict, history: SessionHistory) -> Absence:
        agent = None if predicted.read else history.timeline.agent
        if agent in history.client.agents_without_files:
            return "not-given"
        turn = history.opened.get(predicted.read or "", history.last_load)
        loaded = history.time_of(turn)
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

    def _other_layers(
        self, verdict: FileVerdict, history: SessionHistory
    ) -> list[TurnRange[Layer]]:
        """The other layers that hold every line of the file."""
        text = (self.loaded.text(verdict.path) if self.loaded else None) or ""
        # A skill's or command's arguments are filled in where it has a `$`.
        lines = {
            line.strip() for line in text.splitlines() if not (verdict.extension and "$" in line)
        }
        if sum(map(len, lines)) < (1 if verdict.opened_turn else _SHORTEST_CARRIED):
            return []
        prefilter_terms = prefilter_terms_of(max(sorted(lines), key=len))

        def pick(part: Part, tier: Tier, turn: int) -> Iterator[Layer]:
            for layer in (
                history.layers(part, tier, turn) if part.may_contain(prefilter_terms) else ()
            ):
                held = layer.text or ""
                if layer.label.kind not in FILE_KINDS and all(line in held for line in lines):
                    yield layer

        return history.turn_ranges(pick)


def _status(file: SkippedFile) -> VerdictStatus:
    if file.reason in ("duplicate", "already-read"):
        return "sent"
    if file.missing and not file.importer:
        return "not-found"
    return "waiting" if file.waiting else "never"


def _as_recorded(verdict: FileVerdict, history: SessionHistory) -> FileVerdict:
    turn_ranges = history.copies[verdict.path]
    latest = turn_ranges[-1].item
    return replace(
        verdict,
        status="sent",
        provenance=latest.provenance,
        text=None if latest.span.withheld else latest.span.content,
        cut=latest.span.cut,
        cut_line=None,
        garbled=verdict.garbled and "\ufffd" in (latest.span.content or ""),
        presence=history.presence(turn_ranges),
    )


def _first_lost_line(source: str, sent: str, client: Client) -> int | None:
    """Follows the lines that were sent through the source, which also has those dropped."""
    # Line by line, since the form for comparing has no blank lines at its start.
    lines = enumerate((client.comparable(line, "memory") for line in source.split("\n")), 1)
    last = None
    for kept in filter(None, map(str.strip, client.comparable(sent, "memory").split("\n"))):
        last = next(((n, line.rstrip().endswith(kept)) for n, line in lines if kept in line), None)
    return last and last[0] + last[1]
