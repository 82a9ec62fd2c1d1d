"""Reads one instruction file or rules folder as Claude Code does, with its imports."""

import os
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.loader.document import Document, trim
from inspector.clients.claude_code.loader.markdown import Import
from inspector.clients.claude_code.loader.near_misses import as_markdown, is_clutter
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.clients.claude_code.names_and_limits import (
    DEEPEST_IMPORT,
    LARGEST_FILE,
    has_text_ending,
)
from inspector.model.load_result import Scope
from inspector.model.parts import FileKind
from inspector.util.filesystem import MOST_LINKS, FileSystem, is_inside

ABSENT = SkipReason("absent")
REPEATED = SkipReason("duplicate")


class SearchPlace(Struct, frozen=True):
    """Where the client looks, and on what terms."""

    path: str
    kind: FileKind
    scope: Scope
    folder: str  # the stop of the walk
    blocked: SkipReason | None = None  # what keeps the client from looking at all
    on_demand: bool = False


class FoundFile(Struct, frozen=True):
    """A file that the search came to, with its text or the reason to skip it."""

    place: SearchPlace
    path: str  # its own, even if it is a link
    kind: FileKind
    importer: str | None = None
    via: Import | None = None
    fault: SkipReason | None = None
    document: Document | None = None  # unless it has a fault


