"""A file's title, alarm and fix name what is really wrong with it."""

import pytest

from inspector.features.files.review import FileReview
from inspector.features.fixes.project import Project
from inspector.features.overview.problem import Inspection
from inspector.features.overview.problems import find_problems
from inspector.features.why.file_text import file_title, needs_attention
from inspector.features.why.query import WhyQuery
from inspector.model.environment import Options
from inspector.model.timeline import no_progress
from inspector.tokens.counter import TokenCounter
from tests.support.proving import put

SCOPED = "---\npaths: src/*.ts\n---\nUse strict types.\n"
CURSOR = "---\ndescription: Types\nglobs: src/*.ts\nalwaysApply: {}\n---\nUse strict types.\n"


@pytest.mark.parametrize(
    ("files", "name", "title", "alarm"),
    [
        ({".claude/rules/a.md": SCOPED}, "a.md", "No file matches its paths", True),
        ({".claude/rules/a.md": SCOPED, "src/a.ts": ""}, "a.md", "No read has matched", False),
        ({"api/CLAUDE.md": "See @docs/gone.md"}, "gone.md", "Import not found", True),
        ({"api/CLAUDE.md": "See @a.md", "api/a.md": "A"}, "a.md", "Importer not loaded", False),
        ({".claude/rules/a.md.bak": "A"}, "a.md.bak", "Rule not named .md", False),
        ({".claude/rules/a.mdc": "A"}, "a.mdc", "Rule not named .md", True),
    ],
)
def test_the_title_and_the_alarm(files, name, title, alarm, env, project):
    put(project, files)
    verdicts = WhyQuery(str(project), env, TokenCounter("none"), Options()).files()
    (file,) = [one for one in verdicts.files if one.path.endswith(name)]
    assert file_title(file, verdicts.subject) == title
    assert needs_attention(file, verdicts.subject) == alarm


@pytest.mark.parametrize("folder", [".claude", ".cursor"])
@pytest.mark.parametrize(("always", "verdict"), [("false", "waiting"), ("true", "sent")])
def test_a_cursor_rule_keeps_its_scope(folder, always, verdict, cli, project):
    put(project, {f"{folder}/rules/a.mdc": CURSOR.format(always), "src/a.ts": ""})
    cli.run("fix", project, "--file", f"{folder}/rules/a.mdc", "--apply")
    assert cli.json("why", project, "--file", ".claude/rules/a.md")["verdict"] == verdict


@pytest.mark.parametrize("files", [{".claude/rules/a.md": SCOPED}, {"api/CLAUDE.md": "@gone.md"}])
def test_a_row_is_dismissed_together_with_its_problem(files, env, project):
    put(project, files)
    counter = TokenCounter("none")
    rows = FileReview(WhyQuery(str(project), env, counter, Options())).report.rows
    inspection = Inspection(Project(str(project), env, Options()), (), counter, no_progress)
    (problem,) = find_problems(inspection)
    assert [row.problem_key for row in rows if row.attention] == [problem.key]
