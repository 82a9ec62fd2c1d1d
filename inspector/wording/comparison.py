"""What is said of two requests set side by side."""

import os
from collections.abc import Iterator

from inspector.analysis.cache.report import TurnReport
from inspector.analysis.comparison import Comparison, Side
from inspector.analysis.difference import comparable
from inspector.catalogue import find_model
from inspector.wording import cache
from inspector.wording.differences import what_changed
from inspector.wording.formats import counted, number, one_line, signed, usd

NOTHING_BEFORE = "This is the first turn, so there is none before it to compare it with."
USAGE_COLUMNS = ("Tokens", "Read", "Written", "Uncached")
ONE_REQUEST = "it has only one turn; name a second source, or a git revision with --rev"


def side_name(side: Side, other: Side) -> str:
    timeline = side.timeline
    if timeline is other.timeline:
        return f"Turn {side.turn:,}"
    title = one_line(timeline.title, 48)
    if timeline.title == other.timeline.title and timeline.path != other.timeline.path:
        title += f" ({one_line(_own_end(timeline.path, other.timeline.path), 48)})"
    title = " ".join(filter(None, (title, side.when and one_line(side.when, 48))))
    return f"{title}, turn {side.turn:,}" if len(timeline.snapshots) > 1 else title


def _own_end(path: str, other: str) -> str:
    name = os.path.basename(path)
    return name if name != os.path.basename(other) else os.sep.join(path.split(os.sep)[-2:])


def title(shown: Comparison) -> str:
    return f"{side_name(shown.before, shown.after)} → {side_name(shown.after, shown.before)}"


def headline(shown: Comparison, home: str | None = None) -> str:
    """The first difference and what was lost."""
    report, login = shown.report, shown.after.timeline.login
    if report and report.miss:
        cause = cache.explanation(report, home, shown.after.timeline.cwd)
        return " ".join(filter(None, (cause, _sentence(cache.loss(report.miss, login)))))
    if shown.difference is None:
        return _unchanged(shown)
    return (
        f"{what_changed(shown.difference, home, shown.after.timeline.cwd)} {_cost(shown)}".strip()
    )


def _sentence(words: str) -> str:
    return words and f"{words[0].upper()}{words[1:]}."


def _unchanged(shown: Comparison) -> str:
    added = [c for c in shown.changes if c.status == "added" and c.layer.tier == "messages"]
    known = " as far as both are known" if any(_gaps(shown)) else ""
    if not added:
        return f"The cached content of the two requests is the same{known}."
    size = sum(change.token_delta or 0 for change in added)
    tokens = f" ({number(size, shown.estimated)} tokens)" if size else ""
    return f"Nothing earlier changed{known}: {counted(len(added), 'layer')}{tokens} appended."


def _cost(shown: Comparison) -> str:
    loss = shown.loss
    if shown.predicted and shown.difference and shown.difference.tier == "messages":
        alike = shown.before.snapshot.provenance == shown.after.snapshot.provenance
        size = ""
        if alike and shown.token_delta:
            size = f"The next session starts with {signed(shown.token_delta)} tokens. "
        return f"{size}An edited instruction file breaks no running session's cache." * alike
    if loss.tokens is None:
        return ""
    if not loss.tokens:
        return "No cached tokens were lost." if shown.report else "That loses no cached tokens."
    price = ""
    if loss.usd is not None:
        price = f" and {usd(loss.usd)}{' at API prices' * shown.after.timeline.login}"
    lost = f"{number(loss.tokens, shown.estimated)} cached tokens{price}"
    return f"Sent straight after the other, it would lose {lost}."


def usage_rows(report: TurnReport) -> list[tuple[str, ...]]:
    """The prediction beside what the API reported, under `USAGE_COLUMNS`."""
    rows = (("Recorded", report.usage, False), ("Predicted", report.predicted, report.rough))
    return [
        (name, *(number(n, rough and n > 0) for n in (usage.read, usage.write, usage.uncached)))
        for name, usage, rough in rows
        if usage
    ]


def notices(shown: Comparison) -> Iterator[str]:
    yield from _gaps(shown)
    before, after = shown.before.snapshot, shown.after.snapshot
    explained = shown.report and shown.report.miss
    if "reconstructed" in (before.provenance, after.provenance) and not explained:
        yield "Reconstructed from a transcript with no request records, so this is approximate."
    if shown.predicted and before.provenance != after.provenance:
        yield "The next session has no prompt yet, so the other's own messages show as differences."
    names = {find_model(snapshot.model).ctok_version for snapshot in (before, after)}
    if len(names) > 1 and shown.token_delta is not None:
        yield "The two models count tokens differently, so unchanged layers change in size too."


def _gaps(shown: Comparison) -> Iterator[str]:
    before, after = shown.before, shown.after
    if not all(comparable(before.snapshot, after.snapshot, tier) for tier in ("tools", "system")):
        yield "Only one of the two holds its tools and system prompt, so those are not compared."
    if before.timeline is not after.timeline and (
        before.timeline.redacted or after.timeline.redacted
    ):
        yield "Redacted text cannot be compared with another source's; only names and sizes are."
