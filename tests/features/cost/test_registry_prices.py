"""A registry's prices agree with its simulated turns."""

import json
from datetime import UTC, datetime

import pytest

from inspector.features.cost.request_cost import edit_on_disk
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from tests.support.caching import LONG, SONNET, request

QUICK = ("--count", "quick")
CLOCK = '[[section]]\nname = "clock"\nprovider = "time"\n'
RULES = f'[[section]]\nname = "rules"\ntext = "{LONG}"\nbreakpoint = {{ ttl = "1h" }}\n'
NOTES = f'[[section]]\nname = "notes"\ntext = "{LONG}"\n'


def registry(project, *sections, name="agent.toml"):
    head = f'model = "{SONNET}"\ncache_messages = true\n'
    (project / name).write_text(head + "".join(sections) + "[[turn]]\n" * 4)
    return project / name


@pytest.mark.parametrize(
    "sections", [(RULES, NOTES), (CLOCK, RULES, NOTES), (RULES, CLOCK, NOTES)], ids=range(3)
)
def test_the_forecast_matches_the_simulated_turns(cli, project, sections):
    path = registry(project, *sections)
    turns = cli.json("turns", path, *QUICK)["turns"]
    cost = cli.json("cost", path, "--turn", "1", "--turns", "4", *QUICK)
    assert cost["write_usd"] == pytest.approx(turns[0]["usd"])
    assert cost["series"]["cached"][-1] == pytest.approx(sum(t["usd"] for t in turns), rel=0.01)
    assert cost["growth"] > 0
    assert sum(layer["write_usd"] for layer in cost["layers"]) == pytest.approx(cost["write_usd"])
    steady = cli.json("cost", path, "--growth", "0", *QUICK)
    by_layer = sum(layer["forecast_usd"] for layer in steady["layers"])
    assert by_layer == pytest.approx(steady["series"]["cached"][-1])
    assert ("changes in every turn" in cli.run("cost", path, *QUICK)) == (CLOCK in sections)


def test_a_chosen_ttl_applies_to_every_breakpoint(cli, project):
    cost = cli.json("cost", registry(project, RULES, NOTES), "--ttl", "5m", *QUICK)
    assert cost["write_usd"] == pytest.approx(cost["miss_usd"] * 1.25)


def test_a_section_that_goes_to_another_tier_has_moved(env, project):
    places = CLOCK, CLOCK + 'place = "latest-message"\n'
    timelines = [OpenSource(str(registry(project, one, RULES)), env).read() for one in places]
    before, after = (TokenCounter("quick").measure(one.turn()) for one in timelines)
    edit = edit_on_disk(timelines[1], before, after, datetime.now(UTC))
    assert (edit.difference.layer, edit.difference.status) == ("clock", "moved")


def test_a_model_switch_is_not_called_a_changed_prompt(cli, project):
    bodies = request("a"), request("a", "b", "c", model="claude-sonnet-4-6")
    (project / "calls.jsonl").write_text("".join(json.dumps(body) + "\n" for body in bodies))
    assert "Turn 2: Model changed" in cli.run("turns", project / "calls.jsonl", *QUICK)


def test_a_comparison_prices_each_lost_token_at_its_own_ttl(cli, project):
    before = registry(project, RULES, NOTES)
    after = registry(project, RULES.replace("Count", "Weigh", 1), NOTES, name="edited.toml")
    hour = cli.json("layers", after, *QUICK)["breakpoints"][0]["prefix_tokens"]
    loss = cli.json("diff", before, after, *QUICK)
    extra = hour * 6 + (loss["lost_tokens"] - hour) * 3.75 - loss["lost_tokens"] * 0.3
    assert loss["lost_usd"] == pytest.approx(extra / 1e6)
