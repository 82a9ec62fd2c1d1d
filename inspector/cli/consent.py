"""Saying on standard error what is about to happen, and asking where there is someone to ask."""

import sys

from inspector.util.formatting import escape_controls


def announce(text: str) -> None:
    print(escape_controls(text), file=sys.stderr, flush=True)


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def agrees(question: str) -> bool:
    print(f"{escape_controls(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
