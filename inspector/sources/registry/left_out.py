"""Where the tools and sections that a turn leaves out would have stood."""

from collections.abc import Iterator

from inspector.formats.registry.types import SectionPlace
from inspector.model.difference import BlockPlace
from inspector.model.parts import TIERS
from inspector.model.request import LeftOutSection
from inspector.sources.registry.request import RenderedRequest


def left_out_sections(rendered: RenderedRequest) -> Iterator[LeftOutSection]:
    """Each follows the last one that is sent before it in the file, in the same place."""
    if not any(one.reason for one in rendered.all_tools) and not any(
        one.reason for one in rendered.all_sections
    ):
        return
    sent = {
        block.origin: (TIERS.index(path[0]), int(path[1]), int(path[3]) if path[2:] else 0)
        for path, block in rendered.blocks()
    }
    after: BlockPlace = (0, -1, 0)
    for tool in rendered.all_tools:
        after = sent.get(tool, after)
        if tool.reason:
            yield LeftOutSection(tool.tool.name, None, tool.reason, after)
    last = len(rendered.messages) - 1
    ends: dict[SectionPlace, BlockPlace] = {
        "system": (1, -1, 0),
        "first-message": (2, 0, -1),
        "latest-message": (2, last, len(rendered.messages[last].blocks)),
    }
    for one in rendered.all_sections:
        section = one.section
        ends[section.place] = sent.get(one, ends[section.place])
        if one.reason:
            yield LeftOutSection(section.name, section.group, one.reason, ends[section.place])
