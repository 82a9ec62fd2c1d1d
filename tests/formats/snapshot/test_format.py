import json
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from inspector.formats.snapshot import types, versions
from inspector.formats.snapshot import verdicts as saved_verdicts
from inspector.model import extensions, parts, usage, verdicts
from inspector.model import load_result as trace
from inspector.model import request as snapshot
from tests.support.exports import SCHEMA, valid

# Written by the first release. Never change or regenerate these: they stand for users' files.
PLAIN = Path(__file__).with_name("version_1.json")
REDACTED = Path(__file__).with_name("version_1_redacted.json")


@pytest.mark.parametrize("path", [PLAIN, REDACTED])
def test_version_1_opens_with_its_counts_and_misses(cli, path):
    answer = cli.json("layers", path, "--turn", 4)
    assert (answer["total_tokens"], answer["reported_tokens"]) == (7128, 1761)
    assert (answer["counter"], answer["verified"], len(answer["layers"])) == ("precise", True, 21)
    assert [mark["prefix_tokens"] for mark in answer["breakpoints"]] == [391, 1901, 7128]
    misses = [turn["miss"] and turn["miss"]["cause"] for turn in cli.json("turns", path)["turns"]]
    assert misses == [None, None, "change", "expiry", "compaction"]
    assert cli.json("diff", path, "--from", 2, "--to", 3)["first_difference"]["layer"] == (
        "Appended prompt"
    )


def test_version_1_keeps_its_text_and_verdicts(cli):
    layers = cli.json("layers", PLAIN, "--turn", 1)["layers"]
    assert "Fix ledger, 请 🙂" in [layer["text"] for layer in layers]
    files = json.loads(cli.run("export", PLAIN))["verdicts"]["files"]
    assert [(file["path"], file["status"]) for file in files[2:]] == [
        ("/w/ledger-shop/ledger-api/CLAUDE.md", "sent"),
        ("/w/ledger-shop/ledger-gone.md", "never"),
        ("/w/ledger-shop/.claude/rules/ledger.md", "waiting"),
    ]


def test_the_published_schema_is_that_of_the_types():
    """After adding a field, run packaging/write_schema.py."""
    Draft202012Validator.check_schema(SCHEMA)
    generated = json.loads(json.dumps(msgspec.json.schema(types.Document)))
    assert {key: value for key, value in SCHEMA.items() if key != "$schema"} == generated
    assert valid(PLAIN.read_bytes())["version"] == 1


def test_every_version_but_the_last_has_a_migration():
    assert len(versions.MIGRATIONS) == types.VERSION - 1


def _fields(struct):
    return {field.name: field.type for field in msgspec.inspect.type_info(struct).fields}


def _words(kind):
    members = getattr(kind, "types", [kind])
    return {word for member in members for word in getattr(member, "values", ())}


@pytest.mark.parametrize(
    ("model", "saved", "unsaved"),
    [
        (parts.Label, types.Label, {"id"}),
        (parts.Span, types.Span, set()),
        (usage.Usage, types.Usage, set()),
        (trace.SentFile, saved_verdicts.SentFile, set()),
        (trace.SkippedFile, saved_verdicts.SkippedFile, set()),
        (trace.SearchStep, saved_verdicts.Step, set()),
        (verdicts.Presence, saved_verdicts.Presence, set()),
        (verdicts.FileChange, saved_verdicts.Change, set()),
        (verdicts.FileVerdict, saved_verdicts.FileVerdict, {"placement", "extension"}),
        (verdicts.Subject, saved_verdicts.Subject, {"saved", "notices", "client"}),
        (
            extensions.Extension,
            saved_verdicts.Extension,
            {"entry", "description", "grants", "failed_at"},
        ),
        (extensions.Cause, saved_verdicts.Cause, {"edits"}),
        (extensions.SubagentInput, saved_verdicts.SubagentInput, set()),
        (verdicts.Verdicts, saved_verdicts.Verdicts, set()),
    ],
)
def test_the_format_holds_all_that_the_model_does(model, saved, unsaved):
    """A new field or word of the model needs a place in the format, and a rule for redaction."""
    ours, theirs = _fields(model), _fields(saved)
    assert set(ours) - set(theirs) == unsaved
    assert {n: _words(ours[n]) for n in theirs} == {n: _words(theirs[n]) for n in theirs}


def test_a_turn_holds_all_that_a_snapshot_does():
    missing = set(snapshot.Request.__struct_fields__) - set(types.Turn.__struct_fields__)
    # `count_method` is saved as `counter`. A snapshot holds only what was sent, so no `left_out`.
    assert missing == {"tools", "system", "verify", "count_method", "left_out"}
