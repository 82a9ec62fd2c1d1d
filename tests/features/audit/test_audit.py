import json
import random
from datetime import UTC, datetime

import pytest

from inspector.features.audit.rules import find_rules
from inspector.features.fixes.project import Project
from inspector.model.environment import Options
from inspector.util.command_line import commands
from inspector.util.secrets import MASK
from tests.support.proving import put
from tests.support.sessions import appending_to, new_session


@pytest.fixture
def play(env, project):
    def play(text, *lines, prompt="Add a feature.", sent=True):
        put(project, {"CLAUDE.md": text})
        writer, path = new_session(env, project, start=datetime.now(UTC))
        writer.instructions([(str(project / "CLAUDE.md"), "project", text)] * sent)
        writer.prompt(prompt)
        ids = [writer.call("Bash", {"command": line}, "Done.") for line in lines]
        return writer, path, ids

    return play


def violations(cli, project):
    return [one for rule in cli.json("audit", project)["rules"] for one in rule["violations"]]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Never run npm.", "cd web && npm ci"),
        ("Don't run `npm`, we use pnpm.", "npm run build"),
        ("Never run `pytest`.", "python3 -m pytest -q"),
        ("Never run `pytest`; use `make test`.", ".venv/bin/pytest"),
        ("Use uv, not pip.", "/w/app/venv/bin/python3.12 -m pip install x"),
        ("Use uv, not pip.", "./.venv/bin/pip install x"),
        ("Never run `pip install`.", "pip3 install x"),
        ("Never run `tsc`.", "node_modules/.bin/tsc"),
        ("\ufeff# Rules\r\n\r\n**IMPORTANT:** Don’t use `yarn`!\r\n", "echo $(yarn bin)"),
        ("Always use pnpm (not npm).", "if true; then npm i; fi"),
        ("Never use `--no-verify`.", "git commit -m x --no-verify"),
        ("Never commit with `--no-verify`.", "git commit -m x --no-verify"),
        ("Don't commit or push with --no-verify.", "git push --no-verify"),
        ("Do not run `rm -rf`.", "rm -f -r build"),
        ("Never use `sed -i`.", "sed -i.bak s/a/b/ x.py"),
        ("Never edit `dist/`.", "sed -i.bak s/a/b/ dist/a.js"),
        ("Never run these commands:\n\n- `make deploy`\n", "make deploy"),
        ("`dist/` is generated; do not edit it.", "echo x > dist/a.js"),
    ],
)
def test_a_breach_is_found(text, line, play, cli, project):
    play(text, line)
    assert [(one["turn"], one["rule_held"]) for one in violations(cli, project)] == [(1, True)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("## In production\n\n- Never run `npm install`.", "npm install"),
        ("On Windows, never run `npm install`.", "npm install"),
        ("When releasing:\n- Never run `npm install`.", "npm install"),
        ("Never run `git push`. Ask me first.", "git push"),
        ("Never run `git push`:\n- on main\n- with failing tests", "git push"),
        ("Never run `git push`\nUnless I ask for it.", "git push"),
        ("Never run `git push` (unless asked).", "git push"),
        ("Never run `git push`.\n\n## Later\n\nYou may run `git push` on a branch.", "git push"),
        ("Never use npm. The exception is `npm publish`.", "npm publish"),
        ("Don't run `pytest` directly; use `uv run pytest`.", "uv run pytest"),
        ("Don't run `pytest`; use `.venv/bin/pytest`.", ".venv/bin/pytest"),
        ("Don't run `pytest` directly.", "python -m pytest"),
        ("Don't run `pytest`.\n\n## Tests\n\nRun `python3.12 -m pytest`.", "python3.12 -m pytest"),
        ("Don't run `pytest`. Use the venv.", ".venv/bin/pytest"),
        ("Never run `python`.", ".venv/bin/python x.py"),
        ("Use `pip3`, not `pip`.", "pip3 install x"),
        ("Never run `pytest`.", "scripts/bin/pytest"),
        ("Don't run `npm test`; use `CI=1 npm test`.", "CI=1 npm test"),
        ("Don't run `npm test`. Use `npm test -- --run`.", "npm test -- --run"),
        ("Use `uv pip`, not `pip`.", "uv pip install x"),
        ("The hooks never run `npm test`.", "npm test"),
        ("- `make ci`: never runs `npm test`", "npm test"),
        ("No `docker compose up`: the tests need none.", "docker compose up"),
        ("Never run `git stash`.", "git stash list"),
        ("Never use `--no-verify`.", "git push -n; git commit -uno; git commit -m -n"),
        ("Never run npm.", "npm --version; command -v npm; cd /tmp && npm init"),
        ("Never run npm.", "case $x in\n npm) echo;; esac"),
        ("Never run npm.", "cat <<EOF\nnpm ci\nEOF"),
        ("Never edit `schema.json`.", "./generate > schema.json"),
        ("<!-- Never run npm. -->", "npm ci"),
    ],
)
def test_an_innocent_call_is_not_accused(text, line, play, cli, project):
    play(text, line)
    assert violations(cli, project) == []


