"""What has been sent so far, and the first reason that fits each path that has not."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from inspector.clients.claude_code.loader.reader import ABSENT, REPEATED, FileReader, FoundFile
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.clients.claude_code.names_and_limits import has_text_ending
from inspector.clients.claude_code.reasons.table import RANK
from inspector.model.load_result import SearchStep, SentFile, SkippedFile


class LoadLog:
    """The files that were sent and skipped so far, in order."""

    def __init__(self, reader: FileReader) -> None:
        self._reader = reader
        self._files = reader.files
        self._ignores_case = reader.files.ignores_case(reader.configuration.cwd)
        self.sent: list[SentFile] = []  # in order; a read may bring a file a second time
        self._sent_as: dict[str, SentFile] = {}
        self._sent_from: dict[str, SentFile] = {}  # by real path
        self.walk: list[SearchStep] = []
        self.failed_imports: list[SkippedFile] = []  # each one, in files sent or waiting
        self._skipped: dict[str, SkippedFile] = {}
        self._by_real: dict[str, str] = {}
        self._repeats: dict[str, SkippedFile] = {}

    def _identity(self, path: str) -> str:
        real = self._files.real(path)
        return real.lower() if self._ignores_case else real

    def is_sent(self, path: str) -> bool:
        return self._identity(path) in self._sent_from

    def sent_file(self, path: str) -> SentFile | None:
        """The file as it was sent, under this path or else under another."""
        return self._sent_as.get(path) or self._sent_from.get(self._identity(path))

    def add(self, file: SentFile) -> None:
        self.sent.append(file)
        self._sent_as.setdefault(file.path, file)
        self._sent_from.setdefault(self._identity(file.path), file)

    def send(self, found: FoundFile, text: str, cut: bool = False, read: str | None = None) -> None:
        file = SentFile(
            path=self._reader.sent_as(found),
            kind=found.kind,
            scope=found.place.scope,
            text=text,
            cut=cut,
            importer=found.importer,
            line=found.via.line if found.via else None,
            read=read,
            spelled=self._reader.spelled(found),
        )
        self.add(file)
        self.step(found, "sent", read)

    def step(self, found: FoundFile, outcome: str, read: str | None = None) -> None:
        place = found.place
        self.walk.append(
            SearchStep(
                path=self._reader.sent_as(found) if outcome == "sent" else found.path,
                scope=place.scope,
                folder=place.folder,
                outcome=outcome,
                importer=found.importer,
                read=read,
            )
        )

    def refuse(self, found: FoundFile, fault: SkipReason) -> None:
        if fault is ABSENT:
            return
        skipped = self.described(found, fault)
        if fault is REPEATED:
            self._repeats.setdefault(found.path, skipped)
            return
        if found.importer:
            self.failed_imports.append(skipped)
        self.skip(skipped)

    def described(self, found: FoundFile, fault: SkipReason) -> SkippedFile:
        missing = self._files.state(found.path) == "absent"
        via = found.via
        return SkippedFile(
            path=found.path,
            kind=found.kind,
            reason=fault.reason,
            importer=found.importer,
            line=via.line if via else None,
            written=via.written + via.cut_off if via else None,
            detail=fault.detail,
            settings=fault.settings,
            other=fault.other,
            missing=missing,
            prose=bool(missing and via and (via.incidental or not _looks_like_file(via.path))),
        )

    def skip(self, skipped: SkippedFile) -> None:
        """Record a skipped file.

        Of two reasons for one path the earlier code stays; a route that would work is kept.
        """
        self._by_real.setdefault(self._identity(skipped.path), skipped.path)
        if known := self._skipped.get(skipped.path):
            first, second = sorted((known, skipped), key=lambda one: (RANK[one.reason], one.prose))
            if second.waiting and not first.waiting and first.reason != "already-read":
                first = replace(first, waiting=True, also=second)
            elif second.importer and not (first.importer or first.also):
                first = replace(first, also=second)
            skipped = first
        self._skipped[skipped.path] = skipped

    def lookup(self, path: str) -> SentFile | SkippedFile | None:
        """What is known of a path, also by another path to the same file."""
        real = self._identity(path)
        known = self._skipped.get(path) or self._repeats.get(path)
        if sent := self.sent_file(path):
            if sent.path == path or (self._ignores_case and sent.path.lower() == path.lower()):
                return sent
            kind = known.kind if known else sent.kind
            return SkippedFile(path=path, kind=kind, reason="duplicate", other=sent.path)
        if path in self._skipped:
            return known
        if real in self._by_real:
            return replace(self._skipped[self._by_real[real]], path=path)
        return None

    def skipped(self) -> list[SkippedFile]:
        paths: Iterable[str] = self._skipped | self._repeats
        return [file for file in map(self.lookup, paths) if isinstance(file, SkippedFile)]


def _looks_like_file(path: str) -> bool:
    """Tells `@docs/style.md` from `@types/node`, `@/components` and `@alice`."""
    if path.startswith(("./", "../", "~/")):
        return True
    ending = os.path.splitext(path)[1].lower()
    if ending.startswith((".md", ".txt", ".rst", ".json", ".yaml", ".yml", ".toml")):
        return "*" not in path or "/" in path
    return "/" in path[1:] and not path.startswith("/") and bool(ending) and has_text_ending(path)
