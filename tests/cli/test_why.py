import json
import shutil
from typing import get_args

import pytest

from inspector.clients.claude_code.locations import folder_name
from inspector.features.why.file_text import OUTCOME_TITLES
from inspector.model.verdicts import Absence
from tests.support.proving import Played, put
from tests.support.shared import REPOSITORY, needs_client

FILES = {
    "CLAUDE.md": "# App\n\nIndent with tabs.\nDeploy on Tuesdays only.\n\n@docs/style.md\n",
    "docs/style.md": "Keep functions short.\n",
    "docs/unused.md": "Sign each commit with a haiku.\n",
    "api/CLAUDE.md": "Every endpoint returns JSON.\n",
    "api/routes.py": "routes = []\n",
}
THURSDAYS = {"CLAUDE.md": FILES["CLAUDE.md"].replace("Tuesdays", "Thursdays")}
SKILL = (
    "---\nname: ship\ndescription: Cuts a release.\nmodel: tiny one\n---\nTag before you push.\n"
)


@pytest.fixture
def why(cli, project):
    put(project, FILES)

    def why(*arguments, session=None):
        recorded = ("--session", session.path) if session else ()
        return cli.json("why", project, "--count", "none", *recorded, *arguments)

    return why


@pytest.fixture
def play(env, project, why):
    return lambda **options: Played(env, project, **options)


def outcome(answer):
    return answer["verdict"], answer["reason"], answer["first_turn"]


@pytest.mark.parametrize(
    ("path", "verdict", "reason"),
    [
        ("CLAUDE.md", "sent", None),
        ("docs/style.md", "sent", None),
        ("api/CLAUDE.md", "waiting", "nested-not-read"),
        ("docs/unused.md", "never", "not-imported"),
        ("docs/absent.md", "not-found", "not-imported"),
    ],
)
def test_a_file_in_the_next_session(why, project, path, verdict, reason):
    answer = why("--file", path)
    assert outcome(answer) == (verdict, reason, None)
    assert (answer["file"], answer["provenance"]) == (str(project / path), "predicted")
    assert answer["fix"].startswith("Nothing needs") == (verdict == "sent")


def test_reads_and_flags_shape_the_prediction(why):
    assert why("--text", "returns JSON", "--read", "api/routes.py")["verdict"] == "sent"
    assert why("--text", "Indent with tabs", "--", "--bare")["reason"] == "instructions-disabled"


@pytest.mark.parametrize(
    ("content", "reason", "line"),
    [
        ("Intro.\n\n<!-- 注释用中文 -->\n", "in-comment", 3),
        ("\ufeff---\r\nnote: 注释用中文\r\n---\r\nIntro.\r\n", "in-frontmatter", 2),
        ("Intro.\n注释用中文\n".encode("gbk"), "garbled", 2),
        ("Intro.\n注释用中文\n".encode("utf-16"), "garbled", 2),
        ("<!-- 注释用中文 -->\n\n\ufeff注释用中文\r\n", None, 3),
    ],
)
def test_text_that_is_dropped_from_a_file_that_is_sent(why, project, content, reason, line):
    put(project, {"CLAUDE.md": content})
    answer = why("--text", "注释用中文")
    assert outcome(answer) == ("never" if reason else "sent", reason, None)
    assert answer["line"] == line


def test_what_a_cut_loses(why, home, project):
    lines = "".join(f"Fact {n} holds.\n" for n in range(1, 12001))
    memory = f".claude/projects/{folder_name(str(project))}/memory/MEMORY.md"
    put(home, {memory: lines})
    put(project, {"api/CLAUDE.md": lines.replace("Fact", "Rule")})
    assert why("--text", "Fact 200 holds.")["verdict"] == "sent"
    assert why("--text", "Fact 201 holds.")["reason"] == "memory-cut"
    assert why("--file", home / memory)["line"] == 201
    assert why("--text", "Rule 11999 holds.")["reason"] == "file-cut"


def test_skills_commands_and_agents_load_when_used(why, project, play):
    put(project, {".claude/skills/ship/SKILL.md": SKILL, ".claude/agents/a.md": "Report twice.\n"})
    assert why("--text", "Tag before you push")["verdict"] == "waiting"
    assert "subagent" in why("--text", "Report twice")["explanation"]
    assert why("--text", "Cuts a release")["verdict"] == "sent"
    assert why("--text", "tiny one")["reason"] == "in-frontmatter"
    assert why("--text", "Cuts a release", session=play())["reason"] == "not-listed"


