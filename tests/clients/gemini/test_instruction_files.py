"""What the commands say of a project's files under Gemini CLI's rules."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients import client_by_id
from tests.support.loading import write
from tests.support.other_clients import load_case

GEMINI = ("--for", "gemini", "--count", "quick")
TRUSTED = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}


@pytest.fixture(autouse=True)
def trusted(home, project):
    write(home, {".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"})})


def test_an_import_counts_once_though_it_lies_inside_its_importer(cli, project):
    write(project, {"GEMINI.md": "@./a.md\n", "a.md": "Name things plainly. " * 50})
    top, imported = cli.json("files", project, *GEMINI)["start"]
    assert 0 < imported["tokens"] < top["tokens"]
    assert f"2 files, {top['tokens']} tokens" in cli.run("files", project, *GEMINI)


@pytest.mark.parametrize(
    ("text", "rule", "fixed"),
    [
        ("Document each @param here.\n", "import-missing", "Document each `@param` here.\n"),
        ("See @a.md.\n", "import-trailing-text", "See @a.md .\n"),
    ],
)
def test_a_word_that_becomes_an_error_is_found_and_fixed(cli, project, text, rule, fixed):
    write(project, {"GEMINI.md": text, "a.md": "Hello.\n"})
    assert [one["rule"] for one in cli.json("check", project, *GEMINI, status=1)["findings"]] == [
        rule
    ]
    (fix,) = cli.json("fix", project, *GEMINI)["fixes"]
    cli.run("fix", project, "--only", fix["id"], "--apply", *GEMINI)
    assert (project / "GEMINI.md").read_text() == fixed


@pytest.mark.parametrize("settings", ['{"context": {},}', "\ufeff{}"])
def test_settings_that_stop_gemini_are_named(cli, project, settings):
    write(project, {".gemini/settings.json": settings})
    assert "Gemini CLI will not start" in cli.run("files", project, *GEMINI, status=2)


def test_imports_that_multiply_are_refused(cli, project):
    write(
        project, {f"{n}x.md": f"@./{n + 1}x.md " * 40 for n in range(5)} | {"GEMINI.md": "@./0x.md"}
    )
    assert "add up to more than" in cli.run("files", project, *GEMINI, status=2)


WORDS = st.lists(
    st.sampled_from(["@a.md", "@b.md", "@gone.md", "`", "text", "\n", "@"]), max_size=6
)


@given(WORDS, WORDS, WORDS)
def test_a_files_own_text_can_be_told_from_what_is_sent(top, first, second):
    texts = {"GEMINI.md": ["Top.", *top], "a.md": first, "b.md": second}
    files = {f"/w/app/{name}": " ".join(words) for name, words in texts.items()}
    sent = load_case("gemini", {"files": files, "env": TRUSTED}).load_result.start[0]
    own = client_by_id("gemini").comparable(sent.text, "instructions")
    assert own == files["/w/app/GEMINI.md"].strip()


def test_a_fix_counts_an_import_once_and_names_the_agent_that_pays(cli, project):
    shared = "Name things plainly. " * 500 + "Use @acme/ui here.\n"
    write(project, {"AGENTS.md": shared, "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "Be brief.\n"})
    command = "fix", project, "--only", "share:import:AGENTS.md", "--count", "quick"
    before = cli.json("files", project, *GEMINI)["start"][0]["tokens"]
    (for_claude,) = cli.json(*command)["fixes"]
    (for_gemini,) = cli.json(*command, "--for", "gemini", "--apply")["fixes"]
    added = cli.json("files", project, *GEMINI)["start"][0]["tokens"] - before
    assert (for_gemini["token_delta"], for_claude["token_delta"]) == (added, None)
    assert for_claude["consequences"] == [
        f"It adds {added:,} tokens in each request of Gemini CLI.",
        "Gemini CLI would then find no file for 1 import: @acme/ui",
    ]


def test_a_setting_is_blamed_only_for_files_that_it_would_bring_in(cli, home, project):
    write(home, {"AGENTS.md": "Mine.\n", ".codex/AGENTS.md": "Mine.\n", ".gemini/AGENTS.md": "Hi."})
    write(project, {"AGENTS.md": "Ours.\n", "api/AGENTS.md": "JSON.\n", ".gemini/AGENTS.md": "No."})
    write(project, {".gemini/settings.json": '{"contextFileName": "AGENTS.md"}'})
    skipped = cli.json("files", project, *GEMINI)["skipped"]
    blamed = {one["path"] for one in skipped if one["reason"] == "setting-ignored"}
    write(project, {".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'})
    cured = cli.json("files", project, *GEMINI)
    waiting = [one for one in cured["skipped"] if one["waiting"]]
    assert blamed == {one["path"] for one in (*cured["start"], *waiting)}
    assert len(blamed) == 3


def test_a_check_in_an_untrusted_folder_says_what_it_left_out(cli, home, project, monkeypatch):
    write(home, {".gemini/trustedFolders.json": "{}"})
    write(project, {"GEMINI.md": "@./gone.md\n"})
    assert (
        "imports were not checked" in cli.json("check", project, *GEMINI)["findings"][0]["message"]
    )
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    assert cli.json("check", project, *GEMINI, status=1)["findings"][0]["rule"] == "import-missing"


def test_a_file_in_an_ignored_folder_waits_for_a_listing(cli, project):
    write(project, {".geminiignore": "infra/\n", "infra/GEMINI.md": "Plan.\n", "infra/a.tf": ""})
    why = "why", project, "--file", project / "infra/GEMINI.md", *GEMINI
    assert "GEMINI.md: In an ignored folder" in cli.run(*why)
    assert cli.json(*why, "--read", project / "infra/a.tf")["verdict"] == "waiting"
    assert cli.json(*why, "--read", project / "infra")["verdict"] == "sent"


@pytest.mark.parametrize("text", ["@~/notes.md", "(@../notes.md)", "See @../notes.md, too."])
def test_a_file_outside_the_project_has_to_be_copied(cli, home, project, text):
    write(home, {"notes.md": "Mine.\n"})
    write(project.parent, {"notes.md": "Ours.\n"})
    write(project, {".git/HEAD": "", "GEMINI.md": text})
    skipped = cli.json("files", project, *GEMINI)["skipped"]
    assert skipped
    assert all(one["fix"].startswith("Copy the file into") for one in skipped)


def test_each_broken_import_on_a_line_is_listed_once(cli, project):
    write(project, {"GEMINI.md": "Read @a.md, then @gone.md\n", "a.md": "Hello.\n"})
    reasons = ["import-missing", "import-trailing-text"]
    assert (
        sorted(one["reason"] for one in cli.json("files", project, *GEMINI)["skipped"]) == reasons
    )
    findings = cli.json("check", project, *GEMINI, status=1)["findings"]
    assert sorted(one["rule"] for one in findings) == reasons


def test_an_import_in_the_wrong_letter_case_is_corrected(cli, project):
    write(project, {"GEMINI.md": "@Docs/Deploy.md\n", "docs/deploy.md": "Never on Friday.\n"})
    if (project / "Docs").exists():
        pytest.skip("This file system ignores letter case.")
    assert "differs in letter case" in cli.run("check", project, *GEMINI, status=1)
    (fix,) = cli.json("fix", project, *GEMINI)["fixes"]
    cli.run("fix", project, "--only", fix["id"], "--apply", *GEMINI)
    assert (project / "GEMINI.md").read_text() == "@./docs/deploy.md\n"


def test_punctuation_after_the_path_of_any_file_is_named_as_the_cause(cli, project):
    write(project, {"GEMINI.md": "See @package.json, please.\n", "package.json": "{}\n"})
    (finding,) = cli.json("check", project, *GEMINI, status=1)["findings"]
    assert "put a space after @package.json;" in finding["fix"]
    (fix,) = cli.json("fix", project, *GEMINI)["fixes"]
    assert not fix["safe"]
    cli.run("fix", project, *GEMINI, "--only", fix["id"], "--apply")
    assert (project / "GEMINI.md").read_text() == "See @package.json , please.\n"


def test_private_text_is_kept_out_of_the_shared_file(cli, project):
    write(project, {"GEMINI.md": "Ours.\n", "GEMINI.local.md": "Mine.\n"})
    fix = cli.json("why", project, "--file", "GEMINI.local.md", *GEMINI)["fix"]
    assert "only into the GEMINI.md in Gemini CLI's own folder" in fix


@pytest.mark.parametrize("name", ["AGENTS.md", "docs/RULES.md"])
def test_a_corrected_setting_is_not_said_to_send_a_nested_file(cli, project, name):
    write(project, {name: "Ours.\n", f"api/{name}": "JSON.\n"})
    write(project, {".gemini/settings.json": json.dumps({"contextFileName": name})})
    top, nested = (
        cli.json("why", project, "--file", path, *GEMINI)["fix"] for path in (name, f"api/{name}")
    )
    assert top == "Use the key fileName, inside the object context."
    assert nested == f"{top} Even then, it loads only once Gemini reads something in api."
