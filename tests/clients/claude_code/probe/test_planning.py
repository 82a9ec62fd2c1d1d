"""Plans run nothing, so the programs here are empty files."""

import json
import os
import plistlib

import pytest
from msgspec.structs import replace

from inspector.clients.claude_code.probe.planning import make_plan
from inspector.model.dry_run import DryRunOptions
from inspector.model.environment import Options
from inspector.model.errors import InputError

MANAGED = "etc/claude-code/managed-settings.json"


def put(path, content=b"", mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    path.chmod(mode)
    return path


@pytest.fixture
def installed(tmp_path):
    return put(tmp_path / "bin/claude", mode=0o755)


@pytest.fixture
def plan(env, project, installed):
    def plan(*flags, variables=None, platform="linux", folder=project, **choices):
        variables = {"PATH": str(installed.parent), **(variables or {})}
        machine = replace(env, variables=variables, platform=platform)
        return make_plan(str(folder), machine, Options(flags=flags), DryRunOptions(**choices))

    return plan


def test_a_client_in_the_project_is_passed_over(plan, project, installed, monkeypatch):
    own = put(project / "node_modules/.bin/claude", mode=0o755)
    put(project / "claude", mode=0o755)
    monkeypatch.chdir(project)
    folders = ["", ".", "node_modules/.bin", str(own.parent), str(installed.parent)]
    assert plan(variables={"PATH": os.pathsep.join(folders)}).client == str(installed)


def test_a_client_in_the_project_is_refused_however_it_is_reached(
    plan, project, installed, tmp_path
):
    own = put(project / "bin/claude", mode=0o755)
    (tmp_path / "link").symlink_to(own)
    (project / "out").symlink_to(installed)
    (project / ".git").mkdir()
    (project / "sub").mkdir()
    for way in (
        {"variables": {"PATH": str(own.parent)}},
        {"client": str(own)},
        {"client": str(tmp_path / "link")},
        {"client": str(project / "out")},
        {"client": str(own), "folder": project / "sub"},
    ):
        with pytest.raises(InputError, match="inside the inspected project"):
            plan(**way)


def test_the_installers_folder_serves_even_if_home_is_kept_in_git(plan, home):
    program = put(home / ".local/bin/claude", mode=0o755)
    (home / ".git").mkdir()
    (home / "app").mkdir()
    assert plan(variables={"PATH": ""}, folder=home / "app").client == str(program)


def test_no_client(plan):
    with pytest.raises(InputError, match="no claude program"):
        plan(variables={"PATH": ""})


@pytest.mark.parametrize(
    ("place", "content", "said"),
    [
        (MANAGED, {"forceLoginMethod": "claudeai"}, "forceLoginMethod"),
        (MANAGED, b'\xef\xbb\xbf{\r\n"forceLoginOrgUUID": "a"}\r\n', "forceLoginOrgUUID"),
        (MANAGED, {"policyHelper": {"path": "/x"}}, "policyHelper"),
        (MANAGED, {"disableAllHooks": False}, "keeps hooks on"),
        (MANAGED, {"disableSkillShellExecution": False}, "lets skills run commands"),
        (MANAGED, {"sandbox": {"enabled": True}}, "sandbox"),
        (MANAGED, b'{"forceLoginMethod": "x",}', "cannot be checked"),
        (MANAGED, "{}".encode("utf-16"), "cannot be checked"),
        ("etc/claude-code/managed-settings.d/a.json", {"forceLoginMethod": "x"}, "forceLogin"),
        ("etc/claude-code/managed-mcp.json", {}, "MCP servers"),
        ("home/.claude/remote-settings.json", {"forceLoginOrgUUID": ["a"]}, "forceLogin"),
        (
            "Library/Managed Preferences/com.anthropic.claudecode.plist",
            plistlib.dumps({"forceLoginMethod": "console"}),
            "forceLoginMethod",
        ),
    ],
)
def test_a_policy_can_rule_it_out(plan, tmp_path, place, content, said):
    path = put(tmp_path / place, content)
    with pytest.raises(InputError, match=said) as refusal:
        plan(platform="darwin")
    assert refusal.value.path == str(path)


def test_a_login_policy_holds_whatever_the_user_allows(plan, tmp_path):
    put(tmp_path / MANAGED, {"disableAllHooks": False})
    assert plan(hooks=True).choices.hooks
    put(tmp_path / MANAGED, {"forceLoginMethod": "console"})
    with pytest.raises(InputError):
        plan(hooks=True, mcp=True)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n", {"model": "opus"}])
def test_other_policies_permit_it(plan, tmp_path, content):
    put(tmp_path / MANAGED, content)
    assert "--strict-mcp-config" in plan().arguments


def test_what_would_write_into_the_project_is_declined(plan, project, home):
    for env in (
        {"CLAUDE_CONFIG_DIR": str(project / ".config")},
        {"CLAUDE_CODE_TMPDIR": "tmp"},
        {"CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "1"},
    ):
        with pytest.raises(InputError, match="project"):
            plan(variables=env)
    with pytest.raises(InputError, match="writes to this folder"):
        plan(folder=home)


@pytest.mark.parametrize(
    "flags",
    [
        ["--worktree"],
        ["--settings", "{}"],
        ["--mcp-config", "servers.json"],
        ["--add-dir", "a", "--cloud"],
        ["--bare", "/a-command"],
        ["--model=opus", "more"],
        ["--agent"],
    ],
)
def test_flags_that_could_undo_its_safety_are_refused(plan, flags):
    with pytest.raises(InputError):
        plan(*flags)


def test_flags_that_shape_the_prompt_are_passed_on(plan):
    flags = (
        "--add-dir",
        "a",
        "b",
        "--append-system-prompt",
        "--be brief",
        "--tools=Read",
        "--bare",
    )
    assert plan(*flags).arguments[-len(flags) :] == flags


def test_a_model_from_a_withheld_variable_becomes_a_flag(plan, project):
    assert plan(variables={"ANTHROPIC_MODEL": "opus[1m]"}).arguments[-2:] == ("--model", "opus[1m]")
    put(project / ".claude/settings.json", {"model": "sonnet"})
    assert "--model" not in plan().arguments
    pinned = {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-sonnet-4-5"}
    assert plan(variables=pinned).arguments[-1] == "claude-sonnet-4-5"
    put(project / ".claude/settings.json", {"env": {"ANTHROPIC_MODEL": "--cloud"}})
    with pytest.raises(InputError, match="not the name of a model"):
        plan()
