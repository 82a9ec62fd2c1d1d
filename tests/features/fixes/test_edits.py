import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.features.fixes.json_edits import edit_json
from inspector.features.fixes.planning import plan
from inspector.model.errors import InputError
from inspector.model.fixes import (
    AddToJsonList,
    Append,
    ConvertToLf,
    ConvertToUtf8,
    RemoveFromJsonList,
    RemoveFrontMatterKey,
    RemoveJson,
    RenameJsonKey,
    ReplaceText,
    SetJson,
)
from inspector.util.filesystem import Disk

BOM = b"\xef\xbb\xbf"


@pytest.fixture
def edited(project):
    def edited(content, kind, *fields):
        file = project.resolve() / "file"
        file.write_bytes(content)
        return plan([kind(str(file), *fields)], Disk())[1].content(str(file), 10_000)

    return edited


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (b"", (Append, "@a"), b"@a\n"),
        (b"x", (Append, "@a"), b"x\n\n@a\n"),
        (b"x\n\n", (Append, "@a"), b"x\n\n@a\n"),
        (BOM + b"x\r\n", (Append, "@a"), BOM + b"x\r\n\r\n@a\r\n"),
        (b"caf\xe9\n", (Append, "@a"), b"caf\xe9\n\n@a\n"),
        (b"a\r\na\r\nb\n", (ReplaceText, "a\nb", "c\nd", 2), b"a\r\nc\r\nd\n"),
        (BOM + b"x\n", (ReplaceText, "", "top\n"), BOM + b"top\nx\n"),
        (b"---\npaths:\n- a\n\n  - b\n---\n\nText", (RemoveFrontMatterKey, "paths"), b"Text"),
        (
            b"---\r\npaths: [\r\n a\r\n]\r\nx: 1\r\n---\r\npaths: no",
            (RemoveFrontMatterKey, "paths"),
            b"---\r\nx: 1\r\n---\r\npaths: no",
        ),
        ("é\r\n".encode("utf-16"), (ConvertToUtf8,), "é\r\n".encode()),
        ("“café”".encode("cp1252"), (ConvertToUtf8,), "“café”".encode()),
        (b'{"a":1.0,"b":[1]}', (AddToJsonList, ("b",), 2), b'{"a":1.0,"b":[1, 2]}'),
        (b'{"b": [1, 2, 1]}', (RemoveFromJsonList, ("b",), 1), b'{"b": [2]}'),
        (b'{"a" : 1}', (RenameJsonKey, ("a",), "b"), b'{"b" : 1}'),
        (b"#!/bin/sh\r\nls\r\n", (ConvertToLf,), b"#!/bin/sh\nls\n"),
        (b"", (SetJson, ("a",), True), b'{\n  "a": true\n}\n'),
        (
            BOM + b'{\r\n\t"a": "\\u00e9"\r\n}',
            (AddToJsonList, ("p",), "x"),
            BOM + b'{\r\n\t"a": "\\u00e9",\r\n\t"p": [\r\n\t\t"x"\r\n\t]\r\n}',
        ),
    ],
)
def test_an_edit_keeps_the_form_of_its_file(edited, before, edit, after):
    assert edited(before, *edit) == after


@pytest.mark.parametrize(
    ("before", "edit"),
    [
        ("x".encode("utf-16"), (Append, "@a")),
        ("Используйте табуляцию".encode("cp1251"), (ConvertToUtf8,)),
        ("é".encode() + b" \xe9", (ConvertToUtf8,)),
        (b"a\nb", (ReplaceText, "a", "c", 2)),
        (b'{"a": 1,}', (SetJson, ("b",), 1)),
        (b'{"a": 1}', (AddToJsonList, ("a",), 1)),
        (b'{"a": 1, "b": 2}', (RenameJsonKey, ("a",), "b")),
        (b"[" * 100_000, (SetJson, ("b",), 1)),
    ],
    ids=range(8),
)
def test_an_edit_that_does_not_fit_is_refused(edited, before, edit):
    with pytest.raises(InputError, match="cannot be edited"):
        edited(before, *edit)


KEYS = st.text('ab,:"} é', max_size=2)
VALUES = st.recursive(
    st.none() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=4), KEYS, VALUES, st.sampled_from([None, 2, "\t"]))
def test_setting_and_removing_a_key_touches_nothing_else(document, key, value, indent):
    text = json.dumps(document, indent=indent)
    changed = edit_json(text, SetJson("", (key,), value), "\n")
    assert json.loads(changed) == document | {key: value}
    removed = edit_json(changed, RemoveJson("", (key,)), "\n")
    assert json.loads(removed) == {k: v for k, v in document.items() if k != key}
    assert key in document or removed == text
