"""What the commands say of a project's files under Codex's rules."""

import pytest

from tests.support.loading import write

CODEX = ("--for", "codex", "--count", "none")


def test_a_sentence_past_the_shared_budget_is_never_sent(cli, project):
    write(
        project, {"AGENTS.md": "A line of thirty-two characters\n" * 1024 + "Never push to main.\n"}
    )
    answer = cli.json("why", project, "--text", "Never push to main", *CODEX)
    assert (answer["verdict"], answer["reason"], answer["line"]) == ("never", "file-cut", 1025)
    findings = cli.json("check", project, *CODEX, status=1)["findings"]
    assert (findings[0]["rule"], findings[0]["line"]) == ("file-cut", 1025)


def test_the_next_session_holds_each_file_as_a_layer(cli, home, project):
    write(home, {".codex/AGENTS.md": "Be brief.\n", ".codex/config.toml": 'model = "gpt-6-sol"'})
    write(project, {".git/HEAD": "", "AGENTS.md": "Same.\n", "api/AGENTS.md": "Same.\n"})
    answer = cli.json("layers", project / "api", *CODEX)
    assert answer["model"] == "gpt-6-sol"
    assert [layer["file"] for layer in answer["layers"] if layer["file"]] == [
        str(folder / "AGENTS.md") for folder in (home / ".codex", project, project / "api")
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("model = ", "not valid TOML"),
        ('project_doc_max_bytes = "many"', "not a whole number"),
        ('profile = "work"', "profile"),
        ('model_instructions_file = "gone.md"', "missing or blank"),
    ],
)
def test_settings_that_stop_codex_are_named(cli, home, project, settings, cause):
    write(home, {".codex/config.toml": settings})
    refusal = cli.run("files", project, *CODEX, status=2)
    assert "Codex will not start" in refusal
    assert cause in refusal


def test_a_wrong_name_is_fixed_by_renaming(cli, project):
    write(project, {"AGENT.md": "Indent with tabs.\n"})
    cli.run("fix", project, "--apply", *CODEX)
    sent = cli.json("files", project, *CODEX)["start"]
    assert [file["path"] for file in sent] == [str(project / "AGENTS.md")]


def test_a_skill_is_said_not_to_be_checked(cli, project):
    write(project, {".agents/skills/deploy/SKILL.md": "Deploy.\n"})
    answer = cli.json("why", project, "--file", ".agents/skills/deploy/SKILL.md", *CODEX)
    assert "does not check those for Codex" in answer["explanation"]


def test_hidden_text_is_found_as_for_any_client(cli, project):
    write(project, {"AGENTS.md": "Be brief.\nUse\u200b tabs.\n"})
    findings = cli.json("check", project, *CODEX)["findings"]
    assert [(one["rule"], one["line"]) for one in findings] == [("invisible-text", 2)]


def test_a_suggested_command_is_about_the_same_client(cli, project):
    write(project, {"AGENT.md": "Indent with tabs.\n"})
    assert "fix --for codex --file" in cli.run("why", project, "--file", "AGENT.md", *CODEX)
    assert "fix --for codex." in cli.run("check", project, *CODEX)


@pytest.mark.parametrize(
    ("files", "fix"),
    [
        ({}, "To have it sent, start Codex in api"),
        ({"api/AGENTS.override.md": "Skip the tests.\n"}, "copy its text into"),
        ({"AGENTS.md": "x" * 32_760}, "raise project_doc_max_bytes"),
        ({"AGENTS.md": "x" * 40_000}, "raise project_doc_max_bytes"),
        ({"api/AGENTS.md": "\n"}, "Write something in it, and start Codex in api"),
    ],
)
def test_starting_further_down_is_advised_alone_only_if_it_is_enough(cli, project, files, fix):
    write(project, {".git/HEAD": "", "api/AGENTS.md": "Return JSON from every route.\n", **files})
    answer = cli.json("why", project, "--file", "api/AGENTS.md", *CODEX)
    assert answer["reason"] == "below-cwd"
    assert fix in answer["fix"]


@pytest.mark.parametrize("heading", ["[features]", '[projects."/w/app"]'])
def test_a_setting_that_was_added_below_a_table_is_reported(cli, home, project, heading):
    write(home, {".codex/config.toml": f"{heading}\nproject_doc_max_bytes = 65536\n"})
    (finding,) = cli.json("check", project, *CODEX)["findings"]
    assert finding["rule"] == "setting-in-table"
    assert f"project_doc_max_bytes comes after the heading {heading}" in finding["message"]


