"""Codex's sessions, from rollouts that are made up in its formats."""

import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients import client_by_id
from inspector.clients.codex.rollout.tool_output import as_sent
from tests.support.loading import write
from tests.support.other_clients import METADATA, Rollout

RULES = "Indent with tabs.\nDeploy on Tuesdays only.\n"


@pytest.fixture
def session(home, project):
    write(project, {"AGENTS.md": RULES, ".git/HEAD": ""})
    return Rollout(home, project).agents(RULES).prompt("Fix the build.")


def layers(cli, session, *more):
    return cli.json("layers", session.path, "--count", "quick", *more)["layers"]


def texts(cli, session, *more):
    return [layer["text"] for layer in layers(cli, session, *more)]


def turns(cli, session):
    return cli.json("turns", session.path)["turns"]


def why(cli, session, project, *question):
    return cli.json("why", project, *question, "--session", session.path, "--count", "none")


def test_a_request_is_all_that_came_before_its_reply(cli, session, project):
    session.call(["a.py"], 5000).reply("Done.", 5100, read=4992)
    first, answer = layers(cli, session, "--turn", 1), cli.json("layers", session.path)
    assert [(one["tier"], one["name"]) for one in first] == [
        ("tools", "exec"),
        ("system", "Base instructions"),
        ("messages", "Instructions heading"),
        ("messages", "Project AGENTS.md"),
        ("messages", "User message"),
    ]
    assert first[3]["file"] == str(project / "AGENTS.md")
    assert [one["name"] for one in answer["layers"][5:]] == ["Tool call: exec", "Tool result"]
    assert (answer["breakpoints"], answer["verified"]) == ([], None)


def test_long_tool_output_is_shown_as_it_was_sent(cli, session):
    """The figures are those of a request that the real Codex sent."""
    status = "Script completed\nWall time 0.0 seconds\nOutput:\n"
    session.call([status, "né " * 30_001, "", "The end."], 5000).reply("Done.", 17_000)
    result = layers(cli, session)[-1]["text"]
    assert "né né …18013 tokens truncated…né né" in result
    assert result.endswith("né \n[omitted 1 text items ...]")
    assert len(result.encode()) < 48_100


