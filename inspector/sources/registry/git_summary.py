"""The `git` provider's view of a repository, taken without running anything that it names."""

import os

from inspector.model.errors import InputError
from inspector.model.watched import Watched
from inspector.util.git_revision import run_git

_MOST_CHANGES = 40
_COMMITS = 5


def git_summary(folder: str) -> tuple[str, Watched]:
    """The branch, the changed files in this folder and the latest commits."""
    git_folder = _ask(folder, "rev-parse", "--absolute-git-dir")
    # A submodule has a configuration of its own, and so filters of its own.
    status = ("status", "--porcelain", "--branch", "--ignore-submodules=all", "--", ".")
    head, *changes = _ask(folder, *_without_filters(folder), *status).split("\n")
    branch = head.removeprefix("## ").removeprefix("No commits yet on ").split("...")[0]
    lines = [f"Git branch: {branch}", "Changes:" if changes else "Changes: none"]
    lines += changes[:_MOST_CHANGES]
    if len(changes) > _MOST_CHANGES:
        lines.append(f"and {len(changes) - _MOST_CHANGES} more")
    if "No commits yet" not in head:
        log = ("log", f"-{_COMMITS}", "--no-show-signature", "--format=%h %s", "HEAD", "--")
        lines += ["Latest commits:", _ask(folder, *log)]
    watched = frozenset(os.path.join(git_folder, name) for name in ("HEAD", "index"))
    return "\n".join(lines), Watched(files=watched)


def _without_filters(folder: str) -> list[str]:
    """`git status` pipes a touched file through its filter, and no one switch stops them all."""
    keys = _ask(folder, "config", "--null", "--name-only", "--list").split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in driver or "\ufffd" in driver for driver in drivers):
        raise InputError("the repository names a filter that cannot be switched off")
    settings = ("clean=", "process=", "required=false")
    return [word for one in drivers for setting in settings for word in ("-c", f"{one}.{setting}")]


def _ask(folder: str, *arguments: str) -> str:
    return run_git(folder, *arguments).decode(errors="replace").rstrip("\n")
