"""Plays a session through: its start, then each read."""

import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.framing import file_header
from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.agents_md import AgentsFiles, place_among
from inspector.clients.claude_code.loader.document import cut, cut_memory, trim
from inspector.clients.claude_code.loader.load_log import LoadLog
from inspector.clients.claude_code.loader.places import SearchPlaces
from inspector.clients.claude_code.loader.reader import REPEATED, FileReader, FoundFile, SearchPlace
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.model.load_result import SearchStep, SentFile, SkippedFile
from inspector.util.filesystem import forward_slashes, is_inside, parents


def patterns_of(found: FoundFile) -> tuple[str, ...]:
    """The patterns that scope a file.

    `paths:` scopes only the files that a rules folder gives, or that those import.
    """
    in_rules = found.place.kind == "rule"
    return found.document.scoping.patterns if in_rules and found.document else ()


class LoadSimulator:
    """Loads files as a session does: at its start, then after each read."""

    def __init__(self, reader: FileReader) -> None:
        self.reader = reader
        self.configuration = reader.configuration
        self.places = SearchPlaces(self.configuration)
        self.log = LoadLog(reader)
        self.agents = AgentsFiles(reader, self.places)
        self.visited: set[str] = set()  # the folders below the start that a read has opened
        self.refused_reads: dict[str, SkipReason] = {}
        self._read_by_model: set[str] = set()
        # After the start, the client knows a file by the path that it was sent under. The
        # plugin that reads AGENTS.md keeps a list of its own.
        self._given: set[str] = set()
        self._only_at_start: set[str] = set()
        self._given_by_plugin: set[str] = set()
        self._unmatched: list[FoundFile] = []  # the scoped rules that the latest read passed by
        self._unmatched_in: dict[str, list[FoundFile]] = {}  # the same, by the folder of the read

    def start(self) -> None:
        places, configuration, reader = self.places, self.configuration, self.reader
        seen: set[str] = set()
        policy, policy_rules = places.managed()
        self._take(reader.at(policy, seen))
        self._take_managed_text()
        self._take(reader.at_each([policy_rules, *places.user()], seen))
        stops = [reader.at_each(places.claude_files(at), seen) for at in places.folders]
        added = configuration.added_folders if configuration.loads_added_folders else []
        extra = reader.at_each((one for at in added for one in places.claude_files(at)), seen)
        claude_files = [found for stop in stops for found in stop]
        given = [found for found in (*claude_files, *extra) if not patterns_of(found)]
        agents = self.agents.at_start(claude_files, given, self._given)
        chains: list[list[SentFile]] = []
        for stop, agents_files in zip(stops, agents, strict=True):
            self._take(stop)
            for chain in agents_files:
                first = len(self.log.sent)
                self._take(chain)
                chains.append(self.log.sent[first:])
                del self.log.sent[first:]
        self._take(extra)
        for files in filter(None, chains):
            at = place_among(self.log.sent, files[0])
            self.log.sent[at:at] = files
        self._take_memory(seen)
        self._only_at_start = set(self._given)

    def read(self, path: str) -> None:
        configuration, reader, places = self.configuration, self.reader, self.places
        if denial := configuration.filters.denial(path, reader.files.real(path)):
            self.refused_reads[path] = denial
            return
        reader.watch(path)
        allowed = configuration.working_folders
        if not any(is_inside(reader.files.real(path), reader.files.real(at)) for at in allowed):
            return
        succeeds = reader.files.state(path) == "file"
        if succeeds:
            self._read_by_model.add(path)
        if not any(is_inside(path, at) for at in allowed) or self._adds_nothing(path):
            return
        self._unmatched = []
        seen: set[str] = set()
        folders = self.folders_down_to(os.path.dirname(path))
        self.visited.update(folders)
        for place in (places.managed(on_demand=True)[1], places.user(on_demand=True)[1]):
            self._take(self._matching(place, path, seen), path)
        for folder in folders:
            *claude_files, rules = places.claude_files(folder, on_demand=True)
            self._take(reader.at_each(claude_files, seen), path)
            seen_by_plain = set(seen)
            self._take(reader.at(rules, seen_by_plain), path)
            self._take(self._matching(rules, path, seen), path)
            seen |= seen_by_plain
        for place in places.outer_rules():
            self._take(self._matching(place, path, seen), path)
        if succeeds:
            self._take(self.agents.nested(folders), path, by_plugin=True)
            self._unmatched_in[os.path.dirname(path)] = self._unmatched

    def _adds_nothing(self, path: str) -> bool:
        """After a read in the same folder, only a scoped rule that it did not match can be new."""
        unmatched = self._unmatched_in.get(os.path.dirname(path))
        return unmatched is not None and not any(
            self._selects(found, path) and self.reader.sent_as(found) not in self._given
            for found in unmatched
        )

    def _selects(self, found: FoundFile, read: str) -> bool:
        base = self.base_of(found.place)
        below = forward_slashes(read[len(base) :]).lstrip("/")
        return is_inside(read, base) and globs.selects(patterns_of(found), below)

    def folders_down_to(self, folder: str) -> list[str]:
        """The folders from below the working directory down to this one.

        Empty for a folder that was added from outside.
        """
        cwd = self.configuration.cwd
        return parents(folder)[len(parents(cwd)) :] if is_inside(folder, cwd) else []

    def base_of(self, place: SearchPlace) -> str:
        """The folder to which a rule's patterns are relative."""
        return place.folder if place.scope == "project" else self.configuration.cwd

    def _matching(self, place: SearchPlace, read: str, seen: set[str]) -> Iterator[FoundFile]:
        for found in filter(patterns_of, self.reader.at(place, seen)):
            if not self._selects(found, read):
                self._unmatched.append(found)
            else:
                # Having matched, it is as good as a file that no pattern scopes.
                yield replace(found, place=replace(place, kind="project"))

    def _take(
        self, candidates: Iterable[FoundFile], read: str | None = None, by_plugin: bool = False
    ) -> None:
        log = self.log
        given = self._given_by_plugin if by_plugin else self._given
        for found in candidates:
            fault, path = found.fault, self.reader.sent_as(found)
            if found.document and path in given and not self._is_sent_again(path):
                fault = REPEATED
            elif patterns_of(found):
                # It waits for a match, which the survey records.
                if not read:
                    log.step(found, "paths-no-match")
                continue
            elif found.document and (path == read if by_plugin else path in self._read_by_model):
                fault = SkipReason("already-read")
                if by_plugin:
                    given.add(path)
            if fault:
                log.refuse(found, fault)
                log.step(found, fault.reason, read)
            elif found.document:
                whole = found.document.text if read else trim(found.document.text)
                text = self.on_demand_part(found, whole) if read else whole
                log.send(found, text, text != whole, read)
                given.add(path)
                self._only_at_start.discard(path)

    def _is_sent_again(self, path: str) -> bool:
        version = self.configuration.version
        return path in self._only_at_start and not version.follows("sends_start_files_once")

    def on_demand_part(self, found: FoundFile, text: str) -> str:
        if not found.place.path.endswith("AGENTS.md"):
            part = cut(text, self.configuration.on_demand_length)
            cuts = part != text and self.configuration.version.follows("cuts_on_demand")
            return part if cuts else text
        if cut(text, names.NESTED_AGENTS_LENGTH) == text:
            return text

        return cut(text, max(names.NESTED_AGENTS_PREVIEW - len(file_header(found.path, None)), 0))

    def _take_managed_text(self) -> None:
        configuration, path = self.configuration, names.MANAGED_TEXT
        if not (text := trim(configuration.managed_text)):
            return
        if off := configuration.disabled:
            self.log.skip(
                SkippedFile(
                    path=path,
                    kind="managed",
                    reason=off.reason,
                    detail=off.detail,
                    settings=off.settings,
                )
            )
        else:
            self.log.add(SentFile(path=path, kind="managed", scope="managed", text=text))
        outcome = off.reason if off else "sent"
        folder = configuration.managed_folder
        self.log.walk.append(SearchStep(path=path, scope="managed", folder=folder, outcome=outcome))

    def _take_memory(self, seen: set[str]) -> None:
        place = self.places.memory()
        (found,) = self.reader.at(place, seen & {place.path})
        if found.document and found.path not in self._given:
            whole = trim(found.document.text)
            text = cut_memory(whole)
            self.log.send(found, text.replace("\r\n", "\n"), text != whole)
        else:
            self._take([found])
