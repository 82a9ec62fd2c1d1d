import json
import subprocess

import pytest

from tests.support.comparisons import LONG, MARK, dialogue, request, text, tool, write_session
from tests.support.sessions import chat, new_session

QUICK = ("--count", "quick")


@pytest.fixture
def session(tmp_path):
    return write_session(tmp_path / "session.jsonl")


@pytest.fixture
def repository(project):
    (project / "CLAUDE.md").write_text("# Rules\n\nUse tabs.\n")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", "-C", project, *command], check=True)
    return project


def saved(folder, name, body):
    (folder / name).write_text(json.dumps(body))
    return folder / name


def differing(answer):
    return [(row["name"], row["status"]) for row in answer["layers"] if row["status"] != "same"]


def test_by_default_the_last_turn_and_the_one_before(cli, session):
    answer = cli.json("diff", session, *QUICK)
    assert (answer["from"], answer["to"], answer["first_difference"]) == (5, 6, None)
    assert {status for _, status in differing(answer)} == {"added"}
    assert (answer["lost_tokens"], answer["lost_usd"]) == (0, 0)


def test_a_miss_has_the_figures_of_turns(cli, session):
    answer = cli.json("diff", session, "--to", 3, *QUICK)
    turn = cli.json("turns", session)["turns"][2]
    assert answer["first_difference"].items() >= turn["change"].items()
    assert answer["lost_tokens"] == turn["miss"]["lost_tokens"] > 1000
    assert answer["lost_usd"] == turn["miss"]["lost_usd"] > 0


def test_an_expiry_is_a_loss_with_no_difference(cli, session):
    answer = cli.json("diff", session, "--to", 5, *QUICK)
    assert answer["first_difference"] is None
    assert answer["lost_tokens"] > 1000
    assert "expired" in answer["explanation"]


def test_the_offset_is_into_the_text_that_layers_prints(cli, session):
    first = cli.json("diff", session, "--from", 1, "--to", 4, *QUICK)["first_difference"]
    rows = cli.json("layers", session, "--turn", 4, *QUICK)["layers"]
    words = next(row["text"] for row in rows if row["name"] == first["layer"])
    assert words[first["offset"] :].startswith("ilot")


def test_without_counts_the_sizes_are_null(cli, session):
    answer = cli.json("diff", session, "--from", 1, "--count", "none")
    assert answer["first_difference"]["tier"] == "system"
    assert {answer[key] for key in ("kept_tokens", "lost_tokens", "lost_usd")} == {None}
    assert {row["token_delta"] for row in answer["layers"]} == {None}


def test_two_files(cli, tmp_path):
    def body(words):
        return request(tools=[tool("find", words)], system=[text(LONG, **MARK)])

    pair = saved(tmp_path, "a.json", body("Finds.")), saved(tmp_path, "b.json", body("Seeks \x1b."))
    answer = cli.json("diff", *pair, *QUICK)
    assert differing(answer) == [("find", "changed")]
    assert (answer["kept_tokens"], answer["lost_tokens"] > 1000) == (0, True)
    printed = cli.run("diff", *pair, *QUICK)
    assert '-  "description": "Finds.",' in printed
    assert "\x1b" not in printed


def test_a_session_and_its_snapshot_are_the_same(cli, session, tmp_path):
    cli.run("export", session, "-o", tmp_path / "saved.json", *QUICK)
    answer = cli.json("diff", session, tmp_path / "saved.json", *QUICK)
    assert (answer["first_difference"], differing(answer)) == (None, [])


def test_a_redacted_snapshot_still_shows_which_layer_changed(cli, session, tmp_path):
    cli.run("export", session, "--all", "--redact", "-o", tmp_path / "shared.json", *QUICK)
    plain, redacted = (
        cli.json("diff", s, "--to", 3, *QUICK) for s in (session, tmp_path / "shared.json")
    )
    for key in ("status", "token_delta"):
        assert [row[key] for row in redacted["layers"]] == [row[key] for row in plain["layers"]]
    assert (redacted["first_difference"]["tier"], redacted["first_difference"]["offset"]) == (
        "system",
        None,
    )
    assert {row["diff"] for row in redacted["layers"]} == {None}


