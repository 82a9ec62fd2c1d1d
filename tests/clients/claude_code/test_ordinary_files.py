import pytest

from inspector.clients.claude_code.reasons.table import advise
from tests.support.loading import inspect_files

KEY = "ghp_" + "a1B2c3D4e5" * 4


def advice_on(name, files):
    loaded = inspect_files({"CLAUDE.md": "A", name: "{}", **files})
    return advise(loaded.explain(name), loaded.load_result)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (".env", "secrets"),
        ("config/.env.production", "secrets"),
        (".mcp.json", "MCP servers"),
        (".claude/settings.local.json", "settings file"),
        ("src/main.py", "reads the file"),
        ("logo.png", "reads the file"),
        ("requirements.txt", "reads the file"),
    ],
)
def test_a_file_that_is_no_document_is_left_alone(name, words):
    advice = advice_on(name, {})
    assert words in advice.explanation
    assert advice.fix.startswith("Nothing needs to change")
    assert advice.action is None


def test_a_hooks_script_points_to_the_list_of_hooks():
    advice = advice_on(".claude/hooks/guard.sh", {})
    assert "hook's output" in advice.explanation
    assert "prompt-inspector extensions" in advice.fix
    assert advice.action is None


def test_a_document_may_be_imported_unless_it_holds_a_key():
    assert "@docs/deploy.md" in advice_on("docs/deploy.md", {}).fix
    assert advice_on("docs/deploy.md", {"docs/deploy.md": KEY}).fix.startswith("Do not import")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (".env", {"CLAUDE.md": "Never read `@.env`"}),
        ("tls.pem", {"CLAUDE.md": "@tls.pem"}),
        ("api/.env", {"api/CLAUDE.md": "@.env"}),
        (
            ".env",
            {
                "CLAUDE.md": "@.env",
                ".claude/settings.json": '{"permissions":{"deny":["Read(.env)"]}}',
            },
        ),
    ],
)
def test_nothing_that_keeps_a_secret_file_out_is_undone(name, files):
    advice = advice_on(name, files)
    assert advice.fix.startswith(("Nothing needs to change", "Remove the import"))
    assert advice.action is None


@pytest.mark.parametrize("importer", ["CLAUDE.md", "web/CLAUDE.md"])
def test_a_file_that_a_broken_import_means_is_sent_by_correcting_that_import(importer):
    advice = advice_on("docs/style.md", {importer: "@doc/style.md"})
    assert f"@doc/style.md at {importer}:1" in advice.explanation
    assert [edit.path for edit in advice.fixes[0].edits] == [f"/w/app/{importer}"]


def test_a_missing_import_of_a_waiting_file_has_its_own_reason():
    loaded = inspect_files({"web/CLAUDE.md": "@gone.md"})
    assert loaded.explain("web/gone.md").reason == "import-missing"
