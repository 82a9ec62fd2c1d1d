"""An approximate request for a turn with no record, pieced together from rows and attachments."""

from bisect import bisect
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import msgspec
from msgspec import Struct

from inspector.clients.claude_code import CLIENT_ID, framing
from inspector.clients.claude_code.transcript.attachments import rendered_texts, system_parts
from inspector.clients.claude_code.transcript.digest import without_markers
from inspector.clients.claude_code.transcript.index import IndexedTurn, TranscriptRow
from inspector.clients.claude_code.transcript.recorded import (
    MISSING_BODY,
    MISSING_SPAN,
    Recordings,
    ToolsAndSystem,
)
from inspector.model.blocks import Json, positions, text_digest
from inspector.model.parts import History, MemoryPart, Part, Span
from inspector.model.request import Marker, Request
from inspector.providers.anthropic import PROVIDER_ID
from inspector.util.json_input import timestamp


class _Links(Struct, rename="camel", gc=False):
    uuid: str | None = None
    parent_uuid: str | None = "unstated"  # What `--output-format stream-json` prints has none.
    timestamp: str | None = None


_LINKS = msgspec.json.Decoder(_Links)


class _Setup(NamedTuple):
    """What a `prompt_snapshot` says of the requests around it."""

    prompt: ToolsAndSystem | None
    has_tools: bool
    system_turns: bool
    direct: bool


_NO_SETUP = _Setup(None, False, False, False)


