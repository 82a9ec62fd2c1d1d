"""Snapshots of Codex's and Gemini CLI's sessions, which are version 2."""

import json
from pathlib import Path

import pytest

from tests.support.exports import valid
from tests.support.loading import write
from tests.support.other_clients import Chat, Rollout

# Never change or regenerate these: they stand for users' files.
PLAIN = Path(__file__).with_name("version_2.json")
REDACTED = Path(__file__).with_name("version_2_redacted.json")
RULE = "Deploy the ledger on Tuesdays only.\n"


@pytest.fixture(params=["codex", "gemini"])
def session(request, home, project):
    write(project, {"AGENTS.md": RULE, "GEMINI.md": RULE})
    if request.param == "gemini":
        chat = Chat(home, project, {project / "GEMINI.md": RULE.strip()}).prompt("Fix the ledger.")
        return chat.read("ledger.py", "ledger = 1", 9000).reply("Done.", 9100, cached=8192)
    rollout = Rollout(home, project).agents(RULE).prompt("Fix the ledger.")
    rollout.item(type="reasoning", summary=[{"text": "The ledger."}], encrypted_content="ledger")
    return rollout.call(["ledger = 1"], 9000, reasoning=7).reply("Done.", 9100, read=8960)


def figures(cli, source):
    layers = [(one["tier"], one["tokens"]) for one in cli.json("layers", source)["layers"]]
    return layers, [(one["usage"], one["usd"]) for one in cli.json("turns", source)["turns"]]


@pytest.mark.parametrize("options", [(), ("--redact",)])
def test_a_session_reopens_with_the_same_figures(cli, session, tmp_path, options):
    saved = tmp_path / "saved.json"
    cli.run("export", session.path, "--all", *options, "-o", saved)
    assert valid(saved.read_bytes())["version"] == 2
    assert figures(cli, saved) == figures(cli, session.path)
    text = saved.read_text(encoding="utf-8")
    assert ("ledger" in text.lower(), tmp_path.name in text) == (not options, not options)


@pytest.mark.parametrize("path", [PLAIN, REDACTED])
def test_version_2_opens_with_its_counts_and_prices(cli, path):
    answer = cli.json("layers", path)
    assert (answer["total_tokens"], answer["layers"][0]["name"]) == (9100, "Not recorded")
    prices = [turn["usd"] for turn in cli.json("turns", path)["turns"]]
    assert prices == pytest.approx([0.0067875, 0.0013329])


def test_an_unknown_provider_asks_for_an_upgrade(cli, tmp_path):
    saved = json.loads(PLAIN.read_bytes())
    saved["turns"][0]["provider"] = "another"
    (tmp_path / "saved.json").write_text(json.dumps(saved))
    assert "upgrade" in cli.run("layers", tmp_path / "saved.json", status=2)
