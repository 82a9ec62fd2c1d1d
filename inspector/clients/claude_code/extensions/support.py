"""Claude Code's `ExtensionSupport`."""

from inspector.clients.claude_code.extensions.advice import advise, facts, reason_title, severity
from inspector.clients.claude_code.extensions.hook_entries import EVENTS
from inspector.clients.claude_code.extensions.in_requests import entries, with_servers
from inspector.clients.claude_code.extensions.reasons import REASONS
from inspector.clients.claude_code.extensions.record import lost_hook_output, with_record

__all__ = [
    "PUBLIC_WORDS",
    "advise",
    "entries",
    "facts",
    "lost_hook_output",
    "reason_title",
    "severity",
    "with_record",
    "with_servers",
]

_SCOPES = ("managed", "user", "project", "local", "added", "nested", "plugin", "flag")
_VARIANTS = (variant for reason in REASONS.values() for variant in reason.variants)
PUBLIC_WORDS = frozenset((*REASONS, *_VARIANTS, *_SCOPES, *EVENTS))
