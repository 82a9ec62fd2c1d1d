import pytest

from inspector.features.registry.review import RegistryReviewer
from inspector.model.environment import Options
from inspector.tokens.counter import TokenCounter
from tests.support.registries import CORE, LONG, section, tool, turns, write

TEXTS = {"clock": "Step {{n}}", "user": "For {{who}}. " * 60, "core": LONG}
CHANGES = {"clock": "turn", "user": "session", "core": "never"}


def registry(project, order, marked, **top):
    entries = [section(n, TEXTS[n], changes=CHANGES[n], breakpoint=n in marked) for n in order]
    return write(project, *entries, turns({}, {"n": 2}), variables={"n": 1, "who": "Ada"}, **top)


def suggestion(path, env, count_method="quick", **options):
    return (
        RegistryReviewer(str(path), env, Options(**options))
        .review(2, TokenCounter(count_method).measure)
        .suggestion
    )


def test_the_saving_is_what_following_the_suggestion_saves(project, env, cli):
    def second_turn(path):
        return cli.json("turns", path, "--count", "quick")["turns"][1]

    path = registry(project, ["clock", "user", "core"], ["core"])
    before, better = second_turn(path), suggestion(path, env)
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
    assert suggestion(path, env) is None


def test_a_cached_conversation_already_keeps_the_sessions_sections(project, env):
    better = suggestion(registry(project, ["user", "core"], ["core"], cache_messages=True), env)
    assert [(one.name, one.marked) for one in better.order] == [("core", True), ("user", False)]
    assert (better.each_turn.tokens, better.each_session.tokens > 512) == (0, True)


def test_a_missing_breakpoint_is_suggested_only_where_it_is_worth_one(project, env):
    assert not suggestion(registry(project, ["core"], []), env).reordered
    assert suggestion(write(project, CORE, section("who", "Ada", changes="session")), env) is None


def test_it_never_suggests_a_fifth_breakpoint(project, env):
    tools = [tool(name, breakpoint=True) for name in "abc"]
    entries = section("who", "Ada", changes="session"), section("core", LONG)
    better = suggestion(write(project, *tools, *entries), env)
    assert sum(one.marked for one in better.order) == 1


def test_without_a_price_or_counts(project, env):
    path = registry(project, ["clock", "core"], ["core"])
    assert suggestion(path, env, model="claude-unheard-of").each_turn.usd is None
    assert suggestion(path, env, "none") is None
