"""What the earlier turns and the new messages say about a miss, beyond the cache's rules."""

from collections.abc import Sequence
from itertools import pairwise

from inspector.model.blocks import inner_blocks
from inspector.model.cache_report import Clues, Miss
from inspector.model.parts import Part
from inspector.providers.anthropic.cache.simulator import SimulatedTurn, changed_settings

_EFFORT = "output_config.effort"
_TURNS_SEARCHED = 500


def find_clues(miss: Miss, steps: Sequence[SimulatedTurn]) -> Clues:
    """The clues to the miss of the last of these turns."""
    step, base = steps[-1], steps[miss.since - 1]
    if _EFFORT in miss.settings:
        return Clues(skill=_invoked_skill(base, step) or _ended_skill(steps, base, step))
    if miss.cause != "unknown":
        return Clues()
    was, now = base.request.client_version, step.request.client_version
    return Clues(
        shrunk=0 if step.difference else max(base.split.total - step.split.total, 0),
        versions=(was, now) if was and now and was != now else None,
        read_up_to=_turn_that_left(step.split.read, _ancestors(steps, base)),
        loaded_tools=_loaded_tools(base, step),
    )


def _ancestors(steps: Sequence[SimulatedTurn], step: SimulatedTurn) -> list[SimulatedTurn]:
    """A turn and those that it continues, the latest first."""
    found = [step]
    while found[-1].since and len(found) < _TURNS_SEARCHED:
        found.append(steps[found[-1].since - 1])
    return found


def _turn_that_left(read: int, earlier: Sequence[SimulatedTurn]) -> int | None:
    for step in earlier:
        in_messages = step.entry is not None and step.entry.place[0] == 2
        if step.usage and in_messages and step.usage.read + step.usage.write == read > 0:
            return step.turn
    return None


def _new_messages(base: SimulatedTurn, step: SimulatedTurn) -> Sequence[Part]:
    messages = step.request.messages
    return messages.parts(messages.shared_length(base.request.messages))


def _loaded_tools(base: SimulatedTurn, step: SimulatedTurn) -> tuple[str, ...]:
    names = (
        inner.get("tool_name")
        for message in _new_messages(base, step)
        for block in message.body()["content"]
        for inner in inner_blocks(block)
        if inner.get("type") == "tool_reference"
    )
    return tuple(dict.fromkeys(name for name in names if isinstance(name, str)))


def _invoked_skill(base: SimulatedTurn, step: SimulatedTurn) -> str | None:
    labels = (span.label for message in _new_messages(base, step) for span in message.spans())
    return next((label.file for label in labels if label.kind == "skills" and label.file), None)


def _ended_skill(
    steps: Sequence[SimulatedTurn], base: SimulatedTurn, step: SimulatedTurn
) -> str | None:
    """The skill at which the effort last changed, if this turn takes that change back."""
    earlier = _ancestors(steps, base)
    for later, before in pairwise(earlier):
        if _EFFORT in changed_settings(before, later.prefixes):
            restored = _EFFORT not in changed_settings(before, step.prefixes)
            return _invoked_skill(before, later) if restored else None
    return None
