"""A project folder as "Next session": predicted instruction files among the client's layers."""

import os
from collections.abc import Sequence
from itertools import groupby, islice

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code import CLIENT_ID, framing
from inspector.clients.claude_code.extensions.next_layers import NextLayers
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.loader.load import load_project
from inspector.clients.claude_code.names_and_limits import TOOL_SEARCH, TOOL_SEARCH_VARIABLE
from inspector.clients.claude_code.own_layers import (
    OwnLayers,
    TextBlock,
    TextSpan,
    assembled,
    borrowed_layers,
    typical_layers,
)
from inspector.clients.claude_code.sessions import ClaudeCodeSessions
from inspector.clients.claude_code.settings import is_off, is_on
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.clients.claude_code.turned_off import without_turned_off
from inspector.clients.section_patterns import registry_files
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.layers import CONVERSATION
from inspector.model.load_result import LoadResult, SentFile
from inspector.model.parts import History, Label, Span
from inspector.model.request import Marker, Request
from inspector.model.sessions import SessionHead
from inspector.model.timeline import PROJECT, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers.anthropic import PROVIDER_ID
from inspector.providers.catalogue import catalogue, find_model, full_id
from inspector.util.formatting import one_line

_SESSIONS_TRIED = 20
_USUAL_TOOLS = ("Read", "Edit", "Write", "Skill")  # sent on every platform, and never deferred


class _TemplateSession(Struct, frozen=True):
    """The recorded session that the client's own layers come from."""

    session: Timeline
    layers: OwnLayers
    interactive: bool


class ProjectSource(Source):
    """A project folder as a source, whose one turn is the next session's first request."""

    def __init__(self, path: str, env: Environment, options: Options) -> None:
        self._path = os.path.realpath(path)
        self._env = env
        self._options = options
        self._finder = ClaudeCodeSessions(self._path, env)
        self._templates: dict[str, _TemplateSession] = {}

    def read(self, progress: Progress = no_progress) -> Timeline:
        loaded = load_project(self._path, self._env, self._options, scan=False)
        load_result, extensions = loaded.load_result, loaded.extensions
        setup = Setup(loaded.configuration, loaded.files)
        template = self._template(setup)
        named = self._options.model or load_result.model
        model = full_id(
            named or (template.session.requests[0].model if template else catalogue().default)
        )
        client = template.layers if template else typical_layers(find_model(model))
        update = NextLayers(extensions.items, setup)
        client = without_turned_off(update.updated(client), setup)
        registries = Watched(frozenset(registry_files(self._path)))
        caveats = (
            *_unknown_servers(update.new_servers),
            *(_tool_search_change(template.layers, setup) if template else ()),
        )
        return Timeline(
            kind=PROJECT,
            path=self._path,
            title="Next session",
            requests=(_first_request(model, client, load_result),),
            cwd=self._path,
            subscription=template is not None and template.session.subscription,
            load_result=load_result,
            notices=(
                _origin(template, model, bool(named)),
                *caveats,
                *_denied_tools(update.denied_tools),
                *(template.session.notices if template else ()),
            ),
            size_caveats=caveats,
            watched=load_result.watched | extensions.watched | self._finder.watched() | registries,
        )

    def _template(self, setup: Setup) -> _TemplateSession | None:
        """The latest session with a recorded prompt; best, an interactive one from here.

        A run that a flag left with fewer tools is used only if its folder has no other.
        """
        heads = islice(self._finder.heads(), _SESSIONS_TRIED)
        known, self._templates = self._templates, {}
        narrowed = None
        for head in sorted(heads, key=lambda head: (head.cwd != self._path, not head.interactive)):
            if narrowed and head.cwd != narrowed.session.cwd:
                break
            if template := known.get(head.path) or _template_from(head):
                self._templates[head.path] = template
                if not _is_narrowed(template, setup):
                    return template
                narrowed = narrowed or template
        return narrowed


def _is_narrowed(template: _TemplateSession, setup: Setup) -> bool:
    """Whether a scripted run lacked a usual tool that the settings do not deny."""
    sent = {tool.body().get("name") for tool in template.layers.tools}
    missing = (tool for tool in _USUAL_TOOLS if tool not in sent)
    return not template.interactive and any(setup.denial(tool) is None for tool in missing)


