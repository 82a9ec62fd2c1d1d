"""The verdict on the file of a skill, hook or other extension, and on a sentence in that file."""

import html
from collections.abc import Sequence

from msgspec.structs import replace

from inspector.clients.extensions import ExtensionSupport
from inspector.features.why.file_search import Hit
from inspector.model.extensions import Extension
from inspector.model.findings import SEVERITIES
from inspector.model.parts import LayerKind
from inspector.model.verdicts import FileVerdict, SentenceVerdict, VerdictStatus
from inspector.util.text.query import TextQuery

# The kinds of layer in which an extension's own text is meant to arrive.
ARRIVES_AS: dict[str, tuple[LayerKind, ...]] = {
    "skill": ("skills",),
    "command": ("skills", "message"),
    "agent": ("agents", "section"),
    "output-style": ("section",),
}
# The reasons for which Claude Code does not read a description as its author wrote it.
_MISREAD = ("bad-frontmatter", "description-stops-early", "no-description")


def most_pressing(extensions: Sequence[Extension], support: ExtensionSupport) -> Extension:
    """Of those in one file, the one that its verdict is about."""
    ranks = (*SEVERITIES, None)
    return min(extensions, key=lambda one: (ranks.index(support.severity(one)), one.available))


def file_status(extension: Extension) -> VerdictStatus:
    """Only a style's text is sent at the start. The others wait to be used."""
    if extension.state == "active":
        return "sent"
    return "waiting" if extension.available else "never"


def in_extension(verdict: SentenceVerdict, hit: Hit, source: FileVerdict) -> SentenceVerdict:
    """The verdict on text that the record, if there is one, does not hold."""
    extension = source.extension
    assert extension
    verdict = replace(verdict, extension=extension, reason=extension.reason)
    if hit.dropped == "garbled":
        return replace(verdict, status="never", reason=hit.dropped, extension=None)
    if _holds(html.unescape(extension.entry or ""), hit):
        if verdict.subject.turn is not None and not verdict.unproven:
            return replace(verdict, status="never", reason="not-listed")
        found_in = ARRIVES_AS[extension.kind][0]
        return replace(verdict, status="sent", reason=None, found_in=found_in)
    if hit.dropped != "in-frontmatter":
        return replace(verdict, status="waiting" if extension.available else "never")
    is_description = _holds(extension.description or "", hit)
    if extension.cause and (is_description or extension.reason in _MISREAD):
        return replace(verdict, status="waiting" if extension.cause.waiting else "never")
    # In a session, the file may have had another description when the list was sent.
    reason = "not-listed" if is_description else "in-frontmatter"
    return replace(verdict, status="never", reason=reason)


def _holds(text: str, hit: Hit) -> bool:
    return any(True for _ in TextQuery(hit.matched).matches(text))
