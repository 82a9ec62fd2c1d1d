"""What only a registry's declarations can reveal, across the turns that it is tried for."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise

from inspector.features.checks.duplicates import duplicate_findings
from inspector.features.checks.passages import Passage
from inspector.features.checks.rule_wording import rule_notes
from inspector.features.checks.timestamps import stamp_findings, stamp_variable
from inspector.features.checks.tool_descriptions import tool_notes
from inspector.formats.registry.template import names_in
from inspector.formats.registry.types import Registry, Section, Tool
from inspector.model.findings import Finding, Severity
from inspector.model.parts import ChangeRate
from inspector.sources.registry.refusals import refused_tools
from inspector.sources.registry.render import Rendered, RenderedTool
from inspector.sources.registry.request import RenderedRequest

_SINGLE_BRACES = re.compile(r"(?<![{$])\{([\w.-]+)\}(?!\})")
# The other providers write lists and facts.
_PROSE = (None, "instructions", "minimal-instructions", "tool-guides")
_HOW_OFTEN = {"project": "with the project", "session": "each session", "turn": "each turn"}


# A running program sees no release, so the first two are equally stable.
RANKS = {"never": 0, "release": 0, "project": 1, "session": 2, "turn": 3}


class RegistryChecks:
    """Finds the mistakes that a registry's declarations reveal."""

    def __init__(self, registry: Registry, requests: Sequence[RenderedRequest]) -> None:
        self._registry = registry
        self._requests = requests
        texts: dict[Section | Tool, list[str]] = {}  # by turn; empty while it is left out
        for request in requests:
            for one in request.all_sections:
                texts.setdefault(one.section, []).append(one.text)
            for tool in request.all_tools:
                text = "" if tool.reason else tool.body.get("description") or tool.tool.name
                texts.setdefault(tool.tool, []).append(text)
        self._always = {owner for owner, by_turn in texts.items() if all(by_turn)}
        self._changing_turns = {
            owner: [turn for turn, (old, new) in enumerate(pairwise(by_turn), 2) if old != new]
            for owner, by_turn in texts.items()
        }
        # Turns share most of their texts, which are searched once.
        self._stamps = cache(stamp_findings)
        self._tools_named = cache(_tools_named)

    def findings(self, request: RenderedRequest) -> Iterator[Finding]:
        """The findings for one of the turns."""
        yield from self._locks(request)
        yield from self._single_braces(request)
        yield from self._refused_tools(request)
        yield from self._cached_prefix(request)
        yield from self._order(request)
        yield from self._guides(request)

    def on_wording(self) -> Iterator[Finding]:
        """The notes on wording for all turns.

        A section that arrives later is held against those that never leave.
        """
        tools: dict[Tool, RenderedTool] = {}
        sections: dict[Section, Rendered] = {}
        for request in self._requests:
            for tool in request.all_tools:
                if not tool.reason:
                    tools.setdefault(tool.tool, tool)
            for one in request.all_sections:
                if one.text and one.section.provider in _PROSE:
                    sections.setdefault(one.section, one)
        yield from tool_notes(map(self._passage, tools.values()))
        at_first = set(self._requests[0].all_sections)
        opening = [self._passage(one) for one in sections.values() if one in at_first]
        later = [self._passage(one) for one in sections.values() if one not in at_first]
        always = [self._passage(one) for one in sections.values() if one.section in self._always]
        for check in (duplicate_findings, rule_notes):
            yield from check(opening)
            yield from check(always, later) if later else ()

    def _passage(self, one: Rendered | RenderedTool) -> Passage:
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

    def _locks(self, request: RenderedRequest) -> Iterator[Finding]:
        for one in request.all_sections:
            if one.broken_lock:
                message = f'The text of the locked section "{one.section.name}" has changed.'
                fix = f'Restore it or, if the change is meant, set locked = "{one.broken_lock}".'
                yield self._finding("locked-section-changed", "error", one.section, message, fix)

    def _single_braces(self, request: RenderedRequest) -> Iterator[Finding]:
        """A declared variable that is written as Python's `format` would take it."""
        for one in request.all_sections:
            written = _SINGLE_BRACES.findall(one.template) if one.text else ()
            for name in dict.fromkeys(written):
                if name in self._registry.variables and name not in names_in(one.template):
                    message = (
                        f'"{one.section.name}" sends {{{name}}} as it is written, and not the '
                        "value of that variable."
                    )
                    fix = f"If the value is meant, write {{{{{name}}}}}."
                    yield self._finding("single-braces", "warning", one.section, message, fix)

    def _refused_tools(self, request: RenderedRequest) -> Iterator[Finding]:
        for tool, message, fix in refused_tools(request):
            yield self._finding("tool-refused", "error", tool, message, fix)

    def _changes_each_turn(self, owner: Section | Tool, declared: bool) -> bool:
        """One change proves little if it is a switch, or against a declaration."""
        needed = 2 if declared or owner not in self._always else 1
        return needed <= len(self._changing_turns[owner]) == len(self._requests) - 1

    def changes(self, one: Rendered) -> ChangeRate | None:
        """How often a section changes: as declared, unless the turns show otherwise."""
        return "turn" if self._changes_each_turn(one.section, bool(one.changes)) else one.changes

    def _cached_prefix(self, request: RenderedRequest) -> Iterator[Finding]:
        blocks = [block for _, block in request.blocks()]
        marks = [index for index, block in enumerate(blocks) if block.caching]
        for index, block in enumerate(blocks[: marks[-1] + 1] if marks else ()):
            one = block.origin
            if isinstance(one, RenderedTool) and not one.tool.deferred:
                yield from self._cached_tool(one)
            elif isinstance(one, Rendered) and one.section.place != "latest-message":
                yield from self._cached_section(one, in_first_prefix=index <= marks[0])

    def _cached_tool(self, one: RenderedTool) -> Iterator[Finding]:
        tool = one.tool
        fix = "Keep the tools the same for a whole session, and say what varies in a message."
        if self._changes_each_turn(tool, declared=False):
            yield self._volatile(tool, fix)
        elif self._changing_turns[tool]:
            yield self._mid_session(tool, fix)
        else:
            literal = not names_in(tool.description or "")
            stamps = self._stamps(self._passage(one), "literal" if literal else "unknown")
            yield from stamps or self._stamp_variable(tool, tool.description or "", fix)

    def _cached_section(self, one: Rendered, in_first_prefix: bool) -> Iterator[Finding]:
        section = one.section
        if self.changes(one) == "turn":
            move = (
                'Set place = "latest-message"'
                if self._registry.cache_messages
                else "Move it after the last breakpoint"
            )
            yield self._volatile(section, f"{move}, or set freeze = true to keep its first value.")
        elif self._changing_turns[section]:
            fix = 'Set freeze = true, or place = "latest-message" to send it in the newest message.'
            yield self._mid_session(section, fix)
        elif not one.variable:
            yield from self._stamps(self._passage(one), "literal")
        elif not section.freeze:
            fix = "Move it after the last breakpoint, or set freeze = true to keep one value."
            stamps = self._stamps(self._passage(one), "unknown")
            # "session" is a true account of a date, or of the time at which a session began.
            template = "" if one.changes == "session" else one.template
            yield from stamps or self._stamp_variable(section, template, fix)
        elif in_first_prefix:
            yield from self._stamps(self._passage(one), "session")

    def _stamp_variable(self, owner: Section | Tool, template: str, fix: str) -> Iterator[Finding]:
        """A variable's default is often a placeholder, so the rendered text shows no stamp."""
        if name := stamp_variable(template):
            message = (
                f'"{owner.name}" puts {{{{{name}}}}} in a cached prefix. That looks like a time or '
                "an id, and whenever it changes, the cache is lost from there on."
            )
            yield self._finding("stamp-in-prefix", "warning", owner, message, fix)

    def _mid_session(self, owner: Section | Tool, fix: str) -> Finding:
        message = (
            f'"{owner.name}" changes in turn {self._changing_turns[owner][0]}, inside a cached '
            "prefix, so that turn pays again for all that follows it."
        )
        return self._finding("changes-mid-session", "warning", owner, message, fix)

    def _volatile(self, owner: Section | Tool, fix: str) -> Finding:
        message = (
            f'"{owner.name}" changes each turn and sits in a cached prefix, so every turn loses '
            "the cache from there on and pays to write it again."
        )
        return self._finding("volatile-before-breakpoint", "error", owner, message, fix)

    def _order(self, request: RenderedRequest) -> Iterator[Finding]:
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
                f'"{leader.section.name}" changes {_HOW_OFTEN[str(self.changes(leader))]}, but '
                f'comes before the more stable "{stable[0].section.name}"{more}. The cache '
                "matches from the start, so each change loses everything after it too."
            )
            fix = f'Move "{leader.section.name}" below "{stable[-1].section.name}".'
            yield self._finding("stable-behind-volatile", "warning", leader.section, message, fix)

    def _guides(self, request: RenderedRequest) -> Iterator[Finding]:
        enabled = [one for one in request.all_tools if not one.reason]
        absent = {one.tool.name: one.reason for one in request.all_tools if one.reason}
        for one in enabled:
            absent.pop(one.tool.name, None)
        texts: list[tuple[Section | Tool, str]] = [(one.tool, one.guide) for one in enabled]
        texts += [(s.section, s.text) for s in request.all_sections if not s.section.provider]
        for owner, text in texts if absent else ():
            if name := next((name for name in self._tools_named(text) if name in absent), None):
                subject = "The guide of " if isinstance(owner, Tool) else ""
                message = (
                    f'{subject}"{owner.name}" mentions the tool "{name}", which is not enabled: '
                    f"{absent[name]}."
                )
                fix = (
                    "Move those words to that tool's guide, or put them under the same `when` "
                    "condition."
                )
                yield self._finding("guide-for-disabled-tool", "warning", owner, message, fix)
        gathered = any(section.provider == "tool-guides" for section in self._registry.sections)
        if not gathered and (guided := next((one.tool for one in enabled if one.guide), None)):
            message = (
                f'The guide of "{guided.name}" is never sent: no section includes the tool guides.'
            )
            fix = 'Add a section with provider = "tool-guides".'
            yield self._finding("guide-not-sent", "warning", guided, message, fix)


# A plain word such as "search" names a tool only where the text marks it as one.
_TOOL_NAME = re.compile(
    r"`([\w-]+)[`(]|(?<![\w-])([\w-]+)(?=[\"']? tool\b|\()|\b(?i:tool|call|use) (?=[\"']?([\w-]+))"
    r"|(?<![\w-])(?=[\w-]*(?:[_-]|[a-z][A-Z]))([\w-]+)"
)


def _tools_named(text: str) -> Collection[str]:
    return dict.fromkeys(next(filter(None, found.groups())) for found in _TOOL_NAME.finditer(text))
