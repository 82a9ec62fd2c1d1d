"""Write the manual's tables of commands and reason codes from the code.

    .venv/bin/python packaging/write_docs.py

Each table follows a comment that names it. A test fails while one is out of date.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from inspector.cli.main import COMMANDS
from inspector.clients import client_by_id
from inspector.clients.claude_code.extensions.reasons import REASONS as EXTENSION_REASONS

REFERENCE = Path(__file__).resolve().parent.parent / "docs" / "reference"
_TABLE = re.compile(r"(?m)^<!-- generated: ([a-z-]+) -->\n((?:\|.*\n)*)")
Rows = Iterable[Sequence[str]]


def _commands(_old: str) -> Rows:
    yield "Command", "What it gives"
    yield from ((f"`{name}`", summary) for name, summary in COMMANDS.items())


def _claude_code(old: str) -> Rows:
    """The last two columns are written on the page, and are kept."""
    rows = re.findall(r"(?m)^\| `([a-z-]+)`.* \| (.*) \| (.*) \|$", old)
    written = {code: cells for code, *cells in rows}
    yield "Code", "Shown as", "Cause", "Fix"
    for code, reason in client_by_id("claude-code").reasons.items():
        severity = f" ({reason.severity})" if reason.severity else ""
        yield f"`{code}`{severity}", reason.title, *written.get(code, ("", ""))


def _extensions(_old: str) -> Rows:
    yield "Code", "Shown as"
    yield from ((f"`{code}`", reason.title) for code, reason in EXTENSION_REASONS.items())


def _other_agents(_old: str) -> Rows:
    yield "Agent", "Further codes"
    shared = client_by_id("claude-code").reasons
    for client in map(client_by_id, ("codex", "gemini")):
        own = (one for one in client.reasons.values() if one.code not in shared)
        yield client.terms.name, "; ".join(f"`{one.code}`: {one.title}" for one in own)


TABLES: dict[str, Callable[[str], Rows]] = {
    "commands": _commands,
    "claude-code": _claude_code,
    "extensions": _extensions,
    "other-agents": _other_agents,
}


def _table(found: re.Match[str]) -> str:
    head, *rows = (f"| {' | '.join(cells)} |\n" for cells in TABLES[found[1]](found[2]))
    rule = "|---" * (head.count("|") - 1) + "|\n"
    return "".join((f"<!-- generated: {found[1]} -->\n", head, rule, *rows))


def updated(page: str) -> str:
    return _TABLE.sub(_table, page)


if __name__ == "__main__":
    for path in REFERENCE.glob("*.md"):
        path.write_text(updated(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
