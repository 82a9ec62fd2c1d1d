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
    shown = turn_view(timeline, turn, counter, progress)
    grown = previous is None or len(previous.requests) != len(timeline.requests)
    if previous is None or grown or timeline.kind.append_only:
        return shown, None
    before = previous.turn(turn)
    if before.model != shown.counted.request.model:
        return shown, None
    return shown, counter.measure(before, progress) if progress else counter.estimate(before)
