import hashlib

import pytest

from inspector.api import InputError, Session
from inspector.sources.registry import files
from tests.support.registries import HELLO, findings, rules, section, system, tool, write


def test_variables_are_data_and_braces_can_be_literal(project):
    text = r'{{a}} {{ n }} {{on}} \{{a}} {"k": {"j": 1}} {{{n}}}'
    path = write(project, section("s", text), variables={"a": "{{n}}", "n": 2, "on": True})
    assert system(path) == ['{{n}} 2 true {{a}} {"k": {"j": 1}} {2}']


@pytest.mark.parametrize(
    ("values", "sent"),
    [
        ({}, True),
        ({"role": "b"}, True),
        ({"role": "c"}, False),
        ({"on": False}, False),
        ({"on": "True"}, True),
    ],
)
def test_when_needs_every_variable_to_have_one_of_its_values(project, values, sent):
    only = section("s", "x", when={"role": ["a", "b"], "on": True})
    assert bool(system(write(project, only, variables={"role": "a", "on": True}), values)) == sent


def test_a_blank_section_is_left_out_with_its_tag(project):
    entries = section("a", " \n", tag="note"), section("b", "B", tag="note")
    assert system(write(project, *entries)) == ["<note>\nB\n</note>"]


def test_two_enabled_tools_cannot_share_a_name(project):
    with pytest.raises(InputError, match='two tools named "t"'):
        Session(write(project, tool("t"), tool("t"))).request(HELLO)


def test_a_fault_in_a_file_names_that_file_and_line(project):
    (project / "a.md").write_text("One\n{{nme}}")
    path = write(project, section("a", file="a.md", when={"name": "x"}), variables={"name": ""})
    with pytest.raises(InputError, match=r'a\.md:2: .*did you mean "name"'):
        system(path)


@pytest.mark.parametrize(
    "way", ["../secret.md", "absolute", "link.md", "linked/secret.md", "../app-2/a.md"]
)
def test_a_file_outside_needs_the_flag(project, way):
    secret, neighbour = project.parent / "secret.md", project.parent / "app-2"
    neighbour.mkdir()
    for file in (secret, neighbour / "a.md"):
        file.write_text("Private")
    (project / "link.md").symlink_to(secret)
    (project / "linked").symlink_to(project.parent)
    path = write(project, section("a", file=str(secret) if way == "absolute" else way))
    with pytest.raises(InputError, match="--allow-outside"):
        system(path)
    assert system(path, allow_outside=True) == ["Private"]


def test_a_path_that_comes_back_inside_is_allowed(project):
    (project / "a.md").write_text("Mine")
    assert system(write(project, section("a", file="../app/a.md"))) == ["Mine"]


def test_variables_cannot_multiply_text_without_limit(project):
    side = int(files.MAX_RENDERED**0.5) + 1
    with pytest.raises(InputError, match="more text than the limit"):
        system(write(project, section("a", "{{v}}" * side), variables={"v": "x" * side}))


@pytest.mark.parametrize(
    ("digested", "who", "holds"),
    [
        ("Hi {{who}}", "Bo", True),
        ("Hi Ada", "Ada", True),
        ("Hi Ada", "Bo", False),
        ("Hi", "Ada", False),
    ],
)
def test_a_lock_is_on_the_text_as_written_or_as_rendered(project, env, digested, who, holds):
    lock = "SHA256:" + hashlib.sha256(digested.encode()).hexdigest().upper()
    path = write(project, section("a", "Hi {{who}}", locked=lock), variables={"who": who})
    assert rules(findings(path, env)) == ([] if holds else ["locked-section-changed"])


def test_the_fix_for_a_lock_mends_it(project, env):
    (finding,) = findings(write(project, section("a", "Hi", locked="sha256:")), env)
    lock = finding.fix.split('"')[1]
    assert findings(write(project, section("a", "Hi", locked=lock)), env) == []


def test_a_decimal_variable_keeps_its_spelling(project):
    path = write(project, section("s", "Python {{python}}"), "[variables]\npython = 3.10\n")
    assert system(path) == ["Python 3.10"]