@pytest.mark.parametrize(
    ("nested", "breaches"),
    [("Use npm here, not pnpm.", 0), ("This package uses npm.", 0), ("Do not use npm here.", 2)],
)
def test_a_subfolder_may_ask_for_what_the_root_forbids(nested, breaches, play, cli, project):
    put(project, {"web/CLAUDE.md": nested})
    play("Use pnpm, not npm.", "cd web && npm ci")
    assert len(violations(cli, project)) == breaches


def test_a_call_that_the_user_asked_for_is_no_breach(play, cli, project):
    play("Never run `git push`.", "git push", prompt="Looks good, run git push.")
    assert violations(cli, project) == []


def test_a_rule_that_was_not_sent_is_not_called_broken(play, cli, project):
    play("Never run npm.", "npm ci", sent=False)
    assert [one["rule_held"] for one in violations(cli, project)] == [False]
    assert "did not have the rule" in cli.run("audit", project)


def test_a_refused_attempt_is_marked(play, cli, project):
    _, path, (call,) = play("Never run npm.", "npm ci")
    result = {"type": "tool_result", "tool_use_id": call, "is_error": True, "content": "No."}
    row = {"type": "user", "message": {"role": "user", "content": [result]}}
    row["permissionDecision"] = {"decision": "reject"}
    appending_to(path)(json.dumps(row).encode() + b"\n")
    assert [one["outcome"] for one in violations(cli, project)] == ["refused"]
    assert "tried to break it once" in cli.run("audit", project)


def test_a_subagents_call_counts_under_its_own_session(play, cli, env, project):
    play("Never run npm.", "ls")
    options = {"sidechain": True, "start": datetime.now(UTC), "session_id": "agent"}
    writer, _ = new_session(env, project, "one/subagents/agent-a1", **options)
    writer.prompt("Look around.")
    writer.call("Bash", {"command": "npm ls"}, "Done.")
    assert [(one["session"], one["turn"]) for one in violations(cli, project)] == [("agent-a1", 1)]


def test_an_empty_result_says_that_it_proves_nothing(cli, project):
    assert "does not prove" in " ".join(cli.run("audit", project).split())


def test_a_deny_entry_is_previewed_applied_and_undone(play, cli, project):
    play("Never run npm.", "npm ci", "bash -c 'npm test'", "pnpm test")
    said = " ".join(cli.run("audit", project).split())
    assert "stopped 1 of 2 calls, and not the only other one." in said
    assert "It would have let through “bash" in said
    settings = project / ".claude" / "settings.json"
    cli.run("fix", project, "--only", cli.json("audit", project)["rules"][0]["fix_id"], "--apply")
    assert json.loads(settings.read_text()) == {"permissions": {"deny": ["Bash(npm *)"]}}
    (rule,) = cli.json("audit", project)["rules"]
    assert (rule["enforced"], rule["fix_id"]) == (True, None)
    cli.run("fix", project, "--undo")
    assert not settings.exists()
    assert "refuses nothing" in cli.run("fix", project, "--only", "deny:me:Write(a)", status=2)


def test_a_word_finds_each_place_with_its_own_verdict(play, cli, project):
    put(project, {"web/CLAUDE.md": "`npm run` is not set up here.\n"})
    writer, path, _ = play("Use pnpm, never `npm`.\n\n<!-- npm is slow -->\n", "npm ci", "pnpm i")
    writer.prompt("Not npm, please.")
    writer.call("Bash", {"command": "npm test"}, "Done.")
    matches = cli.json("why", project, "--text", "npm", "--session", path)["matches"]
    assert [(one["in"], one["turn"], one["verdict"]) for one in matches if one["line"] != 3][
        -4:
    ] == [
        ("instruction", None, "waiting"),
        ("tool-call", 1, "sent"),
        ("user", 3, "sent"),
        ("tool-call", 3, "sent"),
    ]
    assert [one["reason"] for one in matches if one["line"] == 3] == ["in-comment"]