class FileReader:
    """Reads the files of a place and follows their imports."""

    def __init__(self, files: FileSystem, configuration: Configuration) -> None:
        self.files = files
        self.configuration = configuration
        self.tried_files: set[str] = set()
        self.tried_folders: set[str] = set()
        self._documents: dict[str, Document | SkipReason] = {}
        self._listings: dict[str, list[tuple[str, SkipReason | None]]] = {}

    def at(self, place: SearchPlace, seen: set[str]) -> Iterator[FoundFile]:
        """Each file of a place, followed by its imports. `seen` gathers the real paths read."""
        if place.kind != "rule":
            yield from self._follow(FoundFile(place, place.path, place.kind), seen, 0)
            return
        if not (listing := self._rules(place.path)):
            yield FoundFile(place, place.path, "rule", fault=ABSENT)
        for path, fault in listing:
            found = FoundFile(place, path, "rule", fault=fault)
            yield from [found] if fault else self._follow(found, seen, 0)

    def at_each(self, places: Iterable[SearchPlace], seen: set[str]) -> list[FoundFile]:
        return [found for place in places for found in self.at(place, seen)]

    def sent_as(self, found: FoundFile) -> str:
        return self.files.real(found.path) if found.kind == "rule" else found.path

    def spelled(self, found: FoundFile) -> str | None:
        """Its stored name, if it opens only because the file system ignores letter case."""
        base = os.path.dirname(found.importer) if found.importer else found.place.folder
        stored = self.files.spelled(found.path, base)
        return None if stored == found.path else stored

    def target(self, importer: str, path: str) -> str:
        """The path that an import names. Escaped spaces at its end do not count."""
        folder = os.path.dirname(self.files.real(importer))
        return self.configuration.absolute(path.rstrip(" "), folder)

    def imports(self, document: Document) -> Iterator[Import]:
        """A document's imports, as the version in use reads them."""
        for via in document.imports:
            whole = via.written.partition("#")[0].replace("\\ ", " ")
            trims = whole == via.path or self.configuration.version.follows(
                "trims_import_punctuation"
            )
            yield via if trims else replace(via, path=whole)

    def document(self, path: str) -> Document | SkipReason:
        self.watch(path)
        match self.files.state(path):
            case "file":
                real = self.files.real(path)
                if real not in self._documents:
                    self._documents[real] = self._read(real)
                return self._documents[real]
            case "absent":
                return ABSENT
            case "broken-link":
                return SkipReason("broken-link", self.files.link_target(path))
            case "unreadable":
                return SkipReason("unreadable", other=self._locked_folder(path))
            case state:
                return SkipReason("not-a-file", state)

    def watch(self, path: str) -> None:
        """Note a path as tried, with each link on the way to its target."""
        for _ in range(MOST_LINKS):
            if path in self.tried_files:
                return
            self.tried_files.add(path)
            folder, name = os.path.split(path)
            real_folder = self.files.real(folder)
            if real_folder != folder:
                self.tried_files.add(folder)
                path = os.path.join(real_folder, name)
            elif target := self.files.link_target(path):
                path = os.path.normpath(os.path.join(folder, target))

    def _read(self, path: str) -> Document | SkipReason:
        try:
            content = self.files.read(path, LARGEST_FILE)
        except OSError:
            return SkipReason("unreadable")
        return SkipReason("too-large") if content is None else Document.decode(content)

    def _locked_folder(self, path: str) -> str:
        while self.files.state(path) == "unreadable" and os.path.dirname(path) != path:
            path = os.path.dirname(path)
        return path

    def _follow(self, found: FoundFile, seen: set[str], depth: int) -> Iterator[FoundFile]:
        self.watch(found.path)
        if not depth and self.files.state(found.path) == "absent":
            yield replace(found, fault=ABSENT)
            return
        real = self.files.real(found.path)
        fault = found.place.blocked or self._refusal(found, real, depth)
        if fault or real in seen:
            yield replace(found, fault=fault or REPEATED)
            return
        document = self._usable(found, real)
        if isinstance(document, SkipReason):
            yield replace(found, fault=document)
            return
        seen.add(real)
        yield replace(found, document=document)
        if found.place.scope != "memory":
            importer = self.sent_as(found)
            for via in self.imports(document):
                if self._is_backslash_slip(real, via):
                    continue
                imported = FoundFile(
                    found.place, self.target(real, via.path), "import", importer, via
                )
                yield from self._follow(imported, seen, depth + 1)

    def _is_backslash_slip(self, importer: str, via: Import) -> bool:
        """`@docs\\a.md` is reported once, for the file that it means, and not also for `docs`."""
        if not via.cut_off or self.files.state(self.target(importer, via.path)) == "file":
            return False
        meant = (via.path + via.cut_off).replace("\\", "/").rstrip(".,:;!?)]}")
        return self.files.state(self.target(importer, meant)) == "file"

    def _refusal(self, found: FoundFile, real: str, depth: int) -> SkipReason | None:
        configuration, scope = self.configuration, found.place.scope
        if depth > DEEPEST_IMPORT:
            return SkipReason("import-too-deep")
        if fault := self.external(found):
            return fault
        if scope in ("managed", "memory"):
            return None
        paths = (found.path, real) if found.kind == "rule" else (found.path,)
        if (fault := configuration.filters.exclusion(*paths)) or scope == "user":
            return fault
        denial = configuration.filters.denial(found.path, real)
        return denial if denial and configuration.version.follows("deny_drops_files") else None

    def external(self, found: FoundFile) -> SkipReason | None:
        """The reason to skip an import or linked rule that leaves the working directory.

        Its `detail` is the project to approve, where approval would help.
        """
        configuration, place = self.configuration, found.place
        real = self.files.real(found.path)
        leaves = not is_inside(real, configuration.cwd)
        if found.importer and (leaves or not is_inside(found.path, configuration.cwd)):
            fault = SkipReason("import-external")
        elif found.kind == "rule" and leaves and real != self._unlinked(found.path, place.folder):
            if self._only_claude_folder_is_linked(found) and not configuration.version.follows(
                "checks_linked_claude_folder"
            ):
                return None
            fault = SkipReason("link-external", other=real)
        else:
            return None
        can_be_approved = not place.on_demand or place.path.endswith("AGENTS.md")
        if place.scope == "user" or (can_be_approved and configuration.approved):
            return None
        if not can_be_approved:
            return fault
        return replace(fault, detail=configuration.key, settings=configuration.state_file)

    def _unlinked(self, path: str, folder: str) -> str:
        """Where a path would really be if no link lay below this folder."""
        return os.path.join(self.files.real(folder), path[len(os.path.join(folder, "")) :])

    def _only_claude_folder_is_linked(self, rule: FoundFile) -> bool:
        claude_folder = os.path.dirname(rule.place.path)
        return self.files.real(rule.path) == self._unlinked(rule.path, claude_folder)

    def _usable(self, found: FoundFile, real: str) -> Document | SkipReason:
        named = real if found.kind == "rule" else found.path
        if self.files.state(found.path) == "file" and not has_text_ending(named):
            return SkipReason("import-not-text", other=named)
        document = self.document(found.path)
        if document is ABSENT:
            return SkipReason("import-missing")
        if isinstance(document, Document) and not trim(document.text):
            return SkipReason("empty", "markup" if trim(document.source) else None)
        return document

    def _rules(self, folder: str) -> list[tuple[str, SkipReason | None]]:
        if folder not in self._listings:
            self._listings[folder] = list(self._list_rules(folder))
        return self._listings[folder]

    def _list_rules(self, top: str) -> Iterator[tuple[str, SkipReason | None]]:
        """Depth first, in the order that the file system lists them."""
        self.watch(top)
        self.tried_folders.add(top)
        if self.files.state(top) in ("absent", "file", "special"):
            return
        visited, pending = set(), [top]
        while pending:
            path = pending.pop()
            state = self.files.state(path)
            if state == "folder":
                if (real := self.files.real(path)) in visited:
                    continue
                visited.add(real)
                self.tried_folders.update((path, real))
                try:
                    names = self.files.entries(path)
                except OSError:
                    yield path, SkipReason("unreadable")
                    continue
                pending += (os.path.join(path, name) for name in reversed(names))
            elif path.endswith(".md") or state in ("broken-link", "unreadable"):
                yield path, None
            elif not is_clutter(path):
                yield path, SkipReason("rule-not-markdown", other=as_markdown(path))
