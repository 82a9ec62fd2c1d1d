"""The user's own prices, for one test."""

import json
from contextlib import contextmanager

from inspector.providers.catalogue import prices_file, refresh


@contextmanager
def own_prices(content):
    """`content` is the file's bytes, or its models."""
    path = prices_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = content if isinstance(content, bytes) else json.dumps({"models": content}).encode()
    path.write_bytes(raw)
    try:
        yield refresh()
    finally:
        path.unlink()
        refresh()