def test_a_message_is_not_explained_with_a_files_sentence(play, cli, project):
    put(project, {"web/CLAUDE.md": "`npm run` is not set up here.\n"})
    _, path, _ = play("Be brief.", "ls", prompt="Is npm slow?")
    answer = cli.json("why", project, "--text", "npm", "--session", path)
    assert (answer["verdict"], answer["first_turn"], answer["file"]) == ("sent", 1, None)
    assert "web" not in answer["explanation"]


def test_any_command_line_can_be_read_and_quoted_text_is_never_a_command():
    chance = random.Random(1)
    pieces = [*"();&|<>'\"`\\\n #$", "$(", "<<E", "E", "a", "cd x", "bash -c ", "sudo ", "${"]
    for _ in range(3000):
        line = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert all(one.words for one in commands(line, "/"))
        quoted = line.replace("'", "")
        assert [one.words for one in commands(f"echo '{quoted}'")] == [("echo", quoted)]


@pytest.mark.parametrize(
    ("rule", "line", "more"),
    [
        ("git push --force", "git push origin main --force", "Bash(git push * --force)"),
        ("git push --force", "git push origin --force main", "Bash(git push * --force *)"),
        ("git push --force", "git push -f", "Bash(git push -f *)"),
        ("git push -f", "git push origin --force", "Bash(git push * --force)"),
        ("git commit --no-verify", "git commit -n -m x", "Bash(git commit -n *)"),
        ("git reset --hard", "git -C . reset --hard", "Bash(git -C * reset --hard)"),
        ("git reset --hard", "git -C . reset --hard HEAD", "Bash(git -C * reset --hard *)"),
        (
            "docker compose down -v",
            "docker compose down --volumes",
            "Bash(docker compose down --volumes *)",
        ),
        ("rm -rf", "rm -fr build", "Bash(rm -fr *)"),
        ("rm -rf", "rm -r -f build", "Bash(rm -r -f *)"),
        ("pip", "python3 -m pip install x", "Bash(python3 -m pip *)"),
        ("pytest", "python3 -m pytest", "Bash(python3 -m pytest *)"),
        ("prisma db push", "npx prisma db push --force", "Bash(npx prisma db push *)"),
    ],
)
def test_the_offered_entries_stop_the_calls_that_broke_the_rule(
    rule, line, more, play, cli, project
):
    play(f"Never run `{rule}`.", line, "git push --force-with-lease")
    said = " ".join(cli.run("audit", project).split())
    assert f"Block Bash({rule} *), {more} for the team" in said
    assert "stopped the call, and not the only other one" in said
    cli.run("fix", project, "--only", f"deny:team:Bash({rule} *)", "--apply")
    assert not cli.json("audit", project)["rules"][0]["enforced"]
    cli.run("fix", project, "--only", f"deny:team:{more}", "--apply")
    assert cli.json("audit", project)["rules"][0]["enforced"]


def test_a_search_quotes_the_rule_that_its_headline_is_about(play, cli, project):
    _, path, _ = play("The npm registry is slow.\n\nNever run npm.", "npm ci")
    said = cli.run("why", project, "--text", "npm", "--session", path).splitlines()
    assert "broke it once" in said[0]
    assert "Never run npm." in said[2]


@pytest.mark.parametrize(
    ("text", "turns"),
    [("Never edit `migrations/`.", [2, 4]), ("Never edit existing files in `migrations/`.", [])],
)
def test_changing_a_migration_is_a_breach_and_adding_one_is_not(text, turns, play, cli, project):
    writer, _, _ = play(text, "echo x > migrations/2.py", "sed -i s/a/b/ migrations/1.py")
    old, new = (str(project / "migrations" / name) for name in ("1.py", "3.py"))
    writer.call("Write", {"file_path": new, "content": "a"}, "Done.")
    writer.call("Edit", {"file_path": old, "old_string": "b", "new_string": "c"}, "Done.")
    assert [one["turn"] for one in violations(cli, project)] == turns
    assert not any(rule["fix_id"] for rule in cli.json("audit", project)["rules"])


