"""JSON with one value replaced or removed, for fuzzing a reader."""

import copy

from hypothesis import strategies as st

_REMOVED = object()
_KEYS = st.sampled_from(["type", "text", "content", "role", "name", "source", "usage", "id", "x"])
_WORDS = ["", "text", "tool_result", "tool_use", "image", "thinking", "messages", "\ud83d", "\x1b["]
values = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 3, 10**30, 1.5, *_WORDS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=4,
)


def paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        yield (*path, key)
        if isinstance(item, dict | list):
            yield from paths(item, (*path, key))


@st.composite
def damaged(draw, original):
    document = holder = copy.deepcopy(original)
    *steps, last = draw(st.sampled_from(list(paths(original))))
    for step in steps:
        holder = holder[step]
    holder[last] = draw(values | st.just(_REMOVED))
    if holder[last] is _REMOVED:
        del holder[last]
    return document
