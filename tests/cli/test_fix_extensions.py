import json
import os

import pytest

from tests.support.loading import write

SKILL = "---\ndescription: How to deploy.\n---\nDeploy it.\n"
SETTINGS = ".claude/settings.json"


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
