"""macOS, from Claude Code's documentation, and Windows, partly as measured under Wine."""

import json
import ntpath

import pytest

from inspector.clients.claude_code.framing import file_header, framed_files
from inspector.clients.claude_code.loader.load import load_project
from inspector.clients.claude_code.reasons.table import advise
from inspector.features.checks.run import project_findings
from inspector.model.environment import Environment, Options
from inspector.tokens.counter import TokenCounter
from tests.support.loading import Memory, inspect_files
from tests.support.systems import use_paths

MAC_POLICY = "/Library/Application Support/ClaudeCode"


def sent(loaded):
    return [file.path for file in (*loaded.load_result.start, *loaded.load_result.after_reads)]


def test_a_mac_has_its_own_managed_folder():
    files = {
        f"{MAC_POLICY}/CLAUDE.md": "Policy.",
        f"{MAC_POLICY}/managed-settings.json": '{"claudeMd": "More policy."}',
        "/etc/claude-code/CLAUDE.md": "For Linux.",
    }
    got = sent(inspect_files(files, platform="darwin"))
    assert got == [f"{MAC_POLICY}/CLAUDE.md", "<managed-settings>"]


@pytest.mark.parametrize("stored", ["claude.md", ".Claude/CLAUDE.md"])
def test_another_letter_case_loads_where_the_file_system_ignores_case(stored):
    loaded = inspect_files({stored: "Use tabs."}, ignore_case=True)
    (file,) = loaded.load_result.start
    assert (file.text, file.spelled) == ("Use tabs.", f"/w/app/{stored}")
    assert loaded.load_result.skipped == ()
    assert loaded.explain(stored) == file
    (finding,) = project_findings(loaded, TokenCounter("none"))
    assert (finding.rule, finding.file) == ("letter-case", f"/w/app/{stored}")
    assert "will not load on Linux" in finding.message


def test_an_import_in_another_letter_case_loads_there_with_a_warning():
    files = {"CLAUDE.md": "Intro.\n@Docs/Style.md", "docs/style.md": "Short lines."}
    loaded = inspect_files(files, ignore_case=True)
    assert loaded.explain("docs/style.md").text == "Short lines."
    (finding,) = project_findings(loaded, TokenCounter("none"))
    assert (finding.rule, finding.file, finding.line) == ("letter-case", "/w/app/CLAUDE.md", 2)


def test_a_nested_file_in_another_letter_case_waits_there_with_a_warning():
    loaded = inspect_files({"src/claude.md": "Use tabs."}, ignore_case=True)
    assert [file.reason for file in loaded.load_result.skipped] == ["nested-not-read"]
    assert [one.rule for one in project_findings(loaded, TokenCounter("none"))] == ["letter-case"]


def test_the_right_case_draws_no_warning_there():
    loaded = inspect_files({"CLAUDE.md": "@a.md", "a.md": "Text."}, ignore_case=True)
    assert project_findings(loaded, TokenCounter("none")) == []


def on_windows(files, variables=None, **options):
    use_paths(ntpath)
    env = Environment(home=r"C:\Users\u", platform="win32", variables=variables or {})
    disk = Memory(files, ignore_case=True, paths=ntpath)
    return load_project(r"C:\work\app", env, Options(**options), files=disk)


def test_windows_places_imports_and_rules():
    files = {
        r"C:\Program Files\ClaudeCode\CLAUDE.md": "Policy.",
        r"C:\Users\u\.claude\CLAUDE.md": "Mine. @~/notes.md",
        r"C:\Users\u\notes.md": "Notes.",
        r"C:\CLAUDE.md": "Drive.",
        r"C:\work\app\CLAUDE.md": "@docs/style.md\r\n",
        r"C:\work\app\docs\style.md": "Style.",
        r"C:\Users\u\.claude\projects\C--work-app\memory\MEMORY.md": "Remembered.",
        r"C:\work\app\src\CLAUDE.md": "Nested.",
        r"C:\work\app\.claude\rules\py.md": "---\r\npaths: src/*.py\r\n---\r\nTyped.",
    }
    assert sent(on_windows(files, reads=(r"C:\work\app\src\a.py",))) == list(files)


def test_windows_settings_use_forward_slashes():
    settings = {
        "claudeMdExcludes": ["C:/work/CLAUDE.md"],
        "permissions": {"deny": ["Read(//c/work/app/CLAUDE.local.md)"]},
    }
    state = {"projects": {"C:/work/app": {"hasClaudeMdExternalIncludesApproved": True}}}
    loaded = on_windows(
        {
            r"C:\Users\u\.claude.json": json.dumps(state),
            r"C:\work\app\.claude\settings.json": json.dumps(settings),
            r"C:\work\CLAUDE.md": "Excluded.",
            r"C:\work\app\CLAUDE.local.md": "Denied.",
            r"C:\work\app\CLAUDE.md": "@../shared.md",
            r"C:\work\shared.md": "Approved.",
        }
    )
    assert sent(loaded) == [r"C:\work\app\CLAUDE.md", r"C:\work\shared.md"]
    assert [file.reason for file in loaded.load_result.skipped] == ["excluded", "read-denied"]


def test_a_fix_on_windows_is_for_powershell():
    loaded = on_windows({r"C:\work\app\Bob's\CLAUDE.md.txt": "Text."})
    (file,) = loaded.load_result.skipped
    assert advise(file, loaded.load_result).snippet == (
        r"Move-Item -LiteralPath 'C:\work\app\Bob''s\CLAUDE.md.txt' 'C:\work\app\Bob''s\CLAUDE.md'"
    )


@pytest.mark.parametrize(
    ("rule", "denied"),
    [
        (r"C:\work\app\d\a.md", True),
        (r"c:\WORK\**\a*", True),
        (r"C:\\work\\app\\d\\a.md", True),
        ("C:/work/app/d/a.md", True),
        (r"\d\a.md", True),
        (r"d\a.md", False),
        ("//C:/work/app/d/a.md", False),
        ("/c/work/app/d/a.md", False),
    ],
)
def test_windows_deny_rules(rule, denied):
    files = {
        r"C:\work\app\.claude\settings.json": json.dumps(
            {"permissions": {"deny": [f"Read({rule})"]}}
        ),
        r"C:\work\app\CLAUDE.md": "@d/a.md",
        r"C:\work\app\d\a.md": "A.",
    }
    assert (r"C:\work\app\d\a.md" not in sent(on_windows(files))) == denied


@pytest.mark.parametrize(
    ("written", "reasons"),
    [
        ("/c/work/app/docs/a.md", []),
        ("c:/work/app/docs/a.md", []),
        ("/work/app/docs/a.md", ["import-external"]),
        (r"docs\a.md", ["import-syntax"]),
        (r"C:\work\app\docs\a.md", ["import-syntax"]),
    ],
)
def test_windows_imports(written, reasons):
    files = {
        r"C:\work\app\CLAUDE.md": f"@docs/b.md\n@{written}",
        r"C:\work\app\docs\b.md": "B.",
        r"C:\work\app\docs\a.md": "A.",
    }
    loaded = on_windows(files)
    assert sent(loaded) == list(files)[: 2 if reasons else 3]
    found = project_findings(loaded, TokenCounter("none"))
    assert [(one.rule, one.line) for one in found] == [(reason, 2) for reason in reasons]


def test_recorded_paths_with_a_small_drive_letter_or_none_are_files():
    text = file_header(r"c:\app\CLAUDE.md", "project") + "A\n\n" + file_header(r"\b.md", "user")
    assert [file.label.file for file in framed_files(text)] == [r"C:\app\CLAUDE.md", r"\b.md"]
