"""What a session remembers between turns, and where each section goes in a request."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from inspector.formats.registry.types import Caching, Registry, Section, SectionPlace, Variables
from inspector.model.blocks import THINKING, Json, as_blocks
from inspector.sources.registry.render import Rendered, RenderedTool, Renderer
from inspector.sources.registry.request import RenderedBlock, RenderedMessage, RenderedRequest


class _Reminder(Struct, frozen=True):
    """Sections that went out with one message, and must stay with it to keep the cache."""

    message: Json
    sections: list[Rendered]


class SessionState:
    """What a session keeps between turns, such as its frozen sections."""

    def __init__(self, registry: Registry, dynamic_to_user: bool | None = None) -> None:
        self._registry = registry
        self._to_user = registry.dynamic_to_user if dynamic_to_user is None else dynamic_to_user
        self._frozen: dict[Section, Rendered] = {}
        self._reminders: dict[int, _Reminder] = {}

    def stale(self, renderer: Renderer, values: Variables, now: datetime) -> list[Rendered]:
        """The frozen sections that would render otherwise now, as they would."""
        tools = renderer.tools(values)
        fresh = (renderer.section(section, values, tools, now) for section in self._frozen)
        return [one for one in fresh if one.text != self._frozen[one.section].text]

    def request(
        self, renderer: Renderer, values: Variables, now: datetime, messages: Sequence[Json]
    ) -> RenderedRequest:
        """The next turn. `messages` holds at least one from the user, and is left unchanged."""
        tools = renderer.tools(values)
        sections = [
            self._frozen.get(section) or renderer.section(section, values, tools, now)
            for section in self._registry.sections
            if section.produced or section.breakpoint
        ]
        self._frozen |= {one.section: one for one in sections if one.section.freeze}
        sections = _without_losers(sections)
        places = self._places(tools, sections)

        wire = [RenderedBlock(t.body, t, t.tool.breakpoint) for t in tools if not t.reason]
        system_start = len(wire)
        _lay(places["system"], wire)
        first_start = len(wire)
        _lay(places["first-message"], wire)
        conversation = self._conversation(messages, wire[first_start:], places["latest-message"])
        if self._registry.cache_messages:
            _mark_last(conversation, self._registry.cache_messages)
        return RenderedRequest(
            tools=wire[:system_start],
            system=wire[system_start:first_start],
            messages=conversation,
            all_tools=tools,
            all_sections=sections,
        )

    def _places(
        self, tools: list[RenderedTool], sections: list[Rendered]
    ) -> dict[SectionPlace, list[Rendered]]:
        enabled = [one for one in sections if one.enabled]
        marks = [
            index
            for index, one in enumerate(enabled)
            if one.section.place == "system" and one.section.breakpoint
        ]
        marks[:0] = [-1 for tool in tools if tool.tool.breakpoint and not tool.reason]
        last_to_stay = marks[-1] if self._to_user and marks else len(enabled)
        places = defaultdict[SectionPlace, list[Rendered]](list)
        for index, one in enumerate(enabled):
            moved = one.section.place == "system" and index > last_to_stay
            places["first-message" if moved else one.section.place].append(one)
        return places

    def _conversation(
        self, messages: Sequence[Json], opening: list[RenderedBlock], latest: list[Rendered]
    ) -> list[RenderedMessage]:
        conversation = [
            RenderedMessage(
                {key: value for key, value in message.items() if key != "content"},
                [RenderedBlock(content) for content in as_blocks(message["content"])],
            )
            for message in messages
        ]
        from_user = [index for index, message in enumerate(messages) if message["role"] == "user"]
        conversation[from_user[0]].blocks[:0] = opening
        self._remind(messages, from_user[-1], latest)
        for index, reminder in self._reminders.items():
            conversation[index].blocks.extend(map(RenderedBlock.of, reminder.sections))
        return conversation

    def _remind(self, messages: Sequence[Json], last: int, latest: list[Rendered]) -> None:
        """Say what the conversation does not hold yet. A rewritten message takes its own away."""
        self._reminders = {
            index: reminder
            for index, reminder in self._reminders.items()
            if index < last and messages[index] == reminder.message
        }
        said = {
            one.section: one.text
            for reminder in self._reminders.values()
            for one in reminder.sections
        }
        if news := [one for one in latest if one.text and said.get(one.section) != one.text]:
            self._reminders[last] = _Reminder(messages[last], news)


def _without_losers(sections: list[Rendered]) -> list[Rendered]:
    """A section that is not sent, for whatever reason, keeps no other out."""
    sent: dict[str, Section] = {}
    barred: dict[str, Section] = {}
    losers: dict[Rendered, Rendered] = {}
    for one in sorted(sections, key=lambda one: one.section.priority)[::-1]:
        section = one.section
        if not one.text:
            continue
        rivals = (sent[name] for name in section.conflicts if name in sent)
        if winner := barred.get(section.name) or next(rivals, None):
            why = "has a higher priority" if winner.priority > section.priority else "comes later"
            reason = f'it conflicts with "{winner.name}", which {why}'
            losers[one] = replace(one, text="", reason=reason, enabled=False, lost_conflict=True)
        else:
            sent[section.name] = section
            barred |= {name: section for name in section.conflicts if name not in barred}
    return [losers.get(one, one) for one in sections]


def _lay(sections: list[Rendered], wire: list[RenderedBlock]) -> None:
    """The breakpoint of a section without text falls on the block before it."""
    for one in sections:
        if one.text:
            wire.append(RenderedBlock.of(one))
        if one.section.breakpoint:
            cached = (block for block in reversed(wire) if not block.content.get("defer_loading"))
            if last := next(cached, None):
                last.caching = last.caching or one.section.breakpoint


def _mark_last(conversation: list[RenderedMessage], caching: Caching) -> None:
    for message in reversed(conversation):
        for block in reversed(message.blocks):
            if not isinstance(block.content, dict):  # One of the SDK's own, from a reply.
                block.content = block.content.to_dict()
            if block.content.get("type") not in THINKING and block.content.get("text") != "":
                block.caching = None if block.content.get("cache_control") else caching
                return