@pytest.mark.parametrize(
    ("path", "reason", "fix"),
    [
        (".claude/skills/ship.md", "wrong-location", ".claude/skills/ship/SKILL.md"),
        (".claude/skills/ops/ship/SKILL.md", "wrong-location", ".claude/skills/ship/SKILL.md"),
        (".claude/agents/ship.md", "no-name", "name: ship"),
    ],
)
def test_a_description_that_the_client_does_not_list(why, project, path, reason, fix):
    put(project, {path: SKILL.replace("name: ship\n", "")})
    answer = why("--text", "Cuts a release")
    assert outcome(answer) == ("never", reason, None)
    assert fix in answer["fix"]


def test_a_file_beside_a_skill_is_not_sent_with_it(why, project):
    put(
        project, {".claude/skills/a/SKILL.md": SKILL, ".claude/skills/a/b.md": "## Ops\n**Go** on."}
    )
    answer = why("--text", "Go on")
    assert (answer["verdict"], answer["quote"]) == ("waiting", "**Go** on.")
    assert "only if Claude opens it" in answer["explanation"]


def test_the_next_session_is_likely_to_have_the_last_ones_own_layers(why, project, play):
    play(system=["You are Claude Code.", "# Language\nUse ten words at most."])
    answer = why("--text", "Use ten words at most.")
    assert (answer["verdict"], answer["provenance"]) == ("sent", "borrowed")


def test_a_similar_sentence_is_offered_and_a_misquote_put_right(why, play):
    for session in (None, play()):
        answer = why("--text", "Deploy on Fridays only.", session=session)
        assert outcome(answer) == ("not-found", None, None)
        assert "Deploy on Tuesdays only." in answer["explanation"]
        answer = why("--text", "keep the functions short", session=session)
        assert (answer["verdict"], answer["exact"]) == ("sent", False)


def test_words_that_a_file_now_holds_are_no_misquote_of_its_old_ones(why, project, play):
    session = play()
    put(project, {"docs/style.md": "Keep function short.\n"})
    assert outcome(why("--text", "Keep function short.", session=session))[1] == "added-later"


@pytest.mark.parametrize("records", [True, False])
def test_a_nested_file_waits_arrives_is_lost_and_comes_back(why, play, records):
    session = play(records=records)
    session.read("api/routes.py")
    session.compact()
    session.read("api/routes.py")
    for question in (("--file", "api/CLAUDE.md"), ("--text", "Every endpoint returns JSON.")):
        waiting, sent, lost, back = (
            why(*question, "--turn", n, session=session) for n in (2, 3, 4, 6)
        )
        assert outcome(waiting) == ("waiting", "nested-not-read", None)
        assert (outcome(sent), sent["held"]) == (("sent", None, 3), True)
        assert sent["provenance"] == ("recorded" if records else "reconstructed")
        assert (outcome(lost), lost["held"]) == (("sent", None, 3), False)
        assert "Compaction dropped it before turn 4" in lost["explanation"]
        assert "api/routes.py" in lost["fix"]
        assert "came back in turn 6" in back["explanation"]
    assert why("--file", "CLAUDE.md", session=session)["explanation"] == "Sent since turn 1."


def test_words_that_outlive_their_file_in_a_summary_are_still_lost(why, play):
    session = play()
    session.read("api/routes.py")
    session.writer.compact("Every endpoint returns JSON.")
    session.say("Go on.")
    answer = why("--text", "Every endpoint returns JSON.", session=session)
    assert (answer["first_turn"], answer["held"]) == (3, False)
    assert "remain only in the compaction summary" in answer["explanation"]


def test_the_manual_has_each_reason_that_a_record_adds():
    manual = (REPOSITORY / "docs/reference/reasons.md").read_text(encoding="utf-8")
    assert [
        code
        for code in {*OUTCOME_TITLES, *get_args(Absence)} - {"sent", "absent"}
        if f"| `{code}` " not in manual
    ] == []


def test_an_edited_file_is_held_old_then_both_then_new(why, project, play):
    session = play()
    put(project, THURSDAYS)
    change = why("--file", "CLAUDE.md", session=session)["change"]
    assert change["held"] == "old"
    assert "-Deploy on Tuesdays only.\n+Deploy on Thursdays only." in change["diff"]
    new = why("--text", "Deploy on Thursdays only.", session=session)
    assert (*outcome(new), new["line"]) == ("never", "added-later", None, 4)
    assert new["similar"]["text"] == "Deploy on Tuesdays only."
    assert "removed from the file" in why("--text", "on Tuesdays", session=session)["explanation"]
    assert why("--file", "CLAUDE.md")["outdated_sessions"] == [str(session.path)]

    session.writer.resume()
    session.send_start_files()
    session.say("Again.")
    assert why("--file", "CLAUDE.md", session=session)["change"]["held"] == "both"
    assert why("--text", "Deploy on Thursdays only.", session=session)["first_turn"] == 2
    session.compact()
    assert why("--file", "CLAUDE.md", session=session)["change"]["held"] == "new"
    assert why("--file", "CLAUDE.md")["outdated_sessions"] == []


