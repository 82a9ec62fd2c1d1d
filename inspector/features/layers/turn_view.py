"""A counted request with all that must be said beside it."""

from msgspec import Struct

from inspector.features.layers.text import caveats
from inspector.model.layers import CountedRequest
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.providers.catalogue import ModelInfo, find_model
from inspector.tokens.counter import TokenCounter
from inspector.tokens.tokenizers import precise_available


class TurnView(Struct, frozen=True, eq=False):
    turn: int
    counted: CountedRequest
    model: ModelInfo
    verified: bool | None  # None: the source has no digest to check
    notices: tuple[str, ...]


def turn_view(
    timeline: Timeline,
    turn: int | None,
    counter: TokenCounter,
    progress: Progress | None = no_progress,
) -> TurnView:
    """With no `progress`, nothing is tokenized, and the sandwich says if it is still to settle."""
    request = timeline.turn(turn)
    counted = counter.measure(request, progress) if progress else counter.estimate(request)
    verified = request.verify() if request.verify else None
    model = find_model(request.model)
    notices = (*caveats(counted, model, verified, precise_available()), *timeline.notices)
    return TurnView(turn or len(timeline.requests), counted, model, verified, notices)