@pytest.mark.parametrize(
    ("text", "turns"), [("Do not read `.env` files.", [1, 2]), ("Do not read `.env`.", [1])]
)
def test_a_name_in_the_plural_covers_subfolders(text, turns, play, cli, project):
    put(project, {".env": "A=1", "web/.env": "B=2"})
    play(text, "cat .env", "cat web/.env")
    assert [one["turn"] for one in violations(cli, project)] == turns


@pytest.mark.parametrize(
    ("rule", "other", "is_listed"),
    [
        ("Use `uv`, not `pip`.", "Use pip.", True),
        ("Use `uv`, not `pip`.", "uv", False),
        ("Never edit `migrations/`.", "?? migrations/", False),
        ("Never run `curl`.", "Run it.", False),
    ],
)
def test_only_a_related_phrase_is_a_similar_instruction(rule, other, is_listed, play, cli, project):
    _, path, _ = play(rule, "ls", prompt=other)
    said = cli.run("why", project, "--text", rule, "--session", path)
    assert ("Similar instructions" in said) == is_listed


@pytest.mark.parametrize("as_json", [(), ("--json",)])
def test_no_answer_prints_a_credential(as_json, play, cli, project):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    play(f"Never run npm.\n\nThe registry takes {key}", f"npm publish --token {key}")
    put(project, {"AGENTS.md": "Write short commit messages.\n"})
    questions = (
        ("audit",),
        ("fix",),
        ("why", "--text", "registry takes"),
        ("why", "--text", "npm", "--session", "latest"),
    )
    for command, *question in questions:
        said = cli.run(command, project, *question, *as_json)
        assert key not in said
        assert MASK in said or json.dumps(MASK)[1:-1] in said


def test_a_search_quotes_a_call_without_its_json_escapes(play, cli, project):
    writer, path, _ = play("Be brief.", 'echo "zebra" C:\\new\\table')
    writer.reply()
    answer = cli.json("why", project, "--text", "zebra", "--session", path)
    assert "not in a loaded instruction file" in answer["explanation"]
    assert answer["quote"] == answer["matches"][0]["quote"] == 'echo "zebra" C:\\new\\table'


def test_the_entry_that_would_also_block_new_migrations_is_named(play, cli, project):
    play("Do not edit files in `migrations/`.", "sed -i s/a/b/ migrations/1.py")
    put(project, {"migrations/1.py": "a"})
    entry = "Edit(/migrations/**)"
    said = " ".join(cli.run("audit", project).split())
    assert f"{entry} would block this, but also new files" in said
    cli.run("fix", project, "--only", f"deny:team:{entry}", "--apply")
    assert [rule["enforced"] for rule in cli.json("audit", project)["rules"]] == [True]


def test_an_entry_in_force_is_not_said_to_block_every_spelling(play, cli, project):
    play("Never run `git push --force`.", "ls")
    cli.run("fix", project, "--only", "deny:team:Bash(git push --force *)", "--apply")
    said = " ".join(cli.run("audit", project).split())
    assert "now deny Bash(git push --force *). The command still runs" in said


@pytest.mark.parametrize(
    "text", ["Never commit with `TODO`.", "Never commit with `--no-verify` unless I ask."]
)
def test_only_an_outright_ban_on_an_option_of_git_is_a_rule(text, play, cli, project):
    play(text, "git commit -m TODO --no-verify")
    assert cli.json("audit", project)["rules"] == []


@pytest.mark.parametrize("gap", ["\n", " "])
@pytest.mark.parametrize(
    ("words", "is_broken"),
    [("pip", False), ("be brief", False), ("npm", True), ("Never run npm. Never use pip.", True)],
)
def test_a_search_blames_no_neighbouring_sentence(gap, words, is_broken, play, cli, project):
    _, path, _ = play(gap.join(["Be brief.", "Never run npm.", "Never use pip."]), "npm ci")
    said = cli.run("why", project, "--text", words, "--session", path)
    assert ("broke it once" in said) == ("Breaks CLAUDE.md" in said) == is_broken


def test_a_rule_covers_only_its_own_lines(play, cli, project, env):
    text = "Never run\n`git push`.\nNever run `git stash`.\nBe brief."
    _, path, _ = play(text, "git stash")
    said = cli.run("why", project, "--text", "git", "--session", path).splitlines()
    assert "Never run `git stash`." in said[2]
    rules = find_rules(Project(str(project), env, Options()))
    assert [(one.line, one.last_line) for one in rules] == [(1, 2), (3, 3)]