class Reconstruction:
    """Pieces together the requests of turns that have no record."""

    def __init__(self, source: Recordings) -> None:
        self._source = source
        self._index = source.index
        self._row_of: dict[str, int] = {}
        self._parents: list[int | None] = []
        self._times: list[str | None] = []
        self._setups: dict[int, _Setup] = {}

    def request(self, turn: IndexedTurn, history_of: Callable[[IndexedTurn], History]) -> Request:
        """A turn's request. `history_of` gives the messages that an earlier turn sent."""
        self._link_rows(turn.rows[0])
        setup = self._setup_of(turn)
        earlier, rows = self._since_last_reply(turn)
        history = history_of(earlier) if earlier else History()
        history = history.extended(self._messages(rows, setup.system_turns))
        if not history.length:  # Printed output leaves out the prompt.
            history = history.extended([MemoryPart(MISSING_BODY, [MISSING_SPAN])])
        tools, system = setup.prompt or ((), ())
        return Request(
            model=turn.model,
            provenance="reconstructed",
            provider=PROVIDER_ID,
            client=CLIENT_ID,
            params=_known_params(turn),
            tools=tools,
            system=system,
            messages=history,
            markers=_usual_markers(turn, len(system), setup.direct, history),
            markers_inferred=True,
            time=self._sent_at(turn, rows),
            client_version=turn.version,
            partial=not setup.has_tools,
        )

    def _link_rows(self, last: int) -> None:
        for number in range(len(self._parents), last + 1):
            links = self._source.lines.fields(self._index.rows[number].extent, _LINKS) or _Links()
            parent = self._row_of.get(links.parent_uuid or "")
            # A parent that was never written, or is unreadable: the row before is the best guess.
            if parent is None and links.parent_uuid and number:
                starts_anew = self._index.rows[number].subject == "compact_boundary"
                parent = None if starts_anew else number - 1
            self._parents.append(parent)
            self._row_of.setdefault(links.uuid or f"row {number}", number)
            self._times.append(links.timestamp)

    def _sent_at(self, turn: IndexedTurn, rows: list[int]) -> datetime | None:
        """A reply's first row is written only when its thinking ends, which can take minutes."""
        times = [time for row in rows if (time := timestamp(self._times[row]))]
        answered = timestamp(turn.time)
        return min(max(times), answered) if times and answered else answered

    def _since_last_reply(self, turn: IndexedTurn) -> tuple[IndexedTurn | None, list[int]]:
        """The reply that this turn follows, and the rows from that reply on."""
        rows = self._index.rows
        chain: list[int] = []
        number = self._parents[turn.rows[0]]
        while number is not None:
            earlier = self._index.turn_of.get(rows[number].subject or "")
            if earlier and rows[number].type == "assistant":
                own = [row for row in earlier.rows if row < turn.rows[0]]
                return earlier, [*own, *sorted(self._around_calls(earlier, own).union(chain))]
            chain.append(number)
            number = self._parents[number]
        return None, self._with_preserved(chain[::-1])

    def _around_calls(self, reply: IndexedTurn, own: list[int]) -> set[int]:
        """Results and hook output hang from their own call, so one chain of parents misses some."""
        rows = self._index.rows
        calls = {number for number in own if "tool_use" in rows[number].block_types}
        found: set[int] = set()
        for number in range(own[0], self._index.turns[reply.number + 1].rows[0]):
            row, parent = rows[number], self._parents[number]
            added = row.type == "attachment" or "tool_result" in row.block_types
            if added and (parent in calls or parent in found):
                found.add(number)
        return found

    def _with_preserved(self, chain: list[int]) -> list[int]:
        """Compaction keeps the last few messages, behind its summary."""
        if not chain or self._index.rows[chain[0]].subject != "compact_boundary":
            return chain
        match self._entry(chain[0]):
            case {"compactMetadata": {"preservedMessages": {"uuids": list(uuids)}}}:
                kept = [self._row_of[u] for u in uuids if isinstance(u, str) and u in self._row_of]
                # In a fork, they are in the chain already.
                return list(dict.fromkeys((*chain[:2], *kept, *chain[2:])))
        return chain

    def _entry(self, number: int) -> Json:
        return self._source.lines.entry(self._index.rows[number].extent)

    def _messages(self, numbers: list[int], system_turns: bool) -> list[Part]:
        rows = self._index.rows
        sent = [
            n
            for n in numbers
            if rows[n].type != "assistant"
            or rows[n].subject in self._index.turn_of
            or rows[n].subject in self._index.kept_replies
        ]
        messages: list[Part] = []
        for replied, run in groupby(sent, lambda number: rows[number].type == "assistant"):
            if replied:
                members = [(rows[number], rows[number].block_types) for number in run]
                messages.append(_PiecedMessage("assistant", members, self._source))
            else:
                messages += self._between_replies(list(run), system_turns)
        return messages

    def _between_replies(self, numbers: list[int], system_turns: bool) -> list[Part]:
        results: _Members = []
        reminders: _Members = []
        typed: _Members = []
        system: _Members = []
        for number in numbers:
            row = self._index.rows[number]
            if row.type == "user":
                (results if "tool_result" in row.block_types else typed).append(
                    (row, row.block_types)
                )
            elif row.subject == "local_command":
                typed.append((row, ("text",)))
            elif row.type == "attachment" and row.subject != "prompt_snapshot":
                entry = self._entry(number)
                usual = "user" if row.subject in framing.USER_ATTACHMENTS else "system"
                in_system = system_turns and entry.get("renderedRole", usual) == "system"
                if texts := rendered_texts(entry):
                    (system if in_system else reminders).append((row, ("text",) * len(texts)))
        by_role = (("user", [*results, *reminders, *typed]), ("system", system))
        return [_PiecedMessage(role, members, self._source) for role, members in by_role if members]

    def _setup_of(self, turn: IndexedTurn) -> _Setup:
        """The client notes a request's tools only after the reply to it."""
        prompt_rows, turns = self._index.prompt_rows, self._index.turns
        at = bisect(prompt_rows, turn.rows[0])
        before = self._setup(prompt_rows[at - 1]) if at else _NO_SETUP
        if at == len(prompt_rows) or not (after := self._setup(prompt_rows[at])).has_tools:
            return before
        is_own = turn is turns[-1] or prompt_rows[at] < turns[turn.number + 1].rows[0]
        return after if is_own or (at and not before.has_tools) else before

    def _setup(self, number: int) -> _Setup:
        if number not in self._setups:
            request = self._entry(number).get("attachment", {})
            sides, prefix, tools = (
                system_parts(request),
                request.get("cliPrefix"),
                request.get("tools"),
            )
            texts = [*([prefix] if prefix else []), *("\n\n".join(parts) for parts in sides)]
            listed = tools if isinstance(tools, list) else []
            shape = {
                "system": [{"type": "text", "text": text} for text in texts],
                "tools": [tool.get("schema") for tool in listed if isinstance(tool, dict)],
            }
            prompt = self._source.prompt_of(shape)
            has_tools = prompt is not None and isinstance(tools, list)
            self._setups[number] = _Setup(
                prompt, has_tools, bool(request.get("systemTurns")), len(sides) > 1
            )
        return self._setups[number]


