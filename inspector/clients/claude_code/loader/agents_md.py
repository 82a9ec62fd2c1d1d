"""AGENTS.md files, which a built-in plugin of the client adds by rules of its own."""

import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from inspector.clients.claude_code.loader.document import trim
from inspector.clients.claude_code.loader.places import SearchPlaces
from inspector.clients.claude_code.loader.reader import REPEATED, FileReader, FoundFile
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.clients.claude_code.names_and_limits import AGENTS_NAMES, EITHER_MODE
from inspector.model.load_result import SentFile
from inspector.util.filesystem import is_inside

Chain = list[FoundFile]  # a file, then its imports
_SAME_TEXT = SkipReason("duplicate", "text")


class AgentsFiles:
    """Decides which AGENTS.md files a session gets."""

    def __init__(self, reader: FileReader, places: SearchPlaces) -> None:
        self._reader = reader
        self._places = places
        self._shadow: SkipReason | None = None  # what hides every AGENTS.md
        self._paths: set[str] = set()  # of all that the start sent
        self._texts: set[str] = set()  # of the project's own files among those

    def at_start(
        self, claude_files: list[FoundFile], given: list[FoundFile], personal: set[str]
    ) -> list[list[Chain]]:
        """The AGENTS.md files sent at the start, for each folder of the walk.

        `given` are the project's other files, `personal` the paths of managed and user files.
        """
        self._shadow = self._shadow_of(claude_files)
        self._paths = personal | self._paths_of(given)
        self._texts = _texts_of(given)
        seen = self._personal_files()
        stops = [list(self._new(at, False, self._shadow, [], seen)) for at in self._places.folders]
        added = [found for stop in stops for chain in stop for found in chain]
        self._paths |= self._paths_of(added)
        self._texts |= _texts_of(added)
        return stops

    def nested(self, folders: list[str]) -> Iterator[FoundFile]:
        """What a read adds for the folders between the working directory and its file."""
        reader, places = self._reader, self._places
        paths = (os.path.join(folder, name) for folder in folders for name in AGENTS_NAMES)
        present = any(reader.files.state(path) != "absent" for path in paths)
        own = [
            reader.at_each(places.claude_files(at, True)[:-1], set()) if present else []
            for at in folders
        ]
        known = [found for files in own for found in files]
        seen: set[str] = set()
        for folder, files in zip(folders, own, strict=True):
            shadow = self._shadow or self._shadow_of(files)
            for chain in self._new(folder, True, shadow, known, seen):
                yield from chain

    def _new(
        self,
        folder: str,
        on_demand: bool,
        shadow: SkipReason | None,
        known: list[FoundFile],
        seen: set[str],
    ) -> Iterator[Chain]:
        for place in self._places.agents_files(folder, on_demand):
            chain = list(self._reader.at(place, set() if shadow else seen))
            if shadow and chain[0].document:
                yield [_refused(chain[0], shadow)]
            else:
                yield [_refused(found, self._repetition(found, known)) for found in chain]

    def _repetition(self, found: FoundFile, known: list[FoundFile]) -> SkipReason | None:
        if not found.document:
            return None
        if found.path in self._paths or found.path in self._paths_of(known):
            return REPEATED
        text = trim(found.document.text)
        return _SAME_TEXT if text in self._texts or text in _texts_of(known) else None

    def _paths_of(self, files: Iterable[FoundFile]) -> set[str]:
        return {self._reader.sent_as(found) for found in files if found.document}

    def _shadow_of(self, claude_files: Iterable[FoundFile]) -> SkipReason | None:
        if self._reader.configuration.mode.detail != EITHER_MODE:
            return None
        # The nearest is named, as it is the one that a user would think of.
        for found in sorted(claude_files, key=lambda found: -len(found.place.folder)):
            if found.kind in ("project", "ancestor", "local") and self._gives_text(found):
                return SkipReason("agents-md-shadowed", other=found.path)
        return None

    def _personal_files(self) -> set[str]:
        configuration = self._reader.configuration
        folders = (configuration.user_folder, configuration.managed_folder)
        return {os.path.join(folder, "CLAUDE.md") for folder in folders}

    def _gives_text(self, found: FoundFile) -> bool:
        """Whether it would load, were its source on and it not the user's own file."""
        if not found.fault:
            return True
        if self._personal_files() & {found.path, self._reader.files.real(found.path)}:
            return False
        if found.fault.reason != "source-disabled":
            return found.fault is REPEATED
        return not next(self._reader.at(replace(found.place, blocked=None), set())).fault


def _texts_of(files: Iterable[FoundFile]) -> set[str]:
    return {trim(found.document.text) for found in files if found.document}


def _refused(found: FoundFile, fault: SkipReason | None) -> FoundFile:
    return replace(found, fault=fault, document=None) if fault else found


def place_among(sent: list[SentFile], file: SentFile) -> int:
    """An AGENTS.md goes before the first project file of a deeper folder, or else last."""
    folder = _folder_of(file.importer or file.path)
    paths = {other.path for other in sent}
    for index, other in enumerate(sent):
        if other.scope in ("project", "local") and other.importer not in paths:
            theirs = _folder_of(other.importer or other.path)
            if theirs != folder and is_inside(theirs, folder):
                return index
    return len(sent)


def _folder_of(path: str) -> str:
    head, found, _ = path.rpartition(f"{os.sep}.claude{os.sep}")
    return head if found else os.path.dirname(path)
