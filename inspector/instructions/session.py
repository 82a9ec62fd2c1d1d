"""Plays a session through: its start, then each read."""

import os
from collections.abc import Iterable, Iterator

from inspector.dialect import instruction_files as names
from inspector.instructions import globs
from inspector.instructions.configuration import Fault
from inspector.instructions.document import Document, cut, cut_memory, trim
from inspector.instructions.filesystem import forward_slashes, is_inside, parents
from inspector.instructions.ledger import Ledger
from inspector.instructions.places import Places
from inspector.instructions.reader import REPEATED, Found, Place, Reader
from inspector.model.trace import SentFile, SkippedFile, Step


def patterns_of(found: Found) -> tuple[str, ...]:
    """`paths:` scopes only the files that a rules folder gives, or that those import."""
    in_rules = found.place.kind == "rule"
    return found.document.scoping.patterns if in_rules and found.document else ()


class Session:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.configuration = reader.configuration
        self.places = Places(self.configuration)
        self.ledger = Ledger(reader)
        self.shadow: Fault | None = None  # what hides every AGENTS.md
        self.visited: set[str] = set()  # the folders below the start that a read has opened
        self.refused_reads: dict[str, Fault] = {}
        self._read_by_model: set[str] = set()

    def start(self) -> None:
        places, configuration = self.places, self.configuration
        seen: set[str] = set()
        policy, policy_rules = places.managed()
        self._take(self._always_on([policy], seen))
        self._take_managed_text()
        self._take(self._always_on([policy_rules, *places.user()], seen))
        stops = [list(self._always_on(places.claude_files(at), seen)) for at in places.folders]
        added = configuration.added_folders if configuration.loads_added_folders else []
        extra = [found for at in added for found in self._always_on(places.claude_files(at), seen)]
        claude_files = [found for stop in stops for found in stop]
        self.shadow = self._shadow(claude_files)
        given = [found for found in (*claude_files, *extra) if not found.fault]
        texts = {file.text for file in self.ledger.sent.values()}
        texts |= {trim(found.document.text) for found in given if found.document}
        taken = {self.reader.files.real(found.path) for found in given}
        for folder, stop in zip(places.folders, stops, strict=True):
            self._take(stop)
            self._take(self._agents(places.agents_files(folder), self.shadow, taken, texts))
        self._take(extra)
        self._take_memory()

    def read(self, path: str) -> None:
        configuration, files = self.configuration, self.reader.files
        if denial := configuration.denial(path, files.real(path)):
            self.refused_reads[path] = denial
            return
        self.reader.watch(path)
        succeeds = files.state(path) == "file"
        if succeeds:
            self._read_by_model.add(path)
        if not is_inside(path, configuration.cwd):
            return
        places = self.places
        seen: set[str] = set()
        folders = self.folders_down_to(os.path.dirname(path))
        self.visited.update(folders)
        for place in (places.managed(on_demand=True)[1], places.user(on_demand=True)[1]):
            self._take(self._matching(place, path, seen), path)
        for folder in folders:
            *claude_files, rules = places.claude_files(folder, on_demand=True)
            self._take(self._always_on(claude_files, seen), path)
            seen_by_plain = set(seen)
            self._take(self._always_on([rules], seen_by_plain), path)
            self._take(self._matching(rules, path, seen), path)
            seen |= seen_by_plain
        for place in places.outer_rules():
            self._take(self._matching(place, path, seen), path)
        for folder in folders if succeeds else ():
            self._take(self.nested_agents(folder), path)

    def folders_down_to(self, folder: str) -> list[str]:
        return parents(folder)[len(parents(self.configuration.cwd)) :]

    def base_of(self, place: Place) -> str:
        """The folder to which a rule's patterns are relative."""
        return place.folder if place.scope == "project" else self.configuration.cwd

    def nested_agents(self, folder: str) -> Iterator[Found]:
        places = list(self.places.agents_files(folder, on_demand=True))
        if all(self.reader.files.state(place.path) == "absent" for place in places):
            return self._always_on(places, set())
        own = list(self._always_on(self.places.claude_files(folder, on_demand=True)[:-1], set()))
        texts = {trim(found.document.text) for found in own if found.document}
        return self._agents(places, self.shadow or self._shadow(own), set(), texts)

    def _always_on(self, places: Iterable[Place], seen: set[str]) -> Iterator[Found]:
        for place in places:
            yield from self.reader.at(place, seen)

    def _matching(self, place: Place, read: str, seen: set[str]) -> Iterator[Found]:
        relative = forward_slashes(os.path.relpath(read, self.base_of(place)))
        for found in self.reader.at(place, seen):
            if globs.selects(patterns_of(found), relative):
                yield Found(
                    Place(place.path, "project", place.scope, place.folder, on_demand=True),
                    *(found.path, found.kind, found.importer, found.via, None, found.document),
                )

    def _shadow(self, claude_files: Iterable[Found]) -> Fault | None:
        if self.configuration.mode.detail != names.EITHER_MODE:
            return None
        for found in claude_files:
            if found.kind in ("project", "ancestor", "local") and self._gives_text(found):
                return Fault("agents-md-shadowed", other=found.path)
        return None

    def _gives_text(self, found: Found) -> bool:
        """Whether it would load, were its source on."""
        if not found.fault:
            return True
        if found.fault is REPEATED:
            sent = self.ledger.sent.get(self.reader.files.real(found.path))
            return not sent or sent.scope not in ("user", "managed")
        if found.fault.reason != "source-disabled":
            return False
        unblocked = Place(found.path, found.kind, found.place.scope, found.place.folder)
        return not next(self.reader.at(unblocked, set())).fault

    def _agents(
        self, places: Iterable[Place], shadow: Fault | None, seen: set[str], texts: set[str]
    ) -> Iterator[Found]:
        for place in places:
            first, *imports = self.reader.at(place, set(seen))
            fault = shadow if first.document else None
            if first.document and not fault and trim(first.document.text) in texts:
                fault = Fault("duplicate", "text")
            if fault:
                yield Found(place, first.path, first.kind, fault=fault)
                continue
            for found in (first, *imports):
                if found.document:
                    seen.add(self.reader.files.real(found.path))
                yield found

    def _take(self, candidates: Iterable[Found], read: str | None = None) -> None:
        ledger = self.ledger
        for found in candidates:
            fault = found.fault
            if found.document and ledger.is_sent(found.path):
                fault = REPEATED
            elif patterns_of(found):
                # It waits for a match, which the survey records.
                if not read:
                    ledger.step(found, "paths-no-match")
                continue
            elif found.document and found.path in self._read_by_model:
                fault = Fault("already-read")
            if fault:
                ledger.refuse(found, fault)
                ledger.step(found, fault.reason, read)
            elif found.document:
                whole = found.document.text if read else trim(found.document.text)
                text = self.on_demand_part(found, whole) if read else whole
                ledger.send(found, text, text != whole, read)

    def on_demand_part(self, found: Found, text: str) -> str:
        if not found.place.path.endswith("AGENTS.md"):
            return cut(text, self.configuration.on_demand_length)
        fits = cut(text, names.NESTED_AGENTS_LENGTH) == text
        return text if fits else cut(text, names.NESTED_AGENTS_PREVIEW)

    def _take_managed_text(self) -> None:
        configuration, path = self.configuration, names.MANAGED_TEXT
        if not (text := trim(configuration.managed_text)):
            return
        if off := configuration.disabled:
            self.ledger.skip(
                SkippedFile(
                    path=path,
                    kind="managed",
                    reason=off.reason,
                    detail=off.detail,
                    settings=off.settings,
                )
            )
        else:
            self.ledger.sent[path] = SentFile(path=path, kind="managed", scope="managed", text=text)
        outcome = off.reason if off else "sent"
        folder = configuration.managed_folder
        self.ledger.walk.append(Step(path=path, scope="managed", folder=folder, outcome=outcome))

    def _take_memory(self) -> None:
        (found,) = self.reader.at(self.places.memory(), set())
        if isinstance(found.document, Document) and not self.ledger.is_sent(found.path):
            whole = trim(found.document.text)
            text = cut_memory(whole)
            self.ledger.send(found, text.replace("\r\n", "\n"), text != whole)
        else:
            self._take([found])
