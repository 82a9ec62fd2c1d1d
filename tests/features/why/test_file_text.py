import pytest


@pytest.mark.parametrize("main_file", ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"])
@pytest.mark.parametrize(
    "question", [("--file", "notes.md"), ("--text", "Deploy on Fridays"), ("--text", "Zebra quilt")]
)
def test_the_fix_names_the_file_that_already_loads(project, cli, monkeypatch, main_file, question):
    (project / main_file).parent.mkdir(exist_ok=True)
    (project / main_file).write_text("Use pnpm.\n")
    (project / "notes.md").write_text("Deploy on Fridays.\n")
    monkeypatch.chdir(project)
    fix = cli.json("why", *question)["fix"]
    assert f" {main_file}" in fix.replace("\\", "/")
