"""The loaders of Codex and Gemini CLI against what the real programs were seen to send."""

from pathlib import Path

import pytest

from inspector.clients import client_by_id
from inspector.model.blocks import text_digest
from tests.support.loading import read_case
from tests.support.other_clients import load_case

CASES = [
    file
    for client in ("codex", "gemini")
    for file in sorted(Path(__file__).parents[1].glob(f"{client}/cases/*.json"))
]
# Files left out for these reasons are explained when asked about, and need not be listed.
ON_REQUEST = {
    *("not-imported", "importer-skipped", "outside-project", "wrong-location", "duplicate"),
    *("memory-other-project", "memory-topic-file", "config-dir-moved", "import-syntax"),
    *("import-in-code", "fallback-not-a-name", "extension-not-listed"),
}


def abridged(text, like):
    """A case stores a long text as its length and hash."""
    return text if isinstance(like, str) else {"chars": len(text), "sha256": text_digest(text)}


@pytest.mark.parametrize("file", CASES, ids=lambda file: f"{file.parents[1].name}/{file.stem}")
@pytest.mark.parametrize("scan", [False, True])
def test_case(file, scan):
    client, case = client_by_id(file.parents[1].name), read_case(file)
    expect, loaded = case["expect"], load_case(client.id, case, scan)
    result = loaded.load_result
    assert [one.path for one in result.start] == expect["start"]
    assert [one.path for one in result.after_reads] == expect["after_reads"]
    sent = {one.path: one for one in reversed((*result.start, *result.after_reads))}
    assert {path for path in sent if sent[path].cut} == set(expect.get("cut", ()))
    for path, text in expect.get("text", {}).items():
        assert abridged(sent[path].text, text) == text

    reasons = expect.get("skipped", {})
    assert {path: loaded.explain(path).reason for path in reasons} == reasons
    due = {path for path, reason in reasons.items() if scan and reason not in ON_REQUEST}
    assert due <= {one.path for one in result.skipped}
    for skipped in (*result.skipped, *map(loaded.explain, reasons)):
        advice = client.advise(skipped, result)
        assert "None" not in f"{advice.explanation} {advice.fix}"
        assert advice.fix or skipped.reason == "duplicate"
    assert all(finding.message for finding in loaded.checks().findings())
