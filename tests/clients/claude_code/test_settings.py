import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.settings import Settings, is_approved, parse_settings
from inspector.model.errors import InputError

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ('{\n"model": "x",\n}', "a comma before a closing bracket", 3),
        ('{\n// why\n"model": "x"}', "a comment", 2),
        ('{"model": "x"}'.encode("utf-16").decode(errors="replace"), "not saved as UTF-8", 1),
        ('{\n\n"claudeMdExcludes": "x"}', "claudeMdExcludes has a wrong value", 3),
        ('{"hooks": {"PreToolUse": [{"command": "x"}]}}', r"hooks\.PreToolUse\[0\]", 1),
        ('{"hooks": [{"event": "Stop"}]}', "is a list", 1),
        ('{\n"PreToolUse": [{"hooks": []}]}', "outside", 2),
        ("[]", "does not contain a JSON object", 1),
        ("[" * 100_000, "nested too deeply", None),
    ],
    ids=range(9),
)
def test_a_file_that_the_client_ignores_gets_its_cause(text, cause, line):
    with pytest.raises(InputError, match=cause) as refusal:
        parse_settings(text, "settings.json")
    assert refusal.value.line in (line, 2 if "comma" in cause else line)  # Python 3.13: the comma's


@pytest.mark.parametrize("text", ['\ufeff{"model": "x"}', '\r\n{"model": "x", "new": 1}\r\n\r\n'])
def test_a_bom_blank_lines_and_unknown_keys_are_fine(text):
    assert parse_settings(text, "settings.json").model == "x"


@given(st.dictionaries(st.sampled_from(Settings.__struct_encode_fields__), values, max_size=3))
def test_in_managed_settings_a_wrong_value_is_dropped_alone(others):
    text = json.dumps(others | {"claudeMd": "Policy."})
    assert parse_settings(text, "managed-settings.json", managed=True).claude_md == "Policy."


@pytest.mark.parametrize("state", [b"", b"[]", b'{"projects": 1}', b'{"projects": {"/w": {}}}'])
def test_a_damaged_state_file_approves_nothing(state):
    assert not is_approved(state, "/w")
