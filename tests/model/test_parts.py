from hypothesis import given
from hypothesis import strategies as st

from inspector.model.blocks import content_digest, positions, well_formed
from inspector.model.parts import History, MemoryPart

WORDS = st.lists(st.sampled_from("abc"), max_size=8)


def parts(words):
    return [MemoryPart({"text": word}, []) for word in words]


@given(WORDS, WORDS)
def test_shared_length_is_that_of_the_common_start(first, second):
    pairs = list(zip(first, second, strict=False))
    common = next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))
    mine, theirs = History().extended(parts(first)), History().extended(parts(second))
    assert mine.shared_length(theirs) == theirs.shared_length(mine) == common
    continued = mine.continued_as(parts(second))
    assert continued.digest == theirs.digest
    assert continued.prefix(common) is mine.prefix(common)


def test_a_very_long_history_needs_no_recursion():
    history = History().extended(parts("a") * 50_000)
    assert len(history.parts(49_998)) == 2
    assert history.shared_length(history.prefix(7)) == 7


def test_key_order_is_content_only_where_the_model_reads_it():
    assert content_digest({"a": 1, "b": 2}) == content_digest({"b": 2, "a": 1})
    assert content_digest({"input": {"a": 1, "b": 2}}) != content_digest(
        {"input": {"b": 2, "a": 1}}
    )


def test_a_run_of_calls_or_results_is_one_position():
    assert positions(["text", "text", "tool_use", "tool_use", "tool_result", "tool_result"]) == 4


def test_lone_surrogates_are_replaced_and_pairs_joined():
    assert well_formed("a\ud83d b\ud83d\ude00") == "a\ufffd b😀"
