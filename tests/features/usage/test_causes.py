from decimal import Decimal

import pytest

from inspector.clients import client_by_id
from inspector.features.usage.cause_text import describe
from inspector.features.usage.causes import CauseFinder
from inspector.features.usage.period import Period
from inspector.features.usage.reader import SpendingReader
from inspector.features.usage.text import money
from inspector.model.layers import layers_of
from inspector.model.usage import Usage
from tests.support.spending import days_ago, start_session, start_subagent, talk

CLIENT = client_by_id(None)
LOG = "test_invoices.py::test_rounding PASSED\n" * 2000


@pytest.fixture
def spent(env, project):
    return lambda: SpendingReader([CLIENT], env, str(project)).read(Period.last_days(7))


def by_title(spending):
    causes = CauseFinder().causes(spending, 20)
    assert sum(cause.usd for cause in causes) == pytest.approx(spending.total.usd)
    return {describe(cause, with_session=False): cause for cause in causes}


def test_a_large_output_costs_one_write_and_a_read_in_each_later_turn(home, project, spent):
    session = talk(start_session(home, project, "one"), 1)
    session.prompt("Test it.")
    session.call("Bash", {"command": "make test"}, LOG)
    talk(session, 30)
    cause = by_title(spent())["The output of make test, sent 30 times"]
    requests = CLIENT.open_transcript(cause.transcript).read().requests
    tokens = requests[2].usage.total - requests[1].usage.total
    assert float(cause.usd) == pytest.approx(tokens * (3.75 + 29 * 0.3) / 1e6, rel=0.01)
    (layer,) = (one for one in layers_of(requests[cause.turn - 1]) if one.place == cause.place)
    assert (cause.turn, layer.text) == (3, LOG)


def test_a_file_that_is_read_again_is_one_cause_until_compaction(home, project, spent):
    session = start_session(home, project, "one")
    session.prompt("Read it.")
    for _ in range(5):
        session.call("Read", {"file_path": str(project / "big.py")}, LOG)
    talk(session, 1)
    session.compact("So far.")
    talk(session, 10)
    assert by_title(spent())["big.py, read 5 times"].turns == 5


def test_misses_and_subagents_are_exact(home, project, spent):
    session = talk(start_session(home, project, "one"), 1)
    for hours in (2, 1):
        session.wait(hours * 3600)
        talk(session, 1)
    for name in ("first", "second"):
        talk(start_subagent(session, project, name), 1)
    spending = spent()
    causes = by_title(spending)
    assert causes["2 cache misses after pauses of 1 h or more"].usd == spending.total.lost
    agents = [item.totals.usd for item in spending.items if item.conversation.facts.parent]
    assert causes["2 subagents"].usd == sum(agents)
    assert "subagents" in causes["2 subagents"].transcript


def test_a_day_pays_only_for_its_own_turns(home, project, spent):
    session = start_session(home, project, "one", days=2)
    session.prompt("Test it.")
    session.call("Bash", {"command": "make test"}, LOG)
    talk(session, 5)
    session.time = days_ago(1)
    talk(session, 3)
    causes = by_title(spent().by("day")[str(days_ago(1).date())])
    assert "The output of make test, sent 3 times" in causes
    assert next(iter(causes)).startswith("1 cache miss after a pause of 2")


def test_a_server_that_connects_is_not_blamed_on_the_result_beside_it(home, project, spent):
    session = talk(start_session(home, project, "one"), 1)
    session.prompt("Look.")
    session.call("Bash", {"command": "ls"}, "a.py")
    session.tools = [{"name": "mcp__big__tool", "description": LOG, "input_schema": {}}]
    talk(session, 10)
    assert not any("ls" in title.split(", ")[0].split() for title in by_title(spent()))


def test_a_secret_in_a_command_is_masked(home, project, spent):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    session = start_session(home, project, "one")
    session.prompt("Go.")
    session.call("Bash", {"command": f"gh {key}"}, LOG)
    talk(session, 2)
    (title,) = (title for title in by_title(spent()) if "output of gh" in title)
    assert key[:20] not in title


def test_usage_far_below_the_text_still_adds_up(home, project, spent):
    session = start_session(home, project, "one")
    for _ in range(3):
        session.prompt(LOG)
        session.reply(usage=Usage(100, output=10))
    assert min(cause.usd for cause in by_title(spent()).values()) > 0


def test_a_cause_is_rounded_as_the_same_amount_is_elsewhere(home, project, cli):
    for name in ("one", "two", "three"):
        talk(start_session(home, project, name), 3)
    causes = cli.json("usage", project, "--causes")["causes"]
    rows = cli.run("usage", project, "--causes").splitlines()[3 : 3 + len(causes)]
    assert [row.split()[0] for row in rows] == [money(Decimal(str(one["usd"]))) for one in causes]


def test_growth_that_the_transcript_does_not_show_is_not_blamed_on_the_start(home, project, spent):
    session = start_session(home, project, "one")
    for turn in range(5):
        session.prompt("Go on.")
        read = 10_000 + 30_000 * (turn - 1) if turn else 0
        session.reply(usage=Usage(read=read, write=30_000 if turn else 10_000))
    causes = by_title(spent())
    start = causes["System prompt, tools and instructions, sent 5 times"]
    assert float(start.usd) == pytest.approx(10_000 * (3.75 + 4 * 0.3) / 1e6, rel=0.01)
    assert causes["Everything else"].usd > start.usd


def test_a_model_switch_is_not_blamed_on_the_prompt_alone(home, project, spent):
    session = talk(start_session(home, project, "one"), 2)
    session.model = "claude-opus-4-5"
    session.prompt("Go on.")
    session.reply(usage=Usage(write=8000))
    assert "1 cache miss after the prompt or model changed" in by_title(spent())
