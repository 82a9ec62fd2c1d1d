"""A search's matches, joined with the prohibitions among them and the calls that broke those."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from inspector.features.search.matches import Match, call_match, find_matches, in_order
from inspector.features.why.query import WhyQuery
from inspector.model.environment import Options
from inspector.model.timeline import Progress, no_progress
from inspector.model.tool_calls import ToolCall
from inspector.model.verdicts import Subject
from inspector.util.text.query import TextQuery

if TYPE_CHECKING:
    from inspector.features.audit.rules import Rule
    from inspector.features.audit.violations import AuditedRule, Violation


class Story(Struct, frozen=True):
    """Where some words stand, and what became of the rules that hold them."""

    subject: Subject
    matches: tuple[Match, ...]
    rules: tuple[AuditedRule, ...] = ()  # the most broken first
    calls: dict[str, ToolCall] = {}  # the session's, by id

    def rule_at(self, match: Match) -> AuditedRule | None:
        return next((one for one in self.rules if _is_at(one.rule, match)), None)

    def breach(self, match: Match) -> tuple[AuditedRule, Violation] | None:
        pairs = ((rule, one) for rule in self.rules for one in rule.violations)
        return next((pair for pair in pairs if pair[1].call.id == match.call_id), None)

    def conflicts(self, match: Match) -> bool:
        places = (place for one in self.rules for place in one.rule.conflicts)
        return any((place.file, place.line) == (match.file, match.line) for place in places)


def _is_at(rule: Rule, match: Match) -> bool:
    return match.file == rule.file and rule.line <= (match.line or 0) <= rule.last_line


def _is_found(rule: Rule, text: str, matches: list[Match]) -> bool:
    """Whether the words stand in the rule itself, and not only in a sentence on the same line."""
    quotes = [one.quote for one in matches if _is_at(rule, one)]
    return bool(quotes) and (
        any(TextQuery(text).matches(rule.quote))
        or any(any(TextQuery(rule.sentence).matches(quote)) for quote in quotes)
    )


def tell(query: WhyQuery, text: str, options: Options, progress: Progress = no_progress) -> Story:
    history, loaded = query.history, query.loaded
    enforcement = history.client.enforcement if history else None
    calls: dict[str, ToolCall] = {}
    if history and enforcement and history.timeline.kind.append_only:
        made = enforcement.tool_calls(history.timeline.path)
        calls = {call.id: call for call in made if call.turn <= history.turn}
    matches = find_matches(query, text, calls)
    if not (loaded and query.folder and any(one.line for one in matches)):
        return Story(query.subject, tuple(matches), (), calls)
    # These are slow to import, and only words that stand in a file need them.
    from inspector.features.audit.rules import find_rules
    from inspector.features.audit.violations import AuditedRule, audit
    from inspector.features.fixes.project import Project

    project = Project(query.folder, query.env, options)
    project.loaded = loaded
    if history and history.client is not project.client:
        return Story(query.subject, tuple(matches), (), calls)
    rules = [rule for rule in find_rules(project) if _is_found(rule, text, matches)]
    finder = project.client.session_finder(project.cwd, project.env)
    session = finder.session(history.timeline.path) if history and calls and rules else None
    audited = [
        AuditedRule(one.rule, tuple(made for made in one.violations if made.call.id in calls))
        for one in audit(project, [session] if session else [], progress, rules).rules
    ]
    audited.sort(key=lambda one: (-len(one.broken), -len(one.violations)))
    # A call may break a rule without holding the words that found the rule.
    listed = {one.call_id for one in matches}
    more = {made.call for one in audited for made in one.violations if made.call.id not in listed}
    said = in_order([*(one for one in matches if not one.verdict), *map(call_match, more)])
    return Story(query.subject, (*(m for m in matches if m.verdict), *said), tuple(audited), calls)