def test_an_edit_since_a_revision_is_no_miss(cli, repository):
    assert cli.json("diff", repository, "--rev", "HEAD", *QUICK)["first_difference"] is None
    (repository / "CLAUDE.md").write_text("# Rules\n\nUse four spaces.\n")
    (repository / ".claude/rules").mkdir(parents=True)
    (repository / ".claude/rules/sql.md").write_text("Quote names.")
    answer = cli.json("diff", repository, "--rev", "HEAD", *QUICK)
    assert answer["first_difference"]["file"] == str(repository / "CLAUDE.md")
    assert differing(answer) == [("Project CLAUDE.md", "changed"), ("Project rule sql.md", "added")]
    assert "-Use tabs.\n+Use four spaces." in "".join(row["diff"] or "" for row in answer["layers"])
    assert (answer["lost_tokens"], answer["lost_usd"]) == (0, 0)
    assert "does not break the cache of a running session" in answer["explanation"]


def test_a_registry_shows_versions_and_notes(cli, tmp_path):
    for name, words, more in (("a", "Be brief.", ""), ("b", "Be kind.", 'note = "Too curt."')):
        section = f'[[section]]\nname = "tone"\ntext = "{words}"\nversion = "{name}"\n{more}'
        (tmp_path / f"{name}.toml").write_text(section)
    printed = cli.run("diff", tmp_path / "a.toml", tmp_path / "b.toml", *QUICK)
    assert "Version a → b.\nNote: Too curt." in printed


def test_a_request_beside_typical_sizes_is_not_all_different(cli, tmp_path, project):
    body = request(model="claude-opus-5-6", tools=[tool("a")], messages=dialogue("Hello."))
    answer = cli.json("diff", saved(tmp_path, "a.json", body), project, *QUICK)
    assert differing(answer) == [("User message", "removed")]
    assert any("not compared" in notice for notice in answer["notices"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--to", 1), "there is no turn before turn 1"),
        (("--from", 9), "there is no turn 9"),
        (("--to", 9), "there is no turn 9"),
        (("--rev", "HEAD"), "only a project folder"),
        (("missing.json",), "missing.json"),
        (("other.json", "--rev", "HEAD"), "not both"),
    ],
)
def test_refusals(cli, session, arguments, cause):
    assert cause in cli.run("diff", session, *arguments, status=2)


def test_a_project_needs_something_to_be_compared_with(cli, repository):
    assert "--rev" in cli.run("diff", repository, status=2)
    assert "nowhere" in cli.run("diff", repository, "--rev", "nowhere", status=2)


def test_a_first_instruction_file_is_named_and_not_its_preamble(cli, project, tmp_path):
    (bare := tmp_path / "bare").mkdir()
    (project / "CLAUDE.md").write_text("Use tabs.")
    for pair in ((bare, project), (project, bare)):
        first = cli.json("diff", *pair, *QUICK)["first_difference"]
        assert first["file"] == str(project / "CLAUDE.md")


def test_a_registry_loses_its_cached_messages_as_a_next_session_does_not(cli, tmp_path):
    for name in "ab":
        section = f'[[section]]\nname = "notes"\nplace = "first-message"\ntext = "{name} {LONG}"'
        (tmp_path / f"{name}.toml").write_text(f"cache_messages = true\n{section}")
    assert cli.json("diff", tmp_path / "a.toml", tmp_path / "b.toml", *QUICK)["lost_tokens"] > 1000


def test_a_session_and_the_next_differ_only_in_the_prompt(cli, env, project):
    (project / "CLAUDE.md").write_text("Use tabs.")
    writer, path = new_session(env, project)
    writer.instructions([(str(project / "CLAUDE.md"), "project", "Use tabs.")])
    chat(writer, 3)
    answer = cli.json("diff", path, project, *QUICK)
    assert (answer["from"], differing(answer)) == (1, [("User message", "removed")])
    assert answer["lost_tokens"] == 0
