"""Predict what a session that starts in a folder is sent, and explain any path."""

import os
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from inspector.dialect import instruction_files as names
from inspector.instructions import near_misses
from inspector.instructions.configuration import Configuration
from inspector.instructions.document import Document, cut_memory, trim
from inspector.instructions.filesystem import Disk, FileSystem, is_inside
from inspector.instructions.guesses import meant_file
from inspector.instructions.ledger import RANK
from inspector.instructions.markdown import SPACES
from inspector.instructions.mentions import mentions
from inspector.instructions.reader import Reader
from inspector.instructions.repository import find_checkout
from inspector.instructions.session import Session
from inspector.instructions.survey import Survey
from inspector.instructions.tree import Tree
from inspector.model.errors import InputError
from inspector.model.host import Host, Options
from inspector.model.trace import MarkedSource, SentFile, SkippedFile, Trace
from inspector.model.watched import Watched

_NO_OPTIONS = Options()
_LISTED_MENTIONS = ("import-in-html", "import-trailing-text")
_ON_USE = {"skills": "skill", "commands": "command", "agents": "agent"}


def load(cwd: str, host: Host, options: Options = _NO_OPTIONS, *, survey: bool = True) -> Trace:
    """Without `survey`, the folders below `cwd` are not searched for files that are not sent."""
    return inspect_project(cwd, host, options, survey=survey).trace


def inspect_project(
    cwd: str,
    host: Host,
    options: Options = _NO_OPTIONS,
    *,
    survey: bool = True,
    files: FileSystem | None = None,
) -> "Inspection":
    disk = files or Disk(host.root)
    given, cwd = cwd, disk.resolve(os.path.abspath(cwd))
    if disk.state(cwd) != "folder":
        raise InputError("it is not a folder that can be read", given)
    checkout = find_checkout(cwd, disk)
    if options.revision is not None:
        from inspector.instructions.revision import Revision

        if not checkout:
            raise InputError("it is not in a git repository, so it has no revisions", given)
        files = Revision(checkout.root, options.revision, host.root)
    files = files or disk
    session = Session(Reader(files, Configuration(cwd, checkout, host, options, files)))
    session.start()
    for path in options.reads:
        session.read(_from_real_cwd(path, os.path.abspath(given), session.configuration))
    return Inspection(session, survey)


def _from_real_cwd(path: str, given: str, configuration: Configuration) -> str:
    """The client knows its start folder by the real path only, however the user came there."""
    path = configuration.absolute(path)
    if is_inside(path, given) and not is_inside(path, configuration.cwd):
        return configuration.cwd + path[len(given) :]
    return path


