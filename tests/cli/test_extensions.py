import json

import pytest
from msgspec.structs import replace

from inspector.clients.claude_code.locations import folder_name
from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.features.extensions.text import shown_status
from inspector.model.extensions import Extension
from inspector.model.verdicts import Subject
from tests.support.extensions import hook_settings, markdown
from tests.support.proving import put

SETTINGS, SKILL = ".claude/settings.json", ".claude/skills/ship/SKILL.md"
DESCRIPTION = "Cuts a release for the harbor."
SERVERS = {"mcpServers": {"tracker": {"command": "run", "args": ["--key", "hunter2"]}}}
TOOL = {"name": "mcp__tracker__find", "description": "Finds tickets. " * 50, "input_schema": {}}
LISTING = f"- ship: {DESCRIPTION}\n- gone: Was deleted since.\n- simplify: Built in."


@pytest.fixture
def rows(cli, project):
    def rows(*arguments):
        answer = cli.json("extensions", project, "--count", "quick", *arguments)
        return {row["name"]: row for row in answer["extensions"]}

    return rows


@pytest.fixture
def session(project, home):
    """A session that used the skill twice and the server once, with a hook that failed."""
    files = {SKILL: markdown(description=DESCRIPTION), ".mcp.json": json.dumps(SERVERS)}
    hooks = [{"hooks": [{"type": "command", "command": name}]} for name in ("tidy", "quiet")]
    hooks[0]["hooks"][0]["statusMessage"] = "Tidying"
    put(project, files | {SETTINGS: json.dumps({"hooks": {"PostToolUse": hooks}})})
    lines = []
    writer = TranscriptWriter(lines.append, str(project), tools=[TOOL])
    writer.attach("skill_listing", f"The following skills are here:\n\n{LISTING}", content=LISTING)
    failed = [{"name": "ledger", "error": "Connection closed"}]
    writer.attach("deferred_tools_delta", failedMcpServers=failed)
    writer.prompt("Go.")
    writer.call("Skill", {"skill": "ship"}, "Loaded.")
    error = {"command": "Tidying", "exitCode": 127, "stderr": "tidy: not found"}
    writer.attach("hook_non_blocking_error", hookEvent="PostToolUse", **error)
    writer.call(TOOL["name"], {}, "None.")
    writer.prompt("<command-name>/ship</command-name>")
    writer.reply()
    path = home / ".claude" / "projects" / folder_name(str(project)) / "one.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"".join(lines))
    return path


def test_a_call_decides_whether_a_hook_fires(rows, project, cli):
    put(project, {SETTINGS: hook_settings("PreToolUse", "true", "Bash", **{"if": "Bash(git *)"})})
    outcomes = [
        (row["state"], row["reason"])
        for calls in ([], ["Read(a)"], ["Bash(ls)"], ["Bash(ls && git push)"])
        for row in rows(*(f"--call={call}" for call in calls)).values()
    ]
    assert outcomes == [
        ("waiting", "event-not-raised"),
        ("waiting", "matcher-no-match"),
        ("waiting", "if-no-match"),
        ("fires", None),
    ]
    assert "exit status 2" in cli.run("extensions", project, "--call", "Bash(git push)")
    assert "not a tool call" in cli.run("extensions", project, "--call", "git push", status=2)


def test_the_record_shows_uses_and_failures(cli, project, session, rows):
    found = rows("--session", "latest")
    assert (found["ship"]["turns"], found["tracker"]["turns"]) == ([1, 3], [2])
    assert found["tracker"]["tokens"] > 100
    assert (found["gone"]["path"], "simplify" in found) == (None, False)
    assert found["ledger"]["state"] == "failed"
    assert "Connection closed" in found["ledger"]["explanation"]
    answer = cli.json("extensions", project, "--session", session)["extensions"]
    tidy, quiet = (row for row in answer if row["kind"] == "hook")
    assert (tidy["state"], "tidy: not found" in tidy["explanation"]) == ("failed", True)
    assert (quiet["uses"], quiet["provenance"]) == (None, "predicted")
    assert rows("--session", session, "--turn", 1)["ship"]["uses"] == 1


def test_a_hook_with_no_recorded_run_is_not_shown_as_working():
    hook = Extension(kind="hook", name="Stop", state="fires")
    upcoming = Subject(client="claude-code", cwd="/w/app", home="/home/u")
    recorded = replace(upcoming, turn=1)
    assert shown_status(hook, upcoming) == "sent"
    assert shown_status(hook, recorded) == "waiting"
    assert shown_status(replace(hook, used_in=(1,)), recorded) == "sent"


