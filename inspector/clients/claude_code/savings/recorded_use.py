"""Which servers, skills, subagents and files a transcript was sent, and which it used."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from inspector.clients.claude_code.extensions.json_files import strings
from inspector.clients.claude_code.extensions.servers import name_in_tools
from inspector.clients.claude_code.framing import MCP_PREFIX
from inspector.clients.claude_code.names_and_limits import TOOL_SEARCH
from inspector.clients.claude_code.transcript.index import SYNTHETIC
from inspector.clients.claude_code.transcript.source import READ_BUFFER, subagent_facts
from inspector.clients.trimming import TOOL_SEARCH_OFF, Feature, RecordedUse
from inspector.model.blocks import Json, as_list, as_object
from inspector.model.timeline import Progress
from inspector.util.json_input import BadJson, LineCursor, decode_as
from inspector.util.storage import open_file

_ANY = msgspec.json.Decoder()
# Tool results and copies of messages are most of a file, and say nothing of this.
_IRRELEVANT = re.compile(
    rb'\{"type":"api-request(?:-blob)?"|.{0,400}?"role":"user","content":\[\{[^{]*?"type":"tool_result"'
)
# A skill that runs in a subagent is recorded as it was typed, with no tag.
_TYPED = re.compile(r"(?:<command-name>/?|\A/)([^<\s]+)")
_MENTIONED = re.compile(r"(?<!\w)@\"?(?:agent-([\w:.-]+)|([\w.-]+):|([\w:.-]+) \(agent\))")
_SKILL_FILE = re.compile(r"[\\/]skills[\\/]+([^\\/\s]+)[\\/]")
# For each kind of attachment that lists things: the field with their names, and what they are.
_LISTS = {
    "skill_listing": ("names", "skill"),
    "agent_listing_delta": ("addedTypes", "agent"),
    "mcp_instructions_delta": ("addedNames", "mcp-server"),
}
# For each tool that uses something: the argument that names it, and what it is.
_USING_TOOLS = {
    "Skill": ("skill", "skill"),
    "SlashCommand": ("command", "skill"),
    "Agent": ("subagent_type", "agent"),
    "Task": ("subagent_type", "agent"),
    "ListMcpResourcesTool": ("server", "mcp-server"),
    "ReadMcpResourceTool": ("server", "mcp-server"),
}


def feature_named(kind: str, name: str) -> Feature:
    """A server goes by the form of its name that its tools' names have."""
    return Feature(kind, name_in_tools(name) if kind == "mcp-server" else name)


def servers_of(tool: str) -> list[Feature]:
    """The server of an MCP tool. A name with further double underscores could be split at each."""
    name = tool.removeprefix(MCP_PREFIX) if tool.startswith(MCP_PREFIX) else ""
    return [Feature("mcp-server", name[: end.start()]) for end in re.finditer("(?=__)", name)]


def recorded_use(transcript: str, progress: Progress) -> RecordedUse:
    """Anything that may have been a use counts as one, since advice must not cut what is needed."""
    sent: dict[Feature, int] = {}
    used: Counter[Feature] = Counter()
    replies: set[str] = set()
    with open_file(transcript, READ_BUFFER) as file:
        for _, line in LineCursor(transcript).lines(file, progress):
            if _IRRELEVANT.match(line):
                continue
            with suppress(BadJson):
                row = as_object(decode_as(line, _ANY))
                message = as_object(row.get("message"))
                # The snapshot of a request's tools is written after its reply.
                is_late = as_object(row.get("attachment")).get("type") == "prompt_snapshot"
                for feature in _sent(row):
                    sent.setdefault(feature, max(len(replies), 1) if is_late else len(replies) + 1)
                used.update(_used(row, message))
                if row.get("type") == "assistant" and message.get("model") != SYNTHETIC:
                    replies.add(str(message.get("id") or row.get("uuid")))
    if agent := subagent_facts(transcript)[0]:
        used[Feature("agent", agent)] += 1
    return RecordedUse({one: turn for one, turn in sent.items() if turn <= len(replies)}, used)


def _sent(row: Json) -> Iterator[Feature]:
    attachment = as_object(row.get("attachment"))
    kind = str(attachment.get("type"))
    if kind in _LISTS:
        field, what = _LISTS[kind]
        yield from (feature_named(what, name) for name in strings(attachment.get(field)))
    elif kind == "deferred_tools_delta":
        for name in strings(attachment.get("addedNames")):
            yield from servers_of(name)
    elif kind == "instructions":
        paths = [as_object(file).get("path") for file in as_list(attachment.get("files"))]
        yield from (Feature("file", path) for path in strings(paths))
    elif tools := as_list(as_object(row.get("shape")).get("tools") or attachment.get("tools")):
        definitions = (as_object(as_object(tool).get("schema", tool)) for tool in tools)
        names = strings([definition.get("name") for definition in definitions])
        for name in names:
            yield from servers_of(name)
        if TOOL_SEARCH not in names:
            yield TOOL_SEARCH_OFF


def _used(row: Json, message: Json) -> Iterator[Feature]:
    if isinstance(agent := row.get("agentSetting"), str):
        yield Feature("agent", agent)
    if isinstance(skill := row.get("attributionSkill"), str):
        yield Feature("skill", skill)
    content = message.get("content") or row.get("content")
    blocks = [{"text": content}] if isinstance(content, str) else map(as_object, as_list(content))
    for block in blocks:
        if block.get("type") == "tool_use":
            yield from _used_by_call(str(block.get("name")), as_object(block.get("input")))
        elif row.get("type") in ("user", "system") and isinstance(block.get("text"), str):
            yield from _used_by_user(block["text"])


def _used_by_call(tool: str, given: Json) -> Iterator[Feature]:
    yield from servers_of(tool)
    argument, kind = _USING_TOOLS.get(tool, ("", ""))
    if isinstance(name := given.get(argument), str) and kind:
        yield feature_named(kind, name.lstrip("/").partition(" ")[0] if kind == "skill" else name)
    if tool in ("Read", "Bash"):
        for text in strings(list(given.values())):
            yield from (Feature("skill", name) for name in _SKILL_FILE.findall(text))


def _used_by_user(text: str) -> Iterator[Feature]:
    for name in _TYPED.findall(text):
        yield Feature("skill", name)
        # A server's prompts are typed as /mcp__server__prompt or /server:prompt.
        yield from servers_of(name)
        if ":" in name:
            yield feature_named("mcp-server", name.rpartition(":")[0])
    for agent, server, named in _MENTIONED.findall(text):
        yield feature_named("mcp-server", server) if server else Feature("agent", agent or named)
