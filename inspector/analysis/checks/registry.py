"""What only a registry's declarations can reveal, across the turns that it is tried for."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from inspector.analysis.checks.passages import Passage
from inspector.analysis.checks.stamps import stamp_findings
from inspector.analysis.ordering import RANKS
from inspector.model.findings import Finding, Severity
from inspector.model.parts import Changes
from inspector.registry.format import Registry, Section, Tool
from inspector.registry.render import Rendered, RenderedTool
from inspector.registry.request import Request

_HOW_OFTEN = {"project": "with the project", "session": "each session", "turn": "each turn"}


class RegistryChecks:
    def __init__(self, registry: Registry, requests: Sequence[Request]) -> None:
        self._registry = registry
        self._requests = requests
        self._texts: dict[Section, list[str]] = {}
        for request in requests:
            for one in request.all_sections:
                self._texts.setdefault(one.section, []).append(one.text)

    def findings(self, request: Request) -> Iterator[Finding]:
        """For one of the turns."""
        yield from self._locks(request)
        yield from self._cached_prefix(request)
        yield from self._order(request)
        yield from self._guides(request)

    def passages(self, request: Request) -> list[Passage]:
        """The sections that are sent. Providers of lists and facts write no prose to judge."""
        prose = (None, "instructions", "minimal-instructions", "tool-guides")
        sent = (one for one in request.all_sections if one.text)
        return [self.passage(one) for one in sent if one.section.provider in prose]

    def passage(self, one: Rendered | RenderedTool) -> Passage:
        if isinstance(one, RenderedTool):
            text = one.body.get("description", "")
            return Passage(one.tool.name, text, self._registry.path, one.tool.line, verbatim=False)
        section = one.section
        if section.file:
            return Passage(section.name, one.text, one.file, verbatim=not section.tag)
        return Passage(section.name, one.text, self._registry.path, section.line, verbatim=False)

    def _finding(
        self, rule: str, severity: Severity, at: Section | Tool, message: str, fix: str
    ) -> Finding:
        path = self._registry.path
        return Finding(
            rule=rule, severity=severity, file=path, line=at.line, message=message, fix=fix
        )

    def _locks(self, request: Request) -> Iterator[Finding]:
        for one in request.all_sections:
            if one.broken_lock:
                message = f'The text of the locked section "{one.section.name}" has changed.'
                fix = f'Restore it or, if the change is meant, set locked = "{one.broken_lock}".'
                yield self._finding("locked-section-changed", "error", one.section, message, fix)

    def _changing_turns(self, section: Section) -> list[int]:
        steps = enumerate(pairwise(self._texts[section]), 2)
        return [turn for turn, (before, after) in steps if before != after]

    def changes(self, one: Rendered) -> Changes | None:
        """One change proves little against a declaration; a change in each of several does."""
        needed = 2 if one.changes else 1
        changed = len(self._changing_turns(one.section))
        return "turn" if needed <= changed == len(self._requests) - 1 else one.changes

    def _cached_prefix(self, request: Request) -> Iterator[Finding]:
        blocks = [block for _, block in request.blocks()]
        marks = [index for index, block in enumerate(blocks) if block.caching]
        for index, block in enumerate(blocks[: marks[-1] + 1] if marks else ()):
            one = block.origin
            if isinstance(one, RenderedTool) and not one.tool.deferred:
                yield from stamp_findings(self.passage(one), steady=False)
            if not isinstance(one, Rendered) or one.section.place == "latest-message":
                continue
            section = one.section
            if self.changes(one) == "turn":
                yield self._volatile(section)
            elif turns := self._changing_turns(section):
                message = (
                    f'"{section.name}" changes in turn {turns[0]}, inside a cached prefix, so that '
                    "turn pays again for all that follows it."
                )
                fix = 'Set freeze = true, or place = "latest-message" to send it as news.'
                yield self._finding("changes-mid-session", "warning", section, message, fix)
            elif not (section.freeze and marks[0] < index):
                yield from stamp_findings(self.passage(one), steady=section.freeze)

    def _volatile(self, section: Section) -> Finding:
        message = (
            f'"{section.name}" changes each turn and sits in a cached prefix, so every turn loses '
            "the cache from there on and pays to write it again."
        )
        move = (
            'Set place = "latest-message"'
            if self._registry.cache_messages
            else "Move it behind the last breakpoint"
        )
        fix = f"{move}, or set freeze = true to keep its first value."
        return self._finding("volatile-before-breakpoint", "error", section, message, fix)

    def _order(self, request: Request) -> Iterator[Finding]:
        """One finding for each section that is more volatile than all before it."""
        sections = [b.origin for b in request.system if isinstance(b.origin, Rendered)]
        leader, behind = None, dict[Rendered, list[Rendered]]()
        ranks = {one: RANKS[changes] for one in sections if (changes := self.changes(one))}
        for one, rank in ranks.items():
            if leader is None or rank > ranks[leader]:
                leader = one
            elif rank < ranks[leader]:
                behind.setdefault(leader, []).append(one)
        for leader, stable in behind.items():
            more = f" and {len(stable) - 1} more" if stable[1:] else ""
            message = (
                f'"{leader.section.name}" changes {_HOW_OFTEN[str(self.changes(leader))]}, and '
                f'keeps the more stable "{stable[0].section.name}"{more} behind it from being '
                "cached for longer than that."
            )
            fix = f'Move "{leader.section.name}" below "{stable[-1].section.name}".'
            yield self._finding("stable-behind-volatile", "warning", leader.section, message, fix)

    def _guides(self, request: Request) -> Iterator[Finding]:
        enabled = [one for one in request.all_tools if not one.reason]
        absent = {one.tool.name: one.reason for one in request.all_tools if one.reason}
        for one in enabled:
            absent.pop(one.tool.name, None)
        texts: list[tuple[Section | Tool, str]] = [(one.tool, one.guide) for one in enabled]
        texts += [(s.section, s.text) for s in request.all_sections if not s.section.provider]
        for owner, text in texts if absent else ():
            if name := next((name for name in _tools_named(text) if name in absent), None):
                subject = "The guide of " if isinstance(owner, Tool) else ""
                message = (
                    f'{subject}"{owner.name}" speaks of the tool "{name}", which is not enabled: '
                    f"{absent[name]}."
                )
                fix = "Move those words to that tool's guide, or put them under the same when."
                yield self._finding("guide-for-disabled-tool", "warning", owner, message, fix)
        gathered = any(section.provider == "tool-guides" for section in self._registry.sections)
        if not gathered and (guided := next((one.tool for one in enabled if one.guide), None)):
            message = f'The guide of "{guided.name}" is never sent: no section gathers the guides.'
            fix = 'Add a section with provider = "tool-guides".'
            yield self._finding("guide-not-sent", "warning", guided, message, fix)


# A plain word such as "search" names a tool only where the text marks it as one.
_TOOL_NAME = re.compile(
    r"`([\w-]+)[`(]|(?<![\w-])([\w-]+)(?=[\"']? tool\b|\()|\b(?i:tool|call|use) (?=[\"']?([\w-]+))"
    r"|(?<![\w-])(?=[\w-]*(?:[_-]|[a-z][A-Z]))([\w-]+)"
)


def _tools_named(text: str) -> Iterator[str]:
    return (next(filter(None, found.groups())) for found in _TOOL_NAME.finditer(text))
