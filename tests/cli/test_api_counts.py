import io
import json
import socket

import pytest

from inspector.features.api_counts.consent import consent_file
from tests.support import counting_server as server
from tests.support.counting_server import counting_server  # noqa: F401

BODY = {
    "model": "claude-sonnet-4-5",
    "system": "Be brief.",
    "messages": [{"role": "user", "content": "one two three"}],
}


@pytest.fixture
def source(project):
    (project / "request.json").write_text(json.dumps(BODY))
    return project / "request.json"


@pytest.fixture
def typing(monkeypatch):
    """A terminal, at which the user types this."""
    monkeypatch.setattr("inspector.cli.api_counts.can_ask", lambda: True)
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def test_a_script_gets_the_apis_figures_and_is_told_where_the_prompt_goes(api, cli, source):
    answer = cli.json("layers", source, "--count", "api")
    assert (answer["counter"], answer["total_tokens"]) == ("api", server.count(BODY))
    assert [layer["tokens"] for layer in answer["layers"]] == [server.FRAME + 2, 3]
    assert api.url in cli.errors
    assert not consent_file().exists()
    assert "counted by the API" in cli.run("layers", source, "--count", "api")
    assert (len(api.bodies), cli.errors) == (2, "")


def test_nothing_is_sent_without_a_yes(api, cli, source, typing):
    typing("\n")
    assert cli.json("layers", source, "--count", "api")["counter"] != "api"
    assert f"Send this prompt to {api.url}?" in cli.errors
    assert api.bodies == []


def test_a_person_is_asked_once_and_no_key_is_stored(api, cli, source, typing, tmp_path):
    typing("Y\n")
    assert cli.json("layers", source, "--count", "api")["counter"] == "api"
    source.write_text(json.dumps({**BODY, "system": "Be long."}))
    assert cli.json("layers", source, "--count", "api")["counter"] == "api"
    assert cli.errors == ""
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert consent_file() in written
    assert not [path for path in written if server.KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(("saved", "asked"), [("\ufeff\r\n{}/\r\n", False), ("{}0\n", True)])
def test_consent_is_for_one_address(api, cli, source, typing, saved, asked):
    consent_file().parent.mkdir(parents=True)
    consent_file().write_bytes(saved.format(api.url).encode())
    typing("n\n")
    cli.json("layers", source, "--count", "api")
    assert (api.bodies == []) == asked


def kept_offline(cli, source):
    offline = cli.json("layers", source)
    assert cli.json("layers", source, "--count", "api") == offline
    assert cli.errors.endswith("The offline counts are kept.\n")
    return cli.errors


@pytest.mark.parametrize(
    ("status", "reply", "said"),
    [
        (400, server.error("bad\x1b[2J block"), "refused this request (400). Details: “bad\\x1b"),
        (404, server.error("model"), "does not know this model"),
        (429, server.error("slow down"), "rate limit"),
        (529, server.error("Overloaded"), "overloaded (529)"),
        (502, b"<html>", "failed (502)"),
        (200, {}, "contains no token count"),
        (200, b"<html>", "contains no token count"),
    ],
)
def test_a_failure_costs_one_call(api, cli, source, status, reply, said):
    api.override = lambda body: (status, reply)
    assert said in kept_offline(cli, source)
    assert len(api.bodies) == 1


def test_a_wrong_key_is_not_repeated(api, cli, source, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-wrong")
    said = kept_offline(cli, source)
    assert "did not accept the key (401)" in said
    assert "sk-wrong" not in said


def test_no_key(api, cli, source, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "Set ANTHROPIC_API_KEY" in kept_offline(cli, source)
    assert api.bodies == []


@pytest.mark.parametrize("key", ["“sk-pasted”", "sk-pasted\r"])
def test_a_badly_pasted_key(api, cli, source, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    said = kept_offline(cli, source)
    assert "credentials" in said
    assert "sk-pas" not in said


def test_no_network(api, cli, source, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://me:secret@{address}")
        said = kept_offline(cli, source)
    assert f"no connection to http://{address}." in said
    assert "secret" not in said


def test_a_failure_midway_keeps_the_offline_counts_and_the_answers_so_far(api, cli, source):
    api.override = lambda body: (429, server.error("slow")) if len(api.bodies) == 2 else None
    kept_offline(cli, source)
    assert cli.json("layers", source, "--count", "api")["counter"] == "api"
    assert len(api.bodies) == 3
