import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.providers.anthropic.api_counts.counter import CountTokens
from inspector.providers.anthropic.api_counts.endpoint import Endpoint
from inspector.providers.anthropic.api_counts.prefixes import MOST_CALLS, PrefixBodies
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.providers.base import ApiError
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from tests.support import counting_server as server
from tests.support.counting_server import counting_server  # noqa: F401
from tests.support.shared import SHARED, needs_client, needs_shared

MODEL = "claude-sonnet-4-5"


def text(words):
    return {"type": "text", "text": words}


def tool(name, **more):
    return {"name": name, "description": f"Runs {name} well.", "input_schema": {}, **more}


def call(number):
    use = {"type": "tool_use", "id": f"t{number}", "name": "read", "input": {"n": number}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "it is so " * number}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def request(**changes):
    marked = text("# Role\nHelp the user.\n\n# Tone\nBe very brief.")
    marked["cache_control"] = {"type": "ephemeral", "scope": "global"}
    return {
        "model": MODEL,
        "max_tokens": 5,
        "metadata": {"user_id": "u"},
        "tools": [tool("read"), tool("write"), tool("rare", defer_loading=True)],
        "system": [marked],
        "messages": [{"role": "user", "content": [text("one two"), text("three four five")]}],
        **changes,
    }


def offline(body):
    request = MessagesBuilder(ClaudeCodeSegmenter([])).request(body)
    return TokenCounter("quick").estimate(request)


def counted(counted):
    return CountTokens(Endpoint()).count(counted, lambda: True)


def test_each_layer_is_the_difference_between_two_prefixes(api):
    got = counted(offline(request()))
    assert got.count_method == "api"
    assert got.tokens[2:] == (server.size(tool("write")), 0, 5, 5, 2, 3)
    assert sum(got.tokens[:2]) == server.FRAME + server.PREAMBLE + server.size(tool("read"))
    assert got.estimated == {0, 1}  # the API counts its preamble only with a tool
    assert got.total == server.count(request())
    assert got.breakpoints[0].prefix_tokens == got.total - 5
    assert (len(api.bodies), api.refusals) == (6, [])


def test_answers_are_cached_and_a_longer_conversation_asks_only_for_what_is_new(api):
    first = counted(offline(request()))
    api.bodies.clear()
    assert CountTokens(Endpoint()).known(offline(request())).tokens == first.tokens
    longer = offline(request(messages=request()["messages"] + call(1)))
    assert CountTokens(Endpoint()).known(longer) is longer
    assert api.bodies == []
    counted(longer)
    assert len(api.bodies) == 1


def test_a_long_conversation_takes_a_bounded_number_of_calls(api):
    body = request(messages=request()["messages"] + [m for n in range(90) for m in call(n)])
    got = counted(offline(body))
    assert (len(api.bodies), api.refusals) == (MOST_CALLS, [])
    assert got.total == server.count(body)
    assert not got.estimated & {2, 4, 5, 6, 7}


def test_thinking_that_the_api_drops_costs_nothing(api):
    thought = {"type": "thinking", "thinking": "let me think at length", "signature": "s"}
    reply, result = call(1)
    messages = [
        {"role": "user", "content": "go"},
        {**reply, "content": [thought, *reply["content"]]},
        result,
        {"role": "assistant", "content": "done now"},
        {"role": "user", "content": "thank you kindly"},
    ]
    got = counted(offline(request(messages=messages)))
    assert (got.tokens[-5], *got.tokens[-2:]) == (0, 2, 3)


def test_a_prefix_that_the_api_refuses_is_counted_with_the_next(api):
    def refuse(body):
        ends_early = body["messages"][-1]["content"] == [text("one two")]
        return (400, server.error("a rule of tomorrow")) if ends_early else None

    api.override = refuse
    got = counted(offline(request()))
    assert (sum(got.tokens[-2:]), got.estimated) == (5, {0, 1, 6, 7})
    assert CountTokens(Endpoint()).known(offline(request())).count_method == "api"


def test_typical_layers_keep_their_sizes_and_are_not_sent(api, project, env):
    (project / "CLAUDE.md").write_text("Use tabs always.\n")
    before = TokenCounter("quick").estimate(OpenSource(str(project), env).read().turn())
    got = counted(before)
    own = next(n for n, layer in enumerate(got.layers) if layer.file)
    assert got.tokens[own] == len(got.layers[own].text.split())
    assert got.estimated == before.estimated - {own}
    assert got.tokens[:own] == before.tokens[:own]
    assert api.refusals == []


