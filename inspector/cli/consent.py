"""Saying on standard error what is about to happen, and asking where there is someone to ask."""

import sys

from inspector.util.formatting import inert


def announce(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def agrees(question: str) -> bool:
    print(f"{inert(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
