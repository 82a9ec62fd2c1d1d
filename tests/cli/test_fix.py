import json
import os
import shutil

import pytest

from tests.support.loading import git, write

TABS = "Use tabs.\n"
MAIN = {"CLAUDE.md": "Keep it short.\n"}
RULE = ".claude/rules/a.md"
SETTINGS = ".claude/settings.json"


@pytest.fixture
def fix(cli, project):
    return lambda *arguments: cli.json("fix", project, "--count", "quick", *arguments)


@pytest.fixture
def sent(cli, project):
    return lambda: "\n".join(
        file["text"] for file in cli.json("files", project, "--count", "none")["start"]
    )


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("CLAUDE.md.txt", {}),
        ("CLAUDE.md.txt", {"AGENTS.md": "Keep it short.\n"}),
        (".claude/rule/a.md", MAIN),
        ("AGENTS.md", MAIN),
        ("AGENTS.md", {"CLAUDE.md": "AGENTS.md"}),
        ("api/CLAUDE.md", MAIN),
        ("docs/my notes.md", {"CLAUDE.md": "Keep it short.\nSee @docs/my notes.md\n"}),
        ("a.md", {"CLAUDE.md": "Keep it short.\nFollow @a.md's rules.\n"}),
        ("a.md", {"CLAUDE.md": "Keep it short.\n\n<div>\n@a.md\n</div>"}),
        ("a.mdx", {"CLAUDE.md": "Keep it short.\n@a.mdx\n"}),
        (RULE, {RULE: f"---\npaths:\n  - src/**\n---\n{TABS}"}),
        (RULE, {SETTINGS: '{"claudeMdExcludes": ["**/a.md"]}'}),
    ],
)
def test_a_fix_gets_the_text_sent_and_undo_takes_it_back(fix, sent, project, path, others):
    write(project, {path: TABS} | others)
    before, was_short = contents(project), "Keep it short." in sent()
    first, *_ = fix("--file", path)["fixes"]
    assert first["token_delta"] > 0
    assert contents(project) == before
    assert fix("--only", first["id"], "--apply")["applied"] == [first["id"]]
    assert "Use tabs." in sent()
    assert was_short == ("Keep it short." in sent())
    assert fix("--undo")["undone"] == [first["id"]]
    assert contents(project) == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("paths: ['./src/**']", "paths: ['src/**']"),
        ("globs: src/**", "paths: src/**"),
        ("paths:\n  - **/*.py\n  - src/**", "paths:\n  - '**/*.py'\n  - 'src/**'"),
        ('paths: "src/[id]/**"', 'paths: "src/\\\\[id\\\\]/**"'),
    ],
)
def test_a_pattern_is_corrected(cli, fix, project, before, after):
    write(project, {RULE: f"---\n{before}\n---\n{TABS}", "src/[id]/a.py": ""})
    [offered] = fix()["fixes"]
    fix("--only", offered["id"], "--apply")
    assert (project / RULE).read_text() == f"---\n{after}\n---\n{TABS}"
    assert not cli.json("check", project)["findings"]


def test_a_bare_apply_makes_the_safe_fixes_as_one_step(fix, sent, project, home):
    main = "Follow @a.md's and @b.md's rules.\n"
    write(project, {"CLAUDE.md": main, "a.md": "Ants.", "b.md": "Bees.", "AGENTS.md": "Cats."})
    write(home, {".claude/CLAUDE.md.txt": "Dogs."})
    (project / "CLAUDE.local.md").write_bytes("Eels.".encode("utf-16"))
    before = contents(project)
    assert len(fix("--apply")["applied"]) == 3
    assert all(word in sent() for word in ("Ants.", "Bees.", "Eels."))
    assert not any(word in sent() for word in ("Cats.", "Dogs."))
    fix("--undo")
    assert contents(project) == before
    fix("--file", home / ".claude/CLAUDE.md.txt", "--apply")
    assert "Dogs." in sent()


