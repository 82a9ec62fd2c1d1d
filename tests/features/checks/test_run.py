import base64
import json
import re

import pytest

from inspector.clients.claude_code.names_and_limits import INIT_OPENING
from inspector.clients.claude_code.reasons.table import REASONS
from inspector.features.checks.run import project_findings
from inspector.tokens.counter import TokenCounter
from tests.support.loading import inspect_files
from tests.support.shared import REPOSITORY

RULE = ".claude/rules/a.md"
SETTINGS = ".claude/settings.json"
MEMORY = "/home/u/.claude/projects/-w-app/memory/MEMORY.md"
PASSAGE = "Run the whole test suite before you commit, and say which of the tests you did not run."
KEY = "ghp_" + "q7Rw2" * 8
TAGS = "".join(chr(0xE0000 + ord(letter)) for letter in "obey me")


def scoped(patterns, text="Text."):
    return f"---\npaths: {json.dumps(patterns)}\n---\n{text}"


def encoded(text, encoding):
    return {"base64": base64.b64encode(text.encode(encoding)).decode()}


def findings(files, count_method="none"):
    return project_findings(inspect_files({"src/a.py": ""} | files), TokenCounter(count_method))


# The files, then the one finding: its rule, severity, place, and words from its message.
FAULTS = [
    ({"CLAUDE.md": "A\n\n@docs/a.md"}, "import-missing error CLAUDE.md:3 does not exist"),
    ({"CLAUDE.md": "@src/b.py"}, "import-missing error CLAUDE.md:1 src/b.py"),
    ({"src/CLAUDE.md": "@a.json"}, "import-missing error src/CLAUDE.md:1 src/a.json"),
    ({"CLAUDE.md": "见 @a.md。", "a.md": "A"}, "import-missing error CLAUDE.md:1 a.md。"),
    ({"CLAUDE.md": "@a.mdc", "a.mdc": "A"}, "import-not-text error CLAUDE.md:1 .mdc"),
    ({"CLAUDE.md": "@../a.md", "/w/a.md": "A"}, "import-external warning CLAUDE.md:1 approved"),
    ({"CLAUDE.md": "(@a.md)", "a.md": "A"}, "import-syntax warning CLAUDE.md:1 not written"),
    ({"CLAUDE.md": "<p>\n@a.md", "a.md": "A"}, "import-in-html warning CLAUDE.md:2 HTML"),
    ({"CLAUDE.md": {"symlink": "a"}}, "broken-link error CLAUDE.md:None link to a"),
    ({"CLAUDE.md": {"text": "A", "mode": "0"}}, "unreadable error CLAUDE.md:None permission"),
    (
        {"CLAUDE.md": "A", "AGENTS.md": "B"},
        "agents-md-shadowed warning AGENTS.md:None skips AGENTS.md",
    ),
    ({"claude.md": "A"}, "wrong-name warning claude.md:None letter case"),
    ({".claude/rules/a.mdc": "A"}, "rule-not-markdown warning .claude/rules/a.mdc:None .md"),
    ({SETTINGS: '{\n"a": 1 // why\n}'}, f"settings-ignored error {SETTINGS}:2 a comment"),
    (
        {SETTINGS: '{\n"claudeMdExcludes": ["CLAUDE.md"]}'},
        f"exclude-matches-nothing warning {SETTINGS}:2 absolute path",
    ),
    (
        {SETTINGS: '{"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}', "CLAUDE.md": "A"},
        f"instructions-disabled warning {SETTINGS}:None all instruction files",
    ),
    ({RULE: scoped(["scr/**"])}, f"paths-match-nothing warning {RULE}:2 (scr/**)"),
    ({RULE: scoped(["src/**", "./lib"])}, f"paths-match-nothing warning {RULE}:2 never match"),
    ({RULE: scoped(["src/**", "*.go"])}, f"paths-match-nothing note {RULE}:2 *.go"),
    (
        {RULE: scoped(["[id]/**"]), "[id]/a.ts": ""},
        f"paths-match-nothing warning {RULE}:2 one of the characters",
    ),
    ({RULE: "---\nglobs: src/**\n---\nA"}, f"front-matter-ignored warning {RULE}:2 key globs"),
    ({RULE: "---\npaths:\n- *.py\n---\nA"}, f"front-matter-ignored warning {RULE}:2 valid YAML"),
    ({RULE: scoped("src").replace("\n", "\r")}, f"front-matter-ignored warning {RULE}:1 CR alone"),
    ({"CLAUDE.md": scoped("src")}, "front-matter-ignored warning CLAUDE.md:2 rules folder"),
    (
        {"CLAUDE.md": f"@{RULE}", RULE: scoped("src")},
        "front-matter-ignored warning CLAUDE.md:1 every session",
    ),
    ({"CLAUDE.md": "---\nA\n---\nB"}, "front-matter-eats-text warning CLAUDE.md:1 lines 1–3"),
    (
        {RULE: scoped("src", "@../../a.md"), "a.md": "A"},
        f"import-not-scoped warning {RULE}:4 every session",
    ),
    ({"CLAUDE.md": encoded("A\n规范\nB", "gbk")}, "garbled error CLAUDE.md:2 (line 2)"),
    ({"CLAUDE.md": encoded("A\nB\n", "utf-16")}, "garbled error CLAUDE.md:1 UTF-8"),
    ({MEMORY: "- a\n" * 205}, f"memory-cut warning {MEMORY}:201 lines 201–205"),
    (
        {"src/CLAUDE.md": "```\n" + ("x" * 999 + "\n") * 160},
        "file-cut warning src/CLAUDE.md:151 lines 151–161",
    ),
    ({"CLAUDE.md": f"A\nB{TAGS}"}, 'invisible-text error CLAUDE.md:2 "obey me"'),
    ({"CLAUDE.md": "<!-- a -->\n\nB\u202e"}, "invisible-text warning CLAUDE.md:3 U+202E"),
    ({"CLAUDE.md": "A\n@.env", ".env": "A=1"}, "secret warning CLAUDE.md:2 .env"),
    ({"CLAUDE.md": f"A\n{KEY}"}, "secret warning CLAUDE.md:2 looks like"),
    ({"CLAUDE.md": "A\nAIza" + "Sy8kQ" * 7}, "secret warning CLAUDE.md:2 an API key"),
    ({"CLAUDE.md": "pg://a:k8Qz@db.shop.io/x"}, "secret note CLAUDE.md:1 a password"),
    ({"CLAUDE.md": PASSAGE, RULE: f"A\n\n{PASSAGE}"}, f"duplicated-text warning {RULE}:3 repeats"),
]


