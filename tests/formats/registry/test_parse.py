import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.formats.registry import parse
from inspector.formats.registry.parse import SECTION_KEYS, TOOL_KEYS, TOP_KEYS, load_registry
from inspector.formats.registry.positions import Positions
from inspector.model.environment import Options
from inspector.model.errors import InputError
from inspector.sources.open_source import OpenSource
from inspector.util.resources import resource
from tests.support.registries import NAME, entry, findings, section, system, toml, write

A = '[[section]]\nname = "a"\n'
TEXT = A + 'text = "x"\n'
ROLE = '[variables]\nrole = "main"\n'


def refusal(folder, content):
    path = folder / NAME
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError) as raised:
        load_registry(str(path))
    assert raised.value.path == str(path)
    return raised.value


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TEXT + "brekpoint = true", 4, 'unknown key "brekpoint"; did you mean "breakpoint"?'),
        (TEXT + "Freeze = true", 4, 'did you mean "freeze"?'),
        ('modle = "x"', 1, 'did you mean "model"?'),
        ('\n[[sections]]\nname = "a"', 2, 'did you mean "section"?'),
        ('[section]\nname = "a"', 1, "in double brackets"),
        (TEXT + TEXT + 'changes = "sesion"', 7, 'did you mean "session"?'),
        (TEXT + 'breakpoint = { tll = "1h" }', 4, 'did you mean "ttl"?'),
        (TEXT + '[section.breakpoint]\nttl = "2h"', 5, 'ttl value "2h"'),
        (TEXT + 'breakpoint = "true"', 4, "must be true, false or a table"),
        (TEXT + "priority = true", 4, "must be a whole number"),
        (TEXT + 'conflicts = ["b"]', 4, 'unknown section "b"'),
        (TEXT + 'file = "a.md"', 4, "but only one"),
        (TEXT + 'locked = "abc"', 4, '"sha256:"'),
        (TEXT + "cache_messages = true", 4, "move it above the first [header]"),
        (TEXT + 'place = "latest-message"\nbreakpoint = true', 5, "cache_messages"),
        (A, 1, "needs text, file, provider, match or breakpoint"),
        ('[[section]]\ntext = "x"', 1, "has no name"),
        (A + 'match = " "', 3, "not blank"),
        (
            ROLE + A + 'text = """\none\ntwo \\\n {{rol}}"""',
            8,
            'variable "rol"; did you mean "role"?',
        ),
        (A + 'text = "{{ a b }}"', 3, "for a literal one"),
        (ROLE + TEXT + 'when = { rolle = "x" }', 6, 'did you mean "role"?'),
        (ROLE + TEXT + "when = { role = [] }", 6, "could never be true"),
        (ROLE + '[[turn]]\n[[turn]]\nset = { roles = "x" }', 5, 'did you mean "role"?'),
        ("[variables]\nrole = [1]", 2, "must be text, a number"),
        ('[[tool]]\nname = "t"\ndeferred = true\nbreakpoint = true', 4, "cannot carry"),
        ('[[tool]]\nname = "t"\ninput_schema = { default = 2026-01-01 }', 3, "JSON lacks"),
        (A + 'file = "C:\\prompts\\a.md"', 3, "double the backslash"),
        (A + "text = “x”", 3, "use straight quotes"),
        (A + 'text =\xa0"x"', 3, "no-break"),
        (TEXT.replace("\n", "\r"), 1, "LF or CRLF"),
        ("```toml\n" + TEXT, 1, "Markdown fence"),
        (A + 'text = """cut sho', 3, "not valid TOML"),
        ("format = 2\nnew_key = 1", 1, "upgrade Prompt Inspector"),
        ("max_tokens = 0", 1, "at least 1"),
    ],
)
def test_a_fault_is_named_with_its_line(project, text, line, cause):
    error = refusal(project, text)
    assert cause in error.cause
    assert error.line == line


@pytest.mark.parametrize(
    "text",
    [
        "a = " + "[" * 100_000,
        "a" + ".a" * 100_000 + " = 1",
        "max_tokens = 0x" + "f" * 10_000,
        "[[turn]]\n" * 201,
        TEXT * 1001,
        "[variables]\n" + "".join(f"v{n} = 1\n" for n in range(501)),
        "#" * (parse.MAX_BYTES + 1),
    ],
    ids=["arrays", "dots", "number", "turns", "sections", "variables", "size"],
)
def test_limits(project, text):
    assert "the limit of" in refusal(project, text).cause


