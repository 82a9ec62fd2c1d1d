import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.features.checks.duplicates import duplicate_findings
from inspector.features.checks.passages import Passage
from inspector.features.checks.rule_wording import rule_notes
from inspector.features.checks.timestamps import stamp_findings


def notes(rule, *texts):
    passages = [Passage(f"{n}.md", text, f"/{n}.md") for n, text in enumerate(texts)]
    return [note for note in rule_notes(passages) if note.rule == rule]


@pytest.mark.parametrize(
    "text",
    [
        "Never use tabs.",
        "- **Do not** push to main",
        "1. IMPORTANT: don’t edit the lock file.",
        "You must not\nrebase.",
    ],
)
def test_a_bare_prohibition(text):
    (note,) = notes("bare-prohibition", f"# Rules\r\n\r\n{text}\r\n")
    assert (note.severity, note.file, note.line) == ("note", "/0.md", 3)
    assert note.message.startswith("Heuristic: ")


@pytest.mark.parametrize(
    "text",
    [
        "Never use tabs, because the formatter rejects them.",
        "Do not push to main. It deploys at once.",
        "Don't edit the lock file; run make lock.",
        "Avoid floats for money — they round.",
        "Never deploy unless the tests pass.",
        "Don't forget to run the tests.",
        "Do not do any of these:",
        "```\nNever mind\n```",
        "Nevertheless this holds.",
        "Niemals Tabs verwenden.",
    ],
)
def test_no_bare_prohibition(text):
    assert notes("bare-prohibition", text) == []


def test_a_list_of_prohibitions_gets_one_note():
    (note,) = notes("bare-prohibition", "- Never rebase\n- Never squash\n- Never amend")
    assert "So do 2 more" in note.message


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always use tabs for indentation.", "Never use tabs for indentation."),
        ("Avoid using mocks in tests.", "Use mocks in tests"),
        ("Run the tests before committing.", "Be quick. You must not run tests before you commit."),
        ("Tests must use the network.", "Tests must not use the network."),
        ("IMPORTANT: Do write comments.", "Don't write comments!"),
    ],
)
def test_opposite_rules(first, second):
    (note,) = notes("opposite-rules", first, f"\n{second}")
    assert (note.severity, note.file, note.line) == ("note", "/1.md", 2)
    assert "(0.md, line 1)" in note.message


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use tabs in Makefiles.", "Never use tabs in Python."),
        ("Use tabs.", "Never use spaces."),
        ("Prefer A over B.", "Never prefer B over A."),
        ("Never use tabs.", "Do not use tabs."),
        ("Never commit secrets.", "## Don't\n- Commit secrets"),
        ("Never commit secrets.", "You must never:\n- commit secrets"),
        ("The key is required.", "The key is not required."),
        ("Write in C++.", "Never write in C#."),
    ],
)
def test_no_opposite_rules(first, second):
    assert notes("opposite-rules", first, second) == []


def test_later_texts_are_not_compared_with_each_other():
    first, *later = (
        Passage(t, t, t)
        for t in ("Use tabs.", "Use mocks.", "Avoid using mocks.", "Never use tabs.")
    )
    found = [note.file for note in rule_notes([first], later) if note.rule == "opposite-rules"]
    assert found == ["Never use tabs."]


@given(
    st.lists(
        st.sampled_from(
            ["Never ", "use ", "- ", "#", "\n", "```", ". ", "。", ":", "2026-01-01 ", "\ud83d"]
        )
    )
)
def test_any_text_gives_findings_on_its_own_lines(pieces):
    passage = Passage("a", "".join(pieces) * 3)
    found = [
        *rule_notes([passage]),
        *duplicate_findings([passage]),
        *stamp_findings(passage, "unknown"),
    ]
    assert all(1 <= finding.line <= passage.text.count("\n") + 1 for finding in found)
