"""The command with a fake client. tests/sources/probe/test_sealed.py has the real one."""

import io
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from inspector.cli.main import guarded, run_command
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.model.usage import Usage
from tests.support.fake_client import FakeClient, request
from tests.support.sessions import chat, new_session


@pytest.fixture
def client(tmp_path):
    return partial(FakeClient, tmp_path / "bin")


@pytest.fixture
def probe(cli, project):
    def probe(fake, *more):
        return cli.json("probe", project, "--client", fake.path, "--count", "none", *more)

    return probe


@pytest.fixture
def refusal(cli, project):
    def refusal(fake, *more):
        return cli.run("probe", project, "--client", fake.path, *more, status=2)

    return refusal


def test_the_request_is_shown_as_recorded_layers(probe, client, project):
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    fake = client(request((project / "CLAUDE.md", "Use tabs.")))
    answer = probe(fake)
    assert {layer["provenance"] for layer in answer["layers"]} == {"recorded"}
    assert (answer["disagreements"], answer["resume"]) == ([], None)
    assert (answer["client_version"], fake.seen["cwd"]) == ("2.1.358", str(project))


def test_it_says_first_what_it_will_do_and_waits_for_a_yes(cli, client, project, monkeypatch):
    monkeypatch.setattr("inspector.cli.probe.can_ask", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\ny\n"))
    fake = client(request())
    assert guarded(lambda: run_command("probe", [str(project), "--client", fake.path])) == 2
    assert fake.seen is None
    out = cli.run("probe", project, "--client", fake.path, "--count", "none")
    assert "agrees with the prediction" in out
    assert f"{shlex.quote(fake.path)} -p hi --no-session-persistence" in cli.errors
    for subject in ("Side effects", "trust this folder", "Differences from an interactive session"):
        assert cli.errors.index(subject) < cli.errors.index("Start it?")


def test_a_script_is_told_too(cli, client, project, probe):
    fake = client(request())
    out = cli.run("probe", project, "--client", fake.path, "--count", "none")
    assert (out.index("Side effects") < out.index("Tokens  Share"), cli.errors) == (True, "")
    probe(fake)
    assert "Side effects" in cli.errors


def test_no_other_command_starts_the_client(cli, client, project, monkeypatch):
    fake = client(request())
    monkeypatch.setenv("PATH", str(fake.folder))
    cli.run("layers", project, "--count", "none")
    cli.run("files", project, "--count", "none")
    assert fake.seen is None


def test_the_client_gets_no_credential_and_no_other_endpoint(probe, client, project, monkeypatch):
    withheld = (
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
        *("ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_VERTEX"),
        *("CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR", "AWS_BEARER_TOKEN_BEDROCK", "all_proxy"),
        *("HTTPS_PROXY", "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"),
    )
    for name in withheld:
        monkeypatch.setenv(name, "the user's")
    monkeypatch.setenv("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "9")
    monkeypatch.setenv("PATH", os.pathsep.join([f"{project}/.venv/bin", ".", "", "/nowhere"]))
    probe(fake := client(request()))
    env = fake.seen["env"]
    assert "the user's" not in env.values()
    assert env["HTTPS_PROXY"] == env["ANTHROPIC_BASE_URL"]
    assert env["ANTHROPIC_BASE_URL"].startswith("http://127.0.0.1:")
    assert (env["PATH"], env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"]) == ("/nowhere", "9")


def test_disagreements_are_listed(probe, client, project):
    for name in ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(f"Same line.\nIn {name}.\n")
    files = [
        (project / ".claude/CLAUDE.md", "Same line.\nIn .claude/CLAUDE.md."),
        (project / "CLAUDE.md", "Same line.\nAnother."),
        (project / "NEW.md", "A kind of file that we do not know."),
    ]
    found = probe(client(request(*files, model="claude-haiku-4-5")))["disagreements"]
    assert [(item["kind"], item["file"]) for item in found] == [
        ("text", str(project / "CLAUDE.md")),
        ("not-sent", str(project / "CLAUDE.local.md")),
        ("not-predicted", str(project / "NEW.md")),
        ("order", str(project / ".claude/CLAUDE.md")),
        ("model", None),
    ]
    assert "line 2" in found[0]["explanation"]


def test_framing_that_we_do_not_know_is_no_disagreement(probe, client, project):
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    messages = [{"role": "user", "content": "<rules from='CLAUDE.md'>Use tabs.</rules>"}]
    assert probe(client(request(messages=messages)))["disagreements"] == []


def test_a_file_that_quotes_the_clients_framing_is_no_disagreement(probe, client, project):
    text = "It looks like this:\n\nContents of /a/CLAUDE.md (a label):\n\nText."
    (project / "CLAUDE.md").write_text(text)
    assert probe(client(request((project / "CLAUDE.md", text))))["disagreements"] == []


def test_a_side_request_is_passed_over(probe, client):
    side = {"model": "claude-haiku-4-5", "messages": [{"role": "user", "content": "hi"}]}
    assert probe(client(side, request(), side))["model"] == "claude-opus-5-6"


def test_files_that_appear_in_the_project_are_reported(probe, client):
    assert "left.lock" in probe(client(request(), touch=["left.lock"]))["notices"][-1]


@pytest.mark.parametrize(
    ("version", "said"), [("2.1.266", "update it to 2.1.267"), (None, "did not report its version")]
)
def test_an_old_or_unknown_client_is_declined(refusal, client, version, said):
    assert said in refusal(fake := client(request(), version=version))
    assert fake.seen is None


@pytest.mark.parametrize(
    ("bodies", "said"),
    [
        ((), "no request: it ended with status 1, saying “Not \\x1b[2Jtoday”"),
        (([1],), 'cannot be read: it has no "messages" list'),
        (({"messages": [3]},), "cannot be read: messages[0]"),
    ],
)
def test_a_client_that_fails(refusal, client, bodies, said):
    assert said in refusal(client(*bodies, complaint="Not \x1b[2Jtoday"))


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds()


def test_it_times_out_and_ends_the_client_with_its_children(refusal, client):
    assert "stopped after 2 s" in refusal(fake := client(hang=True), "--timeout", "2")
    assert eventually(lambda: fake.survivors() == [])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals that a process can catch")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_can_be_cancelled(client, project, env, number):
    fake = client(hang=True)
    program = (
        "import signal, sys; import inspector.__main__ as m;"
        "from inspector.model.environment import Environment as E;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"E.current = lambda: E(home={env.home!r}, root={env.root!r}, variables={{'A': ''}});"
        "sys.exit(m.main())"
    )
    command = [sys.executable, "-c", program, "probe", str(project), "--client", fake.path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as ours:
        assert eventually(lambda: fake.seen)
        ours.send_signal(number)
        assert ours.wait(30) == 130
    assert eventually(lambda: fake.survivors() == [])


def test_the_demo_has_no_client(cli, client):
    assert "demo" in cli.run("probe", "--demo", "--client", client().path, status=2)


class TestResume:
    @pytest.fixture
    def session(self, env, project):
        """Gives the request that would follow a made-up session."""

        def session(minutes_ago=1, **options):
            start = datetime.now(UTC) - timedelta(minutes=minutes_ago)
            writer, path = new_session(env, project, "abc-123", start=start, **options)
            chat(writer, 2)
            body = json.loads(json.dumps(TranscriptSource(str(path)).read().turn().body()))
            body["messages"] += [
                {"role": "assistant", "content": "answer 2"},
                {"role": "user", "content": "hi"},
            ]
            return body

        return session

    @pytest.fixture
    def resume_prediction(self, probe, client):
        return lambda *bodies: probe(client(*bodies), "--resume", "ABC")["resume"]

    @pytest.mark.parametrize("name", ["abc", "latest"])
    def test_a_hit(self, session, probe, client, name):
        fake = client(session())
        assert probe(fake, "--resume", name)["resume"]["cache"] == "hit"
        assert fake.seen["arguments"][-3:] == ["--resume", "abc-123", "--fork-session"]

    @pytest.mark.parametrize(
        ("ttl", "verdict"), [("5m", ("miss", "expiry")), ("1h", ("hit", None))]
    )
    def test_expiry_goes_by_the_sessions_own_ttl(self, session, resume_prediction, ttl, verdict):
        found = resume_prediction(session(minutes_ago=20, ttl=ttl))
        assert (found["cache"], found["cause"]) == verdict

    def test_a_changed_message(self, session, resume_prediction):
        body = session()
        body["messages"][0]["content"] = "another question"
        found = resume_prediction(body)
        assert (found["cache"], found["cause"]) == ("miss", "change")

    def test_another_model_comes_with_the_fix(self, session, resume_prediction):
        found = resume_prediction({**session(), "model": "claude-haiku-4-5"})
        assert found["cache"] == "miss"
        assert "--model claude-opus-5-6" in found["explanation"]

    def test_what_the_dry_run_itself_may_cause_is_no_verdict(self, session, resume_prediction):
        body = session()
        assert (
            resume_prediction({**body, "system": "You are a Claude agent."})["cache"] == "unknown"
        )
        assert resume_prediction({**body, "output_config": {"effort": "low"}})["cache"] == "unknown"

    def test_mcp_tools_that_were_left_out_are_no_change(self, session, resume_prediction):
        body = session(tools=[{"name": name, "input_schema": {}} for name in ("A", "mcp__s__t")])
        found = resume_prediction({**body, "tools": body["tools"][:1]})
        assert found["cache"] == "hit"
        assert "MCP" in found["explanation"]

    def test_an_endpoint_that_cached_nothing(self, env, project, resume_prediction):
        writer, _ = new_session(env, project, "abc", start=datetime.now(UTC))
        writer.prompt("question")
        writer.reply(usage=Usage(uncached=9000))
        assert resume_prediction(request())["cause"] == "not-caching"

    def test_an_unknown_session(self, session, refusal, client):
        assert "no session here has the id" in refusal(client(session()), "--resume", "abd")