def test_a_skill_that_came_after_the_session_is_not_said_to_be_in_it(project, session, rows):
    put(project, {".claude/skills/new/SKILL.md": markdown(description="New.")})
    assert rows("--session", session)["new"]["reason"] == "not-listed"


def test_the_next_session_follows_the_files(cli, project, session):
    def layers():
        answer = cli.json("layers", project, "--count", "quick")
        return answer, {layer["name"]: layer for layer in answer["layers"]}

    before, named = layers()
    assert [entry["name"] for entry in named["Skills list"]["entries"]] == ["ship", "simplify"]
    new_server = json.dumps({"mcpServers": {"maps": {"command": "run"}}})
    put(project, {".claude/commands/go.md": "Go on.", ".mcp.json": new_server})
    after, renamed = layers()
    assert [entry["name"] for entry in renamed["Skills list"]["entries"]][:2] == ["ship", "go"]
    assert TOOL["name"] not in renamed
    assert after["total_tokens"] <= before["total_tokens"] - named[TOOL["name"]]["tokens"] + 20
    assert any("tools are not known: maps" in notice for notice in after["notices"])


def test_a_project_without_sessions_lists_its_own_skills(cli, project):
    put(project, {SKILL: markdown(description=DESCRIPTION)})
    layers = cli.json("layers", project, "--count", "quick")["layers"]
    (own,) = (layer for layer in layers if layer["entries"])
    assert (own["text"], own["provenance"]) == (f"- ship: {DESCRIPTION}", "predicted")


def test_snapshots_keep_the_verdicts_and_redaction_hides_the_names(cli, session, tmp_path):
    plain = cli.run("export", session)
    (tmp_path / "saved.json").write_text(plain, encoding="utf-8")
    again = json.loads(cli.run("export", tmp_path / "saved.json"))["verdicts"]["extensions"]
    assert again == json.loads(plain)["verdicts"]["extensions"]
    assert "hunter2" not in plain
    redacted = cli.run("export", session, "--redact")
    states = [one["state"] for one in json.loads(redacted)["verdicts"]["extensions"]]
    assert states == [one["state"] for one in again]
    assert not [word for word in ("ship", "tidy", "tracker", "Connection") if word in redacted]


@pytest.mark.parametrize(
    ("fields", "verdict", "reason"),
    [
        ({}, "sent", None),
        ({"paths": "src/**"}, "waiting", "paths-no-match"),
        ({"disable__model__invocation": "true"}, "never", "model-invocation-off"),
        ({"name": '"open'}, "never", "bad-frontmatter"),
    ],
)
def test_why_finds_a_description(cli, project, fields, verdict, reason):
    put(project, {SKILL: markdown(description=DESCRIPTION, **fields)})
    answer = cli.json("why", project, "--text", DESCRIPTION, "--count", "none")
    assert (answer["verdict"], answer["reason"]) == (verdict, reason)


@pytest.mark.parametrize(
    ("text", "quote"), [("harbor", "description: For the harbor"), ("well", "do it well")]
)
def test_a_quote_ends_where_its_field_or_the_front_matter_does(cli, project, text, quote):
    put(project, {SKILL: markdown("do it well", description="For the harbor", user_note="a")})
    assert cli.json("why", project, "--text", text, "--count", "none")["quote"] == quote


def test_why_does_not_advise_importing_a_file_of_hooks(cli, project):
    put(project, {SETTINGS: hook_settings("PostToolUse", matcher="edit")})
    answer = cli.json("why", project, "--file", SETTINGS, "--count", "none")
    assert (answer["reason"], answer["fix"]) == ("matcher-no-match", 'Change it to "Edit".')


@pytest.mark.parametrize(
    ("path", "text", "safe"),
    [
        (".claude/skills/ship/SKILLS.md", markdown(description="Ship."), True),
        (".claude/skills/ops/ship/SKILL.md", markdown(description="Ship."), False),
        (".claude/skill/ship/SKILL.md", markdown(description="Ship."), True),
        (".claude/skill/ship/SKILL.md", markdown(description="A.", allowed__tools="Bash"), False),
        (".claude/skills/ship.md", markdown(description="Ship."), False),
        (".claude/agent/a.md", markdown(name="a", description="Judge."), True),
        (SKILL, markdown(description='"Ship.'), True),
        (SKILL, markdown(description="Ship #1 first."), True),
        (SKILL, markdown(description="Ship.\n  Triggers: tags"), True),
        (SKILL, "\n" + markdown(description="Ship."), True),
        (SKILL, markdown(description="Ship.", paths="\n  - **/*.py").replace("\n", "\r\n"), True),
        (SKILL, markdown(description="Ship.", paths="./src/**"), True),
        (".claude/agents/a.md", markdown(description="Judge."), True),
        (
            ".claude/agents/a.md",
            markdown(name="a", description="A.\n<example>\nuser: b\n</example>"),
            True,
        ),
        (SETTINGS, hook_settings("postToolUse"), False),
        (SETTINGS, hook_settings("PreToolUse", matcher="Bash(git *)"), False),
        (SETTINGS, hook_settings("PreToolUse", matcher=["Edit", "Write"]), False),
        (SETTINGS, '{"hooks": {"Stop": [{"command": "true"}]}}', False),
        (SETTINGS, json.dumps(json.loads(hook_settings("Stop"))["hooks"]), False),
        (SETTINGS, json.dumps(SERVERS), False),
    ],
)
def test_each_fix_cures_its_fault(cli, project, rows, path, text, safe):
    put(project, {path: text})
    (row,) = rows().values()
    (fix,) = cli.json("fix", project, "--only", row["fix_id"], "--apply", "--count", "none")[
        "fixes"
    ]
    assert fix["safe"] == safe
    assert cli.json("check", project, "--count", "none")["findings"] == []
    assert len(rows()) == 1


