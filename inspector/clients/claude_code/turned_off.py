"""Which of Claude Code's own tools and sections the settings now leave out of the next session."""

from collections.abc import Iterable

from msgspec.structs import replace

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.extensions.in_requests import AGENTS_LIST, SKILLS_LIST
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.own_layers import OwnLayers, TextBlock, without_sections

_LIST_OF_TOOL = {"Skill": SKILLS_LIST, "Agent": AGENTS_LIST}
_GIT_SECTIONS = ("Git status", framing.GIT_ATTRIBUTION)
_MEMORY_GUIDE = "Memory guide"


def without_turned_off(own: OwnLayers, setup: Setup) -> OwnLayers:
    """The layers less their sections that are off. `NextLayers` takes out the denied tools."""
    off = {section for tool, section in _LIST_OF_TOOL.items() if setup.denial(tool)}
    if setup.configuration.memory_disabled:
        off.add(_MEMORY_GUIDE)
    if setup.value("includeGitInstructions") is False:
        off.update(_GIT_SECTIONS)

    def kept(blocks: Iterable[TextBlock]) -> tuple[TextBlock, ...]:
        return tuple(
            replace(block, pieces=pieces)
            for block in blocks
            if (pieces := tuple(one for one in block.pieces if one.span.label.name not in off))
        )

    system = tuple(without_sections(part, off) for part in own.system)
    return replace(own, system=system, before=kept(own.before), after=kept(own.after))