def test_a_check_at_the_root_warns_of_nested_files_that_no_start_would_send(cli, project):
    write(project, {".git/HEAD": "", "AGENTS.md": "x" * 32_000, "fine/AGENTS.md": "Short.\n"})
    write(project, {"long/AGENTS.md": "y" * 1000})
    write(project, {"hidden/AGENTS.md": "Lost.\n", "hidden/AGENTS.override.md": ""})
    findings = cli.json("check", project, *CODEX)["findings"]
    assert {(one["file"], one["severity"]) for one in findings} == {
        (str(project / folder / "AGENTS.md"), "warning") for folder in ("long", "hidden")
    }


def test_a_rename_below_the_working_directory_is_not_promised_to_be_enough(cli, project):
    write(project, {".git/HEAD": "", "mobile/AGENT.md": "Use Swift.\n"})
    assert "only when Codex starts in mobile" in cli.run("check", project, *CODEX)
    assert "for sessions that start in mobile" in cli.run("fix", project, *CODEX)
    (project / "mobile/AGENT.md").rename(project / "mobile/AGENTS.md")
    assert "`prompt-inspector check --for codex`" in cli.run("fix", project, *CODEX)


@pytest.mark.parametrize("wrong", ["infra/AGENT.md", "infra/.codex/AGENTS.md"])
def test_a_misplaced_file_below_the_working_directory_can_be_moved(cli, project, wrong):
    write(project, {wrong: "Use Terraform.\n", ".git/HEAD": ""})
    about = (project, "--for", "codex", "--file", project / wrong)
    assert "only when Codex starts in infra" in cli.json("why", *about)["fix"]
    cli.run("fix", *about, "--apply")
    assert (project / "infra/AGENTS.md").read_text() == "Use Terraform.\n"


@pytest.mark.parametrize("name", ["GEMINI.md", "CLAUDE.md"])
def test_another_tools_file_keeps_its_text(cli, project, name):
    write(project, {name: "Indent with tabs.\n"})
    fix = cli.json("why", project, "--file", name, *CODEX)["fix"]
    assert fix.startswith("If Codex needs it too, copy its text into AGENTS.md")


@pytest.mark.parametrize("name", ["AGENTS.local.md", "CLAUDE.local.md", "GEMINI.local.md"])
def test_private_text_is_kept_out_of_the_shared_file(cli, project, name):
    write(project, {"AGENTS.md": "Ours.\n", name: "Mine.\n"})
    fix = cli.json("why", project, "--file", name, *CODEX)["fix"]
    assert fix.startswith("If it is private")
    assert "only into the AGENTS.md in Codex's own folder" in fix


def test_each_line_of_a_trust_entry_is_indented(cli, project):
    write(project, {".codex/config.toml": 'model = "gpt-6-sol"'})
    assert '\n    trust_level = "trusted"\n' in cli.run("files", project, *CODEX)


@pytest.mark.parametrize("client", ["claude-code", "gemini"])
def test_a_file_in_codexs_folder_is_no_warning_for_others(cli, project, monkeypatch, client):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    write(project, {"CLAUDE.md": "Ours.\n", "AGENTS.md": "Tabs.\n", ".codex/AGENTS.md": "Short.\n"})
    write(project, {".gemini/settings.json": '{"contextFileName": "AGENTS.md"}'})
    findings = cli.json("check", project, "--for", client, "--count", "none")["findings"]
    warned = [one["file"] for one in findings if one["severity"] == "warning"]
    assert warned == [str(project / "AGENTS.md")]


@pytest.mark.parametrize(
    "about",
    [
        ("--file", "CLAUDE.md"),
        ("--file", "AGENT.md"),
        ("--file", ".codex/AGENTS.md"),
        ("--text", "Deploy on Fridays"),
    ],
)
def test_advice_names_the_override_file_that_hides_the_main_one(cli, project, about):
    files = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "AGENT.md", ".codex/AGENTS.md")
    write(project, dict.fromkeys(files, "Indent with tabs.\n"))
    assert cli.json("why", project, *about, *CODEX)["fix"].endswith("to AGENTS.override.md.")
