"""One turn with its counts and notices."""

from msgspec import Struct

from inspector.features.layers.text import caveats
from inspector.model.layers import CountedRequest
from inspector.model.model_info import ModelInfo
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.providers.catalogue import find_model
from inspector.tokens.counter import TokenCounter
from inspector.tokens.tokenizers import precise_available


class TurnView(Struct, frozen=True, eq=False):
    """One turn, counted, with the notices that go with it."""

    timeline: Timeline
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
    """Count a turn.

    With no `progress`, nothing is tokenized, and the result says if it is still to settle.
    """
    request = timeline.turn(turn)
    counted = counter.measure(request, progress) if progress else counter.estimate(request)
    return _with_notices(timeline, turn, counted)


def _with_notices(timeline: Timeline, turn: int | None, counted: CountedRequest) -> TurnView:
    request = counted.request
    verified = request.verify() if request.verify else None
    model = find_model(request.model)
    notices = (*caveats(counted, model, verified, precise_available()), *timeline.notices)
    return TurnView(timeline, turn or len(timeline.requests), counted, model, verified, notices)


# A turn, and the same turn before the last edit.
Measured = tuple[TurnView | None, CountedRequest | None]


def measured(
    timeline: Timeline,
    previous: Timeline | None,
    turn: int,
    counter: TokenCounter,
    progress: Progress | None,
) -> Measured:
    """A turn, and the same turn before the last edit.

    With no `progress`, nothing is tokenized. Turns that were only added are no edit.
    """
    grown = previous is None or len(previous.requests) != len(timeline.requests)
    request = timeline.turn(turn)
    if (
        not previous
        or grown
        or timeline.kind.append_only
        or previous.turn(turn).model != request.model
    ):
        return turn_view(timeline, turn, counter, progress), None
    now, before = counter.count_alike((request, previous.turn(turn)), progress)
    return _with_notices(timeline, turn, now), before
