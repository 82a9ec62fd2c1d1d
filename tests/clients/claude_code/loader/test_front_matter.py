import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.loader.front_matter import scoping, swallowed, text_fields

PIECES = [*" \n\t\r:-[]{},\"'*&!#|>?%\\\0", "paths:", "a", "/**", "\n  - ", "\ud800"]
patterns = st.lists(st.text("ab*/{},!#: [", min_size=1, max_size=8), min_size=1, max_size=3)


def rule(fields):
    return f"---\n{fields}\n---\nText."


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_front_matter_gives_patterns_or_a_fault_but_never_both(fields):
    found = scoping(rule(f"paths:{fields}"))
    assert not (found.patterns and found.fault)
    assert all(found.patterns)


@given(patterns)
def test_every_way_to_save_a_list_gives_the_same_patterns(texts):
    flow = f"paths: {json.dumps(texts)}"
    block = "paths:" + "".join(f"\n  - '{text}'" for text in texts)
    # With another key, the YAML library reads it in place of the short cut.
    forms = [rule(flow), rule(block), rule(f"{flow}\nx: 1"), "\ufeff" + rule(block)]
    forms += [rule(block).replace("\n", "\r\n"), rule(block.replace("\n  ", "\n\t"))]
    assert len({scoping(form).patterns for form in forms}) == 1


@pytest.mark.parametrize(
    ("source", "fault", "line"),
    [
        (rule("title: x\npaths:\n  - **/*.py"), "yaml", 3),
        (rule("paths:\n  - src/**\n  - !**/test/**"), "yaml", 2),
        (rule("globs: src/**"), "key", 2),
        (rule("globs: src/**\nalwaysApply: true"), None, 2),
        (rule("paths: []"), "value", 2),
        (rule("paths: '**'"), None, 2),
        ("\n" + rule("paths: src"), "place", 3),
        ("---\npaths: src\nText.", "place", 2),
        ("Write:\n```\n" + rule("paths: src"), None, 1),
    ],
)
def test_why_a_rule_that_looks_scoped_is_always_on(source, fault, line):
    found = scoping(source)
    assert (found.patterns, found.fault, found.line) == ((), fault, line)


def test_expansion_and_aliases_are_bounded():
    assert len(scoping(rule(f"paths: '{'{a,b}' * 40}'")).patterns) == 1
    laughs = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60))
    assert scoping(rule(f"k0: &k0 [src]\n{laughs}paths: [*k60]")).patterns == ("src",)
    assert scoping(rule("paths:\n  - " + "[" * 5000)).fault == "yaml"


@pytest.mark.parametrize(
    ("source", "lost"),
    [
        ("---\n# Style\nUse tabs.\n---\nMore.", ("text", 4)),
        ("---\ntitle: a --- b\npaths: src\n---\nMore.", ("early", 2)),
        (rule("# why\npaths: [\n  'a',\n]"), None),
        ("---\n\n---\nText.", None),
    ],
)
def test_front_matter_that_takes_too_much(source, lost):
    assert swallowed(source, "a.md") == lost


def test_text_fields_are_read_as_forgivingly():
    assert text_fields(rule("name: a\ndescription: b: c\ntools: [x]\n")) == {
        "name": "a",
        "description": "b: c",
        "tools": "[x]",
    }
