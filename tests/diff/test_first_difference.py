import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.diff.first_difference import first_difference, same_model
from inspector.model.parts import History, Part
from tests.support.comparisons import MARK, dialogue, request, text, timeline, tool
from tests.support.shared import needs_client

CALL = {"type": "tool_use", "id": "t1", "name": "Read", "input": {"path": "a", "limit": 1}}


def first(before, after):
    """The same within one source and across two."""
    within = first_difference(*timeline(before, after).requests)
    across = first_difference(timeline(before).turn(), timeline(after).turn(), same_timeline=False)
    assert within == across
    return within


def with_files(**files):
    framed = [framing.file_header(f"/p/{n}.md", "project") + words for n, words in files.items()]
    lead = "Codebase and user instructions follow."
    block = framing.OPEN + "\n\n".join([lead, *framed]) + framing.CLOSE
    return request(messages=dialogue([text(block), text("Hello.")]))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (request(), request(messages=dialogue("Hello.", "Hi.", "More."))),
        (
            request(system=[text("A", **MARK), text("B")]),
            request(system=[text("A"), text("B", **MARK)]),
        ),
        (request(system="A"), request(system=[text("x-anthropic-billing-header: v=2"), text("A")])),
        (request(tools=[tool("a")]), request(tools=[tool("d", defer_loading=True), tool("a")])),
        (request(tools=[tool("a")]), request(tools=[dict(reversed(tool("a").items()))])),
        (request(), request(model="claude-sonnet-4-5-20250929", max_tokens=5)),
    ],
    ids=["appended", "marker", "billing", "deferred", "a tool's own keys", "dated id"],
)
def test_what_is_no_change(before, after):
    assert first(before, after) is None


def test_the_model_comes_first_then_tools_then_system_then_messages():
    before = request(tools=[tool("a")], system="One")
    after = {"model": "claude-haiku-4-5", "tools": [tool("b")], "system": "Two"}
    after["messages"] = dialogue("Other.")
    for tier in ("model", "tools", "system", "messages"):
        assert first(before, after).tier == tier
        after[tier] = before[tier]


def test_two_dates_of_one_name_are_two_models():
    assert not same_model("claude-3-5-sonnet-20240620", "claude-3-5-sonnet-20241022")


@pytest.mark.parametrize(
    ("names", "status", "layer", "index"),
    [
        ("axbc", "added", "x", 1),
        ("abcx", "added", "x", 3),
        ("ac", "removed", "b", 1),
        ("ab", "removed", "c", 2),
        ("", "removed", "a", 0),
        ("acb", "moved", "c", 1),
    ],
)
def test_tools_that_come_go_and_move(names, status, layer, index):
    found = first(*(request(tools=list(map(tool, side))) for side in ("abc", names)))
    assert (found.status, found.layer, found.place) == (status, layer, (0, index, 0))


def test_places_count_the_deferred_tools_of_their_own_request():
    after = request(tools=[tool("d", defer_loading=True), tool("a", "Edited.")])
    found = first(request(tools=[tool("a")]), after)
    assert (found.before_place, found.place) == ((0, 0, 0), (0, 1, 0))


def test_the_file_and_the_character_are_named():
    found = first(
        with_files(a="Same.", b="One\nUse tabs."), with_files(a="Same.", b="One\nUse taps.")
    )
    assert found.file == "/p/b.md"
    assert found.offset == len(framing.file_header("/p/b.md", "project") + "One\nUse ta")
    assert (found.excerpt.line, found.excerpt.column, found.excerpt.now) == (2, 7, "ps.")


def test_a_file_added_at_the_end_is_not_blamed_on_the_one_before():
    found = first(with_files(a="Same."), with_files(a="Same.", b="New."))
    assert (found.status, found.file, found.place) == ("added", "/p/b.md", (2, 0, 0))


