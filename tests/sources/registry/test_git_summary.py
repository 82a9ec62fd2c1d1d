import os
import shutil
import subprocess

import pytest

from inspector.model.environment import Options
from inspector.model.errors import InputError
from inspector.sources.open_source import OpenSource
from inspector.sources.registry.git_summary import git_summary
from tests.support.registries import NAME, section, system, write

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def git(project):
    def git(*arguments):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", "-C", project, *who, *arguments], check=True, capture_output=True)

    git("init", "-b", "main")
    return git


def test_the_branch_changes_and_commits(project, git):
    assert git_summary(str(project))[0] == "Git branch: main\nChanges: none"
    git("commit", "--allow-empty", "-m", "Open the shop")
    git("switch", "-c", "fix/rounding")
    (project / "new.py").touch()
    text, watched = git_summary(str(project))
    assert text.startswith("Git branch: fix/rounding\nChanges:\n?? new.py\nLatest commits:\n")
    assert text.endswith(" Open the shop")
    assert str(project / ".git" / "HEAD") in watched.files


def test_outside_a_repository_the_section_is_left_out(project):
    assert system(write(project, section("git", provider="git"), section("a", "A"))) == ["A"]


def test_a_registry_is_read_with_its_files_as_they_were(project, env, git, cli):
    def texts(revision):
        timeline = OpenSource(str(project / NAME), env, Options(revision=revision)).read()
        return [part.body()["text"].split("\n")[-1] for part in timeline.turn().system]

    git("commit", "--allow-empty", "-m", "Start")
    for word in ("Old", "New"):
        (project / "CLAUDE.md").write_text(word)
        providers = (
            section(name, provider=name) for name in ("instructions", "minimal-instructions")
        )
        write(project, section("text", word), section("file", file="CLAUDE.md"), *providers)
        git("add", ".")
        git("commit", "-m", word)
    assert (texts("HEAD~1"), texts(None)) == (["Old"] * 4, ["New"] * 4)
    assert (
        cli.json("diff", project / NAME, "--rev", "HEAD~1")["first_difference"]["layer"] == "text"
    )
    with pytest.raises(InputError, match="at HEAD~2 it is missing"):
        texts("HEAD~2")


@pytest.mark.skipif(os.name == "nt", reason="the helper is a shell script")
@pytest.mark.parametrize("setting", ["core.fsmonitor", "filter.tidy.clean", "core.hooksPath"])
def test_nothing_that_the_repository_names_is_run(project, git, tmp_path, setting):
    (project / ".gitattributes").write_text("*.txt filter=tidy")
    (project / "a.txt").write_text("a")
    git("add", ".")
    git("commit", "-m", "Start")
    ran, helper = tmp_path / "ran", tmp_path / "post-index-change"
    helper.write_text(f"#!/bin/sh\ntouch '{ran}'\n")
    helper.chmod(0o755)
    git("config", setting, str(tmp_path if setting == "core.hooksPath" else helper))
    os.utime(project / "a.txt", (1, 1))
    index = (project / ".git" / "index").read_bytes()

    assert "Git branch: main" in git_summary(str(project))[0]
    assert not ran.exists()
    assert (project / ".git" / "index").read_bytes() == index
    git("status")
    assert ran.exists()