def test_other_encodings_are_refused_by_name(project):
    assert "UTF-8" in refusal(project, TEXT.encode("utf-16")).cause
    assert refusal(project, (A + 'text = "café"').encode("cp1252")).line == 3


def test_as_windows_saves_it(project, env):
    def hashes():
        timeline = OpenSource(str(project / NAME), env, Options(variables={"time_at": "no"})).read()
        assert not [notice for notice in timeline.notices if "locked" in notice]
        return [part.digest for part in timeline.turn().system]

    sources = list(resource("examples", "four-tier").iterdir())
    for source in sources:
        (project / source.name).write_bytes(source.read_bytes())
    clean = hashes()
    for source in sources:
        text = source.read_text(encoding="utf-8")
        (project / source.name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert hashes() == clean


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_comes_through_as_a_value(project, text):
    path = write(project, section("a", "{{v}}"), variables={"v": text})
    assert system(path) == [text]


_TRICKY = st.sampled_from(["[[section]]", "\n", '"', "'", "#", "\\", "name = 1", "]", "{", "語"])


@given(st.lists(st.lists(_TRICKY, max_size=8).map("".join), min_size=1, max_size=5))
def test_lines_are_true_whatever_the_strings_hold(contents):
    text, expected = "", []
    for content in contents:
        expected.append(text.count("\n") + 1)
        escaped = content.replace("\\", "\\\\").replace('"', '\\"')
        text += f'[[section]] # {toml(content)}\ntext = """{escaped}"""\n'
    assert len(tomllib.loads(text)["section"]) == len(contents)
    positions = Positions(text, NAME)
    assert [positions.line(("section", n)) for n in range(len(contents))] == expected


def answers_or_refuses(path, env):
    with suppress(InputError):
        assert all(finding.message and finding.fix for finding in findings(path, env))


_WORDS = st.sampled_from(
    [
        "a",
        "v",
        "{{v}}",
        "{{",
        "",
        "turn",
        "time",
        "tool-guides",
        "first-message",
        "latest-message",
        "1h",
        "sha256:",
        ".",
        "\0",
    ]
)
_VALUES = _WORDS | st.booleans() | st.integers(-1, 2) | st.lists(_WORDS, max_size=2)
_VALUES |= st.dictionaries(st.sampled_from(["v", "ttl", "scope", "x"]), _VALUES, max_size=1)


def _keys(known):
    return st.dictionaries(st.sampled_from(known), _VALUES, max_size=1)


_SOUND = st.fixed_dictionaries(
    {"name": st.sampled_from("ab")},
    optional={"breakpoint": st.booleans(), "when": st.just({"v": "1"})},
)


@given(
    top=st.just({}) | _keys([key for key in TOP_KEYS if key not in ("section", "tool", "turn")]),
    sections=st.lists(st.tuples(_SOUND, _keys(SECTION_KEYS)), max_size=3),
    tools=st.lists(st.tuples(_SOUND, _keys(TOOL_KEYS)), max_size=1),
)
def test_any_values_give_an_answer_or_a_clear_error(project, env, top, sections, tools):
    entries = [entry("section", **({"text": "x"} | sound | odd)) for sound, odd in sections]
    entries += [entry("tool", **(sound | odd)) for sound, odd in tools]
    entries += ["[[turn]]\n[[turn]]\nset = { v = 2 }\n"]
    answers_or_refuses(write(project, *entries, **({"variables": {"v": 1}} | top)), env)


_EXAMPLE = resource("examples", "fragments", NAME).read_bytes()
_PLACE = st.integers(0, len(_EXAMPLE))


@given(
    st.lists(st.tuples(_PLACE, st.integers(0, 40), st.binary(max_size=2)), min_size=1, max_size=3)
)
def test_a_damaged_file_gives_an_answer_or_a_clear_error(project, env, edits):
    content = _EXAMPLE
    for start, length, inserted in edits:
        content = content[:start] + inserted + content[start + length :]
    (project / NAME).write_bytes(content)
    answers_or_refuses(project / NAME, env)
