"""The sentences shown on the strip of turns."""

from inspector.features.cache import text as cache
from inspector.model.cache_report import TurnReport
from inspector.providers.catalogue import find_model
from inspector.util.formatting import format_time, one_line, usd

TITLE = "Tokens per turn"
SHORT_TITLE = "Tokens"
SAVE = "Save the chart as PNG…"
SHARES = ("Read", "Written", "Uncached")
EVENTS = {"miss": "Miss", "compaction": "Compaction", "model": "Model switch", "resume": "Resume"}
KEYS = "← and → choose a turn, or with Shift a cache miss. Enter shows what changed."


def tokens(count: int) -> str:
    """A round figure on an axis."""
    for size, letter in ((1_000_000, "M"), (1000, "k")):
        if count >= size:
            return f"{count / size:g}{letter}"
    return str(count)


def callout(report: TurnReport) -> tuple[str, str]:
    """A title and a few more words, for a turn in which something happened."""
    if report.miss:
        title = "Miss at turn" if report.outcome == "miss" else "Not cached at turn"
        return f"{title} {report.turn:,}", one_line(cache.in_brief(report), 90)
    return f"Turn {report.turn:,}", ", ".join(_events(report))


def facts(report: TurnReport) -> str:
    request, split = report.request, report.split
    head = [f"Turn {report.turn:,}", cache.outcome(report)]
    head += [format_time(request.time)] if request.time else []
    head += [] if report.usd is None else [usd(report.usd)]
    lines = [" · ".join(head)]
    if split:
        shares = f"{split.read:,} read, {split.write:,} written, {split.uncached:,} uncached"
        lines.append(shares if report.usage else f"{shares} (predicted)")
    happened = [cache.in_brief(report)] if report.miss else []
    if said := "; ".join([*happened, *_events(report)]):
        lines.append(said[0].upper() + said[1:])
    return "\n".join(lines)


def _events(report: TurnReport) -> list[str]:
    request, change = report.request, report.change
    events = {
        "after a compaction": request.compacted,
        f"now on {one_line(find_model(request.model).name, 40)}": change and change.models,
        "the session was resumed": request.resumed,
    }
    return [words for words, happened in events.items() if happened]
