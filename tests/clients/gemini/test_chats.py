"""Gemini CLI's sessions, from files that are made up in its formats."""

import hashlib
import json
import os
from datetime import UTC, datetime

import pytest

from inspector.clients import client_by_id
from tests.support.loading import write
from tests.support.other_clients import Chat

SENT = (
    "Indent with tabs.\n<!-- Imported from: docs/style.md -->\nName things plainly.\n\n"
    "<!-- End of import from: docs/style.md -->\nTest first."
)


@pytest.fixture
def chat(home, project):
    write(home, {".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"})})
    write(project, {"GEMINI.md": "Indent with tabs.\n@docs/style.md\nTest first.\n"})
    write(project, {"docs/style.md": "Name things plainly.\n"})
    return Chat(home, project, {project / "GEMINI.md": SENT}).prompt("Fix the build.")


def turns(cli, chat):
    return cli.json("turns", chat.path)["turns"]


def why(cli, chat, project, *question):
    return cli.json("why", project, *question, "--session", chat.path, "--count", "none")


def test_what_is_not_recorded_is_one_layer_sized_from_the_usage(cli, chat):
    answer = cli.json("layers", chat.reply("Done.", 10_000).path)
    assert [(layer["tier"], layer["name"]) for layer in answer["layers"]] == [
        ("system", "Not recorded"),
        ("messages", "Session context"),
        ("messages", "Project GEMINI.md"),
        ("messages", "Imported style.md"),
        ("messages", "Project GEMINI.md"),
        ("messages", "User message"),
    ]
    assert (answer["total_tokens"], answer["breakpoints"], answer["verified"]) == (10_000, [], None)


def test_an_edit_to_an_import_is_no_change_to_its_importer(cli, chat, project):
    chat.reply("Done.", 10_000)
    write(project, {"docs/style.md": "Name things briefly.\n"})
    assert why(cli, chat, project, "--file", "GEMINI.md")["change"] is None
    assert why(cli, chat, project, "--file", "docs/style.md")["change"]["held"] == "old"
    assert why(cli, chat, project, "--text", "Test first")["file"] == str(project / "GEMINI.md")


def test_a_session_cannot_prove_the_global_file(cli, chat, home, project):
    write(home, {".gemini/GEMINI.md": "Answer in British English.\n"})
    chat.reply("Done.", 10_000)
    assert why(cli, chat, project, "--file", home / ".gemini" / "GEMINI.md")["unproven"]
    assert why(cli, chat, project, "--text", "Answer in British English")["unproven"]
    assert not why(cli, chat, project, "--text", "Indent with tabs")["unproven"]


def test_a_nested_file_arrives_with_a_read_and_goes_with_compression(cli, chat, project):
    write(project, {"api/GEMINI.md": "Every route needs a test.\n", "api/a.py": "x = 1\n"})
    first = chat.last["id"]
    chat.read(
        "api/a.py", "x = 1", 10_000, {project / "api" / "GEMINI.md": "Every route needs a test."}
    )
    result = chat.last["id"]
    chat.reply("Read.", 10_100, cached=8192).write({"$set": {"sessionId": chat.id}})
    chat.prompt("A summary.").write({"$patch": {"removeIds": [first, result]}})
    chat.prompt("Go on.").reply("Done.", 9900)
    causes = [turn["miss"] and turn["miss"]["cause"] for turn in turns(cli, chat)]
    assert causes == [None, None, "compaction"]
    answer = why(cli, chat, project, "--file", "api/GEMINI.md")
    assert (answer["first_turn"], answer["held"]) == (2, False)


def test_a_patch_changes_only_later_turns(cli, chat):
    prompt = chat.last["id"]
    chat.reply("One.", 10_000).write({"$patch": {"updates": [{"id": prompt, "content": "Other."}]}})
    chat.prompt("Go on.").reply("Two.", 10_100)
    assert cli.json("layers", chat.path, "--turn", 1)["layers"][-1]["text"] == "Fix the build."
    assert turns(cli, chat)[1]["change"]["layer"] == "User message"


@pytest.mark.parametrize(("year", "factor"), [(2026, 1), (2027, 2)])
def test_a_turn_has_the_prices_of_its_day(cli, home, project, year, factor):
    chat = Chat(home, project, time=datetime(year, 6, 1, tzinfo=UTC)).prompt("Hi.")
    chat.reply("Hello.", 10_000, cached=4000, output=100, thoughts=300)
    os.utime(chat.path, (chat.time.timestamp(),) * 2)
    price = pytest.approx(factor * (6000 * 0.75 + 4000 * 0.075 + 400 * 3.75) / 1e6)
    assert turns(cli, chat)[0]["usd"] == price
    assert cli.json("sessions", project, "--for", "gemini")["usd"] == price
    period = ("--since", f"{year}-01-01", "--until", f"{year}-12-31")
    assert cli.json("usage", project, "--for", "gemini", *period)["total"]["usd"] == price


def test_no_hit_is_predicted_and_turns_without_one_are_one_finding(cli, chat):
    for total in (10_000, 10_100, 10_200):
        chat.reply("Yes.", total).prompt("Go on.")
    answer = turns(cli, chat)
    assert {turn["predicted"]["read"] for turn in answer} == {None}
    assert [turn["miss"] and turn["miss"]["cause"] for turn in answer] == [
        None,
        "not-caching",
        None,
    ]
    assert answer[1]["miss"]["fix"] is None


def test_subagents_belong_to_their_session(cli, chat, home, project):
    Chat(home, project, parent=chat.reply("Delegating.", 10_000).id).prompt("Look.").reply(
        "No.", 90
    )
    Chat(home, project).prompt("Never answered.")
    (listed,) = cli.json("sessions", project, "--for", "gemini")["sessions"]
    assert [one["title"] for one in (listed, *listed["subagents"])] == ["Fix the build.", "Look."]
    assert cli.json("turns", chat.id[:8])["turns"][0]["tokens"] == 10_000


