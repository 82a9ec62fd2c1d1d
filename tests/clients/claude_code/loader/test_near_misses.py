import pytest

from inspector.features.checks.run import project_findings
from inspector.tokens.counter import TokenCounter
from tests.support.loading import inspect_files

SHARED = "".join(f"- Route {number} has its own timetable.\n" for number in range(9))


def findings(files):
    return project_findings(inspect_files({"CLAUDE.md": SHARED, **files}), TokenCounter("none"))


@pytest.mark.parametrize(
    ("names", "rules"),
    [
        (["site/blocks/agent.mdx"], []),
        (["docs/guide/claude.md"], []),
        (["providers/claude.md", "providers/mistral.md"], []),
        (["CONVENTIONS.md"], []),
        (["CONVENTIONS.md", ".aider.conf.yml"], ["other-tool"]),
        (["api/claude.md", "api/main.py", "api/README.md"], ["wrong-name"]),
        (["docs/CLAUDE.MD"], ["wrong-name"]),
    ],
)
def test_an_ordinary_document_is_not_taken_for_instructions(names, rules):
    assert [one.rule for one in findings(dict.fromkeys(names, "Text."))] == rules


@pytest.mark.parametrize("name", ["AGENTS.md", "GEMINI.md", ".cursorrules"])
def test_a_near_copy_is_not_to_be_imported(name):
    assert findings({name: SHARED}) == []
    (found,) = findings({name: f"{SHARED}- Lint last.\n".replace("\n", "\r\n")})
    assert (found.severity, found.fix[:13]) == ("note", "Copy any line")
    (found,) = findings({name: "Quite another text."})
    assert f"@{name}" in found.fix


@pytest.mark.parametrize(
    ("name", "severity"),
    [("api/claude.md", "warning"), ("api/Claude.md", "warning"), ("api/agents.md", "note")],
)
def test_a_nested_claude_file_in_the_wrong_case_is_a_warning(name, severity):
    (found,) = findings({name: "Text.", "api/main.py": ""})
    assert (found.rule, found.severity) == ("wrong-name", severity)
