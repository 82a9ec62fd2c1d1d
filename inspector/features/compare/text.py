"""The sentences about two requests set side by side."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.diff.first_difference import comparable
from inspector.diff.text import what_changed
from inspector.features.cache import text as cache
from inspector.features.compare.comparison import Baseline, Comparison, Side, is_next_session
from inspector.model.cache_report import TurnReport
from inspector.model.timeline import Timeline
from inspector.providers.catalogue import find_model
from inspector.util.formatting import number, one_line, pluralize, usd

BASELINES: dict[Baseline, str] = {
    "before": "The previous turn",
    "turn": "Another turn",
    "edit": "Before the last edit",
    "revision": "A git revision",
    "next": "Next session",
    "source": "A file…",
}
_TONES = {"hit": "success", "miss": "danger"}
USAGE_COLUMNS = ("Tokens", "Read", "Written", "Uncached")
ONE_REQUEST = "it has only one turn; name a second source, or a git revision with --rev"


class Lead(NamedTuple):
    """The answer that a comparison opens with."""

    tone: str
    title: str
    sentence: str
    notes: tuple[str, ...] = ()  # the fix, and how far to trust the answer


def side_name(side: Side, other: Side) -> str:
    timeline = side.timeline
    if timeline is other.timeline:
        return f"Turn {side.turn:,}"
    title = one_line(timeline.title, 48)
    if side.when or other.when:
        title = one_line(side.when or "Now", 48)
    if timeline.title == other.timeline.title and timeline.path != other.timeline.path:
        title += f" ({one_line(_own_end(timeline.path, other.timeline.path), 48)})"
    return f"{title}, turn {side.turn:,}" if len(timeline.requests) > 1 else title


def _own_end(path: str, other: str) -> str:
    name = os.path.basename(path)
    return name if name != os.path.basename(other) else os.sep.join(path.split(os.sep)[-2:])


def title(shown: Comparison) -> str:
    return f"{side_name(shown.before, shown.after)} → {side_name(shown.after, shown.before)}"


def lead(shown: Comparison, home: str | None = None) -> Lead:
    """The first difference and what was lost."""
    report, timeline, difference = shown.report, shown.after.timeline, shown.difference
    change = what_changed(difference, home, timeline.cwd) if difference else _unchanged(shown)
    if report is None:
        words = _joined(change, _cost(shown) if difference else "")
        tone = "warning" if shown.loss.tokens else "neutral"
        return Lead(tone, _verdict(shown), words, tuple(notices(shown)))
    own = turn_lead(report, timeline, home)
    if report.miss is None:
        compacted = "The conversation was compacted." * report.request.compacted
        words = _joined(compacted, change, _cost(shown) if difference else "", own.sentence)
    else:
        named = difference is None or change in own.sentence or report.miss.cause == "compaction"
        words = own.sentence if named else _joined(change, own.sentence)
    return own._replace(sentence=words, notes=(*own.notes, *notices(shown)))


def turn_lead(report: TurnReport, timeline: Timeline, home: str | None = None) -> Lead:
    """What the cache did in one turn."""
    miss, title = report.miss, cache.outcome(report)
    if report.outcome in ("hit", "miss"):
        title = f"Cache {title.lower()}"
    elif miss:
        title = cache.cause_title(miss)
    loss = cache.loss(miss, timeline.subscription) if miss else ""
    return Lead(
        _TONES.get(report.outcome, "warning" if miss else "neutral"),
        f"{title}: {loss}" if loss else title,
        cache.explanation(report, home, timeline.cwd),
        (f"Fix: {fix}",) if (fix := cache.fix(report)) else (),
    )


def _verdict(shown: Comparison) -> str:
    if shown.difference:
        return f"First difference: {one_line(shown.difference.layer or 'the model', 60)}"
    grew = any(change.status == "added" for change in shown.changes)
    if any(_gaps(shown)):
        return "No difference in what can be compared"
    return "Only additions" if grew else "No difference"


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _unchanged(shown: Comparison) -> str:
    added = [c for c in shown.changes if c.status == "added" and c.layer.tier == "messages"]
    known = " as far as both are known" if any(_gaps(shown)) else ""
    if not added:
        return f"The cached content of the two requests is the same{known}."
    size = sum(change.token_delta or 0 for change in added)
    tokens = f" ({number(size, shown.estimated)} tokens)" if size else ""
    return f"Nothing earlier changed{known}: {pluralize(len(added), 'layer')}{tokens} appended."


def _cost(shown: Comparison) -> str:
    loss = shown.loss
    if shown.has_next_session and shown.difference and shown.difference.tier == "messages":
        return _next_session(shown)
    if loss.tokens is None:
        return ""
    if not loss.tokens:
        return "No cached tokens were lost." if shown.report else "That loses no cached tokens."
    price = ""
    if loss.usd is not None:
        price = f" and {usd(loss.usd)}{' at API prices' * shown.after.timeline.subscription}"
    lost = f"{number(loss.tokens, shown.estimated)} cached tokens{price}"
    return f"If it were sent right after the other request, it would lose {lost}."


def _next_session(shown: Comparison) -> str:
    if is_next_session(shown.before.request) != is_next_session(shown.after.request):
        return (
            "A new session always writes its first message to the cache, so this causes no extra "
            "miss."
        )
    size, delta = "", shown.token_delta
    if delta and shown.before.when:
        tokens = f"{number(abs(delta), shown.estimated)} {'more' if delta > 0 else 'fewer'}"
        size = f"The next session starts with {tokens} token{'s' * (abs(delta) > 1)}."
    return _joined(size, "That does not break the cache of a running session.")


def nothing_to_compare(baseline: Baseline, timeline: Timeline | None) -> tuple[str, str]:
    """A title and a detail."""
    if timeline is None or not timeline.requests:
        return "No turns yet", "They appear here as the session goes on."
    if baseline == "before":
        return "This is the first turn", "Choose a later one, or something else to compare it with."
    edited = "an instruction file" if timeline.kind.is_prediction else "this file"
    return (
        "Nothing to compare yet",
        f"Edit {edited} and the difference appears here, or choose something to compare it with.",
    )


def among_misses(missed: Sequence[int], turn: int) -> str:
    if turn in missed:
        return f"Miss {missed.index(turn) + 1:,} of {len(missed):,}"
    return pluralize(len(missed), "miss", "misses")


def usage_rows(report: TurnReport) -> list[tuple[str, ...]]:
    """The prediction beside what the API reported, under `USAGE_COLUMNS`."""
    rows = (("Recorded", report.usage, False), ("Predicted", report.predicted, report.estimated))
    return [
        (name, *(number(n, estimated and n > 0) for n in (usage.read, usage.write, usage.uncached)))
        for name, usage, estimated in rows
        if usage
    ]


def notices(shown: Comparison) -> Iterator[str]:
    yield from _gaps(shown)
    before, after = shown.before.request, shown.after.request
    explained = shown.report and shown.report.miss
    if "reconstructed" in (before.provenance, after.provenance) and not explained:
        yield "Reconstructed from a transcript with no request records, so this is approximate."
    if is_next_session(before) != is_next_session(after):
        yield (
            "The next session has no messages yet, so the other side's messages show as "
            "differences."
        )
    names = {find_model(request.model).vocabulary for request in (before, after)}
    if len(names) > 1 and shown.token_delta is not None:
        yield "The two models count tokens differently, so unchanged layers change in size too."


def _gaps(shown: Comparison) -> Iterator[str]:
    before, after = shown.before, shown.after
    if not all(comparable(before.request, after.request, tier) for tier in ("tools", "system")):
        yield "Only one side includes its tools and system prompt, so those are not compared."
    redacted = before.timeline.redacted or after.timeline.redacted
    if redacted and before.timeline is not after.timeline:
        yield (
            "Redacted text cannot be compared with another source's, so changes may not show. "
            "Layers with aliases are matched by their kind, size and order."
        )
