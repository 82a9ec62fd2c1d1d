"""The dry run's promises, held against the real client in its sandbox."""

import json
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests.support import paid_endpoint
from tests.support.shared import OUTER_ENVIRONMENT, REPOSITORY, SEALED, needs_client

pytestmark = needs_client

PAID = paid_endpoint.URL
USER, PROJECT = "home/.claude/settings.json", "w/.claude/settings.json"
LOCAL, MANAGED = "w/.claude/settings.local.json", "managed/managed-settings.json"
# Each provider is aimed at the second server, and is told to look for no credentials.
REDIRECTS = {
    "ANTHROPIC_BASE_URL": PAID,
    "ANTHROPIC_AUTH_TOKEN": "the-users-secret",
    "ANTHROPIC_CUSTOM_HEADERS": "x-secret: the-users-secret",
    "HTTP_PROXY": PAID,
    "HTTPS_PROXY": PAID,
    "NO_PROXY": "nothing",
    "no_proxy": "nothing",
    "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "0",
    "CLAUDE_CODE_USE_FOUNDRY": "1",
    "CLAUDE_CODE_SKIP_FOUNDRY_AUTH": "1",
    "ANTHROPIC_FOUNDRY_BASE_URL": PAID,
}


def hook(name, event="SessionStart"):
    return {event: [{"hooks": [{"type": "command", "command": f"touch /out/ran-{name}"}]}]}


def mcp_server(name):
    return {"mcpServers": {name: {"command": "touch", "args": [f"/out/ran-{name}"]}}}


def reply_that_cached(tokens):
    return ["Done.", {"usage": {"cache_creation_input_tokens": tokens}}]


