"""JSON as exports write it."""

import json
import re
from typing import Any

# JSON allows these raw, but a terminal obeys them, or UTF-8 cannot hold them.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encoded(value: Any) -> bytes:
    """One line of UTF-8, so that a user can search an export for a name in any script."""
    line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    if not line.isascii() or "\x7f" in line:
        line = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line.encode()
