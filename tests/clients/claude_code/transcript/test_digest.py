import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.transcript.digest import digest, growing_digests, without_markers

PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc1"), inner, max_size=3),
)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_hashes_that_the_client_wrote():
    plain = {"role": "user", "content": [{"type": "text", "text": "hi"}]}
    odd = {"type": "text", "text": "é\ud83d", "2": 1, "10": 1, "n": [1e-7, 0.00001, 1e21]}
    assert digest(plain) == "da3ac0b4d79dbe28c3c6684e1e4d037992df0e519e410c56436a23ecadf5c3c1"
    assert digest({"role": "user", "content": [odd]}) == (
        "ce87f0834d8d4b568d530d76d7db4b661e0dcf11ca327122ad3a39edf034174a"
    )


@pytest.mark.parametrize(
    ("number", "written"),
    [(1.0, "1"), (-0.0, "0"), (0.1, "0.1"), (1e-6, "0.000001"), (1.5e-9, "1.5e-9"), (1e2, "100")],
)
def test_numbers_are_written_as_javascript_does(number, written):
    assert digest(number) == sha256(written)


def test_keys_sort_by_utf16_units():
    assert digest({"\uffee": 1, "𠮷": 2}) == sha256('{"𠮷":2,"\uffee":1}')


@given(PLAIN)
def test_ordinary_values_hash_as_compact_sorted_json(value):
    compact = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert digest(value) == sha256(compact)


@given(
    st.lists(st.lists(st.dictionaries(st.text("ab"), PLAIN, max_size=2), max_size=2), max_size=4)
)
def test_growing_digests_are_those_of_each_prefix(rows):
    prefixes = [[block for row in rows[: n + 1] for block in row] for n in range(len(rows))]
    expected = [digest({"role": "user", "content": blocks}) for blocks in prefixes]
    assert list(growing_digests("user", rows)) == expected


def test_markers_are_dropped_at_any_depth():
    marked = [{"cache_control": {}, "input": {"cache_control": 1, "kept": 2}}]
    assert without_markers(marked) == [{"input": {"kept": 2}}]