@pytest.mark.parametrize(("day", "held"), [("Thursdays", "both"), ("Mondays", "old")])
def test_a_note_of_an_edit_counts_only_if_it_shows_the_present_text(why, project, play, day, held):
    session, path = play(), str(project / "CLAUDE.md")
    put(project, THURSDAYS)
    note = f"Note: {path} changed on disk.\n4\tDeploy on {day} only."
    session.writer.attach("edited_text_file", note, filename=path)
    session.say("Again.")
    assert why("--file", "CLAUDE.md", session=session)["change"]["held"] == held


def test_the_model_holds_an_edit_that_it_made_or_read_itself(why, project, play):
    editing, reading = play(), play(name="two")
    new = 'Deploy on "Thursdays" only.'
    put(project, {"CLAUDE.md": FILES["CLAUDE.md"].replace("Deploy on Tuesdays only.", new)})
    editing.writer.prompt("Change the day.")
    editing.writer.call("Edit", {"file_path": str(project / "CLAUDE.md"), "new_string": new}, "Ok")
    editing.writer.reply()
    reading.read("CLAUDE.md")
    for session in (editing, reading):
        change = why("--file", "CLAUDE.md", session=session)["change"]
        assert (change["held"], change["noted_turn"]) == ("both", 3)
    assert "file_path" not in why("--text", "Thursdays", session=editing)["quote"]


def test_an_edited_nested_file_needs_its_read_again(why, project, play):
    session = play()
    session.read("api/routes.py")
    put(project, {"api/CLAUDE.md": "Every endpoint returns XML."})
    for question in (("--file", "api/CLAUDE.md"), ("--text", "returns XML"), ("--text", "JSON")):
        assert "the next time a read loads the file" in why(*question, session=session)["fix"]


def test_an_edit_that_changes_nothing_sent_is_no_change(why, home, project, play):
    memory = f".claude/projects/{folder_name(str(project))}/memory/MEMORY.md"
    put(home, {memory: "> Quoted.\r\nPlain.\r\n"})
    session = play()
    put(
        project,
        {"docs/style.md": "\ufeff---\r\na: b\r\n---\r\nKeep functions short.\r\n\r\n<!-- x -->"},
    )
    assert why("--file", "docs/style.md", session=session)["change"] is None
    assert why("--file", home / memory, session=session)["change"] is None


def test_files_that_came_or_went_after_the_start(why, project, play):
    session = play()
    put(project, {".claude/rules/new.md": "Name each column.\n"})
    (project / "docs/style.md").unlink()
    assert outcome(why("--file", ".claude/rules/new.md", session=session))[:2] == (
        "never",
        "added-later",
    )
    gone = why("--file", "docs/style.md", session=session)
    assert (gone["verdict"], gone["change"]["deleted"], gone["disagrees"]) == ("sent", True, False)


def test_the_record_wins_and_the_disagreement_is_shown(why, project, play):
    session = play(late=True, files=False)
    session.writer.instructions([(str(project / "docs/unused.md"), "project", "Something else.")])
    session.say("More.")
    absent, sent = (why("--file", f, session=session) for f in ("CLAUDE.md", "docs/unused.md"))
    assert (outcome(absent), absent["disagrees"]) == (("never", "not-recorded", None), True)
    assert (outcome(sent), sent["disagrees"]) == (("sent", None, 2), True)
    assert sent["change"]["unsaved"]
    assert why("--text", "Indent with tabs.", session=session)["reason"] == "not-recorded"


def test_explore_is_given_no_files(why, play):
    session = play(files=False, sidechain=True)
    path = session.path.parent / "main/subagents/agent-1.jsonl"
    put(path.parent, {"agent-1.meta.json": json.dumps({"agentType": "Explore"})})
    session.path = session.path.rename(path)
    for question in (("--file", "CLAUDE.md"), ("--text", "Indent with tabs.")):
        assert outcome(why(*question, session=session)) == ("never", "not-given", None)


