import json

from tests.support.loading import write


def test_a_project_without_faults_passes(cli, project):
    write(project, {"CLAUDE.md": "Use tabs."})
    assert cli.run("check", project) == "No problems found.\n"


def test_an_error_fails_with_file_line_and_fix(cli, project, monkeypatch):
    write(project, {"CLAUDE.md": "Hello.\n@docs/stlye.md", "docs/style.md": "Tabs."})
    monkeypatch.chdir(project)
    place, _, fix, _, summary, hint = cli.run("check", status=1).splitlines()
    assert place == "CLAUDE.md:2: error [import-missing]"
    assert fix.endswith("@docs/style.md")
    assert summary == "1 error"
    assert "prompt-inspector fix" in hint
    (finding,) = cli.json("check", status=1)["findings"]
    assert list(finding) == ["rule", "severity", "file", "line", "message", "fix"]
    assert finding["file"] == str(project / "CLAUDE.md")


def test_the_demo_has_faults_to_show(cli):
    assert "[import-missing]" in cli.run("check", "--demo", "--count", "none", status=1)


def test_a_warning_fails_only_if_strict_and_not_ignored(cli, project):
    write(project, {"CLAUDE.md.txt": "Use tabs."})
    assert "1 warning" in cli.run("check", project)
    cli.run("check", project, "--strict", status=1)
    assert cli.json("check", project, "--strict", "--ignore", "wrong-name") == {"findings": []}


def test_sarif_names_files_from_the_current_folder(cli, project, monkeypatch):
    write(project, {"my docs/CLAUDE.md": "@gone.md"})
    monkeypatch.chdir(project)
    (run,) = json.loads(cli.run("check", "--sarif", status=1))["runs"]
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "my%20docs/CLAUDE.md"
    assert "not both" in cli.run("check", "--sarif", "--json", status=2)


def test_sarif_names_files_from_the_repositorys_root(cli, project, monkeypatch):
    write(project, {".git/HEAD": "", "api/CLAUDE.md": "@gone.md"})
    monkeypatch.chdir(project / "api")
    (run,) = json.loads(cli.run("check", "--sarif", status=1))["runs"]
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "api/CLAUDE.md"


def test_a_tilde_in_a_path_is_the_home_folder(cli, home):
    write(home, {"shop/CLAUDE.md": "@gone.md"})
    assert cli.json("check", "~/shop", status=1)["findings"][0]["rule"] == "import-missing"


def test_a_registry_and_a_request_get_their_own_checks(cli, project):
    block = {"type": "text", "text": "Hi.", "cache_control": {"type": "ephemeral"}}
    request = {"model": "claude-sonnet-4-5", "messages": [{"role": "user", "content": [block] * 5}]}
    section = '[[section]]\nname = "now"\ntext = "a"\nchanges = "turn"\nbreakpoint = true\n'
    write(project, {"a.json": json.dumps(request), "a.toml": section})
    for name, rule in (
        ("a.json", "too-many-breakpoints"),
        ("a.toml", "volatile-before-breakpoint"),
    ):
        findings = cli.json("check", project / name, "--count", "none", status=1)["findings"]
        assert findings[0]["rule"] == rule


def test_a_projects_own_registry_is_checked_with_it(cli, project):
    def places():
        findings = cli.json("check", project, "--count", "none", status=1)["findings"]
        return [(one["rule"], one["line"]) for one in findings]

    clock = '[[section]]\nname = "now"\nprovider = "time"\nbreakpoint = true\n'
    write(project, {"CLAUDE.md": "@docs/gone.md", "prompt-sections.toml": clock})
    assert places()[1:] == [("volatile-before-breakpoint", 1)]
    write(project, {"prompt-sections.toml": clock.replace("break", "brake")})
    assert places() == [("import-missing", 1), ("registry-unreadable", 4)]


def test_a_mistyped_rule_to_ignore_is_pointed_out(cli, project):
    write(project, {"CLAUDE.md": "@gone.md"})
    cli.run("check", project, "--ignore", "import_missing", "--ignore", "script-missing", status=1)
    (warning,) = cli.errors.splitlines()
    assert warning.endswith("import_missing leaves out nothing; did you mean import-missing?")