@pytest.fixture
def hook_ran(project, home):
    """Writes a session in which one hook ran, with the fields that Claude Code records."""

    def hook_ran(kind, event, command, **fields):
        put(project, {SETTINGS: hook_settings(event, command), "bin/a.py": ""})
        lines = []
        writer = TranscriptWriter(lines.append, str(project))
        writer.prompt("Go.")
        writer.call("Bash", {"command": "ls"}, "None.")
        named = {} if "blockingError" in fields else {"command": command}
        writer.attach(kind, hookEvent=event, **named, **fields)
        writer.reply()
        path = home / ".claude" / "projects" / folder_name(str(project)) / "one.jsonl"
        path.parent.mkdir(parents=True)
        path.write_bytes(b"".join(lines))

    return hook_ran


@pytest.mark.parametrize(
    ("status", "error", "advice"),
    [
        (127, "bash: bin/a.py: No such file or directory", "$CLAUDE_PROJECT_DIR"),
        (127, "bin/a.py: line 2: jq: command not found", "Run its command"),
        (1, "Do not push.", "exit with status 2"),
        (0, "Hook JSON output validation failed — decision: Invalid option", "Correct the field"),
    ],
)
def test_the_fix_of_a_failed_hook_fits_its_error(hook_ran, rows, status, error, advice):
    hook_ran(
        "hook_non_blocking_error", "PreToolUse", "bash bin/a.py", exitCode=status, stderr=error
    )
    hook = rows("--session", "latest")["PreToolUse"]
    assert (hook["state"], advice in hook["fix"]) == ("failed", True)


@pytest.mark.parametrize(
    ("error", "state"),
    [
        ("python3: can't open file '/w/api/bin/a.py': [Errno 2] No such file", "failed"),
        ("Two tests fail.", "fires"),
    ],
)
def test_a_block_from_a_script_that_was_not_found_is_a_failure(hook_ran, rows, error, state):
    block = {"blockingError": f"[python3 bin/a.py]: {error}", "command": "python3 bin/a.py"}
    hook_ran("hook_blocking_error", "PostToolUse", block["command"], blockingError=block)
    hook = rows("--session", "latest")["PostToolUse"]
    assert (hook["state"], "last cd" in hook["explanation"]) == (state, state == "failed")


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ({"permissionDecision": "deny"}, "output-bad-json"),
        ({"block": True}, "output-bad-json"),
        ({"block": False}, None),
        (
            {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}},
            None,
        ),
    ],
)
def test_a_decision_that_claude_code_ignores_is_reported(hook_ran, rows, output, reason):
    hook_ran("hook_success", "PreToolUse", "guard", stdout=json.dumps(output))
    assert rows("--session", "latest")["PreToolUse"]["reason"] == reason


def test_why_knows_that_a_hook_with_lost_output_ran(hook_ran, cli, project):
    hook_ran("hook_success", "PostToolUse", "lint", stdout="Lint failed.", content="Lint failed.")
    said = " ".join(cli.run("why", project, "--text", "Lint failed", "--session", "latest").split())
    assert "It is recorded once" in said


def test_a_command_of_several_lines_is_one_hook(hook_ran, cli, project):
    hook_ran("hook_success", "Stop", "make␤make test")
    put(project, {SETTINGS: hook_settings("Stop", "make\nmake test")})
    (hook,) = cli.json("extensions", project, "--session", "latest")["extensions"]
    assert hook["uses"] == 1