def _template_from(head: SessionHead) -> _TemplateSession | None:
    try:
        session = TranscriptSource(head.path, max_turns=2).read()
        first = session.turn(1)
        if first.partial:
            return None
        layers = borrowed_layers(first, typical_layers(find_model(first.model)))
        return _TemplateSession(session, layers, head.interactive)
    except InputError:
        return None


def _origin(template: _TemplateSession | None, model: str, is_named: bool) -> str:
    if template is None:
        return (
            "No session here has recorded Claude Code's built-in prompt and tools, so typical "
            "sizes are shown."
        )
    theirs = find_model(template.session.requests[0].model).name
    other = f", which ran on {theirs}" if theirs != find_model(model).name else ""
    title = template.session.title[:60]
    said = f"Claude Code's built-in prompt and tools are copied from the session “{title}”{other}."
    if not template.interactive:
        said += " It was not interactive, and flags such as --tools may have changed them."
    if not is_named:
        said += f" No setting names a model, so that session's {theirs} is assumed."
    return said


def _unknown_servers(servers: Sequence[str]) -> list[str]:
    names = one_line(", ".join(servers), 200)
    unknown = f"The total leaves out the MCP servers whose tools are not known: {names}."
    return [unknown] if servers else []


def _denied_tools(tools: Sequence[str]) -> list[str]:
    """Without Skill, for one, the description of Workflow is four times as long."""
    names = one_line(", ".join(tools), 200)
    denied = f"Denied tools are left out: {names}. That can change the size of the other tools."
    return [denied] if tools else []


def _tool_search_change(layers: OwnLayers, setup: Setup) -> list[str]:
    value = setup.configuration.variable(TOOL_SEARCH_VARIABLE)[0]
    names = [str(tool.body().get("name")) for tool in layers.tools]
    was_on = TOOL_SEARCH in names
    if not (was_on or value) and any(name.startswith(framing.MCP_PREFIX) for name in names):
        # The user may have removed the setting, or may set the variable in another shell.
        return [
            "Tool search was off when the tools were recorded, but no setting turns it off now, "
            "so the prompt may be much smaller."
        ]
    if not (is_off(value) if was_on else is_on(value)):
        return []
    state, size = ("off", "larger") if was_on else ("on", "smaller")
    return [
        f"Tool search is now {state}, unlike when the tools were recorded, so expect a {size} "
        "prompt."
    ]


def _first_request(model: str, client: OwnLayers, load_result: LoadResult) -> Request:
    files = [file for file in load_result.start if file.scope != "memory"]
    blocks = [
        *client.before,
        *([_start_block(files, client.preamble)] if files else []),
        *(_memory_block(file, client) for file in load_result.start if file.scope == "memory"),
        *client.after,
        *map(_on_demand_block, load_result.after_reads),
    ]
    messages = [
        assembled(role, list(run)) for role, run in groupby(blocks, lambda block: block.role)
    ]
    markers = list(client.markers)
    if messages and client.control:
        last = len(messages[-1].body()["content"]) - 1
        markers.append(Marker(("messages", len(messages) - 1, "content", last), client.control))
    return Request(
        model=model,
        provenance="predicted",
        provider=PROVIDER_ID,
        client=CLIENT_ID,
        params=client.params,
        tools=client.tools,
        system=client.system,
        messages=History().extended(messages),
        markers=tuple(markers),
        markers_inferred=True,
    )


def _start_block(files: Sequence[SentFile], preamble: TextSpan) -> TextBlock:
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
    return TextBlock("user", (preamble, *pieces))


def _memory_block(file: SentFile, client: OwnLayers) -> TextBlock:
    lead, note = client.memory_frame
    text = lead + framing.file_header(file.path, "memory") + note + framing.quoted(file.text)
    return TextBlock(
        "user", (_piece(file, framing.file_label(file.path, "memory"), text + framing.CLOSE),)
    )


def _on_demand_block(file: SentFile) -> TextBlock:
    inner = framing.file_header(file.path, None) + framing.escaped(file.text, None)
    text = framing.OPEN + inner + framing.CLOSE
    label = replace(framing.file_label(file.path, None), group=CONVERSATION)
    return TextBlock("user", (_piece(file, label, text),))


def _piece(file: SentFile, label: Label, text: str) -> TextSpan:
    return TextSpan(Span(label, content=file.text, cut=file.cut), text)
