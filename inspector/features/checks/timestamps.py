"""Timestamps, dates and random ids, which make a cached prefix differ from the last one."""

import re
from typing import Literal

from inspector.features.checks.passages import Passage
from inspector.model.findings import Finding

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_STAMP = re.compile(
    r"(?<![\w.:-])(?:"
    r"(?P<timestamp>\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d)?)"
    r"|(?P<id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)"
    r"|(?P<token>(?=[a-z_]{0,30}\d)(?=[\d_]{0,30}[a-z])\w{16,64}\b)"
    rf"|(?P<date>\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}})"
    r"|(?P<clock>\d\d?:\d\d(?::\d\d)?\b|1\d{9}\b)"
    r")",
    re.IGNORECASE,
)
# Prompts are full of fixed dates, hours and hashes. These count only where the words before them
# say that they stand for the present, or for this one request.
_NOW = r"\b(?:today|current(?:ly)?|now|timestamp)\b|^\W*(?:date|time)\W+(?:\w+day\W+)?$"
_CUES = {
    "date": re.compile(_NOW, re.IGNORECASE),
    "clock": re.compile(_NOW, re.IGNORECASE),
    "token": re.compile(r"(?:request|session|trace|run|user)[ _-]?id\W+(?:is\W+)?$", re.IGNORECASE),
}
_EXAMPLE = re.compile(r"e\.g\.|example|format|such as|\blike\b", re.IGNORECASE)
_NOUNS = {"timestamp": "timestamp", "id": "id", "token": "id", "date": "date", "clock": "time"}
_LOOK_BACK = 48
_VARIABLE = re.compile(r"(?<!\\)\{\{[ \t]*([\w.-]+)[ \t]*\}\}")
_STAMP_NAME = re.compile(
    r"(?:(?:current|local|utc|iso|todays)_)*(?:now|today|time|date|date_?time|timestamp|clock)"
    r"(?:_(?:now|time|utc|iso|local|str|string))*|(?:request|trace)_?id|uuid|nonce"
)
_STAMP_LEAD = re.compile(
    r"(?i)\b(?:(?:current|today's) (?:date and )?(?:date|time)|today is|timestamp)(?: is)?\W*\Z"
)

# What is known of the text: nothing, that it holds for a session, or that it is written out.
Steadiness = Literal["unknown", "session", "literal"]
_EFFECTS: dict[Steadiness, str] = {
    "unknown": "whenever it changes, the cache is lost from there on",
    "session": "sessions with different values cannot share that prefix",
    "literal": "it is hard-coded, so it will go stale, and each update loses the cache",
}


def stamp_variable(template: str) -> str | None:
    """A variable that its name, or the words before it, show to be a time, date or request id."""
    for found in _VARIABLE.finditer(template):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", found[1]).lower()
        before = template[max(found.start() - _LOOK_BACK, 0) : found.start()]
        if _STAMP_NAME.fullmatch(words) or _STAMP_LEAD.search(before):
            return found[1]
    return None


def stamp_findings(passage: Passage, steady: Steadiness) -> list[Finding]:
    """The findings on timestamps and ids, for text in a cached prefix.

    The first stamp stands for all.
    """
    for found in _STAMP.finditer(passage.text):
        before = passage.text[max(found.start() - _LOOK_BACK, 0) : found.start()]
        before = re.split(r"\n|(?<=\w\w[.!?]) ", before)[-1]
        kind = str(found.lastgroup)
        if _EXAMPLE.search(before) or (kind in _CUES and not _CUES[kind].search(before)):
            continue
        return [
            Finding(
                rule="stamp-in-prefix",
                severity="warning" if steady == "unknown" else "note",
                file=passage.file,
                line=passage.line_after(passage.text.count("\n", 0, found.start())),
                message=f'"{passage.name}" puts the {_NOUNS[kind]} {found[0]} in a cached prefix: '
                f"{_EFFECTS[steady]}.",
                fix="Unless it is fixed text, move it after the breakpoint or into a message.",
            )
        ]
    return []
