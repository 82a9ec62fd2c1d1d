"""Bring the layers that the next session takes from the last one up to date with the files."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.extensions import listing
from inspector.clients.claude_code.extensions.in_requests import (
    AGENTS_LIST,
    SKILLS_LIST,
    server_of_instructions,
)
from inspector.clients.claude_code.extensions.servers import tool_prefix
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.own_layers import OwnLayers, TextBlock, TextSpan
from inspector.model.extensions import LISTED, Extension
from inspector.model.parts import Label, Span
from inspector.model.request import Marker

_STYLE = "Output style"
_LABELS = {
    SKILLS_LIST: Label(SKILLS_LIST, "skills", id=SKILLS_LIST, changes="project"),
    AGENTS_LIST: Label(AGENTS_LIST, "agents", id=AGENTS_LIST, changes="project"),
    _STYLE: Label(_STYLE, "section", id=_STYLE, changes="project"),
}
_LIST_OF_KIND = {"skills": SKILLS_LIST, "agents": AGENTS_LIST}
_BUILT_IN_NAMES = {"skills": "Built-in skills", "agents": "Built-in agents"}
# The servers that come with an account or an editor, and that no file names.
_NOT_FROM_FILES = re.compile(r"mcp__(?:claude_ai_|ide__|claude-in-chrome__|computer-use__)")
_STYLE_HEADING = re.compile(r"# Output Style: (.*)")
_BUILT_IN_STYLES = ("explanatory", "learning")


class NextLayers:
    """Edits the lists, the style, the tools and the servers' text in Claude Code's own layers."""

    def __init__(self, extensions: Sequence[Extension], setup: Setup) -> None:
        self._extensions, self._setup = extensions, setup
        self._style = str(setup.value("outputStyle")).lower()
        self.denied_tools: list[str] = []  # Those that `updated` took out of the layers.
        self._servers = {tool_prefix(one.name): one for one in extensions if one.state == "enabled"}
        self._known_servers: set[str] = set()
        listed = [one for one in extensions if one.state in (*LISTED, "active") and one.entry]
        self._entries = {
            section: [one for one in listed if one.kind in kinds]
            for section, kinds in (
                (SKILLS_LIST, ("skill", "command")),
                (AGENTS_LIST, ("agent",)),
                (_STYLE, ("output-style",)),
            )
        }
        self._placed: set[str] = set()

    @property
    def new_servers(self) -> list[str]:
        """The servers of which the layers hold nothing. Ask after `updated`."""
        return [one.name for key, one in self._servers.items() if key not in self._known_servers]

    def updated(self, own: OwnLayers) -> OwnLayers:
        tools = [part for part in own.tools if self._keeps(str(part.body().get("name")))]
        before, after = self._blocks(own.before), self._blocks(own.after)
        role = after[-1].role if after else "user"
        after += (TextBlock(role, (piece,)) for piece in self._additions())
        return replace(
            own,
            tools=tuple(tools),
            markers=tuple(_within(marker, len(tools)) for marker in own.markers),
            before=tuple(before),
            after=tuple(after),
        )

    def _keeps(self, tool: str) -> bool:
        """Whether the next session still has this tool, or any of this prefix."""
        if not self._is_available(tool):
            return False
        if is_denied := self._setup.denial(tool) is not None:
            self.denied_tools.append(tool)
        return not is_denied

    def _is_available(self, tool: str) -> bool:
        if not tool.startswith(framing.MCP_PREFIX) or _NOT_FROM_FILES.match(tool):
            return True
        prefixes = [prefix for prefix in self._servers if tool.startswith(prefix)]
        self._known_servers.update(prefixes)
        return bool(prefixes)

    def _blocks(self, blocks: Sequence[TextBlock]) -> list[TextBlock]:
        edited = (TextBlock(block.role, tuple(self._pieces(block.pieces))) for block in blocks)
        return [block for block in edited if block.pieces]

    def _pieces(self, pieces: Sequence[TextSpan]) -> Iterator[TextSpan]:
        for piece in pieces:
            text = self._text(piece)
            if piece.span.withheld:
                yield self._typical(piece)
            elif text == piece.text:
                yield piece
            elif text:
                label = replace(piece.span.label, provenance="predicted")
                yield TextSpan(replace(piece.span, label=label), text)

    def _typical(self, piece: TextSpan) -> TextSpan:
        """A typical list has only Claude Code's own entries, and the user's follow it."""
        label = piece.span.label
        if not self._entries.get(_LIST_OF_KIND.get(label.kind, "")):
            return piece
        label = replace(label, name=_BUILT_IN_NAMES[label.kind])
        return TextSpan(replace(piece.span, label=label))

    def _text(self, piece: TextSpan) -> str:
        """A borrowed piece as the next session will have it; empty if it will not."""
        label, text = piece.span.label, piece.text
        if label.id in (SKILLS_LIST, AGENTS_LIST) and text:
            return self._list(label.id, text)
        if label.id == _STYLE and (heading := _STYLE_HEADING.search(text)):
            if not (active := self._entries[_STYLE]):
                return text if heading[1].lower() == self._style in _BUILT_IN_STYLES else ""
            self._placed.add(_STYLE)
            old = framing.unwrapped(text).strip()
            return text.replace(old, active[0].entry or "", 1)
        if label.id == framing.DEFERRED_TOOLS:
            return "\n".join(line for line in text.split("\n") if self._keeps(line))
        if label.kind == "mcp" and (server := server_of_instructions(text)):
            return text if self._keeps(tool_prefix(server)) else ""
        if label.kind == "hook" and (name := framing.hook_name(framing.unwrapped(text))):
            event = name.partition(":")[0]
            runs = (one.name == event and one.state == "fires" for one in self._extensions)
            return text if any(runs) else ""
        return text

    def _list(self, section: str, text: str) -> str:
        self._placed.add(section)
        old = listing.list_entries(text, of_agents=section == AGENTS_LIST)
        if not old:
            return text
        own = {one.name: one.entry or "" for one in self._entries[section]}
        built_in = listing.built_in_skills(old)
        if section == AGENTS_LIST:
            built_in = [entry for entry in old if entry.name in listing.BUILT_IN_AGENTS]
        new = own | {entry.name: entry.text for entry in built_in if entry.name not in own}
        order = sorted(new, key=str.lower) if section == AGENTS_LIST else list(new)
        start, end = text.index(old[0].text), text.rindex(old[-1].text) + len(old[-1].text)
        return text[:start] + "\n".join(new[name] for name in order) + text[end:]

    def _additions(self) -> Iterator[TextSpan]:
        for section, extensions in self._entries.items():
            if extensions and section not in self._placed:
                text = "\n".join(one.entry or "" for one in extensions)
                yield TextSpan(Span(_LABELS[section]), text)
        for server in self.new_servers:
            label = Label(f"MCP server: {server}", "mcp", detail="size unknown", changes="session")
            yield TextSpan(Span(label, withheld=True))


def _within(marker: Marker, tools: int) -> Marker:
    """A marker on the last tool stays on the last, when tools have gone."""
    match marker.path:
        case ("tools", int(index)) if index >= tools:
            return Marker(("tools", tools - 1), marker.value)
    return marker
