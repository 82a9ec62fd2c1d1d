"""Find a sentence in a project's files, and tell whether that part of the file is sent."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from msgspec import Struct

from inspector.clients.base import LoadedProject
from inspector.model.load_result import MarkedSource
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import SimilarPassage
from inspector.util.storage import MIB
from inspector.util.text.query import TextMatch, TextQuery
from inspector.util.text.similarity import Similarity
from inspector.util.text.words import line_at, sentence_around

LARGEST_SEARCHED = 16 * MIB
_MOST_MATCHES = 500  # in one file
# What the author of a file that arrives garbled may have saved it in.
_ENCODINGS = ("utf-16", "gb18030", "big5", "cp932", "cp949", "cp1252", "cp1251")


class Hit(Struct, frozen=True):
    """A place where a file holds a sentence."""

    path: str
    line: int
    matched: str
    quote: str  # the whole sentence
    exact: bool
    dropped: str | None  # why this text would not be sent even if the file were


class FileSearch:
    """Searches a project's files for a sentence."""

    def __init__(self, loaded: LoadedProject, progress: Progress = no_progress) -> None:
        self._loaded = loaded
        self._progress = progress

    @cached_property
    def _candidates(self) -> list[str]:
        return self._loaded.candidates()

    def _own_paths(self) -> Iterator[str]:
        yield from self._candidates
        extensions = self._loaded.extensions
        own = dict.fromkeys(extensions.searched_files() if extensions else ())
        yield from (path for path in own if path not in self._candidates)

    def _paths(self) -> Iterator[str]:
        yield from self._own_paths()
        own = set(self._own_paths())
        others = [path for path in self._loaded.other_markdown() if path not in own]
        for done, path in enumerate(others):
            self._progress(done, len(others))
            yield path

    def hits(self, text_query: TextQuery) -> Iterator[Hit]:
        """The places that hold a sentence: in the candidate files, then skills, commands and
        agents, then other Markdown files.
        """
        for path in self._paths():
            yield from self.hits_in(path, text_query)

    def hits_in(self, path: str, text_query: TextQuery) -> Iterator[Hit]:
        source = self._source(path)
        matches = list(islice(text_query.matches(source, lenient=True), _MOST_MATCHES))
        marked = self._loaded.marked(path) if matches else None
        firsts: dict[tuple[bool, str | None], TextMatch] = {}
        for match in matches:
            firsts.setdefault((match.exact, _loss(marked, match)), match)
        yield from (_hit(path, source, match, loss) for (_, loss), match in firsts.items())
        if not matches and ("\ufffd" in source or "\0" in source):
            yield from self._garbled(path, text_query)

    def every_hit(self, text_query: TextQuery) -> Iterator[Hit]:
        """Each line of an instruction file or an extension that holds the exact words."""
        for path in self._own_paths():
            source, lines = self._source(path), dict[int, Hit]()
            matches = list(islice(text_query.matches(source), _MOST_MATCHES))
            marked = self._loaded.marked(path) if matches else None
            for match in matches:
                hit = _hit(path, source, match, _loss(marked, match))
                lines.setdefault(hit.line, hit)
            yield from lines.values()

    def _garbled(self, path: str, text_query: TextQuery) -> Iterator[Hit]:
        content = self._content(path)
        for encoding in _ENCODINGS:
            with suppress(UnicodeError):
                meant = content.decode(encoding)
                if match := next(text_query.matches(meant), None):
                    yield _hit(path, meant, match, "garbled")
                    return

    def most_similar(
        self, similarity: Similarity, least: float
    ) -> tuple[float, SimilarPassage] | None:
        best = None
        for path in self._paths():
            source = self._source(path)
            found = similarity.best_in(source, least)
            if found and (best is None or found.score > best[0]):
                text, line = source[found.start : found.end], line_at(source, found.start)
                best = found.score, SimilarPassage(text=text, file=path, line=line)
        return best

    def _content(self, path: str) -> bytes:
        return self._loaded.files.content(path, LARGEST_SEARCHED) or b""

    def _source(self, path: str) -> str:
        """As the client decodes it, so that offsets are those of `LoadedProject.marked`."""
        if path.startswith("<"):
            return self._loaded.text(path) or ""
        return self._content(path).decode(errors="replace")


def _loss(marked: MarkedSource | None, match: TextMatch) -> str | None:
    dropped = (one for one in marked.dropped if one.reason != "garbled") if marked else ()
    return next(
        (one.reason for one in dropped if one.start < match.end and one.end > match.start), None
    )


def _hit(path: str, source: str, match: TextMatch, dropped: str | None) -> Hit:
    start, end = sentence_around(source, match.start, match.end)
    matched = source[match.start : match.end]
    return Hit(path, line_at(source, match.start), matched, source[start:end], match.exact, dropped)
