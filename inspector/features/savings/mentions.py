"""Whether instructions refer to a skill, subagent or server by its name."""

import re

_KIND = r"(?:skill|command|(?:sub-?)?agent|server|mcp)"
_MARKS = r"[\s*\"'“”]+"


def mentions(text: str, name: str) -> bool:
    """A plain word such as "deploy" counts only where the text marks it as a name."""
    word = re.escape(name)
    forms = [
        rf"`{word}`",
        rf"(?<![\w./-])(?:/|@|@agent-){word}(?![\w/-])",
        rf"(?<![\w-]){word}{_MARKS}{_KIND}",
        rf"\b{_KIND}(?:{_MARKS}|\(){word}(?![\w-])",
        rf"\bmcp__{word}(?![^\W_])",
    ]
    if re.search(r"[-_:]", name):
        forms.append(rf"(?<![\w/-]){word}(?![\w/-])")
    # The search for the bare name is much quicker, and rules out most.
    return name.lower() in text.lower() and bool(re.search("|".join(forms), text, re.IGNORECASE))
