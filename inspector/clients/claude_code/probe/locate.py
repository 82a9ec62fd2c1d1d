"""Find the installed client, and never one that the inspected project could have supplied."""

import os

from inspector.clients.claude_code.probe.invocation import HOME_FOLDERS, PROGRAM
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.util.filesystem import is_inside, parents


def lies_in(path: str, project: str) -> bool:
    """Whether the path, or any link on the way to it, is in the project."""
    steps = (os.path.realpath(step) for step in parents(os.path.abspath(path)))
    return any(is_inside(step, project) for step in steps)


def trusted_folders(env: Environment, project: str) -> list[str]:
    """The folders of the PATH that the project has no say in. A relative one would be in it."""
    folders = env.variables.get("PATH", "").split(os.pathsep)
    return [f for f in folders if os.path.isabs(f) and not lies_in(f, project)]


def find_client(given: str | None, env: Environment, project: str) -> str:
    if given:
        path = os.path.abspath(os.path.expanduser(given))
        if not _is_program(path):
            exists = os.path.exists(path)
            raise InputError("it is not a program" if exists else "there is no such program", path)
        found = [path]
    else:
        folders = [f for f in env.variables.get("PATH", "").split(os.pathsep) if os.path.isabs(f)]
        folders += [os.path.join(env.home, *folder.split("/")) for folder in HOME_FOLDERS]
        # Not `shutil.which`: on Windows it looks in the current folder first.
        endings = (".exe", ".cmd") if env.platform == "win32" else ("",)
        paths = (os.path.join(folder, PROGRAM + end) for folder in folders for end in endings)
        found = list(filter(_is_program, paths))
    if not found:
        raise InputError(
            f"no {PROGRAM} program is on the PATH; install Claude Code, or name it with "
            "--client or in Settings"
        )
    for path in found:
        if not lies_in(path, project):
            return path
    raise InputError(
        "it is inside the inspected project, and nothing there is ever run; use a Claude Code "
        "that is installed elsewhere",
        found[0],
    )


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
