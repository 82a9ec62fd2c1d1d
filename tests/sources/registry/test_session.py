import pytest

from inspector.api import Session
from tests.support.registries import HELLO, section, system, texts, tool, write

REPLY = {"role": "assistant", "content": "Hi"}


def marked(blocks):
    return [block.get("text") or block["name"] for block in blocks if "cache_control" in block]


@pytest.mark.parametrize(
    ("first", "second", "sent"),
    [
        ({"conflicts": "b", "priority": 1}, {}, "A"),
        ({"priority": 1}, {"conflicts": "a"}, "A"),
        ({"conflicts": "b", "priority": -1}, {}, "B"),
        ({"conflicts": "b"}, {}, "B"),
        ({"conflicts": "b", "priority": 1, "when": {"on": True}}, {}, "B"),
    ],
)
def test_the_lower_of_two_in_conflict_is_left_out(project, first, second, sent):
    entries = section("a", "A", **first), section("b", "B", **second)
    assert system(write(project, *entries, variables={"on": False})) == [sent]


def test_a_section_that_lost_keeps_no_other_out(project):
    entries = (
        section("a", "A", priority=3, conflicts="b"),
        section("b", "B", priority=2, conflicts="c"),
        section("c", "C"),
    )
    assert system(write(project, *entries)) == ["A", "C"]


def test_a_breakpoint_without_text_falls_on_the_last_cacheable_block(project):
    entries = tool("t"), tool("later", deferred=True), section("empty", "", breakpoint=True)
    assert marked(Session(write(project, *entries)).request(HELLO)["tools"]) == ["t"]


@pytest.mark.parametrize(
    ("cached", "stays", "moves"),
    [
        ("a", ["A"], ["B", "C"]),
        ("b", ["A", "B"], ["C"]),
        ("t", [], ["A", "B", "C"]),
        ("", ["A", "B", "C"], []),
    ],
)
def test_dynamic_to_user_moves_what_follows_the_last_breakpoint(project, cached, stays, moves):
    entries = [section(name, name.upper(), breakpoint=name == cached) for name in "abc"]
    path = write(project, tool("t", breakpoint=cached == "t"), *entries, dynamic_to_user=True)
    request = Session(path).request(HELLO)
    assert texts(request.get("system", ())) == stays
    assert texts(request["messages"][0]["content"]) == [*moves, "Hello"]


def test_news_stays_with_the_message_that_carried_it(project):
    path = write(project, section("n", "{{n}} left", place="latest-message"), variables={"n": 3})
    session = Session(path)
    messages = list(HELLO)
    for left in (3, 3, 2):
        request = session.request(messages, {"n": left})
        messages += [REPLY, *HELLO]
    said = [texts(message["content"]) for message in request["messages"][::2]]
    assert said == [["Hello", "3 left"], ["Hello"], ["Hello", "2 left"]]


def test_news_is_said_again_once_its_message_is_gone(project):
    session = Session(write(project, section("n", "News", place="latest-message")))
    session.request(HELLO)
    shortened = [{"role": "user", "content": "Summary"}, REPLY, *HELLO]
    said = [texts(message["content"]) for message in session.request(shortened)["messages"][::2]]
    assert said == [["Summary"], ["Hello", "News"]]


def test_the_last_message_is_marked_where_the_api_allows(project):
    session = Session(write(project, section("a", "A"), cache_messages={"ttl": "1h"}))
    thought = {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}]}
    first, second = session.request([*HELLO, thought])["messages"]
    assert first["content"][0]["cache_control"] == {"type": "ephemeral", "ttl": "1h"}
    assert second == thought