@pytest.mark.parametrize("indent", [None, 2])
def test_an_older_session_that_is_one_object_opens(cli, home, project, indent):
    digest, call = hashlib.sha256(str(project).encode()).hexdigest(), {"id": "1", "name": "glob"}
    result = [{"functionResponse": {**call, "response": {"output": "a.py"}}}]
    reply = {"type": "gemini", "model": "gemini-2.5-flash", "tokens": {"input": 9000}}
    messages = [
        {"id": "a", "type": "user", "content": "List the files. \ud83d"},
        {"id": "b", "content": "", "toolCalls": [{**call, "args": {}, "result": result}], **reply},
        {"id": "c", "content": "One file.", **reply},
    ]
    saved = json.dumps(
        {"sessionId": "old", "projectHash": digest, "messages": messages}, indent=indent
    )
    write(home, {f".gemini/tmp/{digest}/chats/session-2025-10-01T09-00-old.json": saved})
    (listed,) = cli.json("sessions", project, "--for", "gemini")["sessions"]
    assert (listed["turns"], listed["unpriced_models"]) == (2, ["gemini-2.5-flash"])
    names = [layer["name"] for layer in cli.json("layers", listed["transcript"])["layers"]]
    assert names == ["Not recorded", "User message", "Tool call: glob", "Tool result"]


def test_an_impossible_count_skips_its_line(cli, chat):
    answer = cli.json("turns", chat.reply("No.", -5).reply("Yes.", 10_000).path)
    assert len(answer["turns"]) == 1
    assert "malformed" in answer["notices"][-1]


def test_the_folder_of_a_first_session_is_watched(env, home, project):
    write(home, {".gemini/tmp/app/.project_root": str(project)})
    watched = client_by_id("gemini").session_finder(str(project), env).watched()
    assert str(home / ".gemini" / "tmp" / "app" / "chats") in watched.folders


def test_a_total_that_was_not_all_counted_says_so(cli, chat, project):
    recorded = cli.run("layers", chat.reply("Done.", 10_000).path)
    assert "≈10,000 tokens" in recorded
    assert "partly sized from the API's total" in recorded
    assert "with typical sizes" in cli.run("layers", project, "--for", "gemini")


def test_the_size_of_what_is_not_recorded_is_no_change(cli, chat, tmp_path):
    chat.reply("Done.", 10_000).prompt("Go on.").reply("Done.", 10_900)
    saved = [tmp_path / f"{turn}.json" for turn in (1, 2)]
    for turn, path in enumerate(saved, 1):
        cli.run("export", chat.path, "--turn", turn, "-o", path)
    for sides in ((chat.path, "--from", 1, "--to", 2), saved):
        answer = cli.json("diff", *sides)
        rest = answer["layers"][0]
        assert (rest["name"], rest["status"], rest["token_delta"]) == ("Not recorded", "same", None)
        assert answer["first_difference"] is None


def test_a_sentence_does_not_conflict_with_itself_across_an_import(cli, chat, project):
    chat.reply("Done.", 10_000)
    said = cli.run("why", project, "--text", "Indent with tabs", "--session", chat.path)
    assert "Sent since turn 1" in said
    assert "Similar" not in said


def test_a_redacted_snapshot_keeps_the_exact_cause(cli, chat, project, tmp_path):
    write(project, {".geminiignore": "infra/\n", "infra/GEMINI.md": "Plan first.\n"})
    report = tmp_path / "report.json"
    cli.run("export", chat.reply("Done.", 10_000).path, "--all", "--redact", "-o", report)
    text = report.read_text(encoding="utf-8")
    assert '"detail":"refused"' in text
    assert "infra" not in text


def test_a_file_that_imports_split_is_placed_as_a_whole(cli, chat, project):
    chat.reply("Done.", 10_000)
    layers = cli.json("layers", chat.path)["layers"]
    first, imported, second, prompt = (layer["tokens"] for layer in layers[2:])
    answer = cli.json("why", project, "--file", project / "GEMINI.md", "--session", chat.path)
    placement = answer["placement"]
    assert (placement["position"], placement["tokens"]) == (3, first + second)
    assert placement["tokens_after"] == imported + prompt


def test_a_file_that_imports_split_is_one_row_that_counts_each_import_once(cli, chat, project):
    write(project, {"docs/style.md": "Name things plainly.\n@names.md\nAnd briefly.\n"})
    write(project, {"docs/names.md": "Use nouns.\n"})
    table = cli.run("layers", project, "--for", "gemini", "--all")
    (row,) = (line for line in table.splitlines() if line.startswith("  Project GEMINI.md"))
    assert "with 2 imports" in row


@pytest.mark.parametrize("grows", [True, False])
def test_text_after_an_import_is_a_change_to_its_file(cli, home, project, tmp_path, grows):
    short = SENT.removesuffix("\nTest first.")
    saved = [tmp_path / "before.json", tmp_path / "after.json"]
    for text, path in zip((short, SENT) if grows else (SENT, short), saved, strict=True):
        files = {project / "GEMINI.md": text, project / "api" / "GEMINI.md": "Be brief."}
        chat = Chat(home, project, files).prompt("Go.").reply("Done.", 10_000)
        cli.run("export", chat.path, "-o", path)
        os.remove(chat.path)
    assert cli.json("diff", *saved)["first_difference"]["file"] == str(project / "GEMINI.md")
    assert "Project GEMINI.md changed" in cli.run("diff", *saved)
