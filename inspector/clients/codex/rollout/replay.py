"""Following a rollout's events, to rebuild the request behind each answer."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.codex import CLIENT_ID, labels
from inspector.clients.codex.rollout.index import (
    Answer,
    Compaction,
    InputItem,
    RolloutEvent,
    SessionMeta,
    Task,
)
from inspector.clients.codex.rollout.parts import ItemPart, ItemReader, aborted_output
from inspector.clients.common.layers import unrecorded_part
from inspector.model.parts import History, Part
from inspector.model.request import Request
from inspector.model.usage import Usage
from inspector.providers.openai import PROVIDER_ID
from inspector.util.json_input import timestamp

# These can take a change of effort as an item. A change of the field loses the cache.
_TAKES_UPDATES = re.compile(r"gpt-(?:6\.\d|6-astra|[7-9])")
_NEEDS_OUTPUT = ("function_call", "custom_tool_call", "local_shell_call")
_UNRECORDED = (unrecorded_part("tools", labels.UNRECORDED),)

_Head = tuple[tuple[Part, ...], tuple[Part, ...]]


class Replay:
    """The requests of one session, whose files are followed one after another."""

    def __init__(self, reader: ItemReader) -> None:
        self.requests: list[Request] = []
        self._reader = reader
        self._heads: dict[tuple[str, ...], _Head] = {}
        self._unbilled: tuple[Usage, ...] = ()  # compactions before the first turn
        self._compacted = False
        self._task = Task()
        self._tier: str | None = None
        self._answered = Task()  # the task of the last answer, which may be another session's
        self._effort_field: str | None = None
        self.begin(SessionMeta())

    def begin(self, meta: SessionMeta) -> None:
        """Start on a file, with an empty history."""
        self._meta = meta
        self._replace_items([])

    def _replace_items(self, items: list[InputItem]) -> None:
        self._items = items
        self._reply_start: int | None = None
        self._answered_items = 0
        self._history, self._built = History(), 0
        self._took_updates: bool | None = None

    def follow(self, event: RolloutEvent, is_own: bool) -> None:
        """An event that `is_own` is this session's; any other belongs to the history before it."""
        if isinstance(event, InputItem):
            if self._reply_start is None and event.is_reply:
                self._reply_start = len(self._items)
            self._items.append(event)
        elif isinstance(event, Answer):
            self._answer(event, is_own)
        elif isinstance(event, Compaction):
            self._compact(event, is_own)
        elif isinstance(event, Task):
            self._task, self._reply_start = event, None
        else:
            self._tier = event.service_tier

    def _answer(self, answer: Answer, is_own: bool) -> None:
        end = len(self._items) if self._reply_start is None else self._reply_start
        self._reply_start, left = None, answer.reasoning_tokens
        for item in self._items[end:]:
            if item.type == "reasoning":
                item.tokens, left = left, 0
        self._follow_effort(end)
        if is_own:
            self.requests.append(self._request(answer, end))
            self._compacted, self._unbilled = False, ()

    def _follow_effort(self, end: int) -> None:
        """The field has the task's effort in a new history, and after a change that no item made.

        A resume with another effort is such a change.
        """
        new = self._items[self._answered_items : end]
        changed = self._task.effort != self._answered.effort
        by_item = any(item.type == "configuration_update" for item in new)
        if not self._answered_items or (changed and not by_item):
            self._effort_field = self._task.effort
        self._answered, self._answered_items = self._task, end

    def _compact(self, compaction: Compaction, is_own: bool) -> None:
        """A compaction is billed but is no turn, so its usage goes to the turn before it."""
        requests, reply = self.requests, compaction.compaction_response_id
        if is_own and reply and requests and requests[-1].reply_id == reply:
            usage = requests.pop().usage or Usage()
            for item in compaction.items:
                item.tokens = usage.output if item.type.startswith("compaction") else None
            # Its record names the next model after a switch, but it ran on the one before.
            billed = (replace(usage, model=None, passes=()), *usage.passes)
            if requests and (before := requests[-1].usage):
                before = replace(before, passes=(*before.passes, *billed))
                requests[-1] = replace(requests[-1], usage=before)
            else:
                self._unbilled = billed
        self._compacted |= is_own
        self._replace_items(list(compaction.items))

    def _request(self, answer: Answer, end: int) -> Request:
        model = answer.usage.model or self._task.model or "unknown"
        takes_updates = bool(_TAKES_UPDATES.match(model))
        (tools, system), first = self._head()
        if takes_updates != self._took_updates:
            self._history, self._built, self._took_updates = History(), first, takes_updates
        new = self._items[self._built : end]
        self._history = self._history.extended(self._messages(new, takes_updates))
        self._built = max(end, self._built)
        params = {
            "effort": self._effort_field if takes_updates else self._task.effort,
            "service_tier": None if self._tier == "default" else self._tier,
        }
        return Request(
            model=model,
            provenance="reconstructed",
            provider=PROVIDER_ID,
            client=CLIENT_ID,
            params={key: value for key, value in params.items() if value},
            tools=tools,
            system=system,
            messages=self._history,
            time=timestamp(new[-1].time if new else answer.time),
            client_version=self._meta.cli_version,
            usage=replace(answer.usage, service_tier=self._tier, passes=self._unbilled),
            reply_id=answer.id,
            compacted=self._compacted,
            partial=tools is _UNRECORDED,
        )

    def _head(self) -> tuple[_Head, int]:
        """The tools and the base prompt, with how many items they take.

        Only newer models get them as items. For the others, the tools are not recorded.
        """
        reader, recorded = self._reader, self._meta.base_instructions
        items = self._items[:2] if self._items and self._items[0].type == "additional_tools" else []
        if items[1:] and (
            items[1].role != "developer" or items[1].kind_of(0) not in (None, labels.BASE_KIND)
        ):
            del items[1]
        key = tuple(item.digest for item in items)
        if key not in self._heads:
            texts = [reader.base_text(item) for item in items[1:]]
            if not items and recorded and recorded.text:
                texts = [recorded.text]
            tools = tuple(reader.tools(items[0])) if items else _UNRECORDED
            self._heads[key] = tools, tuple(reader.base(text, recorded) for text in texts)
        return self._heads[key], len(items)

    def _messages(self, items: Sequence[InputItem], takes_updates: bool) -> Iterator[Part]:
        answered = {item.call_id for item in items if item.type.endswith("_output")}
        for item in items:
            if takes_updates or item.type != "configuration_update":
                yield ItemPart(item, self._reader)
            if item.type in _NEEDS_OUTPUT and item.call_id not in answered:
                yield aborted_output(item)
