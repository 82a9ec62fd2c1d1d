"""The JSON of `audit`."""

from inspector.features.audit.blocking import Blocker
from inspector.features.audit.text import LIMITS
from inspector.features.audit.violations import Audit, AuditedRule, Violation
from inspector.model.blocks import Json
from inspector.util.secrets import mask_secrets


def audit_json(audit: Audit, blocker: Blocker) -> Json:
    return {
        "rules": [_rule(one, blocker) for one in audit.rules],
        "notices": [LIMITS, *audit.unreadable],
    }


def _rule(audited: AuditedRule, blocker: Blocker) -> Json:
    rule = audited.rule
    fix = blocker.rule_fix(rule)
    return {
        "file": rule.file,
        "line": rule.line,
        "quote": rule.quote,
        "forbids": [
            {
                "kind": "command" if ban.action == "run" else "path",
                "action": ban.action,
                "pattern": ban.pattern,
                "folder": ban.folder,
                "exceptions": list(ban.exceptions),
            }
            for ban in rule.bans
        ],
        "conflicts": [
            {"file": one.file, "line": one.line, "quote": one.quote} for one in rule.conflicts
        ],
        "violations": list(map(_violation, audited.violations)),
        "enforced": blocker.is_enforced(rule),
        "fix_id": fix.id if fix else None,
    }


def _violation(violation: Violation) -> Json:
    call = violation.call
    return {
        "session": violation.session,
        "transcript": call.transcript,
        "turn": call.turn,
        "tool": call.tool,
        "input": {
            name: mask_secrets(value) if isinstance(value, str) else value
            for name, value in call.input.items()
        },
        "rule_held": violation.rule_held,
        "outcome": call.outcome,
    }
