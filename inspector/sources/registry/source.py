"""A section registry as a timeline: a turn for each `[[turn]]`, around made-up messages."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from inspector.formats.registry.parse import load_registry
from inspector.formats.registry.types import Registry, Section, Variables
from inspector.model.blocks import Json
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.parts import History, Label, MemoryPart, Span
from inspector.model.request import Marker, Request
from inspector.model.timeline import REGISTRY, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers import default_provider
from inspector.providers.catalogue import full_id
from inspector.sources.registry.files import Files
from inspector.sources.registry.left_out import left_out_sections
from inspector.sources.registry.past import PastRegistry
from inspector.sources.registry.refusals import refused_tools
from inspector.sources.registry.render import Rendered, RenderedTool, Renderer, with_values
from inspector.sources.registry.request import RenderedBlock, RenderedMessage, RenderedRequest
from inspector.sources.registry.session import SessionState
from inspector.util.storage import read_text

_BETWEEN_TURNS = timedelta(minutes=1)
# One clock for every reading, so that a `time` section differs between turns, not between saves.
_OPENED = datetime.now().astimezone()
_PLACEHOLDERS = {"user": "(The user's message {}.)", "assistant": "(The reply to message {}.)"}


class Stale(Struct, frozen=True):
    """A frozen section that would render otherwise in this turn."""

    name: str
    since_turn: int
    fresh: str  # what its text would be


class RenderedSession(Struct, frozen=True, eq=False):
    """A registry tried for a session."""

    registry: Registry
    rendered_turns: list[RenderedRequest]
    stale: list[dict[Section, Stale]]  # by turn
    timeline: Timeline


class RegistrySource(Source):
    """A section registry as a source."""

    def __init__(self, path: str, env: Environment, options: Options) -> None:
        self._path = os.path.abspath(path)
        self._env = env
        self._options = options
        self._renderer: Renderer | None = None

    @property
    def watched(self) -> Watched:
        """The registry and the files that it last named, even if reading them failed."""
        return self._renderer.files.watched if self._renderer else Watched(frozenset([self._path]))

    def read(self, progress: Progress = no_progress) -> Timeline:
        return self.render_session(progress).timeline

    def render_session(self, progress: Progress = no_progress) -> RenderedSession:
        options, renderer = self._options, self._open()
        registry = renderer.registry
        state = SessionState(registry, options.dynamic_to_user)
        values = with_values(registry, options.variables)
        slips = list(_near_misses(registry, values))
        named = options.model or registry.model
        builder = _RequestBuilder(registry, full_id(named or "default"))
        messages: list[Json] = []
        rendered_turns, stale, requests = [], list[dict[Section, Stale]](), []
        for index, changes in enumerate(registry.turns or ({},)):
            progress(index, len(registry.turns) or 1)
            values, now = values | changes, _OPENED + index * _BETWEEN_TURNS
            fresh = state.stale(renderer, values, now)
            stale.append(_staleness(fresh, stale[-1] if stale else {}, index + 1))
            messages.append(_placeholder("user", index + 1))
            rendered_turns.append(state.request(renderer, values, now, messages))
            requests.append(builder.request(rendered_turns[-1], stale[-1]))
            messages.append(_placeholder("assistant", index + 1))
        refusal = _refusal(rendered_turns, requests)
        timeline = Timeline(
            kind=REGISTRY,
            path=self._path,
            title=os.path.join(os.path.basename(registry.folder), os.path.basename(self._path)),
            requests=tuple(requests),
            cwd=registry.folder,
            notices=(
                *filter(None, [refusal]),
                *_notices(registry, rendered_turns, None if named else builder.model),
                *slips,
            ),
            refusal=refusal,
            watched=self.watched,
        )
        return RenderedSession(registry, rendered_turns, stale, timeline)

    def _open(self) -> Renderer:
        options, past = self._options, None
        if options.revision is not None:
            past = PastRegistry(os.path.dirname(self._path), options.revision, self._env.root)
        read = past.read_text if past else read_text
        registry = load_registry(self._path, allow_outside=options.allow_outside, read=read)
        if not (registry.tools or registry.sections):
            raise InputError("it has no [[section]] and no [[tool]]", self._path)
        self._renderer = Renderer(registry, self._env, Files(registry, past=past))
        return self._renderer


def _staleness(
    fresh: list[Rendered], before: dict[Section, Stale], turn: int
) -> dict[Section, Stale]:
    since = {section: stale.since_turn for section, stale in before.items()}
    return {
        one.section: Stale(one.section.name, since.get(one.section, turn), one.text)
        for one in fresh
    }


def _placeholder(role: str, number: int) -> Json:
    return {"role": role, "content": _PLACEHOLDERS[role].format(number)}


def _refusal(rendered_turns: list[RenderedRequest], requests: list[Request]) -> str:
    """A notice for the first turn that the API would refuse, or nothing."""
    for number, (rendered, request) in enumerate(zip(rendered_turns, requests, strict=True), 1):
        has_bad_tool = any(refused_tools(rendered))
        if has_bad_tool or default_provider().cache.refuses(request):
            return (
                f"The API would refuse turn {number} because of its "
                f"{'tools' if has_bad_tool else 'breakpoints'}, so these figures do not hold "
                "until that is fixed. The registry's checks give the fix."
            )
    return ""


def _notices(
    registry: Registry, rendered_turns: list[RenderedRequest], assumed_model: str | None
) -> tuple[str, ...]:
    if not (registry.tools or any(section.produced for section in registry.sections)):
        return ("This registry only names sections of recorded requests: it renders none.",)
    notices: dict[str, None] = {}
    if assumed_model:
        notices[f"The registry names no model, so the figures are for {assumed_model}."] = None
    for one in dict.fromkeys(one for rendered in rendered_turns for one in rendered.all_sections):
        name = one.section.name
        if one.broken_lock:
            notices[f'The locked section "{name}" has changed.'] = None
        if one.withheld:
            more = f" and {len(one.withheld) - 1} more" if one.withheld[1:] else ""
            notices[
                f'"{name}" leaves out {one.withheld[0]}{more}, outside the registry\'s folder. '
                "Pass --allow-outside to read there."
            ] = None
    return (*notices, *_skipped(rendered_turns))


def _skipped(rendered_turns: list[RenderedRequest]) -> Iterator[str]:
    sections = (
        one for rendered in rendered_turns for one in rendered.all_sections if one.lost_conflict
    )
    for (section, reason), turns in Counter((one.section, one.reason) for one in sections).items():
        when = (
            ""
            if turns == len(rendered_turns)
            else f" in {turns} of the {len(rendered_turns)} turns"
        )
        yield f'"{section.name}" is skipped{when}: {reason}.'


def _near_misses(registry: Registry, values: Variables) -> Iterator[str]:
    """Values that a `when` would accept but for letter case or punctuation."""

    def letters(value: str) -> str:
        return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", value)).casefold()

    conditions = [one.when for one in registry.tools] + [one.when for one in registry.sections]
    asked = {(name, value) for when in conditions for name in when for value in when[name]}
    unmet = {name: letters(v) for name, v in values.items() if (name, v) not in asked}
    for name, wanted in sorted(asked):
        if unmet.get(name) and unmet[name] == letters(wanted):
            yield f'{name} is "{values[name]}", so a `when` that asks for "{wanted}" is not met.'


class _RequestBuilder:
    """Turns share the parts that they have in common."""

    def __init__(self, registry: Registry, model: str) -> None:
        self.model = model
        self._registry = registry
        self._parts: dict[tuple[object, ...], MemoryPart] = {}

    def request(self, rendered: RenderedRequest, stale: dict[Section, Stale]) -> Request:
        messages = [self._message(m, index, stale) for index, m in enumerate(rendered.messages)]
        markers = []
        for path, block in rendered.blocks():
            if caching := block.caching:
                scope = {"scope": caching.scope} if caching.scope else {}
                markers.append(Marker(path, caching.control() | scope))
        return Request(
            model=self.model,
            provenance="predicted",
            provider=default_provider().id,
            params={"max_tokens": self._registry.max_tokens},
            tools=tuple(self._single(block, stale) for block in rendered.tools),
            system=tuple(self._single(block, stale) for block in rendered.system),
            messages=History().extended(messages),
            markers=tuple(markers),
            left_out=tuple(left_out_sections(rendered)),
        )

    def _single(self, block: RenderedBlock, stale: dict[Section, Stale]) -> MemoryPart:
        key = self._identity(block, stale)
        if key not in self._parts:
            assert block.origin
            self._parts[key] = MemoryPart(block.content, [Span(self._label(block.origin, stale))])
        return self._parts[key]

    def _message(
        self, message: RenderedMessage, index: int, stale: dict[Section, Stale]
    ) -> MemoryPart:
        key = (index, *(self._identity(block, stale) for block in message.blocks))
        if key not in self._parts:
            role = message.fields["role"]
            name = f"{'Message' if role == 'user' else 'Reply'} {index // 2 + 1}"
            made_up = Label(name, "message", detail="placeholder", changes="turn")
            spans = [
                Span(self._label(block.origin, stale) if block.origin else made_up, number)
                for number, block in enumerate(message.blocks)
            ]
            body = {"role": role, "content": [block.content for block in message.blocks]}
            self._parts[key] = MemoryPart(body, spans)
        return self._parts[key]

    @staticmethod
    def _identity(block: RenderedBlock, stale: dict[Section, Stale]) -> tuple[object, ...]:
        match block.origin:
            case RenderedTool(tool=tool, body=body):
                return tool, body.get("description")
            case Rendered(section=section):
                return block.origin, section in stale and stale[section].since_turn
        return ()

    def _label(self, origin: Rendered | RenderedTool, stale: dict[Section, Stale]) -> Label:
        if isinstance(origin, RenderedTool):
            detail = "deferred" if origin.tool.deferred else None
            return Label(origin.tool.name, "tool", detail=detail, file=self._registry.path)
        section = origin.section
        since = section in stale and stale[section].since_turn
        details = {
            "locked": section.locked and not origin.broken_lock,
            "locked, but changed": origin.broken_lock,
            "frozen": section.freeze,
            f"stale since turn {since}": since,
        }
        return Label(
            section.name,
            section.kind,
            group=section.group,
            detail=", ".join(word for word, applies in details.items() if applies) or None,
            file=origin.file or self._registry.path,
            changes=origin.changes,
            version=section.version,
            note=section.note,
            frozen=section.freeze,
        )
