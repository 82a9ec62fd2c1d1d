"""A counted request with all that must be said beside it."""

from msgspec import Struct

from inspector.features.layers.text import caveats
from inspector.model.layers import Sandwich
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.providers.catalogue import Model, find_model
from inspector.tokens.counter import Meter
from inspector.tokens.tokenizers import precise_available


class Picture(Struct, frozen=True, eq=False):
    turn: int
    sandwich: Sandwich
    model: Model
    verified: bool | None  # None: the source has no digest to check
    notices: tuple[str, ...]


def picture(
    timeline: Timeline, turn: int | None, meter: Meter, progress: Progress | None = no_progress
) -> Picture:
    """With no `progress`, nothing is tokenized, and the sandwich says if it is still to settle."""
    snapshot = timeline.turn(turn)
    sandwich = meter.measure(snapshot, progress) if progress else meter.estimate(snapshot)
    verified = snapshot.verify() if snapshot.verify else None
    model = find_model(snapshot.model)
    notices = (*caveats(sandwich, model, verified, precise_available()), *timeline.notices)
    return Picture(turn or len(timeline.snapshots), sandwich, model, verified, notices)
