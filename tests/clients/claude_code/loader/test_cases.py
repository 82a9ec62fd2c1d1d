"""The loader against what the real client was seen to send."""

from itertools import groupby

import pytest

from inspector.model.blocks import text_digest
from tests.support.loading import (
    OWN_CASES,
    REFERENCE_CASES,
    inspect_case,
    predicted,
    read_case,
)

# Files left out for these reasons are explained when asked about, and need not be listed.
ON_REQUEST = {
    *("not-imported", "importer-skipped", "outside-project", "wrong-location", "duplicate"),
    *("memory-other-project", "memory-topic-file", "add-dir-not-enabled", "config-dir-moved"),
    *("link-external", "unreadable", "import-syntax", "import-in-code", "import-in-comment"),
    "worktree-copy",
}


def rules_sorted(paths):
    """The order within one rules folder is the file system's."""
    runs = groupby(paths, lambda path: path.partition("/rules/")[:2])
    return [path for _, run in runs for path in sorted(run)]


def abridged(text):
    """A case stores a long text as its length and hash."""
    return {"chars": len(text), "sha256": text_digest(text)}


def each(files):
    return pytest.mark.parametrize("file", sorted(files), ids=lambda f: f"{f.parent.name}/{f.stem}")


@each(REFERENCE_CASES.glob("*/*.json"))
def test_reference_case(file):
    case = read_case(file)
    reasons = case["expect"].get("skipped", {})
    quick, scanned = (inspect_case(case, scan=scan) for scan in (False, True))
    listed = {skipped.path: skipped.reason for skipped in scanned.load_result.skipped}
    due = {path: why for path, why in reasons.items() if path in listed or why not in ON_REQUEST}
    assert {path: listed.get(path) for path in due} == due
    for loaded in (quick, scanned):
        expect, got = case["expect"], predicted(loaded, reasons)
        for key in ("start", "after_reads"):
            assert rules_sorted(got[key]) == rules_sorted(expect.get(key, []))
        assert set(got["cut"]) == set(expect.get("cut", []))
        assert got["skipped"] == reasons
        for path, text in expect.get("text", {}).items():
            assert (
                got["text"][path] if isinstance(text, str) else abridged(got["text"][path])
            ) == text


@each(OWN_CASES.glob("*.json"))
def test_own_case(file):
    """Recorded with `casekit.py record`, which sorts the rules of one folder."""
    case = read_case(file)
    got = predicted(inspect_case({**case, "files": dict(sorted(case["files"].items()))}))
    for key in ("start", "after_reads"):
        assert got[key] == case["expect"][key]
    assert {path: got["text"][path] for path in case["expect"]["text"]} == case["expect"]["text"]
