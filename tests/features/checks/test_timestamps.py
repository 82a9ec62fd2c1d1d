import pytest

from inspector.features.checks.passages import Passage
from inspector.features.checks.timestamps import stamp_findings


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Built 2026-12-01T09:30:00Z", "timestamp 2026-12-01T09:30:00"),
        ("Today's date is 2026-12-01.", "date 2026-12-01"),
        ("Date: Tuesday, December 1, 2026", "date December 1, 2026"),
        ("The current day is 1.12.2026", "date 1.12.2026"),
        ("Time: 09:30", "time 09:30"),
        ("timestamp=1796117400", "time 1796117400"),
        ("Chat 3ce8f739-f6db-4ad6-b6bb-207a76d07b62", "id 3ce8f739"),
        ("Request ID: req_011CSHoEeqs5C35K2UUqR7Fy", "id req_011"),
    ],
)
def test_a_stamp(text, named):
    (finding,) = stamp_findings(Passage("a", f"Hello.\n{text}", line=4), "unknown")
    assert (finding.severity, finding.line) == ("warning", 5)
    assert named in finding.message


@pytest.mark.parametrize(
    "text",
    [
        "The shop opened on 2019-04-01.",
        "Prices are current. They were set on 3 May 2024.",
        "Open from 9:00 to 17:30.",
        "Use the format 2026-12-01T09:30:00Z.",
        "Give an id, e.g. 3ce8f739-f6db-4ad6-b6bb-207a76d07b62.",
        "Pin commit 9c30540aa1b2c3d4e5f6.",
        "The current model is claude-haiku-4-5-20251001.",
        "The current version is 1.12.3.",
    ],
)
def test_fixed_facts_and_examples_are_no_stamps(text):
    assert stamp_findings(Passage("a", text), "unknown") == []
