import posixpath
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.file_tree import FileTree
from tests.support.loading import Memory, git
from tests.support.systems import use_paths

names = st.sampled_from(["a", "b", "ab", "a.py", ".b.py"])
segments = st.sampled_from(["a", "b", "*", "**", "*.py", "?b", "[ab]", "a*"])
paths = st.lists(names, min_size=1, max_size=4).map("/".join)
lines = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "/", "!"]),
    st.lists(segments, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/"]),
)
any_pattern = st.text("ab*?/[]!^\\-{},().@", max_size=10)


@pytest.fixture
def ignored_by_git(project):
    git(project, "init")

    def ask(patterns, files):
        (project / ".git/info").mkdir(exist_ok=True)
        (project / ".git/info/exclude").write_text("\n".join(patterns))
        command = ["git", "-C", project, "check-ignore", "--no-index", *files]
        return set(subprocess.run(command, capture_output=True, text=True).stdout.split())

    return ask


# The client drops a final `/**`, and lets a final `/**/` stand for no folder.
@given(
    st.lists(lines.filter(lambda line: "**" not in line[-3:]), max_size=3),
    st.sets(paths, min_size=4),
)
def test_patterns_select_what_git_would_ignore(ignored_by_git, patterns, files):
    assert {path for path in files if globs.selects(patterns, path)} == ignored_by_git(
        patterns, files
    )


@given(st.lists(lines | any_pattern, max_size=3).map(tuple), st.sets(paths, max_size=8))
def test_the_sifted_search_finds_a_match_if_there_is_one(patterns, files):
    use_paths(posixpath)
    leaves = {path for path in files if not any(other.startswith(path + "/") for other in files)}
    tree = FileTree(Memory({f"/b/{path}": "" for path in leaves}), "/b")
    matches = {f"/b/{path}" for path in leaves if globs.selects(patterns, path)}
    assert tree.first_match("/b", patterns) in (matches or {None})


@given(any_pattern, paths)
def test_a_pattern_said_to_be_useless_matches_nothing(pattern, path):
    assert globs.can_match(pattern) or not globs.selects([pattern], path)
    assert globs.can_exclude(pattern) or not globs.excludes(pattern, f"/w/{path}")


def test_matching_does_not_backtrack():
    assert not globs.selects(["**/" * 50 + "*a" * 50 + "b"], "/".join(["a" * 200] * 50))
