import hashlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients import client_by_id
from inspector.features.export.redaction.aliases import Aliases
from inspector.features.why.query import file_verdicts
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from tests.support.exports import MARK, valid, varied_session

CONTROL = {"type": "ephemeral", "ttl": "1h"}
REQUEST = {
    "model": "claude-sonnet-4-5",
    "metadata": {"user_id": "u"},
    "tool_choice": {"type": "tool", "name": "Find"},
    "thinking": {"type": "enabled", "budget_tokens": 2000},
    "output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}},
    "tools": [{"name": "Find", "input_schema": {"type": "object"}, "cache_control": CONTROL}],
    "system": [{"type": "text", "text": "# Rules\nBe brief.", "cache_control": CONTROL}],
    "messages": [
        {
            "role": "user",
            "content": [
                {"type": "document", "title": "t", "source": {"type": "text", "data": "d"}},
                {"type": "text", "text": "Hi", "citations": [{"cited_text": "d"}]},
            ],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "redacted_thinking", "data": "x"},
                {"type": "tool_use", "id": "1", "name": "Find", "input": {"type": "text"}},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "1",
                    "is_error": True,
                    "content": [
                        {"type": "text", "text": "No.", "cache_control": {"type": "ephemeral"}},
                        {"type": "image", "source": {"type": "url", "url": "u"}},
                        {"type": "tool_reference", "tool_name": "Find"},
                    ],
                }
            ],
        },
    ],
}


def outline(answer):
    layers = [(la["tier"], la["kind"], la["tokens"], la["changes"]) for la in answer["layers"]]
    marks = [{k: v for k, v in m.items() if k != "prefix_hash"} for m in answer["breakpoints"]]
    return layers, marks, answer["total_tokens"], answer["reported_tokens"]


@pytest.fixture
def pair(cli, env, tmp_path):
    _, transcript = varied_session(env, tmp_path)
    cli.run("export", transcript, "--all", "--redact", "-o", shared := tmp_path / "shared.json")
    return transcript, shared


def test_nothing_private_is_left(pair, tmp_path):
    text = pair[1].read_text()
    valid(text)
    for private in (
        MARK,
        tmp_path.name,
        "example.com",
        "Indent",
        "Be brief",
        "请",
        "toolu_",
        "msg_",
    ):
        assert private.lower() not in text.lower()


def test_counts_misses_and_changes_survive(cli, pair):
    def facts(source):
        turns = cli.json("turns", source)["turns"]
        diffs = [cli.json("diff", source, "--from", n, "--to", n + 1) for n in range(1, 5)]
        return (
            [outline(cli.json("layers", source, "--turn", turn)) for turn in range(1, 6)],
            [(t["usage"], t["predicted"], t["miss"] and t["miss"]["cause"]) for t in turns],
            [[(la["status"], la["token_delta"]) for la in diff["layers"]] for diff in diffs],
        )

    assert facts(pair[1]) == facts(pair[0])
    assert {layer["text"] for layer in cli.json("layers", pair[1])["layers"]} == {None}


def test_verdicts_survive_and_match_the_layers_paths(cli, env, pair):
    before, after = (
        file_verdicts(OpenSource(str(p), env).read(), env, TokenCounter()) for p in pair
    )

    def facts(verdicts):
        files = [(f.status, f.reason, f.tokens, f.presence, bool(f.change)) for f in verdicts.files]
        return files, [step.outcome for step in verdicts.walk]

    assert facts(after) == facts(before)
    layers = cli.json("layers", pair[1], "--turn", 2)["layers"]
    sent = [file.path for file in after.files if file.status == "sent"]
    assert sent == [layer["file"] for layer in layers if layer["file"]]


def test_digests_can_be_neither_guessed_nor_matched_across_exports(cli, pair):
    first = pair[1].read_text()
    second = cli.run("export", pair[0], "--all", "--redact")
    digests = [set(re.findall(r"\b[0-9a-f]{16}\b", text)) for text in (first, second)]
    assert len(digests[0]) == len(digests[1]) > 30
    assert not digests[0] & digests[1]
    assert hashlib.sha256(b"Go on.").hexdigest()[:16] not in first


