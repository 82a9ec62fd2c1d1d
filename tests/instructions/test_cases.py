"""The loader against what the real client was seen to send."""

import pytest

from tests.support.loading import case_files, casekit, inspect_case, predicted, read_case
from tests.support.shared import needs_shared

pytestmark = [
    needs_shared,
    pytest.mark.parametrize("file", case_files(), ids=lambda f: f"{f.parent.name}/{f.stem}"),
]

# Files left out for these reasons are explained when asked about, and need not be listed.
ON_REQUEST = {
    *("not-imported", "importer-skipped", "outside-project", "wrong-location", "duplicate"),
    *("memory-other-project", "memory-topic-file", "add-dir-not-enabled", "config-dir-moved"),
    *("link-external", "unreadable", "import-syntax", "import-in-code", "import-in-comment"),
    "worktree-copy",
}


@pytest.mark.parametrize("survey", [True, False])
def test_files_order_text_and_reasons(file, survey):
    case = read_case(file)
    got = predicted(inspect_case(case, survey=survey), case["expect"].get("skipped", ()))
    assert casekit().compare(case["expect"], got) == []


def test_skipped_files_are_listed_unasked(file):
    case = read_case(file)
    listed = {skipped.path: skipped.reason for skipped in inspect_case(case).trace.skipped}
    expected = case["expect"].get("skipped", {})
    due = {path: why for path, why in expected.items() if path in listed or why not in ON_REQUEST}
    assert {path: listed.get(path) for path in due} == due
