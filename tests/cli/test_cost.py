"""The commands `turns`, `cost` and `sessions`."""

import json

import pytest

from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.model.usage import Usage
from tests.support.caching import LONG, SONNET, request
from tests.support.prices import own_prices
from tests.support.sessions import appending_to, chat, new_session

QUICK = ("--count", "quick")
REGISTRY = f"""
model = "{SONNET}"
cache_messages = true
[variables]
mood = "calm"
[[section]]
name = "rules"
text = "{LONG}"
breakpoint = true
[[section]]
name = "mood"
text = "Be {{{{mood}}}}."
[[turn]]
[[turn]]
[[turn]]
set = {{ mood = "brisk" }}
"""


def test_the_demo_shows_its_misses_with_their_causes(cli):
    misses = {t["turn"]: t["miss"] for t in cli.json("turns", "--demo")["turns"] if t["miss"]}
    assert sorted(miss["cause"] for miss in misses.values()) == ["change", "expiry"]
    printed = cli.run("turns", "--demo")
    for miss in misses.values():
        assert miss["explanation"] in printed
        assert miss["fix"] in printed


@pytest.mark.parametrize("dropped", ["cache_messages = true", " = true"])
def test_the_forecast_says_when_it_caches_more_than_the_request(cli, project, dropped):
    path = project / "agent.toml"
    path.write_text(REGISTRY)
    assert "caching saves" in cli.run("cost", path, *QUICK)
    path.write_text("\n".join(one for one in REGISTRY.splitlines() if dropped not in one))
    printed = cli.run("cost", path, *QUICK)
    assert "caching would save" in printed
    assert "which the request lacks" in printed


def test_a_registrys_turns_show_what_a_variable_breaks(cli, project):
    (project / "agent.toml").write_text(REGISTRY)
    _, second, third = cli.json("turns", project / "agent.toml", *QUICK)["turns"]
    assert (second["change"], second["miss"]) == (None, None)
    assert (third["change"]["layer"], third["miss"]["cause"]) == ("mood", "change")
    assert 0 < third["predicted"]["read"] < second["predicted"]["read"]


def test_one_turn_can_be_asked_for(cli):
    assert [turn["turn"] for turn in cli.json("turns", "--demo", "--turn", 3)["turns"]] == [3]
    assert "no turn 999" in cli.run("turns", "--demo", "--turn", 999, status=2)


def test_a_models_name_cannot_steer_the_terminal(cli, project):
    (project / "call.json").write_text(json.dumps(request("a", model="\x1b[2Jevil")))
    for command in ("turns", "cost"):
        printed = cli.run(command, project / "call.json", *QUICK)
        assert "evil" in printed
        assert "\x1b" not in printed


def test_a_number_of_tokens_is_priced_three_ways(cli):
    answer = cli.json("cost", "--tokens", 15_000, "--model", SONNET)
    assert (answer["hit_usd"], answer["miss_usd"], answer["write_usd"]) == (0.0045, 0.045, 0.05625)
    assert answer["series"]["cached"][:2] == [0.05625, 0.06075]
    assert (len(answer["series"]["uncached"]), answer["break_even"]) == (20, 2)


def test_an_unknown_model_gets_tokens_and_a_way_to_add_a_price(cli):
    answer = cli.json("cost", "--tokens", 5000, "--model", "glm-9")
    assert (answer["tokens"], answer["hit_usd"]) == (5000, None)
    assert "prices.json" in cli.run("cost", "--tokens", 5000, "--model", "glm-9")
    with own_prices({"glm-9": {"input": 2, "output": 4}}):
        assert cli.json("cost", "--tokens", 5000, "--model", "glm-9")["miss_usd"] == 0.01


@pytest.mark.parametrize(
    "arguments", ["--tokens -1", "--tokens 1,5", "--turns 0", "--turns 10001", "--tokens 1 --demo"]
)
def test_bad_figures_are_refused(cli, arguments):
    assert arguments.split()[0] in cli.run("cost", *arguments.split(), status=2)


def test_the_commands_agree_on_what_a_session_cost(cli):
    turns = cli.json("turns", "--demo")["turns"]
    cost = cli.json("cost", "--demo", *QUICK)
    listed, session = cli.json("sessions", "--demo")["sessions"][0], cost["session"]
    assert session["main_usd"] == pytest.approx(sum(turn["usd"] for turn in turns))
    assert listed["usd"] == pytest.approx(session["usd"])
    assert listed["usd"] == pytest.approx(session["main_usd"] + listed["subagents"][0]["usd"])
    assert session["no_miss_usd"] < session["usd"] < session["no_cache_usd"]
    output = sum(turn["usage"]["output_tokens"] for turn in turns) * 20 / 1e6
    by_layer = sum(layer["session_usd"] for layer in cost["layers"])
    assert by_layer == pytest.approx(session["main_usd"] - output)
    assert cost["tokens"] == turns[-1]["tokens"]


def test_a_layer_is_charged_only_for_the_turns_that_held_it(cli, env, project):
    writer, path = new_session(env, project, system=("You are Claude Code.", LONG))
    writer.instructions([(str(project / "CLAUDE.md"), "project", "Use tabs. " * 50)])
    chat(writer, 3, LONG)
    writer.nested(str(project / "api/CLAUDE.md"), "Use spaces. " * 50)
    chat(writer, 1, LONG)
    layers = {layer["file"]: layer for layer in cli.json("cost", path, *QUICK)["layers"]}
    start, late = layers[str(project / "CLAUDE.md")], layers[str(project / "api/CLAUDE.md")]
    assert start["session_usd"] == pytest.approx(start["write_usd"] + 3 * start["hit_usd"])
    assert 0 < late["session_usd"] <= late["write_usd"]


def test_a_subscription_leads_with_tokens(cli, env, project):
    writer, path = new_session(env, project)
    chat(writer, 2, LONG)
    with path.open("a") as file:
        file.write('{"type":"api-request-route","credential":"login"}\n')
    printed = cli.run("cost", path, *QUICK)
    assert printed.split()[1].startswith("tokens")
    assert "API equivalents" in printed
    assert "API equivalents" in cli.run("sessions", project)


def test_a_project_without_sessions_says_where_it_looked(cli, project):
    assert cli.json("sessions", project)["sessions"] == []
    assert "projects" in cli.run("sessions", project)


def test_with_no_miss_takes_off_the_subagents_misses_too(cli, env, project):
    writer, path = new_session(env, project, model=SONNET)
    chat(writer, 2, LONG)
    file = appending_to(path.with_suffix("") / "subagents" / "agent-1.jsonl")
    agent = TranscriptWriter(file, str(project), model=SONNET, sidechain=True)
    for _ in range(2):
        agent.wait(600)
        agent.prompt("Go on.")
        agent.reply(usage=Usage(write=20_000))
    session = cli.json("cost", path, *QUICK)["session"]
    assert session["subagents"][0]["lost_usd"] == 0.069
    assert "These figures leave out 1 subagent" in cli.run("turns", path, *QUICK)
    assert session["usd"] - session["no_miss_usd"] == pytest.approx(0.069)
