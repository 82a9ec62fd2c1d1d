"""The loader on a real disk."""

import os

import pytest

from inspector.clients.claude_code.loader.load import load, load_project
from inspector.model.environment import Options
from inspector.model.errors import InputError
from inspector.util.git_checkout import project_key, worktrees
from tests.support.loading import git, inspect_files, write


def reasons(load_result):
    return {
        os.path.relpath(file.path, load_result.cwd): file.reason for file in load_result.skipped
    }


def test_fifos_are_reported_and_never_opened(project, env):
    write(project, {"CLAUDE.local.md": "@pipe.md", ".claude/rules/ok.md": "Fine."})
    for name in ("CLAUDE.md", "pipe.md", ".claude/rules/a.md", ".claude/settings.json", ".git"):
        os.mkfifo(project / name)
    load_result = load(str(project), env)
    assert reasons(load_result) == dict.fromkeys(
        ("CLAUDE.md", "pipe.md", ".claude/rules/a.md"), "not-a-file"
    )
    assert [file.text for file in load_result.start] == ["Fine.", "@pipe.md"]
    assert [one.path for one in load_result.ignored_settings] == [
        str(project / ".claude/settings.json")
    ]


def test_link_loops_end(project, env):
    write(project, {".claude/rules/a.md": "Once.", "src/a.py": ""})
    (project / "CLAUDE.md").symlink_to("CLAUDE.local.md")
    (project / "CLAUDE.local.md").symlink_to("CLAUDE.md")
    (project / ".claude/rules/again").symlink_to(".")
    (project / "src/up").symlink_to("..")
    (project / "src/.claude").symlink_to(".claude")
    load_result = load(str(project), env, Options(reads=(str(project / "src/a.py"),)))
    assert [file.text for file in load_result.start] == ["Once."]
    assert reasons(load_result) == {"CLAUDE.md": "broken-link", "CLAUDE.local.md": "broken-link"}


@pytest.mark.skipif(os.name == "posix" and os.geteuid() == 0, reason="root may read anything")
def test_a_file_without_permission_is_unreadable(project, env):
    write(project, {"CLAUDE.md": "Text."})
    (project / "CLAUDE.md").chmod(0)
    assert reasons(load(str(project), env)) == {"CLAUDE.md": "unreadable"}


@pytest.mark.parametrize("name", ["a\0b.md", "x" * 5000 + ".md", "a/" * 3000 + "b.md"])
def test_an_import_that_no_file_system_could_hold_is_missing(project, env, name):
    write(project, {"CLAUDE.md": f"@{name}"})
    assert list(reasons(load(str(project), env)).values()) == ["import-missing"]


def test_nothing_outside_the_hosts_root_is_read(project, env, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "CLAUDE.md"
    outside.write_text("Not of this machine.")
    (project / "CLAUDE.md").symlink_to(outside)
    assert load(str(project), env).start == ()


def test_a_working_directory_that_is_a_file_is_refused(project, env):
    write(project, {"CLAUDE.md": "Text."})
    with pytest.raises(InputError, match="not a folder"):
        load(str(project / "CLAUDE.md"), env)


def test_all_that_could_change_the_answer_is_watched(project, env, home):
    write(project, {"real.md": "@docs/later.md"})
    (project / "CLAUDE.md").symlink_to("real.md")
    watched = load(str(project), env, scan=False).watched
    assert watched.files >= {
        *(str(project / name) for name in ("CLAUDE.md", "real.md", "docs/later.md", "AGENTS.md")),
        *(str(home / name) for name in (".claude/CLAUDE.md", ".claude/settings.json")),
        str(project.parent / "CLAUDE.local.md"),
        str(project / ".claude/settings.local.json"),
        str(home / ".claude.json"),
    }
    assert watched.folders >= {str(project / ".claude/rules"), str(home / ".claude/rules")}


def test_the_walk_lists_each_place_with_imports_under_their_importer():
    walk = inspect_files({"CLAUDE.md": "@a.md @gone.md", "a.md": "A."}).load_result.walk
    here = [
        (step.path[7:], step.outcome, bool(step.importer)) for step in walk if "/app" in step.folder
    ]
    assert here[:4] == [
        ("CLAUDE.md", "sent", False),
        ("a.md", "sent", True),
        ("gone.md", "import-missing", True),
        (".claude/CLAUDE.md", "absent", False),
    ]


def test_near_misses_beside_and_above_the_working_directory_are_listed():
    files = {"/w/claude.md": "Above.", "/w/api/CLAUDE.md": "Beside.", "GEMINI.md": "Aider's."}
    skipped = inspect_files(files, git=["/w"]).load_result.skipped
    assert {file.path: file.reason for file in skipped} == {
        "/w/claude.md": "wrong-name",
        "/w/api/CLAUDE.md": "outside-project",
        "/w/app/GEMINI.md": "other-tool",
    }


def test_other_projects_beside_this_one_are_searched_but_not_listed():
    loaded = inspect_files({"/w/other/CLAUDE.md": "Theirs."})
    assert loaded.load_result.skipped == ()
    assert loaded.candidates() == ["/w/other/CLAUDE.md"]


def test_the_files_of_extensions_are_searched_wherever_they_lie():
    skill, command = "/w/app/.claude/skills/ship/SKILL.md", "/home/u/.claude/commands/go.md"
    loaded = inspect_files({skill: "Ship.", command: "Go.", "README.md": "Hi."})
    assert loaded.extensions.searched_files() == [skill, command]
    assert loaded.other_markdown() == ["/w/app/README.md", skill]


def test_a_long_nested_agents_file_arrives_as_a_preview():
    files = {"s/AGENTS.md": {"repeat": ["x" * 49 + "\n", 2400]}, "s/a.py": ""}
    (file,) = inspect_files(files, reads=["/w/app/s/a.py"]).load_result.after_reads
    assert (file.cut, len(file.text)) == (True, 1949)


def test_worktrees_share_the_main_checkouts_key(project, env):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    side = project.with_name("side")
    git(project, "worktree", "add", side)
    assert worktrees(str(side), env) == [str(project), str(side)]
    assert project_key(str(side), env) == str(project)


def test_a_read_through_a_linked_working_directory_counts(project, env):
    write(project, {"src/CLAUDE.md": "Nested."})
    link = project.with_name("link")
    link.symlink_to(project)
    load_result = load_project(str(link), env, Options(reads=(str(link / "src/a.py"),))).load_result
    assert [file.path for file in load_result.after_reads] == [str(project / "src/CLAUDE.md")]
