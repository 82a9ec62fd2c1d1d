"""The sentences about rules, the calls that broke them, and deny entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from inspector.clients.base import Terms
from inspector.clients.reasons import PathFormatter
from inspector.model.tool_calls import Audience, ToolCall
from inspector.util.formatting import one_line, pluralize
from inspector.util.secrets import mask_secrets

if TYPE_CHECKING:
    from inspector.features.audit.rules import Rule, SentencePlace
    from inspector.features.audit.violations import Audit, AuditedRule, Violation

AUDIENCES: dict[Audience, str] = {
    "team": "For the team",
    "me": "Only for me",
    "user": "In all my projects",
}
LIMITS = (
    "Only English sentences that forbid a named command or path outright are checked, so an "
    "empty result does not prove that your instructions were followed."
)
NO_ENTRY = (
    "No deny entry is offered, because this rule has an exception, or forbids a command only in "
    "one folder or with some arguments."
)
_OUTCOMES = {"done": "", "refused": "refused", "failed": "failed"}
_HELD = {True: "", False: "without the rule", None: "not known if the rule was sent"}
_MOST_NAMED = 3


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def place(where: Rule | SentencePlace, paths: PathFormatter) -> str:
    return f"{paths.name(where.file)}:{where.line}"


def target(call: ToolCall, paths: PathFormatter) -> str:
    return one_line(
        mask_secrets(call.target) if call.action == "run" else paths.name(call.target), 200
    )


def remarks(violation: Violation) -> str:
    """What sets a call apart from a plain breach of the rule; usually nothing."""
    return ", ".join(filter(None, (_OUTCOMES[violation.call.outcome], _HELD[violation.rule_held])))


def verdict(audited: AuditedRule, terms: Terms) -> str:
    """What became of one rule, without a full stop."""
    broken, violations = audited.broken, audited.violations
    if done := sum(one.call.outcome == "done" for one in broken):
        return f"The rule was sent, and {terms.agent} broke it {times(done)}"
    if broken:
        return f"The rule was sent, and {terms.agent} tried to break it {times(len(broken))}"
    if not violations:
        return "No call was found that breaks this rule"
    calls = pluralize(len(violations), "call")
    if any(one.rule_held is None for one in violations):
        return (
            f"{calls} went against the rule, but the transcript does not show whether it was sent"
        )
    return f"{terms.agent} did not have the rule when it made {calls} against it"


def conflict(rule: Rule, paths: PathFormatter) -> str:
    if not rule.conflicts:
        return ""
    other = rule.conflicts[0]
    return f"{place(other, paths)} seems to say the opposite: “{one_line(other.quote, 120)}”"


def enforced(entries: Sequence[str], limits: str) -> str:
    return f"Your settings now deny {', '.join(entries)}. {limits}"


def too_wide(entries: Sequence[str]) -> str:
    return (
        f"The deny entry {', '.join(entries)} would block this, but also new files there, which "
        "the rule may allow."
    )


def summary(audit: Audit) -> str:
    if not audit.rules:
        return "No instruction was found that forbids a command or a path outright."
    rules, broken = pluralize(len(audit.rules), "rule"), sum(bool(r.broken) for r in audit.rules)
    checked = (
        f"{pluralize(len(audit.calls), 'tool call')} of {pluralize(audit.sessions, 'session')}"
    )
    if broken:
        return f"Calls went against {broken:,} of {rules}, among {checked}."
    if any(one.violations for one in audit.rules):
        return f"Calls went against a rule that is not known to have been sent, among {checked}."
    return f"No violation of {rules} was found in {checked}."


def effect(meant: int, missed: Sequence[ToolCall], also: Sequence[ToolCall], others: int) -> str:
    """How many of the calls that entries are meant for they stop, and which others."""
    more = f"{len(also):,}" if also else "none"
    examples = f", such as {_named(also)}" if also else ""
    if not meant:
        recorded = pluralize(others, "recorded call")
        return f"It would have stopped {more} of {recorded}{examples}." if others else ""
    every = {1: "the call", 2: "both calls"}.get(meant, f"all {meant:,} calls")
    share = f"{meant - len(missed):,} of {pluralize(meant, 'call')}" if missed else every
    rest = f", and {more} of the other {others:,}{examples}" if others else ""
    if others == 1:
        rest = f", and also {_named(also)}" if also else ", and not the only other one"
    through = f" It would have let through {_named(missed)}." if missed else ""
    return f"It would have stopped {share}{rest}.{through}"


def _named(calls: Sequence[ToolCall]) -> str:
    targets = list(dict.fromkeys(one.target for one in calls))[:_MOST_NAMED]
    return ", ".join(f"“{one_line(mask_secrets(one), 60)}”" for one in targets)
