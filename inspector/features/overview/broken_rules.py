"""The rules that were sent and broken all the same, as problems for the Overview."""

from collections.abc import Iterator

from inspector.clients.reasons import PathFormatter
from inspector.features.audit import text as wording
from inspector.features.audit.blocking import Blocker
from inspector.features.audit.violations import audit
from inspector.features.overview.problem import Inspection, Problem
from inspector.formats.dismissed import ProblemKey
from inspector.util.formatting import one_line


def broken_rules(inspection: Inspection) -> Iterator[Problem]:
    """A rule that a deny entry now enforces is no problem any more."""
    project = inspection.project
    if not project.client.enforcement:
        return
    found = audit(project, inspection.sessions, inspection.progress)
    if not any(audited.broken for audited in found.rules):
        return
    blocker, paths = Blocker(project, found.calls), PathFormatter.of(project.loaded.load_result)
    for audited in found.rules:
        rule = audited.rule
        done = [one.call for one in audited.broken if one.call.outcome == "done"]
        if done and not blocker.is_enforced(rule):
            fix = blocker.rule_fix(rule, done)
            verdict = wording.verdict(audited, project.client.terms)
            yield Problem(
                key=ProblemKey.within("rule-broken", rule.file, rule.quote),
                severity="warning",
                place=wording.place(rule, paths),
                message=f"{verdict}: “{one_line(rule.quote, 120)}”",
                advice=f"The last call was: {wording.target(done[-1], paths)}",
                file=rule.file,
                line=rule.line,
                transcript=done[-1].transcript,
                fixes=(fix,) if fix else (),
                action="Block…",
            )
