import pytest

from inspector.clients.claude_code.loader.load import load
from inspector.model.environment import Options
from inspector.model.errors import InputError
from tests.support.loading import git, write


@pytest.fixture
def repository(project):
    files = {"docs/main.md": "Old. @style.md", "docs/style.md": "Tabs.", "src/CLAUDE.md": "Nested."}
    write(project, files | {".claude/rules/a.md": "Rule."})
    (project / "CLAUDE.md").symlink_to("docs/main.md")
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    return project


def at(revision, folder, env):
    return load(str(folder), env, Options(revision=revision))


def test_committed_files_are_as_they_were_and_personal_ones_as_they_are(repository, env, home):
    write(repository, {"docs/main.md": "New.", ".claude/rules/b.md": "Later."})
    write(repository, {"CLAUDE.local.md": "Local.", "lib/CLAUDE.md": "Later."})
    write(home, {".claude/CLAUDE.md": "Mine."})
    (repository / ".claude/rules/a.md").unlink()
    load_result = at("HEAD", repository, env)
    texts = [file.text for file in load_result.start]
    assert texts == ["Mine.", "Old. @style.md", "Tabs.", "Rule.", "Local."]
    assert [file.path for file in load_result.skipped if file.waiting] == [
        str(repository / "src/CLAUDE.md")
    ]


def test_no_hook_filter_or_helper_of_the_repository_runs(repository, env):
    script, mark = repository.with_name("script"), repository.with_name("ran")
    script.write_text(f"#!/bin/sh\ntouch {mark}\n")
    script.chmod(0o755)
    write(repository, {".git/info/attributes": "* filter=x diff=x"})
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        (repository / ".git/hooks").mkdir(exist_ok=True)
        (repository / ".git/hooks" / hook).symlink_to(script)
    for key in ("core.fsmonitor", "core.pager", "filter.x.smudge", "diff.x.textconv"):
        git(repository, "config", key, script)
    assert at("HEAD", repository, env).start
    assert not mark.exists()


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", ""])
def test_an_unknown_revision_is_named(repository, env, revision):
    with pytest.raises(InputError, match=f"the revision {revision!r} cannot be read"):
        at(revision, repository, env)


def test_a_folder_outside_git_has_no_revisions(project, env):
    with pytest.raises(InputError, match="not in a git repository"):
        at("HEAD", project, env)