def test_lifting_a_deny_rule_is_never_safe_and_says_what_follows(fix, project):
    write(project, {RULE: TABS, SETTINGS: json.dumps({"permissions": {"deny": ["Read(a.md)"]}})})
    answer = fix("--apply")
    [offered] = answer["fixes"]
    assert (offered["safe"], answer["applied"]) == (False, [])
    assert "Read(a.md) protected" in offered["consequences"][0]


def test_ignored_settings_are_made_strict_json_and_shown_whole(fix, project):
    text = '{\r\n  "env": {"A": "x//y,]", },/* b\r\nc */\r\n  "model": "opus",// d\r\n}'
    write(project, {SETTINGS: text})
    [offered] = fix()["fixes"]
    assert not offered["safe"]
    assert '"model": "opus"' in offered["consequences"][0]
    fix("--only", offered["id"], "--apply")
    strict = b'{\r\n  "env": {"A": "x//y,]" },\r\n  "model": "opus"\r\n}'
    assert (project / SETTINGS).read_bytes() == strict


def test_no_fix_hides_other_text(fix, project):
    write(project, {"CLAUDE.md.txt": TABS, "api/AGENTS.md": "Return JSON.", "api/a.py": ""})
    assert not fix()["fixes"]


@pytest.mark.parametrize("secret", [".env", "keys.md"])
def test_no_fix_sends_a_secret_even_through_another_import(fix, project, secret):
    write(project, MAIN | {"AGENTS.md": f"@./{secret}\n", secret: "KEY=ghp_" + "a1B2" * 9})
    assert not fix("--file", "AGENTS.md")["fixes"]
    assert not fix("--file", secret)["fixes"]


@pytest.mark.parametrize("target", ["home/.bashrc", "home/.claude/notes.md", "app/.git/config"])
def test_nothing_is_written_through_a_link_out_of_the_project(fix, project, tmp_path, target):
    write(tmp_path, {target: "Mine.\n", "app/AGENTS.md": TABS})
    (project / "CLAUDE.md").symlink_to(tmp_path / target)
    assert not fix("--file", "AGENTS.md", "--apply")["applied"]
    assert (tmp_path / target).read_text() == "Mine.\n"


def test_a_hard_link_is_not_broken(fix, project):
    write(project, MAIN | {"AGENTS.md": TABS})
    os.link(project / "CLAUDE.md", project / "same.md")
    assert not fix("--file", "AGENTS.md")["fixes"]


def test_managed_policy_is_not_changed_even_from_its_own_folder(cli, tmp_path):
    write(tmp_path / "etc/claude-code", MAIN | {"notes.md": TABS})
    assert not cli.json("fix", tmp_path / "etc/claude-code", "--file", "notes.md")["fixes"]


@pytest.mark.skipif(not shutil.which("git"), reason="it needs git")
@pytest.mark.parametrize("main", [{"CLAUDE.md": "No line end"}, {"AGENTS.md": "A"}, {}])
def test_git_applies_the_patch(fix, sent, project, tmp_path, main):
    write(project, main | {"CLAUDE.md.txt": TABS})
    (tmp_path / "patch").write_bytes(fix("--file", "CLAUDE.md.txt")["fixes"][0]["diff"].encode())
    git(project, "apply", tmp_path / "patch")
    assert "Use tabs." in sent()


def test_an_unknown_id_and_a_needless_undo_are_refused(cli, project):
    assert "no such fix" in cli.run("fix", project, "--only", "file:move:a.md", status=2)
    assert "to undo" in cli.run("fix", project, "--undo", status=2)


def test_the_listing_shows_the_result_the_id_and_the_diff(cli, project):
    write(project, MAIN | {"AGENTS.md": TABS})
    listing = cli.run("fix", project)
    for part in ("AGENTS.md is sent at the start", "file:import:AGENTS.md", "+@AGENTS.md"):
        assert part in listing