class Inspection:
    """One prediction, with everything that it read. Use it from one thread at a time."""

    def __init__(self, session: Session, survey: bool) -> None:
        self._session = session
        self._ledger = session.ledger
        self._reader = session.reader
        self.files = session.reader.files
        self.configuration = session.configuration
        self._near_misses = near_misses.NearMisses(self.configuration, self.files)
        self._survey = Survey(session)
        self._survey.scoped_rules()
        if survey:
            self._search()
        self.trace = self._trace(survey)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.files, self.configuration.cwd)

    @property
    def failed_imports(self) -> list[SkippedFile]:
        """Every import that loads nothing, in the files that are sent or waiting."""
        return self._ledger.failed_imports

    def _search(self) -> None:
        configuration = self.configuration
        found = list(self.tree.files(near_misses.NAME_PARTS, near_misses.FOLDER_PARTS))
        for path in found:
            self._survey_around(path)
        for mention in self._mentions.values():
            if mention.reason in _LISTED_MENTIONS or self._ledger.lookup(mention.path):
                self._ledger.skip(mention)
        self._survey.lost_imports()
        personal = configuration.user_folder
        found += (os.path.join(personal, name) for name in sorted(self.files.names(personal)))
        for path in (*found, *self._misplaced()):
            if self._is_near_miss(path) and not self._ledger.lookup(self._as_opened(path)):
                judged = self._mentions.get(path) or self._near_misses.judge(path)
                if judged.reason != "not-imported" and self.files.state(path) == "file":
                    self._reader.watch(path)
                    self._ledger.skip(judged)

    def _is_near_miss(self, path: str) -> bool:
        name = os.path.basename(path)
        return bool(
            name in (*names.RIGHT_NAMES, names.MEMORY_NAME)
            or near_misses.right_name(name)
            or near_misses.other_tool(path)
            or near_misses.owner(path)
            or os.path.join(".claude", "rule", "") in path
        )

    def _as_opened(self, path: str) -> str:
        """`CLAUDE.md` for `claude.md`, where the file system opens the one as the other."""
        folder, name = os.path.split(path)
        for right in names.RIGHT_NAMES:
            if name != right and name.lower() == right.lower():
                opened = os.path.join(folder, right)
                if self.files.state(opened) != "absent" and self.files.spelled(opened) == path:
                    return opened
        return path

    def _survey_around(self, path: str) -> None:
        cwd = self.configuration.cwd
        is_link = os.path.basename(path) == ".claude"
        folder = os.path.dirname(path) if is_link else near_misses.owner(self._as_opened(path))
        if folder and folder != cwd and is_inside(folder, cwd):
            self._survey.nested(folder)

    def _misplaced(self) -> Iterator[str]:
        """Outside the start folder, the places where people put a file in vain."""
        configuration = self.configuration
        home, managed = configuration.host.home, configuration.managed_folder
        added = (*configuration.added_folders, *configuration.permitted_folders)
        for folder in (home, os.path.join(home, ".config", "claude"), managed, *added):
            for name in (*names.PROJECT_NAMES, names.LOCAL_NAME):
                yield os.path.join(folder, name)
        if configuration.key not in self._session.places.folders:
            yield os.path.join(configuration.key, names.LOCAL_NAME)

    @cached_property
    def _mentions(self) -> dict[str, SkippedFile]:
        first: dict[str, SkippedFile] = {}
        for sent in self._ledger.sent.values():
            if sent.scope != "memory" and (document := self.document(sent.path)):
                for mention in mentions(self._reader, sent.path, document):
                    known = first.setdefault(mention.path, mention)
                    if RANK[mention.reason] < RANK[known.reason]:
                        first[mention.path] = mention
        return first

    def mentions(self, path: str) -> Iterator[SkippedFile]:
        """The files that this one names after an `@` without importing them."""
        if document := self.document(path):
            yield from mentions(self._reader, path, document)

    def _trace(self, surveyed: bool) -> Trace:
        configuration, reader = self.configuration, self._reader
        for path in configuration.tried:
            reader.watch(path)
        for folder in self._session.places.folders:
            if not configuration.checkout or is_inside(folder, configuration.checkout.root):
                dot_git = os.path.join(folder, ".git")
                # A `.git` folder changes all the time; only a new one moves the project's root.
                if self.files.state(dot_git) != "folder":
                    reader.watch(dot_git)
        skipped = self._ledger.skipped()
        sent = self._ledger.sent.values()
        return Trace(
            cwd=configuration.cwd,
            home=configuration.host.home,
            start=tuple(file for file in sent if not file.read),
            after_reads=tuple(file for file in sent if file.read),
            skipped=tuple(map(self.with_leads, skipped) if surveyed else skipped),
            model=configuration.model,
            watched=Watched(
                frozenset(reader.tried_files),
                frozenset((*reader.tried_folders, configuration.drop_ins)),
            ),
            walk=tuple(self._ledger.walk),
            ignored_settings=tuple(configuration.ignored),
            surveyed=surveyed,
        )

    def with_leads(self, file: SkippedFile) -> SkippedFile:
        """With what takes a search to find: a read that would load it, or the file meant."""
        if file.also:
            file = replace(file, also=self.with_leads(file.also))
        if file.waiting and file.folder:
            patterns = file.patterns or ("*", *(f"!{name}" for name in names.RIGHT_NAMES))
            return replace(file, trigger=self.tree.first_match(file.folder, patterns))
        if file.missing and file.importer and file.reason != "importer-skipped":
            meant = meant_file(self._reader, self.tree, file)
            return replace(file, other=meant, prose=file.prose and not meant)
        if file.reason == "agents-md-shadowed" and file.other:
            document = self.document(file.other)
            if document and trim(document.text).endswith("AGENTS.md") and len(document.text) < 30:
                return replace(file, detail=trim(document.text))
        return file

    def explain(self, path: str) -> SentFile | SkippedFile:
        """For any path at all. A relative one starts at the start folder."""
        if path != names.MANAGED_TEXT:
            path = self._as_opened(self.configuration.absolute(path))
        # Through a linked folder outside the project, a file is known by its real folder.
        folder, name = os.path.split(path)
        direct = os.path.join(self.files.real(folder), name)
        if not self._ledger.lookup(path):
            self._survey_around(path)
        self._survey.lost_imports()
        known = self._ledger.lookup(path)
        if isinstance(known, SentFile):
            return known
        mention = self._mentions.get(path)
        if mention and (not known or RANK[mention.reason] < RANK[known.reason]):
            return mention
        if known:
            if known.other == direct != path and not is_inside(path, self.configuration.cwd):
                return self.explain(direct)
            return self.with_leads(known)
        return self._in_unreadable_folder(path) or self._near_misses.judge(path)

    def _in_unreadable_folder(self, path: str) -> SkippedFile | None:
        for file in self._ledger.skipped():
            if file.reason == "unreadable" and is_inside(path, file.path):
                return replace(file, path=path, other=file.path)
        return None

    def document(self, path: str) -> Document | None:
        if path == names.MANAGED_TEXT:
            return None
        document = self._reader.document(self.configuration.absolute(path))
        return document if isinstance(document, Document) else None

    def text(self, path: str) -> str | None:
        """Without front matter and comments, but neither trimmed nor cut."""
        if path == names.MANAGED_TEXT:
            return self.configuration.managed_text
        document = self.document(path)
        return document.text if document else None

    def marked(self, path: str) -> MarkedSource | None:
        if path == names.MANAGED_TEXT:
            return MarkedSource(path, self.configuration.managed_text)
        path = self.configuration.absolute(path)
        if not (document := self.document(path)):
            return None
        text, sent = document.text, self._ledger.sent.get(self.files.real(path))
        if path == self.configuration.memory_file:
            lead = len(text) - len(text.lstrip(SPACES))
            return document.marked(path, lead + len(cut_memory(trim(text))), "memory-cut")
        if sent:
            return document.marked(path, len(sent.text) if sent.cut else None)
        self._survey_around(path)
        found = self._survey.waiting.get(path)
        return document.marked(path, found and len(self._session.on_demand_part(found, text)))

    def candidates(self) -> list[str]:
        """Existing files: those sent, those waiting, those never sent, then memory's topics."""
        skipped = sorted(self._ledger.skipped(), key=lambda file: not file.waiting)
        memory = os.path.dirname(self.configuration.memory_file)
        paths = [
            *(file.path for file in self._ledger.sent.values()),
            *(file.path for file in skipped if file.reason != "duplicate"),
            *self._mentions,
            *self._misplaced(),
            *self._markdown_in(memory),
        ]
        is_text = {names.MANAGED_TEXT}.__contains__
        return [p for p in dict.fromkeys(paths) if is_text(p) or self.files.state(p) == "file"]

    def other_markdown(self) -> list[str]:
        known = {*self.candidates(), *(path for path, _ in self.on_use())}
        endings = (".md", ".mdx", ".mdc", ".markdown")
        found = self.tree.files((".md", ".markdown"))
        return [path for path in found if path.lower().endswith(endings) and path not in known]

    def on_use(self) -> list[tuple[str, str]]:
        """The skill, command and agent files, which load only when they are used."""
        folders = [os.path.join(at, ".claude") for at in self._session.places.folders]
        for path in self.tree.files((), ("/.claude/",)):
            folders.append(os.path.join(path.rpartition(f"{os.sep}.claude{os.sep}")[0], ".claude"))
        return [
            (path, kind)
            for folder in dict.fromkeys((*folders, self.configuration.user_folder))
            for name, kind in _ON_USE.items()
            for entry in sorted(self.files.names(os.path.join(folder, name)))
            for path in self._markdown_in(os.path.join(folder, name, entry))
        ]

    def _markdown_in(self, path: str) -> list[str]:
        """Below a folder, which may be a link, or the file itself."""
        found = (
            Tree(self.files, path).files((".md",)) if self.files.state(path) == "folder" else [path]
        )
        return [file for file in found if file.endswith(".md")]
