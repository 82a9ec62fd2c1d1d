"""Claude Code's `ExtensionSupport`."""

from inspector.clients.claude_code.extensions.advice import advise, facts, reason_title, severity
from inspector.clients.claude_code.extensions.in_requests import entries, with_servers
from inspector.clients.claude_code.extensions.reasons import REASONS
from inspector.clients.claude_code.extensions.record import lost_hook_output, with_record

__all__ = [
    "CODES",
    "advise",
    "entries",
    "facts",
    "lost_hook_output",
    "reason_title",
    "severity",
    "with_record",
    "with_servers",
]

CODES = frozenset(word for code, reason in REASONS.items() for word in (code, *reason.variants))
