"""The recorded calls that went against a rule, and whether the rule had reached the model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from msgspec import Struct

from inspector.clients.base import Client
from inspector.features.audit.matching import breaks
from inspector.features.audit.rules import Rule, find_rules
from inspector.features.fixes.project import Project
from inspector.features.why.session_history import SessionHistory
from inspector.model.errors import InputError
from inspector.model.parts import FILE_KINDS, Part, Tier
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Progress, no_progress
from inspector.model.tool_calls import Ban, ToolCall
from inspector.util.text.query import prefilter_terms_of

DAYS = 30
_OBJECTION = re.compile(r"\b(?:not?|never|stop|why|avoid|instead|without)\b|n['’]t", re.I)


class Violation(Struct, frozen=True):
    """A call that did, or tried to do, what a rule forbids."""

    call: ToolCall
    session: str  # its id
    title: str
    rule_held: bool | None  # None: the transcript does not show which files were sent


class AuditedRule(Struct, frozen=True):
    """A rule with the calls that went against it."""

    rule: Rule
    violations: tuple[Violation, ...]

    @property
    def broken(self) -> list[Violation]:
        """The calls that were made although the rule had been sent."""
        return [one for one in self.violations if one.rule_held]


class Audit(Struct, frozen=True):
    """A project's prohibitions, set against the calls of some sessions."""

    rules: tuple[AuditedRule, ...]
    calls: tuple[ToolCall, ...]  # none are read where there is no rule
    sessions: int
    unreadable: tuple[str, ...]  # the error of each transcript that was skipped


def recent_sessions(project: Project) -> list[RecordedSession]:
    since = datetime.now(UTC) - timedelta(days=DAYS)
    sessions = project.client.session_finder(project.cwd, project.env).sessions()
    return [one for one in sessions if not one.updated or one.updated >= since]


def read_calls(
    client: Client, sessions: Sequence[RecordedSession], progress: Progress = no_progress
) -> tuple[list[ToolCall], list[str]]:
    """The calls of sessions and their subagents, and the errors of unreadable transcripts.

    A fork repeats the calls of its original, and they count once.
    """
    calls: dict[str, ToolCall] = {}
    errors = []
    for done, session in enumerate(reversed(sessions)):
        progress(done, len(sessions))
        for one in (session, *session.subagents):
            try:
                for call in (
                    client.enforcement.tool_calls(one.transcript) if client.enforcement else ()
                ):
                    calls.setdefault(call.id, call)
            except InputError as error:
                errors.append(str(error))
    return list(calls.values()), errors


def audit(
    project: Project,
    sessions: Sequence[RecordedSession],
    progress: Progress = no_progress,
    rules: Sequence[Rule] | None = None,
) -> Audit:
    """`rules` are by default all of the project's."""
    rules = find_rules(project) if rules is None else rules
    calls, errors = read_calls(project.client, sessions if rules else (), progress)
    against: dict[str, dict[Rule, list[ToolCall]]] = {}
    for call in calls:
        for rule in rules:
            if any(breaks(call, ban, project.cwd) and not _asked(call, ban) for ban in rule.bans):
                against.setdefault(call.transcript, {}).setdefault(rule, []).append(call)
    known = {one.transcript: one for session in sessions for one in (session, *session.subagents)}
    found: dict[Rule, list[Violation]] = {rule: [] for rule in rules}
    for transcript, by_rule in against.items():
        history = SessionHistory(project.client.open_transcript(transcript).read(progress))
        session = known[transcript]
        name = Path(transcript).stem if session.agent else session.id
        for rule, made in by_rule.items():
            held = _held(history, rule, made)
            found[rule] += map(
                Violation, made, [name] * len(made), [session.title] * len(made), held
            )
    audited = tuple(AuditedRule(rule, tuple(made)) for rule, made in found.items())
    return Audit(audited, tuple(calls), len(sessions), tuple(errors))


def _asked(call: ToolCall, ban: Ban) -> bool:
    """Whether the user's last message asked for this very thing, which overrules a file."""
    name = re.escape(ban.pattern if ban.action == "run" else ban.pattern.strip("*/"))
    verbs = "run|use|do|try|with" if ban.action == "run" else "edit|change|update|fix|read|open|in"
    request = re.compile(rf"(?:^|\b(?:{verbs}) (?:the |a )?)[`'\"@]?{name}(?![\w-])", re.I)
    sentences = re.split(r"[.!?;]\s+|\n", call.prompt)
    return any(request.search(one) and not _OBJECTION.search(one) for one in sentences)


def _held(history: SessionHistory, rule: Rule, calls: Iterable[ToolCall]) -> Iterator[bool | None]:
    terms = prefilter_terms_of(rule.sentence)
    ranges = history.turn_ranges(partial(_copies, history, rule, terms))
    for call in calls:
        held = any(one.first_turn <= call.turn < (one.lost_turn or call.turn + 1) for one in ranges)
        yield held or (False if history.shows_start_files else None)


def _copies(
    history: SessionHistory, rule: Rule, terms: list[str], part: Part, tier: Tier, turn: int
) -> Iterator[bool]:
    """One item for each layer that holds the rule: as its file, or as a file that was read."""
    for layer in history.layers(part, tier, turn) if part.may_contain(terms) else ():
        text = layer.text or ""
        if layer.label.kind in FILE_KINDS and layer.file == rule.file:
            text, wanted = " ".join(text.split()), rule.sentence
        else:
            wanted = rule.source_line
        if layer.role != "assistant" and wanted in text:
            yield True