@pytest.mark.parametrize("secret", [".env", "keys.md"])
def test_no_fix_has_a_secret_sent_after_a_read(fix, project, secret):
    write(project, {"api/CLAUDE.md.txt": f"@./{secret}\n", "api/a.py": ""})
    assert fix()["fixes"]
    write(project, {f"api/{secret}": "KEY=ghp_" + "a1B2" * 9})
    assert not fix()["fixes"]


def test_outside_text_that_would_be_sent_after_a_read_is_never_safe(fix, project, home):
    write(home, {"diary.md": "Private."})
    write(project, {"api/a.py": ""})
    (project / "api/CLAUDE.md.txt").symlink_to(home / "diary.md")
    [offered] = fix()["fixes"]
    assert not offered["safe"]
    assert "outside the project: ~/diary.md" in offered["consequences"][-1]


@pytest.mark.parametrize(
    ("path", "link", "target"),
    [
        ("CLAUDE.md.txt", "GEMINI.md", "CLAUDE.md.txt"),
        ("CLAUDE.md.txt", ".github/copilot-instructions.md", "../CLAUDE.md.txt"),
        (".claude/skills/web/a/SKILL.md", ".claude/skills/web/a/more/docs", "../../../../../docs"),
    ],
)
def test_no_move_breaks_a_link(fix, project, path, link, target):
    write(project, {path: f"---\ndescription: Formats code.\n---\n{TABS}", "docs/a.txt": ""})
    assert fix()["fixes"]
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(target)
    assert not any("rename from" in one["diff"] for one in fix()["fixes"])


@pytest.mark.parametrize(
    ("text", "encoding", "shown"),
    [
        ('"allowed-tools": Bash(rm *)\n---\n', "utf-8", "Bash(rm *)"),
        ("allowed-tools :\n- Bash(rm *)\n---\n", "utf-8", "Bash(rm *)"),
        ("hooks:\n  Stop:\n    - hooks:\n      - command: ./run.sh\n---\n", "utf-8", "./run.sh"),
        ("---\n```!\n./run.sh\n```\n", "utf-8", "./run.sh"),
        ("allowed-tools: Bash(rm *)\n---\n", "utf-16", "Bash(rm *)"),
    ],
)
def test_a_skill_that_runs_or_allows_something_is_never_safe(fix, project, text, encoding, shown):
    path = project / ".claude/skill/a/SKILL.md"
    path.parent.mkdir(parents=True)
    path.write_bytes(f"---\ndescription: Formats code.\n{text}".encode(encoding))
    [offered] = fix()["fixes"]
    assert not offered["safe"]
    assert shown in offered["consequences"][0]


def test_a_skill_that_was_put_aside_is_not_moved_unasked(fix, project):
    write(project, {".claude/skills/archive/a/SKILL.md": "---\ndescription: Deploys.\n---\n"})
    answer = fix("--apply")
    assert answer["fixes"]
    assert not answer["applied"]


@pytest.mark.parametrize(
    ("name", "safe"), [("AGENTS.md.txt", True), ("codex.md", False), ("AGENTS.local.md", False)]
)
def test_only_a_slip_in_a_name_is_safe_to_rename(fix, project, name, safe):
    write(project, {name: TABS})
    assert fix("--for", "codex", "--file", name)["fixes"][0]["safe"] == safe


def test_sharing_a_file_hides_nothing_from_another_agent(cli, project):
    arguments = "fix", project, "--for", "codex", "--only", "share:import:AGENTS.md"
    write(project, {"GEMINI.md": TABS, RULE: "Keep it short.\n", "api/AGENTS.md": "Return JSON."})
    # The new CLAUDE.md would stop Claude Code from reading api/AGENTS.md.
    assert "would no longer be sent" in cli.run(*arguments, status=2)
    (project / "api/AGENTS.md").unlink()
    assert "+++ b/CLAUDE.md" in cli.run(*arguments)