_Members = list[
    tuple[TranscriptRow, tuple[str | None, ...]]
]  # each row with the types of its blocks


class _PiecedMessage(Part):
    __slots__ = ("_role", "_rows", "_source", "_spans", "block_types")

    def __init__(self, role: str, members: _Members, source: Recordings) -> None:
        self._rows = [row for row, _ in members]
        super().__init__(text_digest(f"{role} {[row.offset for row in self._rows]}"))
        self._role = role
        self._source = source
        self._spans: Sequence[Span] | None = None
        kinds = tuple(kind for _, types in members for kind in types)
        self.block_types = ("text",) if role == "system" else kinds

    def body(self) -> Json:
        blocks = [block for row in self._rows for block in self._blocks(row)]
        if self._role == "system":
            text = "\n\n".join(framing.unwrapped(block["text"]) for block in blocks)
            blocks = [{"type": "text", "text": text}]
        return {"role": self._role, "content": blocks}

    def _blocks(self, row: TranscriptRow) -> list[Json]:
        lines = self._source.lines
        if row.type in ("user", "assistant"):
            return list(without_markers((lines.message(row.extent) or {}).get("content", [])))
        entry = lines.entry(row.extent)
        texts = rendered_texts(entry) if row.type == "attachment" else [str(entry.get("content"))]
        return [{"type": "text", "text": text} for text in texts]

    def spans(self) -> Sequence[Span]:
        if self._spans is None:
            self._spans = self._source.segmenter.message(self.body())
        return self._spans

    def max_positions(self) -> int:
        return positions(self.block_types)

    def may_contain(self, words: Sequence[str]) -> bool:
        # The words that we add ourselves, in framing, are in no row.
        if any(row.subject == "nested_memory" for row in self._rows):
            return True
        return self._source.lines.hold(tuple(row.extent for row in self._rows), words)


def _known_params(turn: IndexedTurn) -> Json:
    """Those that the reply tells of."""
    params: Json = {"output_config": {"effort": turn.effort}} if turn.effort else {}
    return params | ({"speed": "fast"} if turn.usage and turn.usage.speed == "fast" else {})


def _usual_markers(
    turn: IndexedTurn, system_blocks: int, direct: bool, history: History
) -> tuple[Marker, ...]:
    usage = turn.usage
    ttl = turn.ttl or ("1h" if usage and usage.write_1h else "5m")
    if ttl not in ("5m", "1h"):
        return ()
    control = {"type": "ephemeral"} | ({"ttl": ttl} if ttl != "5m" else {})
    marked = range(max(system_blocks - 2, 0), system_blocks)
    markers = [
        Marker(
            ("system", n), control | {"scope": "global"} if direct and n == marked[0] else control
        )
        for n in marked
    ]
    if isinstance(history.last, _PiecedMessage) and history.last.block_types:
        path = ("messages", history.length - 1, "content", len(history.last.block_types) - 1)
        markers.append(Marker(path, control))
    return tuple(markers)
