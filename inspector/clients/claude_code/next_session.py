"""A project folder as "Next session": predicted instruction files among the client's layers."""

import os
from collections.abc import Sequence
from itertools import groupby, islice

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.loader.load import load
from inspector.clients.claude_code.own_layers import (
    Block,
    ClientLayers,
    Piece,
    assembled,
    borrowed_layers,
    typical_layers,
)
from inspector.clients.claude_code.sessions import SessionFinder
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.clients.section_patterns import extension_files
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.model.layers import CONVERSATION
from inspector.model.load_result import SentFile, Trace
from inspector.model.parts import History, Label, Span
from inspector.model.request import Marker, Snapshot
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers.catalogue import catalogue, find_model, full_id

_SESSIONS_TRIED = 20


class _Lender(Struct, frozen=True):
    """The recorded session that the client's own layers come from."""

    session: Timeline
    layers: ClientLayers


class ProjectSource:
    def __init__(self, path: str, host: Host, options: Options) -> None:
        self._path = os.path.realpath(path)
        self._host = host
        self._options = options
        self._finder = SessionFinder(self._path, host)
        self._lenders: dict[str, _Lender] = {}

    def read(self, progress: Progress = no_progress) -> Timeline:
        trace = load(self._path, self._host, self._options, survey=False)
        lender = self._lender()
        named = self._options.model or trace.model
        model = full_id(
            named or (lender.session.snapshots[0].model if lender else catalogue().default)
        )
        client = lender.layers if lender else typical_layers(find_model(model))
        extensions = Watched(frozenset(extension_files(self._path)))
        return Timeline(
            kind="project",
            path=self._path,
            title="Next session",
            snapshots=(_first_request(model, client, trace),),
            cwd=self._path,
            login=lender is not None and lender.session.login,
            trace=trace,
            notices=(_origin(lender, model), *(lender.session.notices if lender else ())),
            watched=trace.watched | self._finder.watched() | extensions,
        )

    def _lender(self) -> _Lender | None:
        """The latest session with a recorded prompt; best, an interactive one from here."""
        heads = islice(self._finder.beginnings(), _SESSIONS_TRIED)
        for head in sorted(heads, key=lambda head: (head.cwd != self._path, not head.interactive)):
            if lender := self._lenders.get(head.path) or _lender_from(head.path):
                self._lenders = {head.path: lender}
                return lender
        return None


def _lender_from(transcript: str) -> _Lender | None:
    try:
        session = TranscriptSource(transcript, max_turns=2).read()
        first = session.turn(1)
        if first.partial:
            return None
        return _Lender(session, borrowed_layers(first, typical_layers(find_model(first.model))))
    except InputError:
        return None


def _origin(lender: _Lender | None, model: str) -> str:
    if lender is None:
        return "No session here has recorded the client's own layers, so typical sizes stand in."
    theirs = find_model(lender.session.snapshots[0].model).name
    other = f", which ran on {theirs}" if theirs != find_model(model).name else ""
    title = lender.session.title[:60]
    return f"The client's own layers are borrowed from the session “{title}”{other}."


def _first_request(model: str, client: ClientLayers, trace: Trace) -> Snapshot:
    files = [file for file in trace.start if file.scope != "memory"]
    blocks = [
        *client.before,
        *([_start_block(files, client.preamble)] if files else []),
        *(_memory_block(file, client) for file in trace.start if file.scope == "memory"),
        *client.after,
        *map(_on_demand_block, trace.after_reads),
    ]
    messages = [
        assembled(role, list(run)) for role, run in groupby(blocks, lambda block: block.role)
    ]
    markers = list(client.markers)
    if messages and client.control:
        last = len(messages[-1].body()["content"]) - 1
        markers.append(Marker(("messages", len(messages) - 1, "content", last), client.control))
    return Snapshot(
        model=model,
        provenance="predicted",
        params=client.params,
        tools=client.tools,
        system=client.system,
        messages=History().extended(messages),
        markers=tuple(markers),
        markers_inferred=True,
    )


def _start_block(files: Sequence[SentFile], preamble: Piece) -> Block:
    ends = ["\n\n"] * (len(files) - 1) + [framing.CLOSE]
    pieces = [
        _piece(
            file,
            framing.file_label(file.path, file.scope),
            framing.file_header(file.path, file.scope)
            + framing.escaped(file.text, file.scope)
            + end,
        )
        for file, end in zip(files, ends, strict=True)
    ]
    return Block("user", (preamble, *pieces))


def _memory_block(file: SentFile, client: ClientLayers) -> Block:
    lead, note = client.memory_frame
    text = lead + framing.file_header(file.path, "memory") + note + framing.quoted(file.text)
    return Block(
        "user", (_piece(file, framing.file_label(file.path, "memory"), text + framing.CLOSE),)
    )


def _on_demand_block(file: SentFile) -> Block:
    inner = framing.file_header(file.path, None) + framing.escaped(file.text, None)
    text = framing.OPEN + inner + framing.CLOSE
    label = replace(framing.file_label(file.path, None), group=CONVERSATION)
    return Block("user", (_piece(file, label, text),))


def _piece(file: SentFile, label: Label, text: str) -> Piece:
    return Piece(Span(label, content=file.text, cut=file.cut), text)
