import os
import subprocess
from itertools import chain

import pytest

from inspector.clients.claude_code.loader.load import load_project
from inspector.clients.claude_code.reasons import lost_text
from inspector.clients.claude_code.reasons.table import REASONS, advise
from inspector.clients.reasons import PathFormatter
from inspector.model.environment import Options
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from tests.support.loading import REFERENCE_CASES, inspect_case, inspect_files, read_case, write

TEXT_REASONS = [reason.code for reason in lost_text.REASONS]
NEEDS_NO_FIX = ("duplicate", "already-read")


def test_every_cause_of_the_reference_cases_is_a_sentence_with_a_fix():
    explained = set()
    for case in map(read_case, REFERENCE_CASES.glob("cases/*.json")):
        loaded = inspect_case(case, scan=False)
        for path, reason in case["expect"].get("skipped", {}).items():
            advice = advise(loaded.explain(path), loaded.load_result)
            assert advice.explanation.endswith(".")
            assert "None" not in advice.explanation + advice.fix
            assert bool(advice.fix) == (reason not in NEEDS_NO_FIX)
            explained.add(reason)
    assert explained == set(REASONS) - {*TEXT_REASONS, "older-version"}


@pytest.mark.parametrize("reason", TEXT_REASONS)
def test_lost_text_is_explained_with_its_file_and_lines(reason):
    advice = REASONS[reason].for_lines("/w/app/{a}.md", PathFormatter("/w/app", None), (3, 1200))
    assert "{a}.md" in advice.explanation
    assert "(lines 3–1,200)" in advice.explanation
    assert advice.fix


def test_a_command_and_a_folders_placeholder_are_no_near_misses():
    files = {".claude/commands/agents.md": "List them.", ".claude/rules/.gitkeep": ""}
    assert inspect_files(files).load_result.skipped == ()


def test_a_hidden_file_that_is_imported_already_only_waits():
    files = {"CLAUDE.md": "A", "api/CLAUDE.md": "@AGENTS.md", "api/AGENTS.md": "B"}
    loaded = inspect_files(files)
    advice = advise(loaded.explain("api/AGENTS.md"), loaded.load_result)
    assert advice.explanation.startswith("It is imported at api/CLAUDE.md:1")
    assert advice.snippet.endswith("@api/AGENTS.md >> /w/app/CLAUDE.md")


def test_the_fix_for_an_ending_that_is_not_read_names_the_new_import():
    loaded = inspect_files({"CLAUDE.md": "@docs/a.mdx", "docs/a.mdx": "A"})
    assert " @docs/a.md" in advise(loaded.explain("docs/a.mdx"), loaded.load_result).remedy


CHAIN = {"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 5)}
ODD = "it's $(touch ran) `touch ran`;"


@pytest.mark.skipif(os.name != "posix", reason="Windows has no sh to run the commands")
@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("CLAUDE.md.txt", {}),
        (".claude/CLAUDE.local.md", {}),
        (f".claude/rule/{ODD}.md", {}),
        (f".claude/rules/-{ODD}.mdc", {}),
        (".cursor/rules/style.mdc", {}),
        (".cursorrules", {"CLAUDE.md": "No line break at the end"}),
        ("GEMINI.md", {".claude/CLAUDE.md": "Rules."}),
        ("AGENTS.md", {"CLAUDE.md": "Rules."}),
        ("AGENTS.md", {".claude/CLAUDE.md": "Rules."}),
        ("src/AGENTS.md", {"CLAUDE.md": "Rules.", "src/a.py": ""}),
        ("lib/CLAUDE.md", {"AGENTS.md": "Rules."}),
        (f"规范 {ODD}.md", {}),
        ("pkg/__init__.md", {}),
        ("5.md", CHAIN),
    ],
)
def test_running_the_fix_gets_the_text_sent_and_loses_none(project, home, env, path, others):
    def inspect():
        loaded = load_project(str(project), env, Options(reads=(f"{project}/src/a.py",)))
        load_result = loaded.load_result
        return loaded, "\n".join(
            file.text for file in chain(load_result.start, load_result.after_reads)
        )

    write(project, others | {path: "Use tabs."})
    loaded, before = inspect()
    assert "Use tabs." not in before
    advice = advise(loaded.explain(path), loaded.load_result)
    subprocess.run(["sh", "-c", advice.snippet], cwd=home, check=True)
    after = inspect()[1]
    assert all(line in after for line in ("Use tabs.", *before.splitlines()))
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("@docs/style.md", "@style.md"),
        ("@Style.md", "@style.md"),
        ("@stlye.md", "@style.md"),
        ("@./style", "@style.md"),
        ("@style.md。", "@style.md"),
        ("@./two words.md", "@two\\ words.md"),
    ],
)
def test_an_import_that_names_nothing_is_corrected(written, meant):
    files = {"CLAUDE.md": "@docs/index.md", "docs/index.md": written}
    loaded = inspect_files(files | {"docs/style.md": "A.", "docs/two words.md": "B."})
    (failed,) = loaded.failed_imports()
    assert advise(failed, loaded.load_result).snippet == meant


def advice_on(path, files, **case):
    loaded = inspect_files(files, **case)
    return advise(loaded.explain(path), loaded.load_result)


def test_a_broken_bridge_to_agents_md_is_the_thing_to_fix():
    advice = advice_on("AGENTS.md", {"CLAUDE.md": "见 @AGENTS.md。", "AGENTS.md": "Text."})
    assert "because CLAUDE.md exists" in advice.explanation
    assert "followed directly by text" in advice.explanation
    assert advice.fix == "Put a space after the path: @AGENTS.md"


def test_an_agents_md_that_a_waiting_link_leads_to_waits_too():
    files = {"CLAUDE.md": "A.", "s/CLAUDE.md": {"symlink": "AGENTS.md"}, "s/AGENTS.md": "B."}
    assert inspect_files(files).explain("s/AGENTS.md").waiting
    assert advice_on("s/AGENTS.md", files).snippet is None


def test_no_move_is_offered_onto_a_file_that_exists():
    advice = advice_on("claude.md", {"CLAUDE.md": "One.", "claude.md": "Two."})
    assert advice.fix == "Move its text into CLAUDE.md, which exists already."


def test_no_command_is_offered_for_a_name_that_a_terminal_would_obey():
    path = ".claude/rules/a\x1b[2J.txt"
    assert advice_on(path, {path: "Text."}).snippet is None


def test_a_waiting_rule_names_a_file_that_would_load_it():
    files = {".claude/rules/a.md": "---\npaths: src/**\n---\nText.", "src/main.py": ""}
    assert '("src/**"), such as src/main.py' in advice_on(".claude/rules/a.md", files).explanation


def test_a_sent_file_says_how_it_came():
    file = SentFile(
        path="/a/b.md", kind="import", scope="user", text="", importer="/a/c.md", line=3
    )
    assert advise(file, LoadResult(cwd="/a")).explanation == (
        "It is sent at the start, as c.md:3 imports it."
    )


def test_a_reason_of_a_later_release_is_named():
    file = SkippedFile(path="/a/b.md", kind="rule", reason="from-the-future")
    assert "from-the-future" in advise(file, LoadResult(cwd="/a")).explanation