def test_it_stays_redacted_and_holds_no_request(cli, pair, tmp_path):
    cli.run("export", pair[1], "--turn", 3, "-o", again := tmp_path / "again.json")
    assert valid(again.read_bytes())["redacted"]
    assert outline(cli.json("layers", again)) == outline(cli.json("layers", pair[0], "--turn", 3))
    assert "it is redacted" in cli.run("export", pair[1], "--as", "request", status=2)


def test_it_is_counted_even_if_no_counts_were_asked_for(cli, pair, tmp_path):
    cli.run("export", pair[0], "--redact", "--count", "none", "-o", path := tmp_path / "n.json")
    assert outline(cli.json("layers", path)) == outline(cli.json("layers", pair[0]))


def test_a_project_and_a_registry_lose_their_names(cli, env, tmp_path):
    project, _ = varied_session(env, tmp_path)
    (registry := project / f"{MARK}.toml").write_text(
        f'[[tool]]\nname = "{MARK}"\ndescription = "{MARK}"\ninput_schema = {{ type = "object" }}\n'
        f'[[section]]\nname = "{MARK}"\ngroup = "{MARK}"\nnote = "{MARK}"\nversion = "{MARK}"\n'
        f'text = "{MARK}"\nbreakpoint = {{ scope = "global" }}'
    )
    for source in (project, registry):
        cli.run("export", source, "--redact", "-o", shared := tmp_path / "shared.json")
        assert MARK not in shared.read_text().lower()
        assert outline(cli.json("layers", shared)) == outline(cli.json("layers", source))


@st.composite
def marked(draw, value):
    """With the mark added to any strings, and under new keys in any objects."""
    if isinstance(value, list):
        return [draw(marked(item)) for item in value]
    if isinstance(value, dict):
        extra = {MARK: [MARK, 4242424242]} if draw(st.booleans()) else {}
        return {key: draw(marked(item)) for key, item in value.items()} | extra
    return value + MARK if isinstance(value, str) and draw(st.integers(0, 3)) == 3 else value


@given(marked(REQUEST))
def test_no_unknown_word_key_or_number_gets_through(cli, tmp_path, body):
    (source := tmp_path / "body.json").write_text(json.dumps(body))
    cli.run("export", source, "--redact", "--count=quick", "-o", shared := tmp_path / "out.json")
    assert not re.search(f"{MARK}|4242424242", shared.read_text(), re.IGNORECASE)
    before, after = cli.json("layers", source, "--count=quick"), cli.json("layers", shared)
    assert outline(after)[0] == outline(before)[0]
    assert [m["after"] for m in after["breakpoints"]] == [m["after"] for m in before["breakpoints"]]


@pytest.mark.parametrize(
    ("path", "alias"),
    [
        (
            "/home/ann/shop/.claude/rules/pay.md",
            "/redacted/name-1/name-2/name-3/.claude/rules/name-4.md",
        ),
        ("C:\\Users\\ann\\Claude.MD", "/redacted/name-1/name-2/name-3/Claude.MD"),
        ("../ann/**/*.acme", "../name-1/**/name-2"),
        ("<managed-settings>", "<managed-settings>"),
    ],
)
def test_paths_keep_their_shape_and_the_clients_own_names(path, alias):
    assert Aliases(client_by_id(None)).path(path) == alias


@pytest.mark.parametrize(
    ("model", "alias"),
    [
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", None),
        ("claude-opus-9[1m]", None),
        ("arn:aws:bedrock:us-east-1:123456789012:profile/claude-sonnet-4-5", "claude-sonnet-4-5"),
        ("claude-acme-tuned", "model-1"),
    ],
)
def test_a_models_id_names_no_account(model, alias):
    assert Aliases(client_by_id(None)).model(model) == (alias or model)


def test_a_server_with_punctuation_in_its_name_has_one_alias():
    aliases = Aliases(client_by_id("claude-code"))
    assert aliases.tool("mcp__my_chat__send") == "mcp__server-1__tool-1"
    assert aliases.label("MCP instructions: my.chat", "mcp") == "MCP instructions: server-1"
    assert (aliases.server("my.chat"), aliases.server("other")) == ("server-1", "server-2")
