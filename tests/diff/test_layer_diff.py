from hypothesis import given
from hypothesis import strategies as st

from inspector.diff.layer_diff import text_diff
from tests.support.comparisons import compared, dialogue, request, statuses, tool


def tools(names):
    return request(tools=list(map(tool, names)))


def test_each_status():
    after = request(tools=[tool("b", "Edited."), tool("d"), tool("e"), tool("x"), tool("a")])
    assert statuses(compared(tools("abcde"), after)) == [
        ("b", "changed"),
        ("c", "removed"),
        ("x", "added"),
        ("a", "moved"),
    ]


def test_a_tool_is_compared_as_formatted_json():
    shown = compared(tools("a"), request(tools=[dict(reversed(tool("a", "Edited.").items()))]))
    lines = text_diff(shown.leading_change).unified().split("\n")
    assert [line for line in lines if line[0] in "+-"] == [
        '-  "description": "Does a thing.",',
        '+  "description": "Edited.",',
    ]


def test_a_deferred_tool_that_moves_is_the_same():
    deferred = tool("d", defer_loading=True)
    shown = compared(request(tools=[deferred, tool("a")]), request(tools=[tool("a"), deferred]))
    assert statuses(shown) == []


def test_a_section_whose_first_words_change_is_one_changed_layer():
    shown = compared(
        request(system="Time: 10:00\nBe brief."), request(system="Time: 10:05\nBe brief.")
    )
    assert [change.status for change in shown.changes] == ["changed", "same"]


def test_a_section_added_to_a_block_leaves_its_neighbour_the_same():
    shown = compared(request(system="# One\nA"), request(system="# One\nA\n\n# Two\nB"))
    assert statuses(shown) == [("Two", "added")]


def test_repeated_messages_are_appended_and_never_moved():
    before, after = (request(messages=dialogue(*["Go on.", "Done."] * n)) for n in (1, 3))
    assert [c.status for c in compared(before, after).changes] == ["same"] * 2 + ["added"] * 4


NAMES = st.lists(st.sampled_from("abcdef"), unique=True)
TALK = st.lists(st.sampled_from(["Yes.", "No.", "Go on, please."]), min_size=1, max_size=5)


@given(NAMES, NAMES, TALK, TALK)
def test_every_layer_is_listed_once_and_the_deltas_add_up(old, new, said, says):
    shown = compared(
        tools(old) | {"messages": dialogue(*said)}, tools(new) | {"messages": dialogue(*says)}
    )
    for side, names, talk in (("before", old, said), ("after", new, says)):
        places = [layer.place for change in shown.changes if (layer := getattr(change, side))]
        assert len(set(places)) == len(places) == bool(names) + len(names) + len(talk)
    assert sum(change.token_delta for change in shown.changes) == shown.token_delta
    assert bool(statuses(shown)) == ((old, said) != (new, says))
