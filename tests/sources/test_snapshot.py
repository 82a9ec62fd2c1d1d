import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings

from inspector.cli.main import guarded, run_command
from inspector.clients.claude_code.reasons.table import REASONS
from inspector.features.export.markdown_verdict import file_markdown
from inspector.model.errors import InputError
from inspector.sources.snapshot import SnapshotSource
from tests.support.damage import damaged

SAVED = Path(__file__).parents[1] / "formats" / "snapshot" / "version_1.json"
DOCUMENT = json.loads(SAVED.read_bytes())


@pytest.fixture
def refusal(cli, tmp_path):
    def refusal(**changes):
        (path := tmp_path / "saved.json").write_text(json.dumps(DOCUMENT | changes))
        said = cli.run("layers", path, status=2)
        assert str(path) in said
        return said

    return refusal


def turn(**changes):
    return [DOCUMENT["turns"][0] | changes]


def test_a_newer_version_is_refused_whatever_it_holds(refusal):
    assert "version 3, and this release reads up to version 2; upgrade" in refusal(
        version=3, parts="anything"
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": "1"}, '"version" must be a whole number'),
        ({"turns": []}, "`$.turns`"),
        ({"turns": turn(prompt=99)}, "prompt 99"),
        ({"turns": turn(messages={"base": 0, "keep": 1})}, "earlier turn 0"),
        ({"turns": turn(messages={"keep": 1})}, "more messages than its base"),
        ({"turns": turn(messages={"add": [0]})}, "another tier"),
        ({"turns": turn(time="noon")}, "not an ISO 8601 time"),
        ({"parts": [DOCUMENT["parts"][0] | {"spans": []}]}, "do not match its blocks"),
    ],
)
def test_damage_is_named(refusal, changes, cause):
    assert cause in refusal(**changes)


def test_a_small_file_cannot_describe_an_enormous_request(refusal):
    label = {"name": "Big", "kind": "message"}
    body = {"role": "user", "content": "x" * 1_000_000}
    big = {"tier": "messages", "digest": "big", "spans": [{"label": label}], "body": body}
    turns = turn(messages={"add": [len(DOCUMENT["parts"])] * 2000})
    assert "larger than the limit" in refusal(parts=[*DOCUMENT["parts"], big], turns=turns)


def test_a_cut_file_is_refused(cli, tmp_path):
    (path := tmp_path / "cut.json").write_bytes(SAVED.read_bytes()[:5000])
    assert "not valid JSON" in cli.run("layers", path, status=2)


@pytest.mark.parametrize(
    "saved_again",
    [
        lambda: b"\xef\xbb\xbf\r\n" + SAVED.read_bytes().replace(b"\n", b"\r\n"),
        lambda: json.dumps(DOCUMENT, indent=2, sort_keys=True).encode(),
        lambda: json.dumps(DOCUMENT | {"from_a_later_release": [1]}).encode(),
    ],
)
def test_it_opens_alike_however_it_was_saved_again(cli, tmp_path, saved_again):
    (path := tmp_path / "again.txt").write_bytes(saved_again())
    assert (
        cli.json("layers", path)["breakpoints"][-1]["prefix_tokens"]
        == (cli.json("layers", SAVED)["total_tokens"])
    )


@settings(max_examples=120)
@given(damaged(DOCUMENT | {"verdicts": DOCUMENT["verdicts"] | {"walk": []}}))
def test_any_damage_gives_an_answer_or_a_refusal(cli, tmp_path, document):
    (path := tmp_path / "fuzzed.json").write_text(json.dumps(document))
    for command, *more in (("layers", "--turn=4"), ("turns",), ("export", "--all", "--redact")):
        arguments = [str(path), "--count=quick", *more]
        assert guarded(lambda c=command, a=arguments: run_command(c, a)) in (0, 2)


def _said_of_each_file(path):
    verdicts = SnapshotSource(str(path)).read().verdicts
    return [file_markdown(file, verdicts.subject) for file in verdicts.files]


@pytest.mark.parametrize("reason", [*REASONS, "a-later-code"])
def test_a_saved_reason_is_explained_even_without_its_facts(tmp_path, reason):
    file = {"path": "/app/CLAUDE.md", "kind": "project"}
    verdict = file | {"status": "never", "skipped": file | {"reason": reason}}
    verdicts = {"subject": {}, "files": [verdict]}
    (path := tmp_path / "saved.json").write_text(json.dumps(DOCUMENT | {"verdicts": verdicts}))
    [said] = _said_of_each_file(path)
    assert "CLAUDE.md" in said


@given(damaged({"subject": {"turn": 5}, "files": DOCUMENT["verdicts"]["files"]}))
def test_any_damage_to_the_verdicts_is_refused_or_can_be_shown(tmp_path, verdicts):
    (path := tmp_path / "fuzzed.json").write_text(json.dumps(DOCUMENT | {"verdicts": verdicts}))
    with suppress(InputError):
        assert all(_said_of_each_file(path))
