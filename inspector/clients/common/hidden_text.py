"""What an instruction file sends without its reader noticing: invisible text, and secrets."""

import re
from collections.abc import Iterator

from inspector.clients.reasons import PathFormatter, line_range
from inspector.model.findings import Finding, Severity
from inspector.model.load_result import SentFile, SkippedFile
from inspector.util.formatting import one_line
from inspector.util.secrets import find_secrets, is_secret_file

_LONGEST_QUOTE = 200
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


def hidden_text_findings(
    file: SentFile | SkippedFile, text: str, paths: PathFormatter
) -> Iterator[Finding]:
    """`text` is what is sent of the file, with each line still at its own number."""
    yield from _invisible_text(file.path, text)
    yield from _secrets(file, text, paths)


def _finding(
    rule: str, severity: Severity, path: str, line: int | None, message: str, fix: str
) -> Finding:
    return Finding(
        rule=rule, severity=severity, file=path, line=line, message=message, fix=fix, remedy=fix
    )


def _invisible_text(path: str, text: str) -> Iterator[Finding]:
    """One finding for the tag characters in a text, and one for all other marks."""
    if text.isascii():
        return
    found: dict[str | None, list[re.Match[str]]] = {}
    honest = (None, "direction") if re.search(_RIGHT_TO_LEFT, text) else (None,)
    for run in re.finditer(_INVISIBLE, text):
        if run.lastgroup not in honest:
            found.setdefault("tags" if run["tags"] else "marks", []).append(run)
    for variant, runs in found.items():
        first, last = (text.count("\n", 0, run.start()) + 1 for run in (runs[0], runs[-1]))
        lines = line_range(first, last)
        if variant == "tags":
            hidden = "".join(chr(ord(tag) - 0xE0000) for run in runs for tag in run[0])
            said = (
                f'Invisible tag characters in {lines} spell "{one_line(hidden, _LONGEST_QUOTE)}", '
                "which the model receives."
            )
            fix = "Delete them, and find out who put them there."
            yield _finding("invisible-text", "error", path, first, said, fix)
        else:
            codes = ", ".join(sorted({f"U+{ord(run[0][0]):04X}" for run in runs}))
            said = (
                f"The model receives invisible characters ({one_line(codes, _LONGEST_QUOTE)}) in "
                f"{lines}, which can hide text or break a path."
            )
            fix = "Delete them, or type the text again."
            yield _finding("invisible-text", "warning", path, first, said, fix)


def _secrets(file: SentFile | SkippedFile, text: str, paths: PathFormatter) -> Iterator[Finding]:
    """The secret itself is never passed on."""
    if file.importer and is_secret_file(file.path):
        said = (
            f"It imports {paths.name(file.path)}, whose name suggests that it contains secrets, "
            "and they go into the prompt."
        )
        fix = "Import a file that lists the names without the values."
        yield _finding("secret", "warning", file.importer, file.line, said, fix)
    elif real := [secret for secret in find_secrets(text) if not secret.is_sample]:
        secret = max(real, key=lambda one: one.is_key)
        line = text.count("\n", 0, secret.start) + 1
        severity: Severity = "warning" if secret.is_key else "note"
        said = f"This line contains what looks like {secret.kind}, and it goes into the prompt."
        fix = "Remove it, and revoke it if it was real."
        yield _finding("secret", severity, file.path, line, said, fix)