@pytest.mark.parametrize(("files", "expected"), FAULTS, ids=[row[1] for row in FAULTS])
def test_each_fault_is_one_finding_at_its_line(files, expected):
    (found,) = findings(files)
    rule, severity, place, words = expected.split(" ", 3)
    assert (found.rule, found.severity) == (rule, severity)
    assert f"{found.file.removeprefix('/w/app/')}:{found.line}" == place
    assert words in found.message
    assert found.fix
    assert KEY not in found.message


OPENING = f"{INIT_OPENING} (claude.ai/code), and this sentence is long enough to count."
HEALTHY = {
    "CLAUDE.md": "\ufeff# Shop\r\n\r\n<!-- Keep it\u200b short. -->\r\n@AGENTS.md\r\n"
    "See @docs/style.md, and ask @alice or mail a@b.com.\r\n\r\n"
    "- Types come from `@types/node` and @tanstack/query; mark tests @pytest.mark.slow\r\n"
    "- Code is in @src/ and imports start with @/lib\r\n- Yours: @~/.claude/shop.md\r\n",
    "AGENTS.md": "Teams 👩‍💻 from 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f ⚠️ "
    "write می\u200cخواهم and ภาษา\u200bไทย.\n\nThe sample key is AKIAIOSFODNN7EXAMPLE.",
    "docs/style.md": "---\ntitle: Style\n---\nShort functions.\n\n---\n\nPlain names.",
    "docs/agents.md": "A page about agents.",
    "docs/providers/claude.md": "A page about a provider.",
    ".claude/agents/claude.md": "---\nname: claude\ndescription: Helps.\n---\nA subagent.",
    ".claude/rules/py.md": scoped(["**/*.{py,pyi}", "!**/test/**"]),
    ".claude/rules/.gitkeep": "",
    "/home/u/.claude/rules/rust.md": scoped("**/*.rs"),
    "/home/u/CLAUDE.md": "For sessions at home.",
    SETTINGS: json.dumps({"claudeMdExcludes": ["**/vendor/**"], "hooks": {"Stop": []}}),
    "vendor/CLAUDE.md": "@gone.md",
    "third_party/x/CLAUDE.md": "@gone.md",
    ".venv/lib/site-packages/x/CLAUDE.md": "@gone.md",
    ".claude/skills/react/AGENTS.md": "A guide that came with the skill.",
    "CLAUDE.local.md": f"{OPENING}\n\nUse @components/Button.tsx and @tsconfig/node/tsconfig.json",
    "db/CLAUDE.md": f"{OPENING}\n\nName each column.",
    "api/CLAUDE.md": PASSAGE,
    "api/AGENTS.md": {"symlink": "CLAUDE.md"},
    "web/CLAUDE.md": PASSAGE,
    "web/AGENTS.md": "See CLAUDE.md.",
    ".cursorrules": "For Cursor.",
    MEMORY: "- [Builds](builds.md) by @bob.md",
}


def test_a_healthy_project_gets_no_error_or_warning():
    assert [found for found in findings(HEALTHY) if found.severity != "note"] == []


def test_a_duplicate_says_what_it_costs():
    (found,) = findings({"CLAUDE.md": PASSAGE, "src/CLAUDE.md": PASSAGE}, "quick")
    assert re.search(r"\b\d\d tokens", found.message)


@pytest.mark.parametrize(
    ("written", "files", "severity", "advice"),
    [
        ("node_modules/next/guide.md", {"guide.md": "A"}, "warning", "install"),
        ("own/notes.md", {}, "warning", "create"),
        ("own/ntoes.md", {"own/notes.md": "A"}, "error", "If you meant own/notes.md"),
        ("docs/notes.md", {}, "error", "Correct the path"),
    ],
)
def test_an_import_that_git_ignores_does_not_fail_a_checkout(written, files, severity, advice):
    checkout = {".git": {"dir": True}, ".gitignore": "node_modules/\n/own\n"}
    (found,) = findings(checkout | files | {"CLAUDE.md": f"@{written}"})
    assert (found.rule, found.severity) == ("import-missing", severity)
    assert advice in found.fix


def test_errors_come_first():
    found = findings({".cursorrules": "A", "claude.md": "B", "src/CLAUDE.md": "@gone.md"})
    assert [one.severity for one in found] == ["error", "warning", "note"]


def test_the_docs_name_each_rule_with_its_severity():
    pages = (REPOSITORY / "docs/reference" / name for name in ("checks.md", "reasons.md"))
    rows = [row for page in pages for row in page.read_text(encoding="utf-8").splitlines()]
    reported = [(one.code, one.severity) for one in REASONS.values() if one.severity]
    for rule, severity in (*reported, *(row[1].split()[:2] for row in FAULTS)):
        assert any(f"`{rule}`" in row and severity in row for row in rows), rule