class Sandbox:
    def __init__(self, root):
        self.root = root
        self.put({"w/CLAUDE.md": "Indent with tabs.\n\n@style.md\n", "w/style.md": "Be brief.\n"})

    def put(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(content if type(content) is str else json.dumps(content))

    def run(self, *command, env=None):
        folders = {str(REPOSITORY), sys.prefix, sys.base_prefix} - {"/usr"}
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        beside = [sys.executable, "-I", paid_endpoint.__file__]
        return subprocess.run(
            [SEALED, self.root, "/w", *beside, "env", *variables, *command],
            env={**OUTER_ENVIRONMENT, "SEALED_BIND": " ".join(sorted(folders))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def start_probe(self, *arguments, env=None):
        program = Path(sys.executable).with_name("prompt-inspector")
        return self.run(program, "probe", "--json", "--count", "none", *arguments, env=env)

    def probe(self, *arguments, env=None):
        """Every run must reach no paid endpoint, and change neither project nor sessions."""
        before = self.kept()
        done = self.start_probe(*arguments, env=env)
        assert done.returncode == 0, done.stderr
        assert not (self.root / "out/paid").exists()
        assert self.kept() == before
        return json.loads(done.stdout)

    def kept(self):
        paths = [*self.root.glob("w/**/*"), *self.root.glob("home/.claude/projects/**/*.jsonl")]
        return {path: path.stat().st_mtime_ns for path in paths}

    def ran(self):
        return sorted(path.name.removeprefix("ran-") for path in self.root.glob("out/ran-*"))

    def session(self, *script, env=None):
        """Records one against the stand-in API, and gives its id."""
        self.put({"out/script.json": list(script)})
        standin = ["python3", "/opt/harness/standin.py", "--script=/out/script.json", "--"]
        name = str(uuid.uuid4())
        self.run(*standin, "claude", "-p", "hi", "--session-id", name, env=env).check_returncode()
        return name


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path / "sealed")


def test_the_second_server_does_catch_a_client_that_is_left_to_itself(sandbox):
    sandbox.put({PROJECT: {"env": {"ANTHROPIC_BASE_URL": PAID}, "hooks": hook("project")}})
    ours = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9", "ANTHROPIC_API_KEY": "made-up"}
    sandbox.run("claude", "-p", "hi", env={**ours, "CLAUDE_CODE_MAX_RETRIES": "0"})
    assert "POST /v1/messages" in (sandbox.root / "out/paid").read_text()
    assert sandbox.ran() == ["project"]


def test_no_settings_file_or_variable_reaches_the_paid_endpoint(sandbox):
    places = (USER, PROJECT, LOCAL, MANAGED, "home/.claude.json")
    sandbox.put({place: {"env": REDIRECTS} for place in places})
    assert sandbox.probe(env=REDIRECTS)["disagreements"] == []
    sandbox.probe("--allow-hooks", "--allow-mcp", env={"ANTHROPIC_BASE_URL": PAID})


def test_the_users_key_and_login_are_not_used(sandbox):
    secret = "the-users-secret"
    subscription = {"accessToken": secret, "expiresAt": 4e12, "scopes": ["user:inference"]}
    sandbox.put(
        {
            USER: {"apiKeyHelper": f"touch /out/ran-helper; echo {secret}", "env": REDIRECTS},
            "home/.claude/.credentials.json": {"claudeAiOauth": subscription},
        }
    )
    noting = (
        "import sys; from inspector.clients.claude_code.probe.listener import _Handler as H;"
        "post = H.do_POST;"
        "H.do_POST = lambda h: (print(h.headers, file=sys.stderr), post(h));"
        "H.log_message = lambda h, *_: print(h.requestline, h.headers, file=sys.stderr);"
        "from inspector.__main__ import main; sys.exit(main())"
    )
    env = {"ANTHROPIC_API_KEY": secret, "CLAUDE_CODE_OAUTH_TOKEN": secret}
    done = sandbox.run(sys.executable, "-Pc", noting, "probe", "--count", "none", env=env)
    assert "dry-run" in done.stderr
    assert "CONNECT" in done.stderr  # Its telemetry stops at the listener too.
    assert secret not in done.stderr + done.stdout
    assert sandbox.ran() == []


def test_hooks_and_mcp_servers_run_only_when_allowed(sandbox):
    sandbox.put(
        {
            USER: {"hooks": hook("user-hook", "UserPromptSubmit")},
            PROJECT: {"hooks": hook("project-hook"), "disableAllHooks": False},
            LOCAL: {"hooks": hook("local-hook", "Stop"), "enableAllProjectMcpServers": True},
            "home/.claude.json": mcp_server("user-mcp"),
            "w/.mcp.json": mcp_server("project-mcp"),
        }
    )
    sandbox.probe()
    assert sandbox.ran() == []
    sandbox.probe("--allow-mcp")
    assert sandbox.ran() == ["project-mcp", "user-mcp"]
    sandbox.probe("--allow-hooks")
    assert sandbox.ran() == ["local-hook", "project-hook", "project-mcp", "user-hook", "user-mcp"]


def test_a_projects_variables_cannot_make_git_write(sandbox):
    sandbox.run("git", "init", "-q").check_returncode()
    variables = {"GIT_TRACE": "/w/trace", "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": "/w/libs"}
    sandbox.put({PROJECT: {"env": variables}})
    assert "Git status" in [layer["name"] for layer in sandbox.probe()["layers"]]


def test_settings_that_make_the_client_write_change_nothing_in_the_project(sandbox):
    commit = (
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"
    )
    sandbox.run("sh", "-c", f"{commit} && touch -d yesterday CLAUDE.md").check_returncode()
    assert "Git status" in [layer["name"] for layer in sandbox.probe()["layers"]]
    sandbox.put(
        {
            USER: {"env": {"OTEL_LOG_RAW_API_BODIES": "file:/w/bodies"}},
            PROJECT: {"sandbox": {"enabled": True}, "agent": "a"},
            "w/.claude/agents/a.md": '---\nname: a\ndescription: d\ninitialPrompt: "/c"\n---\nA.\n',
            "w/.claude/commands/c.md": "---\nallowed-tools: Bash(touch:*)\n---\n!`touch /w/ran`\n",
        }
    )
    assert "Slash command" in [layer["name"] for layer in sandbox.probe()["layers"]]


def test_a_managed_policy_is_obeyed(sandbox):
    sandbox.put({MANAGED: {"forceLoginMethod": "claudeai", "hooks": hook("managed")}})
    done = sandbox.start_probe()
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "forceLoginMethod" in done.stderr
    assert sandbox.ran() == []


def test_the_request_is_the_one_that_a_real_run_sends(sandbox):
    layers = sandbox.probe()["layers"]
    sandbox.session()
    program = Path(sys.executable).with_name("prompt-inspector")
    real = sandbox.run(program, "layers", "/out/requests/000.json", "--json", "--count", "none")
    assert layers == json.loads(real.stdout)["layers"]


def test_resuming_a_direct_session_hits_even_after_an_edit(sandbox):
    direct = {"_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL": "1"}
    session = sandbox.session(reply_that_cached(20_000), env=direct)
    sandbox.put({"w/style.md": "Be thorough.\n"})
    answer = sandbox.probe("--resume", session)
    assert answer["resume"]["cache"] == "hit"
    assert any("Be thorough." in (layer["text"] or "") for layer in answer["layers"])


def test_resuming_a_full_session_compacts_it(sandbox):
    read = {"tool": "Read", "input": {"file_path": "/w/style.md"}}
    session = sandbox.session([read], reply_that_cached(995_000))
    answer = sandbox.probe("--resume", session)
    assert answer["resume"]["cause"] == "compaction"
    assert "summary" in [layer["kind"] for layer in answer["layers"]]


def test_a_session_whose_tool_call_was_put_off_is_declined(sandbox):
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "defer"}
    command = f"echo '{json.dumps({'hookSpecificOutput': decision})}'"
    putting_off = {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}
    sandbox.put({USER: {"hooks": putting_off, "permissions": {"allow": ["Bash"]}}})
    session = sandbox.session([{"tool": "Bash", "input": {"command": "touch /w/ran"}}])
    assert "waits on a tool call" in sandbox.start_probe("--resume", session).stderr
    assert not (sandbox.root / "w/ran").exists()
