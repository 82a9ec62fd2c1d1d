"""A source that is open, and can be read again when it changes."""

import os
import threading

from msgspec.structs import replace

from inspector.formats.registry.types import FILE_NAME
from inspector.model.environment import Environment, Options
from inspector.model.request import Request
from inspector.model.timeline import Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers.catalogue import full_id, prices_file
from inspector.sources.detect import FileFormat, detect_format, source_for
from inspector.util.storage import Stamp, settled_stamp, stamp


class OpenSource:
    """A path that is open, with its reader and its latest timeline.

    Reads nothing until `read` is called, which any thread may do.
    """

    def __init__(self, path: str, env: Environment, options: Options = Options()) -> None:
        self.path = os.path.abspath(path)
        self.env = env
        self.options = options
        self.latest: Timeline | None = None  # the last good reading
        self._source: Source | None = None
        self._format: FileFormat | None = None
        self._stamp: Stamp = None  # of the path, when its format was last detected
        self._registries: list[tuple[str, Stamp]] = []
        self._lock = threading.Lock()

    def read(self, progress: Progress = no_progress) -> Timeline:
        """The source as it is now. After an InputError, `latest` is still the reading before."""
        with self._lock:
            found, now = self._format, settled_stamp(self.path)
            # A file can be saved in another format, such as indented where it was one line.
            if found is None or now is None or now != self._stamp:
                found = detect_format(self.path, self.options)
            outdated = found != self._format or self._registry_stamps() != self._registries
            if self._source is None or outdated:
                self._source = source_for(self.path, found, self.env, self.options)
            self._format, self._stamp = found, now
            self.latest = with_model(self._source.read(progress), self.options.model)
            self._registries = self._registry_stamps()
            return self.latest

    @property
    def watched(self) -> Watched:
        """The paths to watch, even after a failed reading, so that a fix is noticed."""
        tried = self._source.watched if self._source else Watched()
        known = self.latest.watched if self.latest else Watched()
        return known | tried | Watched(frozenset((self.path, str(prices_file()))))

    def _registry_stamps(self) -> list[tuple[str, Stamp]]:
        """Layers keep the names that they were given, so start again if a pattern is edited."""
        if self.latest is None or self.latest.kind.has_variables:
            return []
        paths = sorted(path for path in self.latest.watched.files if path.endswith(FILE_NAME))
        return [(path, stamp(path)) for path in paths]


def with_model(timeline: Timeline, model: str | None) -> Timeline:
    if model is None:
        return timeline
    model = full_id(model)
    # A saved overhead is the old model's, and serves only where it cannot be worked out anew.
    requests = (
        replace(
            s, model=model, sent_model=s.model, overhead=s.overhead if timeline.redacted else {}
        )
        for s in timeline.requests
    )
    return replace(timeline, requests=tuple(requests))


def same_requests(before: Timeline, after: Timeline) -> bool:
    """Whether a new reading changed nothing that is sent. Loads no text."""
    if len(before.requests) != len(after.requests) or before.notices != after.notices:
        return False
    # A transcript's last turn speaks for the others. Its digests stand for places in the file, so
    # they hold only if it was not rewritten, in which case the messages are the very same objects.
    start = -1 if after.kind.append_only else 0
    pairs = list(zip(before.requests[start:], after.requests[start:], strict=True))
    if start and any(old.messages is not new.messages for old, new in pairs):
        return False
    return all(_identity(old) == _identity(new) for old, new in pairs)


def _identity(request: Request) -> tuple[object, ...]:
    digests = [part.digest for part in (*request.tools, *request.system)]
    sent = request.model, digests, request.messages.digest, request.markers
    return *sent, request.usage, request.provenance, request.reads
