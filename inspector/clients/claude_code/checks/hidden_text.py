"""What an instruction file sends without its reader noticing: invisible text, and secrets."""

import os
import re
from collections.abc import Iterator

from inspector.clients.claude_code.checks.problems import Problem
from inspector.model.load_result import SentFile, SkippedFile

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
_SECRET_NAME = (
    r"(?:.*\.env|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|id_(?:rsa|[a-z]*dsa|ed25519)"
    r"|(?:.*[._-])?(?:secrets?|credentials)(?:\.(?:json|ya?ml|toml|ini|txt|cfg|conf|properties))?)"
)
_SAMPLE = "(?i)example|sample|template|x{6}|0{6}|abcdef|123456"
_KEY_STARTS = ("PRIVATE KEY", "AKIA", "sk-", "ghp_", "github_pat_", "xox", "sk_live_")
_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s{1,9}[\w+/]{40}|\b(?:AKIA[0-9A-Z]{16}\b|ghp_\w{36}"
    r"|sk-(?:ant|proj)-[\w-]{40}|github_pat_\w{50}|xox[bp]-[\w-]{30}|sk_live_\w{24})"
)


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
    name = os.path.basename(file.path).lower()
    if file.importer and re.fullmatch(_SECRET_NAME, name) and not re.search(_SAMPLE, name):
        yield Problem("secret", "warning", file.importer, file.line, None, "name", file.path)
    elif any(start in text for start in _KEY_STARTS):
        keys = (key for key in re.finditer(_KEY, text) if not re.search(_SAMPLE, key[0]))
        if key := next(keys, None):
            line = text.count("\n", 0, key.start()) + 1
            yield Problem("secret", "warning", file.path, line, None, "key", file.path)
