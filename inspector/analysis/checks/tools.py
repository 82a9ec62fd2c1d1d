"""A heuristic: what a tool's description leaves the model to guess. It reads English only."""

import re
from collections.abc import Iterable

from inspector.analysis.checks.passages import Passage
from inspector.model.findings import Finding

_CUES = {
    "what it does": r"\w\W+\w",
    "when to use it": r"\b(?:when|whenever|if|before|after|once|useful|"
    r"(?<!not )(?<!n't )(?<!never )(?:use|used|call|called))\b",
    "when not to": r"\b(?:not|never|avoid|instead|only|unless|rather|except|prefer|cannot)\b"
    r"|n['’]t\b",
    # A verb such as "look up" or "compute" names its result as its object.
    "what it returns": r"\b(?:return|output|result|respon[ds]|yield|give|report|list|answer|get|"
    r"fetch|retriev|show|looks? ?up|comput|calculat|evaluat|find|search|read|convert|generat)",
}
_NAMED = 5


def tool_notes(descriptions: Iterable[Passage]) -> list[Finding]:
    """Tools of one file that lack the same things share a note."""
    groups: dict[tuple[str | None, tuple[str, ...]], list[Passage]] = {}
    for tool in descriptions:
        if lacking := _lacking(tool.text):
            groups.setdefault((tool.file, lacking), []).append(tool)
    return [_note(tools, lacking) for (_, lacking), tools in groups.items()]


def _lacking(description: str) -> tuple[str, ...]:
    if len(description.encode("ascii", "ignore")) * 10 < len(description) * 9:
        return ()
    return tuple(
        aspect for aspect, cue in _CUES.items() if not re.search(cue, description, re.IGNORECASE)
    )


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
