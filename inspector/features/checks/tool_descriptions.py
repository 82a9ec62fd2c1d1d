"""A heuristic: what a tool's description leaves the model to guess. It reads English only.

One line serves a tool that only looks something up or works something out. A gap gets a note where
it can mislead: the description says next to nothing, the tool acts, or another reads alike.
"""

import re
from collections import Counter
from collections.abc import Iterable

from inspector.features.checks.passages import Passage
from inspector.model.findings import Finding

_PURPOSE = "what it does"
_CUES = {
    _PURPOSE: r"\w\W+\w+\W+\w",
    "when to use it": r"\b(?:when|whenever|if|before|after|once|useful|"
    r"(?<!not )(?<!n't )(?<!never )(?:use|used|call|called))\b",
    "when not to": r"\b(?:not|never|avoid|instead|only|unless|rather|except|prefer|cannot)\b"
    r"|n['’]t\b",
    # A verb such as "look up" or "compute" names its result as its object.
    "what it returns": r"\b(?:return|output|result|respon[ds]|yield|give|report|list|answer|get|"
    r"fetch|retriev|show|looks? ?up|comput|calculat|evaluat|find|search|read|convert|generat)",
}
_ACTS = re.compile(
    r"\W*(?:book|buy|cancel|charge|commit|create|delete|deploy|drop|edit|email|execute|issue|kill|"
    r"merge|move|pay|post|publish|push|refund|remove|run|send|transfer|update|write)(?:e?s)?\b",
    re.IGNORECASE,
)
_NAMED = 5


def tool_notes(descriptions: Iterable[Passage]) -> list[Finding]:
    """Tools of one file that lack the same things share a note."""
    tools = [tool for tool in descriptions if _is_english(tool.text)]
    # Variants of one tool share its name, and are never offered together.
    wordings = Counter(wording for _, wording in {(one.name, _wording(one)) for one in tools})
    groups: dict[tuple[str | None, tuple[str, ...]], list[Passage]] = {}
    for tool in tools:
        lacking = tuple(a for a, cue in _CUES.items() if not re.search(cue, tool.text, re.I))
        matters = _PURPOSE in lacking or _ACTS.match(tool.text) or wordings[_wording(tool)] > 1
        if lacking and matters:
            groups.setdefault((tool.file, lacking), []).append(tool)
    return [_note(alike, lacking) for (_, lacking), alike in groups.items()]


def _is_english(text: str) -> bool:
    return len(text.encode("ascii", "ignore")) * 10 >= len(text) * 9


def _wording(tool: Passage) -> frozenset[str]:
    return frozenset(re.findall(r"\w{3,}", tool.text.lower())) - {"the"}


def _note(tools: list[Passage], lacking: tuple[str, ...]) -> Finding:
    names = ", ".join(f'"{tool.name}"' for tool in tools[:_NAMED])
    if len(tools) > _NAMED:
        names += f" and {len(tools) - _NAMED} more"
    subject = f"descriptions of {names} seem" if tools[1:] else f"description of {names} seems"
    aspects = " or ".join(filter(None, (", ".join(lacking[:-1]), lacking[-1])))
    return Finding(
        rule="tool-description-incomplete",
        severity="note",
        file=tools[0].file,
        line=tools[0].line,
        message=f"Heuristic: the {subject} not to say {aspects}.",
        fix="Add a sentence for each: the description is all that the model knows of a tool.",
    )
