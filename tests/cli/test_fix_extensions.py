import json
import os

import pytest

from tests.support.loading import write

SKILL = "---\ndescription: How to deploy.\n---\nDeploy it.\n"
SETTINGS = ".claude/settings.json"
SKILL_PATH, AGENT_PATH = ".claude/skills/a/SKILL.md", ".claude/agents/a.md"
DESCRIBED = "description: Does it."


def hooks(event="PreToolUse", matcher="Bash", command="make lint"):
    return {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}


@pytest.fixture
def fix(cli, project):
    return lambda *arguments: cli.json("fix", project, "--count", "quick", *arguments)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/skills/deploy.md", SKILL),
        (".claude/skills/deploy/skill.md", SKILL),
        (".claude/skills/deploy/SKILL.md", f"\n{SKILL}"),
        (".claude/agents/review.md", "---\ndescription: Reviews code.\n---\nReview.\n"),
        (SETTINGS, json.dumps({"hooks": hooks(event="preToolUse")})),
        (SETTINGS, json.dumps({"hooks": hooks(matcher="bash")})),
        (".claude/hooks.json", json.dumps({"hooks": hooks()})),
    ],
)
def test_a_fix_cures_the_extension(cli, fix, project, path, text):
    write(project, {path: text})
    if path.endswith("/skill.md") and (project / path).with_name("SKILL.md").exists():
        pytest.skip("this disk ignores letter case, so the skill loads")
    first, *_ = fix("--file", path)["fixes"]
    assert [one["id"] for one in fix()["fixes"]] == [first["id"]]
    is_hook = path.endswith(".json")
    assert (first["token_delta"] == 0) == is_hook
    assert not is_hook or ("make lint" in first["consequences"][0] and not first["safe"])
    fix("--only", first["id"], "--apply")
    assert not cli.json("check", project)["findings"]
    fix("--undo")
    assert (project / path).read_text() == text


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_a_script_is_made_executable_only_when_chosen(fix, project):
    settings = {"hooks": hooks(command="./lint.sh")}
    write(project, {SETTINGS: json.dumps(settings), "lint.sh": "#!/bin/sh\n"})
    [offered] = fix("--apply")["fixes"]
    assert not os.access(project / "lint.sh", os.X_OK)
    fix("--only", offered["id"], "--apply")
    assert os.access(project / "lint.sh", os.X_OK)


def test_the_preview_names_every_hook_that_would_run(fix, project):
    both = hooks() | hooks("SessionStart", "", "npm test")
    write(project, {SETTINGS: json.dumps({"disableAllHooks": True, "hooks": both})})
    said = " ".join(fix("--file", SETTINGS)["fixes"][0]["consequences"])
    assert said.count("make lint") == said.count("npm test") == 1


def test_a_skill_that_brings_hooks_is_not_safe(fix, project):
    text = SKILL.replace("---\nDeploy", f"hooks: {json.dumps(hooks())}\n---\nDeploy")
    write(project, {".claude/skills/deploy.md": text})
    answer = fix("--apply")
    assert not answer["applied"]
    assert "make lint" in " ".join(answer["fixes"][0]["consequences"])


def test_no_fix_displaces_a_command_that_works(fix, project):
    old = SKILL.replace("How to deploy.", "The old way.")
    write(project, {".claude/skills/deploy.md": SKILL, ".claude/commands/deploy.md": old})
    assert not fix("--file", ".claude/skills/deploy.md")["fixes"]


@pytest.mark.parametrize(
    ("path", "rest", "wrong", "right", "severity"),
    [
        (SKILL_PATH, DESCRIBED, "disable_model_invocation", "disable-model-invocation", "warning"),
        (SKILL_PATH, DESCRIBED, "user-invokable", "user-invocable", "warning"),
        (SKILL_PATH, "name: a", "Description", "description", "warning"),
        (".claude/commands/a.md", DESCRIBED, "allowedTools", "allowed-tools", "warning"),
        (AGENT_PATH, f"name: a\n{DESCRIBED}", "allowed-tools", "tools", "warning"),
        (AGENT_PATH, "name: a", "descripton", "description", "error"),
        (AGENT_PATH, DESCRIBED, "Name", "name", "error"),
    ],
)
def test_a_misspelt_key_is_reported_and_renamed(
    cli, fix, project, path, rest, wrong, right, severity
):
    write(project, {path: f"---\n{wrong}: Read\n{rest}\n---\nDo it.\n"})
    (found,) = fix()["fixes"]
    assert not found["safe"]
    (finding,) = cli.json("check", project, status=int(severity == "error"))["findings"]
    rule = f"no-{right}" if right in ("name", "description") else "misspelt-key"
    assert (finding["rule"], finding["severity"], finding["line"]) == (rule, severity, 2)
    (row,) = cli.json("extensions", project)["extensions"]
    assert row["warning" if rule == "misspelt-key" else "reason"] == rule
    assert f"ignores {wrong} " in row["explanation"]
    fix("--only", found["id"], "--apply")
    assert (project / path).read_text() == f"---\n{right}: Read\n{rest}\n---\nDo it.\n"
    assert not cli.json("check", project)["findings"]


def test_other_keys_are_not_taken_for_misspelt_ones(cli, project):
    keys = ("Description", "version", "license", "arguments", "disallowed-tools", "tools", "mode")
    lines = "".join(f"{key}: a\n" for key in keys)
    write(project, {SKILL_PATH: f"---\n{DESCRIBED}\n{lines}---\nDo it.\n"})
    assert not cli.json("check", project)["findings"]
