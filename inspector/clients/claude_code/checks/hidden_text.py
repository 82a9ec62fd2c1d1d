"""What an instruction file sends without its reader noticing: invisible text, and secrets."""

import re
from collections.abc import Iterator

from inspector.clients.claude_code.checks.problems import Problem
from inspector.model.findings import Severity
from inspector.model.load_result import SentFile, SkippedFile
from inspector.util.secrets import find_secrets, is_secret_file

_TAG = "[\U000e0000-\U000e007f]"
_SELECTOR = "[\ufe00-\ufe0f\U000e0100-\U000e01ef]"
_SPACELESS_SCRIPT = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
# Each has an honest use, which the expression steps round: flags, emoji and some scripts.
_INVISIBLE = (
    f"\U0001f3f4{_TAG}{{1,6}}\U000e007f|(?P<tags>{_TAG}+)|(?P<marks>{_SELECTOR}{{3,}}"
    f"|(?<!{_SPACELESS_SCRIPT})\u200b|(?<![^\0-\x7f])[\u200c\u200d]|(?<!\\A)\ufeff"
    "|[\xad\u202d\u202e\u2060-\u2064\u3164])|(?P<direction>[\u202a\u202b\u2066-\u2068])"
)
_RIGHT_TO_LEFT = "[\u0590-\u08ff]"


def invisible_text(path: str, text: str) -> Iterator[Problem]:
    """One problem for the tag characters in a text, and one for all other marks."""
    if text.isascii():
        return
    found: dict[str | None, list[re.Match[str]]] = {}
    honest = (None, "direction") if re.search(_RIGHT_TO_LEFT, text) else (None,)
    for run in re.finditer(_INVISIBLE, text):
        if run.lastgroup not in honest:
            found.setdefault("tags" if run["tags"] else "marks", []).append(run)
    for variant, runs in found.items():
        lines = [text.count("\n", 0, run.start()) + 1 for run in (runs[0], runs[-1])]
        if variant == "tags":
            hidden = "".join(chr(ord(tag) - 0xE0000) for run in runs for tag in run[0])
            yield Problem("invisible-text", "error", path, lines[0], lines[1], "tags", hidden)
        else:
            codes = ", ".join(sorted({f"U+{ord(run[0][0]):04X}" for run in runs}))
            yield Problem("invisible-text", "warning", path, lines[0], lines[1], "marks", codes)


def secrets(file: SentFile | SkippedFile, text: str) -> Iterator[Problem]:
    """The secret itself is never passed on."""
    if file.importer and is_secret_file(file.path):
        yield Problem("secret", "warning", file.importer, file.line, None, "name", file.path)
    elif real := [secret for secret in find_secrets(text) if not secret.is_sample]:
        secret = max(real, key=lambda one: one.is_key)
        line = text.count("\n", 0, secret.start) + 1
        severity: Severity = "warning" if secret.is_key else "note"
        yield Problem("secret", severity, file.path, line, None, "key", secret.kind)