@pytest.mark.parametrize(
    ("block", "aspect"),
    [
        ({**CALL, "input": {"limit": 1, "path": "a"}}, "key-order"),
        ({**CALL, "input": {"path": "a", "limit": True}}, "text"),
        ({**CALL, "id": "t2"}, "fields"),
    ],
)
def test_differences_in_a_call(block, aspect):
    found = first(*(request(messages=dialogue("Go.", [b])) for b in (CALL, block)))
    assert (found.aspect, found.place) == (aspect, (2, 1, 0))


def test_a_block_added_to_the_last_message_lies_behind_its_old_end():
    found = first(request(), request(messages=dialogue([text("Hello."), text("And more.")])))
    assert (found.status, found.before_place) == ("added", (2, 0, 1))


def test_a_rewind_removes_messages():
    found = first(request(messages=dialogue("Hello.", "Hi.", "More.")), request())
    assert (found.status, found.layer, found.place) == ("removed", "Assistant message", (2, 1, 0))


def test_a_message_with_no_blocks_can_differ():
    def effort(level):
        return request(messages=[{"role": "system", "content": [], "output_config": level}])

    assert first(effort("low"), effort("high")).layer == "Message 1"


def test_what_a_source_lacks_is_no_change():
    bare, full = timeline(request(), request(tools=[tool("a")], system="One")).requests
    assert first_difference(replace(bare, partial=True), full) is None


def test_beside_a_reconstruction_only_what_is_gone_counts():
    estimated, exact, rewound = timeline(
        request(messages=dialogue([text("Hello."), text("More.")], "Hi.")),
        request(messages=dialogue([text("Hello.\n"), text("More.")], "Hi.", "Go on.")),
        request(messages=dialogue([text("Hello.\n"), text("More.")], "Other.")),
    ).requests
    estimated = replace(estimated, provenance="reconstructed")
    assert first_difference(estimated, exact) is None
    assert first_difference(estimated, rewound).place == (2, 1, 0)


def test_an_appending_turn_loads_nothing():
    class Unloadable(Part):
        def body(self):
            raise AssertionError("loaded")

        spans = body

    history = History().extended(Unloadable(str(n)) for n in range(5))
    turn = timeline(request()).turn()
    before, after = (replace(turn, messages=history.prefix(n)) for n in (3, 5))
    assert first_difference(before, after) is None


def test_equal_digests_prove_nothing_across_sources():
    one, other = (timeline(request(messages=dialogue(words))).turn() for words in "AB")
    other.messages.last.digest, other.messages.digest = (
        one.messages.last.digest,
        one.messages.digest,
    )
    assert first_difference(one, other, same_timeline=False).tier == "messages"


WORDS = st.lists(st.sampled_from(["a", "b", "\n", "\n\n", "# H\n", " ", "é"]), max_size=4).map(
    "".join
)
BLOCKS = st.lists(WORDS.map(text), max_size=3)
BODIES = st.builds(
    request,
    tools=st.lists(st.builds(tool, st.sampled_from("abc"), WORDS), max_size=3),
    system=BLOCKS,
    messages=st.lists(BLOCKS, max_size=3).map(lambda contents: dialogue(*contents)),
)


@given(BODIES, BODIES, st.sampled_from(["tools", "system", "messages"]))
def test_the_tier_and_place_agree_with_a_plain_comparison(before, other, tier):
    after = copy.deepcopy(before) | {tier: other[tier]}
    old, new = before[tier], after[tier]
    found = first(before, after)
    if old == (new[: len(old)] if tier == "messages" else new):
        assert found is None
    else:
        shared = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
        assert found.tier == tier
        assert found.place[1] == (min(len(old), len(new)) if shared is None else shared)


@needs_client
@pytest.mark.parametrize("name", ["appended-prompt", "compaction", "edit-resume"])
def test_real_sessions_change_where_the_wire_did(recording, name):
    recorded = recording(name)
    turns = TranscriptSource(recorded.transcript).read().requests
    found = [(n, first_difference(turns[n - 2], turns[n - 1])) for n in range(2, len(turns) + 1)]
    assert [(turn, change.tier) for turn, change in found if change] == [
        (change["turn"], change["tier"]) for change in recorded.truth["changes"]
    ]
