"""Sources, what each kind can do, and the timeline that reading one gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from msgspec import Struct

from inspector.model.errors import InputError
from inspector.model.load_result import LoadResult
from inspector.model.parts import TIERS, Part, Tier
from inspector.model.request import Request
from inspector.model.verdicts import Verdicts
from inspector.model.watched import Watched


class SourceKind(Struct, frozen=True, kw_only=True):
    """What a kind of source can do. Code asks for a capability, and never for a kind by name."""

    title: str = ""  # shown beside the source's own, where the kind is not obvious
    append_only: bool = False  # it only grows, and its parts keep their meaning between readings
    is_prediction: bool = False  # it is a project's next session, worked out from the files
    has_revisions: bool = False  # it is rendered from files, which can be edited or taken from git
    has_variables: bool = False  # it is rendered from a registry
    in_project: bool = False  # it is listed with the sessions of a project
    ran_here: bool = False  # its working directory may be on this machine
    is_log: bool = False  # it holds requests as they were sent
    is_saved: bool = False  # it is a snapshot, so no file that it names is read
    is_dry_run: bool = False  # the installed client built it, and it cannot be read again


PROJECT = SourceKind(is_prediction=True, has_revisions=True, in_project=True)
TRANSCRIPT = SourceKind(append_only=True, in_project=True, ran_here=True)
REQUEST_LOG = SourceKind(title="Requests", ran_here=True, is_log=True)
REGISTRY = SourceKind(title="Registry", has_revisions=True, has_variables=True)
SNAPSHOT = SourceKind(title="Snapshot", is_saved=True)
DRY_RUN = SourceKind(in_project=True, ran_here=True, is_dry_run=True)

# Called with (done, total) during long work. It may raise, to abandon that work.
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """A `Progress` for callers that show none."""


class Timeline(Struct, frozen=True, kw_only=True, eq=False):
    """One reading of a source: its requests in order, and what is known beside them."""

    kind: SourceKind
    path: str
    title: str
    requests: tuple[Request, ...]
    cwd: str | None = None  # the folder that the client was, or would be, started in
    agent: str | None = None  # for a subagent: its type
    subscription: bool = False  # paid by subscription, so prices are API equivalents
    redacted: bool = False
    load_result: LoadResult | None = None  # held by projects and saved snapshots
    verdicts: Verdicts | None = None  # held by saved snapshots
    notices: tuple[str, ...] = ()  # what the user should know about this reading
    size_caveats: tuple[str, ...] = ()  # those notices that say a predicted total will be off
    refusal: str = ""  # the notice, if any, that says the API would refuse one of its requests
    watched: Watched = Watched()
    conversations: tuple[str, ...] = ()  # the titles of all those in a capture of several

    @property
    def client(self) -> str | None:
        """The id of the client that built its requests, if one did."""
        return self.requests[0].client if self.requests else None

    def turn(self, number: int | None = None) -> Request:
        """A turn's request, counted from 1; the last by default."""
        count = len(self.requests)
        if not count:
            raise InputError("it has no completed request yet", self.path)
        if number is not None and not 1 <= number <= count:
            raise InputError(f"there is no turn {number}; the last is {count}", self.path)
        return self.requests[-1 if number is None else number - 1]

    def arrivals(self) -> Iterator[tuple[int, Tier, int, Part]]:
        """(turn, tier, index, part) for each part that the turn before did not hold there."""
        before: Request | None = None
        for number, request in enumerate(self.requests, 1):
            for tier in TIERS[:2]:
                held = {part.digest for part in before.parts(tier)} if before else set()
                for index, part in enumerate(request.parts(tier)):
                    if part.digest not in held:
                        yield number, tier, index, part
            kept = request.messages.shared_length(before.messages) if before else 0
            for index, part in enumerate(request.messages.parts(kept), kept):
                yield number, "messages", index, part
            before = request


class Source(ABC):
    """Something that can be opened, and read again when it changes."""

    @abstractmethod
    def read(self, progress: Progress = no_progress) -> Timeline:
        """The present state. Asked again, a source reads only what is new."""

    @property
    def watched(self) -> Watched:
        """The paths that the last reading tried, if they are known even when it fails."""
        return Watched()
