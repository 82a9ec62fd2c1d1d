"""Files as people really save them, and hostile ones, give a finding and never a crash."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.extensions import support
from inspector.clients.claude_code.extensions.header import read_header
from inspector.clients.reasons import PathFormatter
from tests.support.extensions import hook_settings, markdown, predict_files

SETTINGS, SKILL = ".claude/settings.json", ".claude/skills/ship/SKILL.md"
KEYS = st.sampled_from(
    [
        *("hooks", "PreToolUse", "Stop", "matcher", "type", "command", "if", "timeout", "name"),
        *("mcpServers", "enabledPlugins", "extraKnownMarketplaces", "source", "path", "skills"),
        *("plugins", "projects", "skillUsage", "outputStyle", "skillListingBudgetFraction"),
    ]
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | KEYS | st.text(max_size=6)
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
)


def only(files, *calls):
    (extension,) = predict_files(files, *calls).extensions.items
    return extension


def rules(files):
    return [finding.rule for finding in predict_files(files).checks().findings()]


@given(st.dictionaries(KEYS, JSON), st.booleans())
def test_any_json_in_any_file_is_explained(data, as_hooks):
    text = json.dumps({"hooks": data} if as_hooks else data)
    names = (SETTINGS, ".mcp.json", "/home/u/.claude.json", "kit/.claude-plugin/plugin.json")
    names += ("kit/hooks/hooks.json", "/home/u/.claude/plugins/known_marketplaces.json")
    files = dict.fromkeys(names, text) | {SKILL: markdown(hooks=json.dumps(data))}
    loaded = predict_files(files, "Bash(ls)", "Skill(ship)", args=["--plugin-dir", "kit"])
    for extension in loaded.extensions.items:
        assert support.advise(extension, PathFormatter("/w/app", "/home/u")).explanation
    assert all(finding.message for finding in loaded.checks().findings())


@given(st.text("-\n: #'\"[]{}*&|ab\r", max_size=40))
def test_any_front_matter_gives_fields_or_a_fault(text):
    header = read_header("/a.md", f"---\ndescription: {text}\n---\nBody.".encode())
    assert not (header.fields and header.fault)


@pytest.mark.parametrize(
    "matcher", ["(a|a)+$", "(.*.*)*!x", "((a{999}){999}){999}", "(" * 3000, "a" * 100_000 + "."]
)
def test_a_hostile_matcher_gives_an_answer(matcher):
    hook = only({SETTINGS: hook_settings("PreToolUse", matcher=matcher)}, f"mcp__{'a' * 60}__b")
    assert hook.reason in ("matcher-invalid", "matcher-no-match")


def test_aliases_that_multiply_are_not_expanded():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(30))
    assert only({SKILL: f"---\na0: &a0 [x]\n{levels}description: Ship.\n---\n"}).state == "listed"


@pytest.mark.parametrize(
    "text",
    [
        hook_settings("Stop", "notify")[:-3],
        "// Our hooks\n" + hook_settings("Stop", "notify"),
        hook_settings("Stop", "notify").replace("}]}]", "},]},]"),
    ],
)
def test_the_hooks_of_broken_json_are_still_named(text):
    hook = only({SETTINGS: text})
    assert (hook.name, hook.command, hook.reason) == ("Stop", "notify", "settings-invalid")
    assert rules({SETTINGS: text}) == ["settings-ignored"]


def test_a_broken_list_of_servers_is_one_finding():
    assert rules({".mcp.json": '{"mcpServers": {"a": {}, "b": {},}}'}) == ["settings-invalid"]


def test_a_bom_and_windows_line_ends_change_nothing():
    files = {
        SKILL: markdown(description="Ship it.", paths="src/**"),
        SETTINGS: hook_settings("Stop"),
    }
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    clean, windows = (predict_files(one, "Read(src/a.py)").extensions for one in (files, saved))
    assert windows.items == clean.items
    assert [one.state for one in clean.items] == ["on-demand", "fires"]


def test_a_folder_that_links_to_itself_is_walked_once():
    files = {".claude/commands/go.md": "Go.", ".claude/commands/again": {"symlink": "."}}
    assert only(files).name == "go"


@pytest.mark.parametrize(
    "command",
    [
        "npx prettier --write .",
        "jq -r .tool_input.file_path | xargs black",
        "cd web && ./lint.sh",
        "./missing.sh || true",
        "python3 -m tools.check",
        'bash -c "./a.sh"',
        "$TOOLS/check.sh",
        "[ -x ./a.sh ] && ./a.sh",
        "MODE=a/b make",
        "echo 'unclosed",
    ],
)
def test_a_command_that_may_work_is_no_finding(command):
    assert rules({SETTINGS: hook_settings("Stop", command)}) == []


def test_a_healthy_project_has_no_findings():
    files = {
        SKILL: markdown(name="ship", description="Ship it.", allowed__tools="Bash(git *)"),
        ".claude/skills/ship/reference.md": "More.",
        ".claude/skills/ship/examples/demo/SKILL.md": markdown(description="A template."),
        ".claude/skills/README.md": "Our skills.",
        ".claude/skills/shared/helper.py": "",
        ".claude/commands/go.md": "Go on.",
        ".claude/agents/README.md": "Our subagents.",
        ".claude/agents/critic.md": markdown(name="critic", description="Judge.", skills="[ship]"),
        ".claude/output-styles/terse.md": "Be terse.",
        "/home/u/.claude/agents/critic.md": markdown(name="critic", description="Mine."),
        "web/.claude/commands/build.md": "Build.",
        "web/.claude/settings.json": hook_settings("Stop"),
        "skills/published/SKILL.md": markdown(description="For other projects."),
        SETTINGS: hook_settings("PostToolUse", "npx prettier", "Edit|MultiEdit|Write"),
    }
    assert rules(files) == []


def test_what_may_be_a_note_is_no_error_and_is_never_moved_unasked():
    notes = (".claude/skills/STYLE.md", ".claude/commands/todo.txt", ".claude/agents/shared/a.md")
    findings = predict_files(dict.fromkeys(notes, "Some notes.")).checks().findings()
    assert [finding.severity for finding in findings] == ["note"] * 3
    assert not any(fix.safe for finding in findings for fix in finding.fixes)


def test_a_sample_project_is_not_checked_but_a_package_is():
    flat = ".claude/skills/flat.md"
    assert rules({f"tests/fixtures/app/{flat}": markdown(description="A.")}) == []
    assert rules({f"web/{flat}": markdown(description="A.")}) == ["wrong-location"]


def test_a_hook_that_cannot_start_is_still_tried_on_its_call():
    hook = only({SETTINGS: hook_settings("PreToolUse", "./gone.sh", "Bash")}, "Read(a)", "Bash(ls)")
    assert (hook.state, hook.reason, hook.trigger) == ("never", "script-missing", "Bash(ls)")


def test_a_supposed_read_loads_instruction_files_too():
    loaded = predict_files({"api/CLAUDE.md": "Use JSON.", "api/a.py": ""}, "Read(api/a.py)")
    assert [file.path for file in loaded.load_result.after_reads] == ["/w/app/api/CLAUDE.md"]


def test_a_comment_among_the_events_is_no_hook():
    assert predict_files({SETTINGS: '{"hooks": {"_comment": "Ours."}}'}).extensions.items == ()


@pytest.mark.parametrize(
    ("path", "text", "entry"),
    [
        (SKILL, markdown(name="go", description="A <b>."), "- ship (go): A &lt;b&gt;."),
        (SKILL, markdown(name="Ship It", description="A."), "- ship: A."),
        (".claude/commands/go.md", "", "- go: Custom command"),
        (
            ".claude/agents/a.md",
            markdown(name="a", description="A.", tools="Read Bash(git add, commit)"),
            "- a: A. (Tools: Read, Bash(git add, commit))",
        ),
    ],
)
def test_an_entry_is_written_as_claude_code_writes_it(path, text, entry):
    assert only({path: text}).entry == entry


@pytest.mark.parametrize(
    ("tools", "severity"),
    [
        *((one, "error") for one in ("read, bash", "READ", "read_file", '["edit"]', "All tools")),
        ("Read, bash", "warning"),
        *((one, None) for one in ("Read, Bash(git *)", "[]", '"*"', "mcp__db__query", "Monitor")),
    ],
)
def test_a_subagent_with_tools_that_do_not_exist_is_reported(tools, severity):
    files = {".claude/agents/a.md": markdown(name="a", description="Tests.", tools=tools)}
    found = [(one.rule, one.severity) for one in predict_files(files).checks().findings()]
    assert found == ([("unknown-tools", severity)] if severity else [])


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("'$CLAUDE_PROJECT_DIR'/a.sh", ["script-cannot-start"]),
        ("python3 '$HOME/a.py'", ["script-cannot-start"]),
        ("bash -c '$CLAUDE_PROJECT_DIR/a.sh'", []),
        ("echo '$HOME'", []),
    ],
)
def test_a_variable_in_single_quotes_is_not_filled_in(command, found):
    assert rules({SETTINGS: hook_settings("Stop", command)}) == found


SCRIPTS = {
    "ok.sh": {"text": "#!/bin/sh\ntrue\n", "mode": "755"},
    "bare.py": {"text": "import sys\n", "mode": "755"},
    "bom.py": {"text": "\ufeff#!/usr/bin/env python3\nimport sys\n", "mode": "755"},
    "crlf.sh": "if true; then\r\n  true\r\nfi\r\n",
    "short.sh": "echo hello\r\n",
}


@pytest.mark.parametrize(
    ("command", "variant"),
    [
        ("$CLAUDE_PROJECT_ROOT/ok.sh", "unset-variable"),
        ('bash "${workspaceFolder}/ok.sh"', "unset-variable"),
        ('"~/ok.sh"', "quoted-tilde"),
        ('cd "$CLAUDE_PROJECT_DIR" && ./gone.sh', ""),
        ("bash crlf.sh", "crlf-syntax"),
        ("./bare.py", "no-interpreter"),
        ("./bom.py", "bom"),
        ("timeout 5 ./gone.sh", ""),
        ("LEVEL=1 bash gone.sh", ""),
        ("python3 -u gone.py", ""),
        ("bash -eu gone.sh", ""),
        ("uv run --script gone.py", ""),
        ("jq -r '.a | .b' 2>&1 | ./gone.sh", ""),
        ("cat | tee a.log | ./bare.py", "no-interpreter"),
        ("%CLAUDE_PROJECT_DIR%/ok.sh", "percent-variable"),
        (r".claude\hooks\a.sh", "backslashes"),
        (r'node "$CLAUDE_PROJECT_DIR\hooks\a.js"', "backslashes"),
        ("python3 -u bare.py", None),
        ("python3 -u -m json.tool", None),
        ("node -e process.exit", None),
        ("bash -lc gone.sh", None),
        ("jq . | ./ok.sh", None),
        ("cd tools; jq . | ./gone.sh", None),
        ("cd tools\njq . | ./gone.sh", None),
        ("tr '|' ./gone.sh", None),
        (r"grep -q a\.b\.c", None),
        ("date +%F%T", None),
        ("LEVEL=1 timeout 5s ./ok.sh", None),
        ("file=$(cat ./gone.txt); echo $file", None),
        ("log=out/a.log; ./ok.sh", None),
        ("python3 bom.py", None),
        ('cd "$CLAUDE_PROJECT_DIR" && ./ok.sh', None),
        ("${CLAUDE_PROJECT_ROOT:-.}/ok.sh", None),
        ("$PROJECT_ROOT/ok.sh", None),
        ("python3 bare.py", None),
        ("bash short.sh", None),
    ],
)
def test_a_script_that_the_shell_cannot_run_does_not_fire(command, variant):
    hook = only(SCRIPTS | {SETTINGS: hook_settings("Stop", command)})
    assert (hook.cause and hook.cause.variant) == variant
    assert hook.state == ("fires" if variant is None else "never")


@pytest.mark.parametrize("mark", [">", "|", ">-"])
def test_a_value_that_is_forgiven_alone_is_blamed_beside_a_block_of_text(mark):
    text = f"---\nname: a\ndescription: {mark}\n  Ships.\nargument-hint: [name] [env]\n---\nBody."
    fault = read_header("/a.md", text.encode()).fault
    assert (fault.variant, fault.detail, fault.line) == ("value", "argument-hint", 5)
    (edit,) = fault.edits
    fields = read_header("/a.md", text.replace(edit.old, edit.new).encode()).fields
    assert (fields["description"].strip(), fields["argument-hint"]) == ("Ships.", "[name] [env]")


def test_a_variable_that_the_user_sets_is_no_mistake():
    files = {SETTINGS: hook_settings("Stop", "$CLAUDE_PROJECT_ROOT/ok.sh")}
    (hook,) = predict_files(files, env={"CLAUDE_PROJECT_ROOT": "/w/app"}).extensions.items
    assert hook.state == "fires"


@pytest.mark.parametrize(
    ("event", "matcher", "instead"),
    [
        ("SessionStart", "start", "startup"),
        ("SessionStart", "Startup|Resume", "startup|resume"),
        ("SessionStart", "resume", None),
        ("SessionStart", "fork", None),
        ("SessionStart", "^res", None),
        ("PreToolUse", "Shell", "Bash"),
    ],
)
def test_a_near_miss_of_a_matcher_is_corrected(event, matcher, instead):
    files = {SETTINGS: hook_settings(event, matcher=matcher)}
    assert only(files).cause.instead == instead
    assert rules(files) == ["matcher-no-match"] * bool(instead)


@pytest.mark.parametrize(
    ("settings", "command", "severity"),
    [
        (SETTINGS, "cat docs/gone.md", "warning"),
        (SETTINGS, 'cat "$CLAUDE_PROJECT_DIR/TODO"', "warning"),
        (SETTINGS, "cat short.sh", None),
        (SETTINGS, "cat gone.md 2>/dev/null", None),
        (SETTINGS, "cat docs/*.md", None),
        (SETTINGS, "cat -", None),
        (SETTINGS, "~/bin/notify.sh", "warning"),
        (SETTINGS, "python3 /opt/team/guard.py", "warning"),
        (SETTINGS, "/ok.sh", "error"),
        ("/home/u/.claude/settings.json", "~/bin/notify.sh", "error"),
    ],
)
def test_a_missing_file_is_an_error_only_if_it_must_be_there(settings, command, severity):
    files = SCRIPTS | {settings: hook_settings("UserPromptSubmit", command)}
    found = [(one.rule, one.severity) for one in predict_files(files).checks().findings()]
    assert found == ([("script-missing", severity)] if severity else [])


def test_a_hook_for_a_removed_tool_does_not_wait():
    hook = only({SETTINGS: hook_settings("PostToolUse", "true", "MultiEdit")})
    assert (hook.state, hook.cause.instead) == ("never", "Edit")


@pytest.mark.parametrize(
    ("path", "severity"), [(SKILL, "warning"), (".claude/agents/ship.md", "error")]
)
def test_a_description_that_is_a_list_is_not_called_absent(path, severity):
    files = {path: markdown(name="ship", description="[TODO say when]")}
    (finding,) = predict_files(files).checks().findings()
    assert (finding.severity, "as a list" in finding.message) == (severity, True)


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ('prettier --write "$CLAUDE_FILE_PATHS"', ["variable-unset"]),
        ("echo ${CLAUDE_TOOL_INPUT_FILE_PATH} | grep py", ["variable-unset"]),
        ('prettier --write "${CLAUDE_FILE_PATHS:-.}"', []),
        ('TOOL_INPUT=$(cat); echo "$TOOL_INPUT"', []),
        ('read TOOL_INPUT; echo "$TOOL_INPUT"', []),
    ],
)
def test_a_tool_call_is_not_passed_in_variables(command, found):
    files = {SETTINGS: hook_settings("PostToolUse", command)}
    assert (rules(files), only(files, "Edit(a.py)").state) == (found, "fires")


@pytest.mark.parametrize(
    ("condition", "found"),
    [("Edit(*.{py,pyi})", ["if-no-match"]), ("Edit({{name}}/*.py)", []), ("Bash(rm {a,b})", [])],
)
def test_a_condition_does_not_expand_braces(condition, found):
    assert rules({SETTINGS: hook_settings("PostToolUse", **{"if": condition})}) == found


@pytest.mark.parametrize(
    ("command", "is_named"),
    [
        ('cat | "$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh', True),
        ("$(git rev-parse --show-toplevel)/.claude/hooks/a.sh", True),
        ("${CLAUDE_PROJECT_DIR:-.}/.claude/hooks/a.sh", True),
        ("bash -c '.claude/hooks/a.sh --fast'", True),
        ('cat | "$HOME"/.claude/hooks/a.sh', False),
        ("cat | .claude/hooks/a.sh.old", False),
    ],
)
def test_a_script_belongs_to_the_hook_that_names_it_anywhere(command, is_named):
    files = {SETTINGS: hook_settings("Stop", command), ".claude/hooks/a.sh": SCRIPTS["ok.sh"]}
    hooks = predict_files(files).extensions.at("/w/app/.claude/hooks/a.sh")
    assert [one.command for one in hooks] == [command] * is_named


def test_a_fix_that_hides_a_skill_from_claude_says_so():
    skill = only({SKILL: markdown(description="Ships.", disable_model_invocation="true")})
    (fix,) = support.advise(skill, PathFormatter("/w/app", "/home/u")).fixes
    assert "Claude is not told of it" in fix.consequence
