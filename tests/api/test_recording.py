import asyncio
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest

from inspector.api import InputError, record
from inspector.model.environment import Environment
from inspector.sources.open_source import OpenSource
from tests.support.messages_server import OUTPUT_TOKENS, REPLY

KEY = "made-up-key-4711"
ASK = {
    "model": "claude-sonnet-5-5",
    "max_tokens": 50,
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "messages": [{"role": "user", "content": "Grüß dich"}],
}


@pytest.fixture
def log(project):
    return project / "requests.jsonl"


@pytest.fixture
def client(server, log):
    with anthropic.Anthropic(api_key=KEY, base_url=server.url) as plain:
        yield record(plain, log)


def lines(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def whole(client):
    return client.messages.create(**ASK).content[0].text


def events(client):
    stream = client.messages.create(**ASK, stream=True)
    return "".join(e.delta.text for e in stream if e.type == "content_block_delta")


def helper(client):
    with client.messages.stream(**ASK) as stream:
        return stream.get_final_text()


def beta(client):
    return client.beta.messages.create(**ASK).content[0].text


def unread(client):
    with client.messages.with_streaming_response.create(**ASK) as response:
        return response.parse().content[0].text


async def whole_async(client):
    return (await client.messages.create(**ASK)).content[0].text


async def events_async(client):
    stream = await client.messages.create(**ASK, stream=True)
    return "".join([e.delta.text async for e in stream if e.type == "content_block_delta"])


async def helper_async(client):
    async with client.messages.stream(**ASK) as stream:
        return await stream.get_final_text()


def assert_two_calls(log, server):
    first, second = lines(log)
    assert [first["request"], second["request"]] == [body for _, body in server.received]
    assert set(first) == {"request", "usage", "timestamp", "response"}
    assert "content" not in first["response"]
    assert (
        second["usage"]["cache_read_input_tokens"]
        == first["usage"]["cache_creation_input_tokens"]
        > 0
    )
    assert second["usage"]["input_tokens"] > 0
    assert second["usage"]["output_tokens"] == OUTPUT_TOKENS


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("call", [whole, events, helper, beta, unread])
def test_a_call_is_recorded_once_and_answers_as_before(client, server, log, call, compress):
    server.compress = compress
    assert [call(client), call(client)] == [REPLY, REPLY]
    assert_two_calls(log, server)


@pytest.mark.parametrize("call", [whole_async, events_async, helper_async])
def test_async_calls(server, log, call):
    async def twice():
        async with anthropic.AsyncAnthropic(api_key=KEY, base_url=server.url) as plain:
            client = record(plain, log)
            return [await call(client), await call(client)]

    assert asyncio.run(twice()) == [REPLY, REPLY]
    assert_two_calls(log, server)


def test_no_header_key_or_token_is_recorded(client, server, log):
    mcp = {"type": "url", "name": "stock", "url": "https://mcp.example"}
    client.beta.messages.create(
        **ASK,
        mcp_servers=[mcp | {"authorization_token": "secret-1"}],
        fallback_credit_token="secret-2",
        resumption={"type": "enabled", "token": "secret-3"},
        extra_headers={"x-team": "secret-4"},
        extra_query={"key": "secret-5"},
    )
    assert json.dumps(server.received).count("secret-") == 4
    assert KEY in json.dumps(server.received)
    for private in (KEY, "secret-", "req_from_a_header", server.url):
        assert private not in log.read_text()
    assert lines(log)[0]["request"]["mcp_servers"] == [mcp]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_the_file(client, log):
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_a_stream_closed_early_is_recorded(client, log):
    with client.messages.stream(**ASK) as stream:
        next(iter(stream))
    (line,) = lines(log)
    assert line["usage"]["cache_creation_input_tokens"] > 0


def test_a_stream_keeps_the_facts_of_its_response(client):
    with client.messages.stream(**ASK) as stream:
        stream.until_done()
    assert stream.request_id == "req_from_a_header"
    assert stream.response.elapsed.total_seconds() > 0


def test_only_the_answered_attempt_is_recorded(client, server, log):
    server.failures += [529, 400]
    with pytest.raises(anthropic.BadRequestError):
        whole(client)
    client.messages.count_tokens(model=ASK["model"], messages=ASK["messages"])
    assert lines(log) == []
    server.failures.append(529)
    whole(client)
    assert len(lines(log)) == 1


def test_the_client_passed_in_stays_unrecorded(server, log):
    with anthropic.Anthropic(api_key=KEY, base_url=server.url) as plain:
        record(plain, log)
        whole(plain)
    assert lines(log) == []


def test_threads_never_mix_their_lines(client, log):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(events, [client] * 8))
    assert len(lines(log)) == 8


def test_the_inspector_follows_the_file(client, log, env):
    open_source = OpenSource(str(log), env)
    whole(client)
    assert len(open_source.read().requests) == 1
    helper(client)
    first, second = open_source.read().requests
    assert second.usage.read == first.usage.write > 0
    assert first.time < second.time


def test_a_line_cut_short_by_a_crash_spoils_no_other(client, log, env):
    whole(client)
    with log.open("a") as file:
        file.write('{"request": {"mod')
    whole(client)
    assert len(OpenSource(str(log), env).read().requests) == 2


def test_an_unwritable_path_is_refused_at_once(client, project):
    with pytest.raises(InputError, match="No such file"):
        record(client, project / "missing" / "requests.jsonl")


def test_a_later_failure_only_warns(client, log):
    log.unlink()
    log.mkdir()
    with pytest.warns(UserWarning, match="was not recorded"):
        assert whole(client) == REPLY


def test_a_server_side_thread_is_shown_whole(client, log):
    first = client.beta.messages.create(**ASK, thread={"type": "create"})
    client.beta.messages.create(
        model=ASK["model"],
        max_tokens=50,
        messages=[{"role": "user", "content": "And now?"}],
        thread={"type": "continue", "previous_message_id": first.id},
    )
    request = OpenSource(str(log), Environment.current()).read().turn()
    assert not request.partial
    assert request.body()["system"] == ASK["system"]
    said = [message["content"][0]["text"] for message in request.body()["messages"]]
    assert said == ["Grüß dich", REPLY, "And now?"]
