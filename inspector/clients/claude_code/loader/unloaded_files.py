"""The files that a session has not loaded: those that wait for a read, and their imports."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.document import Document
from inspector.clients.claude_code.loader.reader import ABSENT, REPEATED, FoundFile, SearchPlace
from inspector.clients.claude_code.loader.simulator import LoadSimulator, patterns_of
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.clients.claude_code.reasons.table import RANK
from inspector.model.load_result import SkippedFile
from inspector.util.filesystem import is_inside


class UnloadedFileScan:
    """Finds the files that wait for a read, and those that only unloaded files import."""

    def __init__(self, simulator: LoadSimulator) -> None:
        self._simulator = simulator
        self._reader = simulator.reader
        self._log = simulator.log
        self._folders: set[str] = set()
        self._followed: set[str] = set()
        self.waiting: dict[str, FoundFile] = {}

    def scoped_rules(self) -> None:
        """Record the scoped rules of the folders that the start has visited."""
        places, configuration = self._simulator.places, self._simulator.configuration
        personal = (places.managed(on_demand=True)[1], places.user(on_demand=True)[1])
        for place in (*personal, *places.outer_rules()):
            # Seen without the switch, which stops only the rules that are scoped.
            for found in self._reader.at(replace(place, blocked=None, on_demand=False), set()):
                if patterns_of(found):
                    self._scoped(place, found)
        for folder in configuration.added_folders if configuration.loads_added_folders else ():
            if folder in places.folders or is_inside(folder, configuration.cwd):
                continue
            for found in self._reader.at(places.rules(folder, on_demand=False), set()):
                if patterns_of(found):
                    self._log.refuse(
                        found, SkipReason("outside-project", "--add-dir", other=folder)
                    )

    def _scoped(self, place: SearchPlace, found: FoundFile) -> None:
        if place.blocked:
            if not found.importer or self._log.is_sent(found.importer):
                self._log.refuse(found, place.blocked)
        elif fault := self._reader.external(replace(found, place=place)):
            self._log.refuse(found, fault)
        else:
            self._wait(replace(found, place=place), "paths-no-match")

    def nested(self, folder: str) -> None:
        """What a read in this folder below the start would load."""
        if folder in self._folders:
            return
        self._folders.add(folder)
        simulator = self._simulator
        seen: set[str] = set()
        for place in simulator.places.claude_files(folder, on_demand=True):
            self._consider(self._reader.at(place, seen))
        self._consider(simulator.agents.nested([folder]))

    def _consider(self, candidates: Iterable[FoundFile]) -> None:
        for found in candidates:
            if found.fault is ABSENT:
                continue
            if not found.fault:
                opened = found.place.folder in self._simulator.visited and patterns_of(found)
                self._wait(found, "paths-no-match" if opened else "nested-not-read")
            else:
                self._log.refuse(found, found.fault)

    def _importer_waits(self, found: FoundFile) -> bool:
        return bool(found.importer and not self._log.is_sent(found.importer))

    def _wait(self, found: FoundFile, reason: str) -> None:
        if self._log.is_sent(found.path):
            self._log.refuse(found, REPEATED)
            return
        place, patterns = found.place, patterns_of(found)
        if self._importer_waits(found):
            reason = "importer-skipped"
        skipped = self._log.described(found, self._refused_read(place, reason))
        waiting = not patterns or any(map(globs.can_match, patterns))
        folder = self._simulator.base_of(place)
        self.waiting.setdefault(found.path, found)
        self._log.skip(replace(skipped, waiting=waiting, folder=folder, patterns=patterns))

    def _refused_read(self, place: SearchPlace, reason: str) -> SkipReason:
        """With the deny rule that kept a read in its folder from counting, if one did."""
        for path, denial in self._simulator.refused_reads.items():
            if reason == "nested-not-read" and is_inside(path, place.folder):
                return SkipReason(reason, denial.detail, denial.settings, path)
        return SkipReason(reason)

    def lost_imports(self) -> None:
        """Record the imports of the files that never load."""
        pending = [file for file in self._log.skipped() if _is_named_by_client(file)]
        while pending:
            importer = pending.pop().path
            if importer in self._followed or importer in self.waiting:
                continue
            self._followed.add(importer)
            document = self._reader.document(importer) if os.path.isabs(importer) else None
            for via in self._reader.imports(document) if isinstance(document, Document) else ():
                target = self._reader.target(importer, via.path)
                if self._reader.files.state(target) == "file" and not self._log.is_sent(target):
                    orphan = SkippedFile(
                        path=target,
                        kind="import",
                        reason="importer-skipped",
                        importer=importer,
                        line=via.line,
                        written=via.written,
                    )
                    self._log.skip(orphan)
                    pending.append(orphan)


def _is_named_by_client(file: SkippedFile) -> bool:
    has_imports = file.kind != "memory" and file.reason != "import-not-text"
    return has_imports and RANK["duplicate"] < RANK[file.reason] <= RANK["importer-skipped"]