def test_text_seen_only_in_passing_is_said_to_be_that(why, play):
    session = play()
    session.read("docs/unused.md")
    session.say("Why not: Every endpoint returns JSON.")
    for question in (("--file", "docs/unused.md"), ("--text", "Sign each commit with a haiku.")):
        answer = why(*question, session=session)
        assert outcome(answer) == ("sent", "not-imported", 3)
        assert "in a tool result" in answer["explanation"]
    typed = why("--text", "Every endpoint returns JSON.", session=session)
    assert outcome(typed) == ("sent", "nested-not-read", 4)
    assert "but in the conversation" in typed["explanation"]


def test_an_old_transcript_proves_nothing_by_absence(why, play):
    session = play(files=False, records=False)
    rows = session.path.read_text().splitlines(keepends=True)
    session.path.write_text("".join(row for row in rows if "prompt_snapshot" not in row))
    for question in (("--file", "CLAUDE.md"), ("--text", "Indent with tabs"), ("--text", "zebra")):
        answer = why(*question, session=session)
        assert (answer["unproven"], answer["first_turn"]) == (True, None)
        assert answer["verdict"] != "never"
        assert "prove" in answer["explanation"]


def test_a_lost_message_makes_absence_unproven(why, play):
    session = play()
    session.say("A zebra crossing.")
    assert not why("--text", "pelican", session=session)["unproven"]
    rows = session.path.read_text().splitlines(keepends=True)
    session.path.write_text("".join(row for row in rows if "zebra" not in row))
    assert why("--text", "zebra", session=session)["unproven"]


def test_a_session_from_another_machine_is_judged_by_its_record(cli, home, project, play):
    session = play()
    shutil.rmtree(project)
    answer = cli.json("why", home, "--count=none", "--session", session.path, "--file", "CLAUDE.md")
    assert (outcome(answer), answer["change"]) == (("sent", None, 1), None)
    assert "not on this machine" in answer["notices"][0]


def test_where_a_sent_sentence_sits_and_what_is_like_it(cli, home, project, play):
    put(home, {".claude/CLAUDE.md": "Be brief. Indent with two spaces.\n"})
    session = play()
    session.say("Please indent with tabs or spaces, as you like.")
    asked = ("why", project, "--count=quick", "--session=latest", "--text", "Indent with tabs.")
    placement = cli.json(*asked)["placement"]
    layers = cli.json("layers", session.path, "--count=quick")
    sizes = [placement[key] for key in ("tokens_before", "tokens", "tokens_after")]
    assert sum(sizes) == layers["total_tokens"]
    assert layers["layers"][placement["position"] - 1]["file"] == str(project / "CLAUDE.md")
    assert placement["role"] == "instruction file"
    assert [(one["text"][:13], one["later"]) for one in placement["lookalikes"]] == [
        ("Please indent", True),
        ("Indent with t", False),
    ]
    assert "Earlier, in ~/.claude/CLAUDE.md: “Indent with two spaces.”" in cli.run(*asked)


def test_escape_sequences_are_shown_and_not_obeyed(cli, project, play):
    session = play()
    put(project, {"CLAUDE.md": "Go \x1b[31m red.\n"})
    for question in (("--file", "CLAUDE.md"), ("--text", "red")):
        said = cli.run("why", project, "--count=none", "--session", session.path, *question)
        assert "\\x1b[31m" in said
        assert "\x1b" not in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--file --text is required"),
        (("--text", " "), "contains no word"),
        (("--file", ""), "needs a path"),
        (("--text", "a", "--turn", "2"), "needs --session"),
        (("--text", "a", "--session", "latest"), "no session"),
        (("--text", "a", "--session", "absent.jsonl"), "absent.jsonl"),
        (("--text", "a", "--session", "."), "takes a transcript"),
        (("--text", "a", "--session", "latest", "--read", "a"), "its own reads"),
    ],
)
def test_bad_input(cli, project, monkeypatch, arguments, cause):
    monkeypatch.chdir(project)
    assert cause in cli.run("why", *arguments, status=2)


@needs_client
@pytest.mark.parametrize("scenario", ["layers", "edit-resume", "cjk", "no-records"])
def test_first_turns_agree_with_what_the_real_client_sent(cli, project, recording, scenario):
    session = recording(scenario)
    for sentence in session.truth["sentences"]:
        question = "--session", session.transcript, "--text", sentence["text"]
        answer = cli.json("why", project, "--count=none", *question)
        assert answer["first_turn"] == sentence["first_turn"], sentence
        assert (answer["verdict"] == "sent") == (sentence["first_turn"] is not None)


def test_a_registry_is_not_said_to_be_a_session_from_elsewhere(cli, project):
    path = project / "agent.toml"
    path.write_text('[[section]]\nname = "style"\ntext = "Indent with tabs."\n')
    answer = cli.json("why", project, "--session", path, "--text", "Indent with tabs.")
    assert answer["notices"] == []
