import pytest

from inspector.features.registry.design import Design
from inspector.model.environment import Options
from inspector.tokens.counter import Meter
from tests.support.registries import CORE, LONG, section, tool, turns, write

TEXTS = {"clock": "Step {{n}}", "user": "For {{who}}. " * 60, "core": LONG}
CHANGES = {"clock": "turn", "user": "session", "core": "never"}


def registry(project, order, marked, **top):
    entries = [section(n, TEXTS[n], changes=CHANGES[n], breakpoint=n in marked) for n in order]
    return write(project, *entries, turns({}, {"n": 2}), variables={"n": 1, "who": "Ada"}, **top)


def suggestion(path, host, counter="quick", **options):
    return Design(str(path), host, Options(**options)).review(2, Meter(counter).measure).suggestion


def test_the_saving_is_what_following_the_suggestion_saves(project, host, cli):
    def second_turn(path):
        return cli.json("turns", path, "--count", "quick")["turns"][1]

    path = registry(project, ["clock", "user", "core"], ["core"])
    before, better = second_turn(path), suggestion(path, host)
    order, marked = (
        [one.name for one in better.order],
        [one.name for one in better.order if one.marked],
    )
    assert (order, marked) == (["core", "user", "clock"], ["core", "user"])

    after = second_turn(registry(project, order, marked))
    # A few tokens of framing go with whichever block comes first.
    assert better.each_turn.tokens == pytest.approx(after["predicted"]["read"], abs=10)
    assert float(better.each_turn.usd) == pytest.approx(before["usd"] - after["usd"], rel=0.02)
    assert 0 < better.each_session.tokens < better.each_turn.tokens
    assert suggestion(path, host) is None


def test_a_cached_conversation_already_keeps_the_sessions_sections(project, host):
    better = suggestion(registry(project, ["user", "core"], ["core"], cache_messages=True), host)
    assert [(one.name, one.marked) for one in better.order] == [("core", True), ("user", False)]
    assert (better.each_turn.tokens, better.each_session.tokens > 512) == (0, True)


def test_a_missing_breakpoint_is_suggested_only_where_it_is_worth_one(project, host):
    assert not suggestion(registry(project, ["core"], []), host).reordered
    assert suggestion(write(project, CORE, section("who", "Ada", changes="session")), host) is None


def test_it_never_suggests_a_fifth_breakpoint(project, host):
    tools = [tool(name, breakpoint=True) for name in "abc"]
    entries = section("who", "Ada", changes="session"), section("core", LONG)
    better = suggestion(write(project, *tools, *entries), host)
    assert sum(one.marked for one in better.order) == 1


def test_without_a_price_or_counts(project, host):
    path = registry(project, ["clock", "core"], ["core"])
    assert suggestion(path, host, model="claude-unheard-of").each_turn.usd is None
    assert suggestion(path, host, "none") is None
