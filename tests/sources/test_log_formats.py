"""Logs in the shapes that people write them, and those of other APIs."""

import json

import pytest

from tests.support.caching import request

ASK = request("a")
USAGE = {"input_tokens": 3, "cache_creation_input_tokens": 2000, "output_tokens": 5}
REPLY = {"id": "msg_1", "model": ASK["model"], "content": [], "usage": USAGE}
CHAT = {"model": "local", "messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def log(tmp_path):
    def write(*entries):
        path = tmp_path / "log.jsonl"
        path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
        return path

    return write


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize(
    ("body", "api"),
    [
        (CHAT | {"model": "gpt-5"}, "OpenAI's Chat Completions"),
        (CHAT | {"tools": [{"type": "function", "function": {}}]}, "OpenAI's Chat Completions"),
        (CHAT | {"messages": [{"role": "system", "content": "Hi"}]}, "OpenAI's Chat Completions"),
        ({"model": "gpt-5", "input": "Hi"}, "OpenAI's Responses"),
        ({"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}, "Google's Gemini"),
    ],
)
def test_other_apis_are_refused_by_name(cli, log, body, api, wrapped):
    assert api in cli.run("turns", log({"request": body} if wrapped else body), status=2)


def test_another_model_behind_a_gateway_is_read_but_gets_no_advice(cli, log):
    body = request("a", ttl=None, model="gpt-5")
    miss = cli.json("turns", log(body, body), "--count", "quick")["turns"][1]["miss"]
    assert "assumes Claude's caching rules" in miss["explanation"]
    assert miss["fix"].startswith("No fix is known for gpt-5")


@pytest.mark.parametrize("response", [REPLY, json.dumps(REPLY), {"status": 200, "body": REPLY}])
@pytest.mark.parametrize("time", [1777885200, 1777885200000, "2026-05-04T09:00:00Z"])
def test_a_response_and_a_time_are_read_in_their_usual_forms(cli, log, response, time):
    [turn] = cli.json("turns", log({"request": ASK, "response": response, "timestamp": time}))[
        "turns"
    ]
    assert (turn["tokens"], turn["time"][:19]) == (2003, "2026-05-04T09:00:00")


def test_a_request_that_got_an_error_is_no_turn(cli, log):
    failed = {"request": ASK, "response": {"type": "error"}}
    answer = cli.json("turns", log(failed, {"request": ASK, "response": REPLY}))
    assert [turn["miss"] for turn in answer["turns"]] == [None]
    assert "1 request that the API answered with an error" in str(answer["notices"])


def test_nan_is_named(cli, log):
    assert "NaN" in cli.run("turns", log(ASK | {"temperature": float("nan")}), status=2)


def test_a_bad_item_of_an_array_is_named(cli, log):
    assert "item 2 of the array" in cli.run("turns", log([ASK, {}]), status=2)


@pytest.mark.parametrize("count", [2**63, 10**400, 1e300])
def test_an_impossible_count_is_refused(cli, log, count):
    path = log({"request": ASK, "usage": {"input_tokens": count}})
    assert "input_tokens" in cli.run("turns", path, status=2)


@pytest.mark.parametrize("odd", [["a"], {"a": 1}, 7, None])
@pytest.mark.parametrize("command", ["diff", "layers", "turns", "check", "cost", "export"])
def test_ids_and_names_of_the_wrong_type_cause_no_crash(cli, log, command, odd):
    call = {"type": "tool_use", "id": odd, "name": odd, "input": odd}
    found = {"type": "tool_reference", "tool_name": odd}
    result = {"type": "tool_result", "tool_use_id": odd, "content": [found]}
    tools = [{"name": odd, "description": odd, "input_schema": odd}]
    path = log(ASK, request("a", [call], [result], tools=tools, thinking=odd, tool_choice=odd))
    assert cli.run(command, path, "--count", "quick")
