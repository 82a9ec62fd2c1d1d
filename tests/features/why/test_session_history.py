from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from inspector.features.why.session_history import SessionHistory
from inspector.model.parts import History, MemoryPart
from inspector.model.request import Request
from inspector.model.timeline import REQUEST_LOG, Timeline

REQUESTS = st.lists(st.tuples(st.text("ab", max_size=2), st.text("abc", max_size=5)), min_size=1)


def timeline_of(requests):
    def parts(letters):
        return tuple(MemoryPart({"letter": letter}, []) for letter in letters)

    requests = tuple(
        Request(
            provider="anthropic",
            model="m",
            provenance="recorded",
            system=parts(system),
            messages=History().extended(parts(messages)),
        )
        for system, messages in requests
    )
    return Timeline(kind=REQUEST_LOG, path="", title="", requests=requests)


@given(REQUESTS, st.data())
def test_presence_agrees_with_looking_at_every_turn(requests, data):
    turn = data.draw(st.integers(1, len(requests)))
    record = SessionHistory(timeline_of(requests), turn)
    turn_ranges = record.turn_ranges(
        lambda part, tier, turn: [tier] * (part.body()["letter"] == "a")
    )
    holds = dict(zip(count(1), ("a" in system + rest for system, rest in requests[:turn])))
    assert bool(turn_ranges) == any(holds.values())
    if turn_ranges:
        presence = record.presence(turn_ranges)
        losses = [n for n in holds if holds.get(n - 1) and not holds[n]]
        returns = [n for n in holds if losses and n > losses[-1] and holds[n]]
        assert presence.first_turn == min(n for n in holds if holds[n])
        assert presence.lost_turn == max(losses, default=None)
        assert presence.back_turn == min(returns, default=None)
        assert presence.held == holds[turn]