@given(st.lists(st.text(max_size=40), max_size=5), st.integers(1, 30))
def test_only_output_over_the_limit_is_cut(stored, limit):
    blocks = [{"type": "text", "text": text} for text in stored]
    sent, is_cut = as_sent(blocks, limit)
    assert is_cut == (sum(-(-len(text.encode()) // 4) for text in stored) > limit)
    assert is_cut or sent == [block for block in blocks if block["text"]]


def test_a_call_without_output_is_sent_as_aborted(cli, session):
    session.call(None, 5000).prompt("Stop.").reply("Stopped.", 5100)
    assert texts(cli, session)[-2:] == ["aborted", "Stop."]


def test_usage_has_the_names_and_prices_of_every_client(cli, session):
    session.reply("One.", 10_000, write=9000, output=100)
    session.row("event_msg", {"type": "x", "thread_settings": {"service_tier": "priority"}})
    session.prompt("Go on.").reply("Two.", 300_000, read=9984, output=1000)
    first, second = turns(cli, session)
    assert first["usage"] == {
        "input_tokens": 1000,
        "cache_read_input_tokens": 0,
        "cache_creation_input_tokens": 9000,
        "output_tokens": 100,
    }
    assert first["usd"] == pytest.approx((1000 * 8 + 9000 * 10 + 100 * 40) / 1e6)
    long_and_fast = 2 * (290_016 * 16 + 9984 * 0.8 + 1000 * 60) / 1e6
    assert (second["usd"], second["miss"]) == (pytest.approx(long_and_fast), None)


@pytest.mark.parametrize(
    ("model", "pause", "task", "cause"),
    [
        ("gpt-6.3-astra", 60, {}, "unknown"),
        ("gpt-6.3-astra", 2000, {}, "expiry"),
        ("gpt-5.5", 2000, {}, "unknown"),
        ("gpt-6.3-astra", 60, {"model": "gpt-6.2-sol"}, "change"),
        ("gpt-6.3-astra", 60, {"effort": "high"}, "settings"),
        ("gpt-5.6-sol", 60, {"effort": "high"}, "settings"),
        ("gpt-6.3-astra", 2000, {"effort": "low"}, "expiry"),
    ],
)
def test_a_miss_is_given_only_a_cause_that_shows(cli, home, project, model, pause, task, cause):
    session = Rollout(home, project).prompt("Hi.", model=model).reply("One.", 9000, read=1024)
    miss = turns(cli, session.wait(pause).prompt("Go on.", **task).reply("Two.", 9100))[1]["miss"]
    assert (miss["cause"], miss["lost_tokens"]) == (cause, 9000)
    said = f"{miss['explanation']} {miss['fix']}"
    assert not any(word in said for word in ("breakpoint", "TTL", "cache_control", "Claude"))


def test_an_effort_that_is_sent_as_an_item_explains_no_miss(cli, session):
    """The real Codex adds the item while it runs, but changes the field on a resume."""
    session.reply("One.", 9000, read=1024).prompt("Think.", effort="high")
    session.item(type="configuration_update", reasoning={"effort": "high"}).reply("Two.", 9100)
    session.prompt("Go on.", effort="high").reply("Three.", 9200)
    session.prompt("Resumed.", effort="medium").reply("Four.", 9300)
    misses = [turn["miss"] for turn in turns(cli, session)[1:]]
    assert [miss["cause"] for miss in misses] == ["unknown", "unknown", "settings"]


@pytest.mark.parametrize(
    ("first", "said"), [({}, "effort may have changed."), ({"effort": "high"}, "effort changed.")]
)
def test_a_change_from_the_default_effort_is_not_certain(cli, home, project, first, said):
    """The real Codex sends "low" by default for this model, and records no effort then."""
    session = Rollout(home, project).prompt("Hi.", **first).reply("One.", 9000, read=1024)
    miss = turns(cli, session.prompt("Go on.", effort="low").reply("Two.", 9100))[1]["miss"]
    assert said in miss["explanation"]


def test_a_compaction_is_billed_but_is_no_turn(cli, session, project):
    session.reply("One.", 9000, read=1024).usage(9100, output=500)
    kept = {"type": "message", "role": "user", "content": [{"text": "Fix the build."}]}
    history = [kept, {"type": "compaction", "encrypted_content": "abc"}]
    session.row(
        "compacted", {"replacement_history": history, "compaction_response_id": session.reply_id}
    )
    session.prompt("Go on.").reply("Two.", 6000)
    assert [turn["miss"] and turn["miss"]["cause"] for turn in turns(cli, session)] == [
        None,
        "compaction",
    ]
    (listed,) = cli.json("sessions", project, "--for", "codex")["sessions"]
    inputs = (9000 - 1024 + 9100 + 6000) * 8 + 1024 * 0.4
    assert (listed["turns"], listed["usd"]) == (2, pytest.approx((inputs + 520 * 40) / 1e6))
    summary = next(one for one in layers(cli, session) if one["name"] == "Compaction summary")
    assert (summary["text"], summary["tokens"]) == (None, 510)


def test_subagents_belong_to_their_session(cli, session, home, project):
    session.reply("Delegating.", 5000)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": session.id}}}
    child = Rollout(home, project, source=source, session_id=session.id, agent_path="/root/review")
    child.prompt("Check.").reply("Fine.", 2000)
    (listed,) = cli.json("sessions", project, "--for", "codex")["sessions"]
    assert [(one["title"], one["turns"]) for one in (listed, *listed["subagents"])] == [
        ("Fix the build.", 1),
        ("Subagent review", 1),
    ]
    spent = cli.json("usage", project, "--for", "all", "--since", "2026-12-01", "--by", "session")
    assert [(row["key"], row["turns"]) for row in spent["rows"]] == [(session.id, 2)]
    assert spent["total"]["usd"] == pytest.approx(listed["usd"])


def test_commands_leave_other_clients_out_unless_asked(cli, session, project):
    session.reply("Done.", 5000)
    assert cli.json("sessions", project)["sessions"] == []
    (listed,) = cli.json("sessions", project, "--for", "all")["sessions"]
    assert (listed["client"], listed["id"]) == ("codex", session.id)
    assert cli.json("sessions", project.parent / "home", "--for", "codex")["sessions"] == []


def test_a_rewind_keeps_its_turns_and_a_fork_starts_its_own(cli, session, home, project):
    base = {"thread_id": session.id, "end_ordinal_exclusive": session.reply("A.", 5000).ordinal}
    session.prompt("A mistake.").reply("B.", 5100)
    rewound = Rollout(home, project, id=session.id, rewind="2", history_base=base, ordinal=50)
    rewound.prompt("A better idea.").reply("C.", 5100)
    fork = Rollout(home, project, history_base=base).prompt("Another way.").reply("D.", 5100)
    assert [bool(turn["change"]) for turn in turns(cli, rewound)] == [False, False, True]
    assert texts(cli, rewound)[-2:] == ["A.", "A better idea."]
    assert texts(cli, fork, "--turn", 1)[-2:] == ["A.", "Another way."]
    listed = cli.json("sessions", project, "--for", "codex")["sessions"]
    assert sorted(one["turns"] for one in listed) == [1, 3]

    session.path.unlink()
    assert "was not found" in " ".join(cli.json("turns", fork.path)["notices"])
    assert why(cli, fork, project, "--file", "AGENTS.md")["unproven"]


def test_an_older_rollout_has_one_layer_for_what_it_lacks(cli, home, project):
    session = Rollout(home, project, old=True).prompt("Hi.")
    session.item(type="reasoning", summary=[], encrypted_content="abc").call(["ok"], 9000)
    session.reply("Done.", 9100, read=8960).prompt("Go on.").reply("Fine.", 9150, read=4096)
    assert [turn["tokens"] for turn in turns(cli, session)] == [9000, 9100, 9150]
    assert "drops its earlier reasoning" in turns(cli, session)[2]["miss"]["explanation"]
    answer = cli.json("layers", session.path, "--turn", 1)
    assert [one["name"] for one in answer["layers"]] == [
        "Not recorded",
        "Base instructions",
        "User message",
    ]
    assert answer["total_tokens"] == 9000
    assert why(cli, session, project, "--text", "Never push to main")["unproven"]


def test_text_is_given_to_an_edited_file_only_where_no_other_could_hold_it(cli, home, project):
    write(project, {"AGENTS.md": "Root rules.\n", "api/AGENTS.md": "New rules.\n", ".git/HEAD": ""})
    session = Rollout(home, project / "api").agents("Root rules.\n\n\nOld rules.\n")
    session.prompt("Hi.").reply("Hello.", 5000)
    answer = why(cli, session, project, "--text", "Old rules.")
    assert (answer["verdict"], answer["file"]) == ("sent", str(project / "api" / "AGENTS.md"))

    write(project, {"AGENTS.md": "Other rules.\n"})
    assert why(cli, session, project, "--text", "Old rules.")["file"] is None
    assert why(cli, session, project, "--file", project / "AGENTS.md")["unproven"]


def test_compaction_does_not_read_an_edited_file_again(cli, session, project):
    """The file is saved now, which is after the first turn and before the compaction."""
    session.reply("One.", 5000).wait(20 * 365 * 86_400)
    framed = f"# AGENTS.md instructions for x\n\n<INSTRUCTIONS>\n{RULES}\n</INSTRUCTIONS>"
    kinds = {METADATA: {"content_item_kinds": ["agents_md.instructions"]}}
    kept = {"type": "message", "role": "user", "content": [{"text": framed}], **kinds}
    session.row("compacted", {"replacement_history": [kept]}).prompt("Go on.").reply("Two.", 5000)
    write(project, {"AGENTS.md": RULES.replace("Tuesdays", "Fridays")})
    assert why(cli, session, project, "--text", "Deploy on Fridays")["reason"] == "added-later"


def test_new_text_dates_from_before_the_compaction_that_kept_it(cli, session, project):
    edited = RULES.replace("Tuesdays", "Fridays")
    write(project, {"AGENTS.md": edited})
    session.reply("One.", 5000).agents(edited).prompt("Go on.").reply("Two.", 5100)
    session.row("compacted", {"replacement_history": []})
    session.agents(edited).prompt("And on.").reply("Three.", 4000)
    assert why(cli, session, project, "--file", project / "AGENTS.md")["change"]["new_turn"] == 2


def test_a_growing_rollout_keeps_the_requests_that_it_has(session):
    source = client_by_id("codex").open_transcript(str(session.reply("One.", 5000).path))
    (first,) = source.read().requests
    session.prompt("Go on.").reply("Two.", 5100)
    with session.path.open("ab") as file:
        file.write(b'{"type": "response_item", "payload": 7}\n{"type": "respon')
    timeline = source.read()
    assert timeline.requests[0] is first
    assert len(timeline.requests) == 2
    assert "malformed" in timeline.notices[0]


def test_a_rollout_with_a_bom_and_crlf_reads_the_same(cli, session):
    clean = texts(cli, session.reply("Done.", 5000))
    session.path.write_bytes(
        b"\xef\xbb\xbf" + session.path.read_bytes().replace(b"\n", b"\r\n\r\n")
    )
    assert texts(cli, session) == clean


def test_a_forecast_has_no_ttl(cli, session):
    answer = cli.json("cost", session.reply("Done.", 100_000).path)
    assert (answer["ttl"], answer["prices_as_of"]) == (None, "2026-12-29")
    assert [Decimal(str(answer[name])) for name in ("hit_usd", "miss_usd", "write_usd")] == [
        Decimal("0.04"),
        Decimal("0.8"),
        Decimal(1),
    ]
    assert "no TTL" in cli.run("cost", session.path, "--ttl", "1h", status=2)


def test_what_only_anthropic_has_is_refused_by_name(cli, session, project):
    session.reply("Done.", 5000)
    assert "for Codex" in cli.run("export", session.path, "--as", "request", status=2)
    assert "no dry run for Codex" in cli.run("probe", project, "--for", "codex", status=2)
    assert cli.json("layers", session.path, "--count", "api")["counter"] != "api"
    assert "Only requests to Anthropic" in cli.errors


def test_a_line_is_found_in_a_result_that_is_json(cli, home, project):
    result = json.dumps({"exit_code": 0, "output": "Use routers.\nNever edit migrations.\n"})
    rollout = Rollout(home, project).prompt("Go.").call(["Output:\n", result], 9_000)
    rollout.reply("Done.", 9_100)
    answer = cli.json("why", project, "--text", "Never edit migrations", "--session", rollout.path)
    assert (answer["first_turn"], answer["quote"]) == (2, "Never edit migrations.")
