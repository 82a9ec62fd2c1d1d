"""Choose and count the two sides of a comparison."""

import os

from msgspec.structs import replace

from inspector.features.compare.comparison import (
    Baseline,
    Comparison,
    Side,
    comparison,
    is_next_session,
)
from inspector.model.cache_report import TurnReport
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter


def compare(
    before: Side,
    after: Side,
    counter: TokenCounter,
    report: TurnReport | None = None,
    progress: Progress | None = no_progress,
) -> Comparison:
    """Count two turns alike, and compare them.

    With no `progress`, nothing is tokenized, and the result says if its counts are guesses.
    """
    old, new = counter.count_alike((before.request, after.request), progress)
    return comparison(before, after, old, new, report)


def counterpart(timeline: Timeline, other: Timeline) -> int:
    """The turn to set beside another source: the first beside a next session, else the last."""
    return 1 if is_next_session(other.turn()) else len(timeline.requests)


def at_revision(open_source: OpenSource, revision: str) -> OpenSource:
    """The project or registry as it was at a git revision."""
    is_project = os.path.isdir(open_source.path) and not open_source.options.requests
    if not (is_project or (open_source.latest and open_source.latest.kind.has_variables)):
        cause = "only a project folder or a registry can be compared with a revision"
        raise InputError(cause, open_source.path)
    options = replace(open_source.options, revision=revision)
    return OpenSource(open_source.path, open_source.env, options)


def usual_baseline(timeline: Timeline | None, previous: Timeline | None) -> Baseline:
    """A registry that was just edited is compared with what it was, though it has turns."""
    if timeline is None or timeline.kind.append_only:
        return "before"
    edited = previous is not None and timeline.kind.has_variables
    return "edit" if edited or len(timeline.requests) == 1 else "before"


def sides(
    baseline: Baseline, shown: Side, other: Timeline | None, turn: int, revision: str
) -> tuple[Side, Side] | None:
    """The earlier and the later side. `turn` is of `other`, where the user may choose one."""
    if baseline == "before":
        return (Side(shown.timeline, shown.turn - 1), shown) if shown.turn > 1 else None
    if other is None or not other.requests:
        return None
    if baseline == "edit":
        return Side(other, min(shown.turn, len(other.requests)), "Before the edit"), shown
    side = Side(other, turn, f"At {revision}" if baseline == "revision" else None)
    later = baseline == "next" or (baseline == "turn" and turn > shown.turn)
    return (shown, side) if later else (side, shown)
