"""Front matter keys that nearly spell a real one. Claude Code ignores them without a word."""

import re
from difflib import get_close_matches

from inspector.clients.claude_code.extensions.definitions import Definition
from inspector.model.extensions import Cause
from inspector.model.fixes import ReplaceText

_SKILL_KEYS = (
    *("name", "description", "when_to_use", "disable-model-invocation", "user-invocable"),
    *("allowed-tools", "argument-hint", "model", "hooks"),
)
_AGENT_KEYS = (
    *("name", "description", "tools", "disallowedTools", "model", "permissionMode", "maxTurns"),
    *("skills", "mcpServers", "hooks"),
)
_LEAST_SIMILARITY = 0.9  # One wrong letter in a long key, and none in a short one.


def _letters(key: str) -> str:
    return re.sub(r"[-_ ]", "", key.lower())


def _by_letters(*keys: str) -> dict[str, str]:
    return {_letters(key): key for key in keys}


_REAL_KEYS = {
    "skill": _by_letters(*_SKILL_KEYS, "paths"),
    "command": _by_letters(*_SKILL_KEYS),
    "agent": _by_letters(*_AGENT_KEYS) | {"allowedtools": "tools"},
}


def misspelt_keys(one: Definition, needed: str | None = None) -> Cause | None:
    """The keys that stand for a real one that the file lacks.

    With `needed`, which is "name" or "description", it is the cause of that field's absence, and
    None unless that key is among those that were meant.
    """
    header, real = one.header, _REAL_KEYS[one.kind]
    written: dict[str, str] = {}
    for key in header.fields:
        close = get_close_matches(_letters(key), real, 1, _LEAST_SIMILARITY)
        if close and real[close[0]] not in header.fields:
            written.setdefault(real[close[0]], key)
    if not written or (needed and needed not in written):
        return None
    edits = tuple(
        ReplaceText(one.path, key, right, header.source.count("\n", 0, found.start()) + 1)
        for right, key in written.items()
        if (found := re.search(rf"""(?m)^["']?{re.escape(key)}["']?[ \t]*:""", header.source))
    )
    return Cause(
        f"no-{needed}" if needed else "misspelt-key",
        ("misspelt-agent" if one.kind == "agent" else "misspelt") if needed else "",
        detail=", ".join(written.values()),
        instead=", ".join(written),
        line=edits[0].line if edits else None,
        edits=edits,
        incidental=not needed,
    )
