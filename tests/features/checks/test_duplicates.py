import pytest

from inspector.features.checks.duplicates import duplicate_findings
from inspector.features.checks.passages import Passage

RULE = "Money is kept in whole cents. Convert it for display only, at the very edge of the program."
OTHER = "A webhook handler must be safe to run twice, since the sender retries after any timeout."


def passages(*texts):
    return [Passage(f"{n}.md", text, f"/{n}.md") for n, text in enumerate(texts)]


def test_a_repeat_is_found_whatever_its_wrapping():
    rewrapped = "- " + RULE.replace(" for ", "\r\n  FOR ")
    (finding,) = duplicate_findings(passages(f"# Money\n{RULE}", f"Intro.\n\n{rewrapped}"))
    assert (finding.rule, finding.file, finding.line) == ("duplicated-text", "/1.md", 3)
    assert f"in 0.md, line 2. That adds {len(RULE)} characters" in finding.message


def test_repeats_of_one_text_share_a_finding_and_its_cost():
    texts = passages(f"{RULE}\n\n{OTHER}", f"{OTHER}\n\nNew.\n\n{RULE}")
    (finding,) = duplicate_findings(texts, count=lambda text: len(text.split()))
    assert f"With 1 more, that adds {len(f'{RULE} {OTHER}'.split())} tokens" in finding.message


def test_within_one_text_and_in_other_scripts():
    rule = "金額は常に整数のセントで保存すること。表示するときにだけ変換すること。"
    (finding,) = duplicate_findings(passages(f"{rule}\n\n別の話。\n\n{rule}"))
    assert (finding.line, "at line 1" in finding.message) == (5, True)


@pytest.mark.parametrize(
    "text", ["Run the tests.", f"```\n{RULE}\n```", f"# {RULE}", f"| {RULE} |"]
)
def test_short_sentences_code_headings_and_tables_may_repeat(text):
    assert duplicate_findings(passages(text, text)) == []


def test_later_texts_are_not_compared_with_each_other():
    first, *later = passages(RULE, OTHER, OTHER, RULE)
    assert [finding.file for finding in duplicate_findings([first], later)] == ["/3.md"]


def test_check_and_savings_give_one_size(cli, project):
    shared = f"- {RULE}\n- **Webhooks.** {OTHER}\n  It is retried for a day.\n"
    (project / "CLAUDE.md").write_text(f"# Team\n\n{shared}")
    (project / "CLAUDE.local.md").write_text(f"# Mine\n\n{shared}\nBe brief.\n")
    (saving,) = cli.json("savings", project)["savings"]
    assert f"adds {saving['tokens']} tokens" in cli.run("check", project)


def test_a_repeat_that_is_part_of_a_paragraph_counts_only_its_sentences():
    texts = passages(RULE, f"Ask first. {RULE}")
    (finding,) = duplicate_findings(texts, count=lambda text: len(text.split()))
    assert f"adds {len(RULE.split())} tokens" in finding.message
