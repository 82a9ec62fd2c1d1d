"""The loader against what the real client was seen to send."""

import pytest

from tests.support.loading import OWN_CASES, casekit, inspect_case, predicted, read_case
from tests.support.shared import SHARED, needs_shared

# Files left out for these reasons are explained when asked about, and need not be listed.
ON_REQUEST = {
    *("not-imported", "importer-skipped", "outside-project", "wrong-location", "duplicate"),
    *("memory-other-project", "memory-topic-file", "add-dir-not-enabled", "config-dir-moved"),
    *("link-external", "unreadable", "import-syntax", "import-in-code", "import-in-comment"),
    "worktree-copy",
}


def each(files):
    return pytest.mark.parametrize("file", sorted(files), ids=lambda f: f"{f.parent.name}/{f.stem}")


@needs_shared
@each(SHARED.glob("loading/*/*.json"))
def test_reference_case(file):
    case = read_case(file)
    reasons = case["expect"].get("skipped", {})
    quick, scanned = (inspect_case(case, scan=scan) for scan in (False, True))
    listed = {skipped.path: skipped.reason for skipped in scanned.load_result.skipped}
    due = {path: why for path, why in reasons.items() if path in listed or why not in ON_REQUEST}
    assert {path: listed.get(path) for path in due} == due
    for loaded in (quick, scanned):
        assert casekit().compare(case["expect"], predicted(loaded, reasons)) == []


@each(OWN_CASES.glob("*.json"))
def test_own_case(file):
    """Recorded with `casekit.py record`, which sorts the rules of one folder."""
    case = read_case(file)
    got = predicted(inspect_case({**case, "files": dict(sorted(case["files"].items()))}))
    for key in ("start", "after_reads"):
        assert got[key] == case["expect"][key]
    assert {path: got["text"][path] for path in case["expect"]["text"]} == case["expect"]["text"]