def test_a_request_with_no_text_is_not_sent(api, project, env):
    with pytest.raises(ApiError, match="no-text"):
        counted(TokenCounter("quick").estimate(OpenSource(str(project), env).read().turn()))
    assert api.bodies == []


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("claude-opus-5-6[1m]", "claude-opus-5-6"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5-20250929"),
        ("claude-opus-4-5@20251101", "claude-opus-4-5-20251101"),
    ],
)
def test_models_go_by_the_apis_own_names(model, sent):
    assert PrefixBodies(offline(request(model=model))).prefix(3).body["model"] == sent


def test_parameters_and_text_that_the_endpoint_would_refuse(api):
    body = request(
        tool_choice={"type": "tool", "name": "write"},
        context_management={"edits": []},
        betas=["oauth-2025-04-20"],
        messages=[{"role": "user", "content": [text("half \ud83d emoji"), text(" ")]}],
    )
    assert counted(offline(body)).count_method == "api"
    assert api.refusals == []


def test_giving_up_does_not_wait_for_the_answer(api):
    asked, release = threading.Event(), threading.Event()
    api.override = lambda body: asked.set() or (release.wait(30) and None)

    def progress(done, total):
        if asked.is_set():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        CountTokens(Endpoint()).count(offline(request()), lambda: True, progress)
    release.set()
    assert len(api.bodies) == 1


_WORDS = st.sampled_from(["a", "b c\n\n# D\ne", "<system-reminder>\nf\n</system-reminder>\ng "])


@settings(max_examples=40)
@given(st.lists(st.one_of(_WORDS, st.integers(1, 3)), max_size=6), st.lists(_WORDS, max_size=2))
def test_every_prefix_is_a_valid_request(steps, system):
    messages = [{"role": "user", "content": "go"}]
    for step in steps:
        if isinstance(step, int):
            messages += call(step)
        else:
            messages += [{"role": role, "content": step} for role in ("assistant", "user")]
    prefixes = PrefixBodies(offline(request(system=list(map(text, system)), messages=messages)))
    sizes = []
    for end in prefixes.ends():
        body, padding = prefixes.prefix(end)
        assert list(server.faults(body, "")) == []
        sizes.append(server.count(body) - padding)
    assert sizes == sorted(sizes)


@needs_shared
def test_the_prefixes_of_recorded_requests_break_no_rule_that_the_whole_keeps():
    for line in (SHARED / "api/requests.jsonl").read_bytes().splitlines()[::5]:
        prefixes = PrefixBodies(offline(json.loads(line)["request"]))
        bodies = [prefixes.prefix(end).body for end in prefixes.ends()]
        found = [set(server.faults(body, body.pop("betas", ""))) for body in bodies]
        assert set().union(*found) == found[-1]


@needs_client
def test_a_real_session(api, env, recording):
    request = OpenSource(recording("tool-loop").transcript, env).read().turn()
    got = counted(TokenCounter("quick").estimate(request))
    assert api.refusals == []
    assert got.total == server.count(api.bodies[0])
    assert len(api.bodies) < len(got.layers)


def whole_body(body):
    prefixes = PrefixBodies(offline(body))
    return prefixes.prefix(prefixes.ends()[-1]).body


def test_server_tools_are_not_sent_and_keep_their_estimates(api):
    search = {"type": "web_search_20250305", "name": "web_search"}
    body = request(tools=[tool("read"), search], tool_choice={"type": "tool", "name": "web_search"})
    assert whole_body(body)["tools"] == [tool("read")]
    assert whole_body(body)["tool_choice"] == {"type": "any"}
    result = counted(offline(body))
    (index,) = (n for n, layer in enumerate(result.layers) if layer.block == search)
    assert index in result.estimated
    assert result.tokens[index] == offline(body).tokens[index]


def test_compaction_is_counted_with_its_beta():
    summary = {"role": "assistant", "content": [{"type": "compaction", "content": "So far."}]}
    for changes in (
        {"context_management": {"edits": [{"type": "compact_20260112"}]}},
        {"messages": [summary, {"role": "user", "content": "Go on."}]},
    ):
        assert "compact-2026-01-12" in whole_body(request(**changes))["betas"]