@pytest.mark.parametrize(
    ("command", "error", "state"),
    [
        ("bin/a.py", '/w/bin/a.py: 1: Syntax error: word unexpected (expecting ")")', "failed"),
        (
            "bin/a.py",
            'a: 1: import: not found\nbin/a.py: 2: Syntax error: "(" unexpected',
            "failed",
        ),
        ("bash bin/a.py", "bin/a.py: line 2: syntax error: unexpected end of file", "failed"),
        ("echo (", '/bin/sh: 1: Syntax error: end of file unexpected (expecting ")")', "failed"),
        ("bin/a.py", "/w/edited.sh: line 2: syntax error: unexpected end of file", "fires"),
        ("bash -n", "bash: line 2: syntax error: unexpected end of file", "fires"),
    ],
)
def test_a_block_from_its_own_syntax_error_is_a_failure(hook_ran, rows, command, error, state):
    block = {"blockingError": f"[{command}]: {error}", "command": command}
    hook_ran("hook_blocking_error", "PostToolUse", command, blockingError=block)
    assert rows("--session", "latest")["PostToolUse"]["state"] == state


@pytest.mark.parametrize(
    ("error", "state"),
    [
        ("/w/guard: 2: jq: not found\n", "failed"),
        ("/w/guard: line 2: jq: command not found\n", "failed"),
        ("The settings were not found\n", "fires"),
    ],
)
def test_a_missing_program_is_reported_despite_status_0(hook_ran, rows, error, state):
    hook_ran("hook_success", "PreToolUse", "guard", stdout="", stderr=error, exitCode=0)
    assert rows("--session", "latest")["PreToolUse"]["state"] == state


def test_the_count_of_a_hooks_runs_is_a_minimum(hook_ran, cli, project):
    hook_ran("hook_success", "PreToolUse", "guard", stdout="{}")
    assert "Ran at least once" in cli.run("extensions", project, "--session", "latest")


def test_a_timeout_without_a_command_blames_no_single_hook(hook_ran, rows):
    hook_ran("hook_cancelled", "PostToolUse", "")
    assert "does not say which" in rows("--session", "latest")["PostToolUse"]["explanation"]


def test_a_missing_script_is_not_said_to_be_hidden_from_claude(project, rows):
    """Python ends with status 2, whose error Claude does see."""
    put(project, {SETTINGS: hook_settings("PostToolUse", "python3 bin/gone.py")})
    assert rows()["PostToolUse"]["explanation"] == "It runs bin/gone.py, which does not exist."


def test_why_answers_for_a_script_with_its_hook(hook_ran, cli, project):
    hook_ran("hook_non_blocking_error", "PreToolUse", "python3 bin/a.py", exitCode=1, stderr="No.")
    why = ("why", project, "--file", "bin/a.py")
    assert "It is the script of a hook" in cli.run(*why)
    assert "exit status 1" in " ".join(cli.run(*why, "--session", "latest").split())


def test_a_byte_order_mark_is_not_taken_for_a_missing_program(hook_ran, rows):
    error = "/w/guard: 1: \ufeff#!/bin/bash: not found\n"
    hook_ran("hook_success", "PreToolUse", "guard", stdout="", stderr=error, exitCode=0)
    assert "byte order mark" in rows("--session", "latest")["PreToolUse"]["fix"]


def test_a_block_without_a_reason_is_reported(hook_ran, rows):
    block = {"blockingError": "[lint]: No stderr output", "command": "lint"}
    hook_ran("hook_blocking_error", "PostToolUse", "lint", blockingError=block)
    hook = rows("--session", "latest")["PostToolUse"]
    assert (hook["state"], "not told why" in hook["explanation"]) == ("fires", True)


def test_text_before_a_hooks_json_is_named_as_the_cause(hook_ran, rows):
    output = 'Checking\n{"hookSpecificOutput": {"hookEventName": "PostToolUse"}}'
    hook_ran("hook_success", "PostToolUse", "lint", stdout=output, content=output)
    assert "before its JSON" in rows("--session", "latest")["PostToolUse"]["explanation"]


@pytest.mark.parametrize(("status", "failures"), [(2, 1), (0, 0)])
def test_a_hook_in_the_background_cannot_block(hook_ran, cli, project, status, failures):
    hook_ran("async_hook_response", "PreToolUse", "guard", exitCode=status)
    hooks = cli.json("extensions", project, "--session", "latest")["extensions"]
    assert sum("blocks nothing" in one["explanation"] for one in hooks) == failures


def test_a_quiet_hook_keeps_its_warning_in_a_session(hook_ran, rows, project):
    hook_ran("hook_success", "Stop", "make")
    put(project, {SETTINGS: hook_settings("PostToolUse", "black $CLAUDE_FILE_PATHS")})
    assert "does not set" in rows("--session", "latest")["PostToolUse"]["explanation"]
