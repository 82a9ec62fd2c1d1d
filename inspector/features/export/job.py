"""One export, as the command and the dialog both make it."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.features.export import text as wording
from inspector.features.export.distinct_parts import DistinctParts
from inspector.features.export.encoding import encoded
from inspector.features.export.redaction.requests import Redactor
from inspector.features.export.requests import has_bodies, request_line
from inspector.features.export.snapshot import SnapshotFile
from inspector.features.extensions.text import status
from inspector.features.why.query import file_verdicts
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.extensions import KIND_NAMES
from inspector.model.layers import Layer, part_layers
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import Verdicts
from inspector.tokens.counter import TokenCounter
from inspector.util.secrets import secret_kinds
from inspector.util.storage import write_atomically


class Choice(Struct, frozen=True, kw_only=True):
    """What the user chose to export."""

    form: Literal["snapshot", "request"] = "snapshot"
    turn: int | None = None  # counted from 1; the last by default
    all_turns: bool = False
    redact: bool = False


class Export:
    """One export of a timeline.

    Reads nothing until it is asked. Use it from one thread at a time.
    """

    def __init__(
        self,
        timeline: Timeline,
        choice: Choice,
        counter: TokenCounter,
        env: Environment,
        options: Options,
    ) -> None:
        if choice.form == "request" and choice.redact:
            raise InputError("only a snapshot can be redacted, since a request body needs its text")
        if choice.form == "request" and timeline.redacted:
            raise InputError("it is redacted, so it has no request to export", timeline.path)
        if choice.form == "request" and not has_bodies(timeline):
            name = client_by_id(timeline.client).terms.name
            cause = f"a request body cannot be rebuilt for {name}; export a snapshot instead"
            raise InputError(cause, timeline.path)
        chosen = {choice.turn or len(timeline.requests): timeline.turn(choice.turn)}
        self.turns = dict(enumerate(timeline.requests, 1)) if choice.all_turns else chosen
        self.choice = replace(choice, redact=choice.redact or timeline.redacted)
        self._timeline = timeline
        # Without its text, a layer has nothing but its count.
        self._counter = (
            TokenCounter() if choice.redact and counter.count_method == "none" else counter
        )
        self._env = env
        self._options = options
        self._redactor = (
            Redactor(client_by_id(timeline.client))
            if choice.redact and not timeline.redacted
            else None
        )
        self._file: SnapshotFile | None = None
        self._unverified: set[int] = set()

    @cached_property
    def _distinct(self) -> DistinctParts:
        return DistinctParts(self.turns.values())

    @cached_property
    def _verdicts(self) -> Verdicts | None:

        if self.choice.form == "request":
            return None
        return file_verdicts(
            self._timeline, self._env, self._counter, self._options, max(self.turns)
        )

    def chunks(self, progress: Progress = no_progress) -> Iterator[bytes]:
        """What is written; the same each time, so that a preview is true."""
        if self.choice.form == "snapshot":
            yield from self._snapshot_file(progress).chunks(progress)
            return
        for done, (number, request) in enumerate(self.turns.items()):
            progress(done, len(self.turns))
            if request.verify and not request.verify():
                self._unverified.add(number)
            yield request_line(request)

    def _snapshot_file(self, progress: Progress) -> SnapshotFile:
        if self._file is None:
            timeline = replace(self._timeline, verdicts=self._verdicts)
            self._file = SnapshotFile(
                timeline, self.turns, self._distinct, self._counter, self._redactor, progress
            )
            self._unverified = {turn.number for turn in self._file.turns if turn.verified is False}
        return self._file

    def write(self, path: str, progress: Progress = no_progress) -> None:
        if os.path.exists(path) and os.path.samefile(path, self._timeline.path):
            raise InputError("it is the source of this export; choose another name", path)
        write_atomically(path, self.chunks(progress))

    def caveats(self) -> list[str]:
        """How what was written so far falls short of what was sent."""
        said = list(wording.unverified(sorted(self._unverified)))
        if self.choice.form == "request":
            said += wording.inexact(self.turns)
        elif self._counter.count_method == "api":
            said.append(wording.OFFLINE_COUNTS)
        # A capture's notices say what was left out of its timeline, or joined into it.
        return [*said, *(self._timeline.notices if self._timeline.kind.is_log else ())]

    def secrets(self, progress: Progress = no_progress) -> str | None:
        """A warning, if what is written seems to hold any."""
        if self.choice.redact:
            return None
        found = {
            (what, place): None
            for place, text in self._texts(progress)
            for what in secret_kinds(text)
        }
        return wording.secrets_warning(list(found))

    def outline(self, progress: Progress = no_progress) -> Iterator[str]:
        """A line for each distinct layer and verdict, with names, paths and text as written."""
        for turn, layer in self._layers(progress):
            name, file, text = layer.name, layer.file, layer.span.content or layer.text
            if self._redactor:
                aliases = self._redactor.aliases
                name, file = aliases.label(name, layer.label.kind), aliases.optional_path(file)
            yield wording.outline_line(turn, name, file, None if self.choice.redact else text)
        for verdict in self._verdicts.files if self._verdicts else ():
            path = self._redactor.aliases.path(verdict.path) if self._redactor else verdict.path
            yield wording.outline_verdict(verdict.status, path)
        for one in self._verdicts.extensions if self._verdicts else ():
            words = "" if self._redactor else f" {one.name} {one.command or ''}".rstrip()
            yield wording.outline_verdict(status(one), f"{KIND_NAMES[one.kind]}{words}")

    def _layers(self, progress: Progress) -> Iterator[tuple[int, Layer]]:
        """Each once, with the first turn that holds it."""
        numbers, entries = list(self.turns), self._distinct.entries
        for done, (tier, part, turn) in enumerate(entries):
            progress(done, len(entries))
            yield from ((numbers[turn], layer) for layer in part_layers(part, tier, 0, "recorded"))

    def _texts(self, progress: Progress) -> Iterator[tuple[str, str]]:
        """(where, text). A layer may be named by its first words, which may be the secret."""
        in_layers = set()
        # A later turn alone does not show which turn brought each of its layers.
        is_dated = 1 in self.turns
        for turn, layer in self._layers(progress):
            quotes = layer.label.kind == "other" or secret_kinds(layer.name)
            name, since = None if quotes else layer.name, turn if is_dated else None
            yield wording.place_in_turn(name, layer.tier, since), layer.text or ""
            in_layers.add(layer.span.content)
        for request in self.turns.values():
            yield wording.PARAMETERS, encoded(request.params).decode()
        for file in self._verdicts.files if self._verdicts else ():
            unseen = replace(file, text=None) if file.text in in_layers else file
            yield wording.verdict_on(file.path), encoded(to_builtins(unseen)).decode()
        for one in self._verdicts.extensions if self._verdicts else ():
            said = (one.command, *((one.cause.detail, one.cause.error) if one.cause else ()))
            yield wording.verdict_on(one.path or one.name), "\n".join(filter(None, said))
        if self.choice.form == "snapshot":
            yield wording.TITLE, self._timeline.title
