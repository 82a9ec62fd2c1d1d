"""Predict what a session that starts in a folder is sent."""

import os

from inspector.clients.claude_code.extensions.calls import FILE_TOOLS, parse_call
from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.loader.project import ClaudeCodeProject
from inspector.clients.claude_code.loader.reader import FileReader
from inspector.clients.claude_code.loader.simulator import LoadSimulator
from inspector.clients.claude_code.names_and_limits import LOCAL_NAME
from inspector.clients.project_files import project_files
from inspector.model.environment import Environment, Options
from inspector.model.load_result import LoadResult
from inspector.util.filesystem import Disk, FileSystem, is_inside
from inspector.util.git_checkout import find_checkout

# Never committed, so their absence from a revision says nothing of how things were.
_PERSONAL = (LOCAL_NAME, "settings.local.json")


def load(
    cwd: str, env: Environment, options: Options = Options(), *, scan: bool = True
) -> LoadResult:
    """Predict which files a session is sent.

    Without `scan`, the folders below `cwd` are not searched for files that are not sent.
    """
    return load_project(cwd, env, options, scan=scan).load_result


def load_project(
    cwd: str,
    env: Environment,
    options: Options = Options(),
    *,
    scan: bool = True,
    files: FileSystem | None = None,
) -> ClaudeCodeProject:
    disk = files or Disk(env.root)
    given = cwd
    cwd, files = project_files(given, env, options, disk, _PERSONAL)
    checkout = find_checkout(cwd, disk)
    simulator = LoadSimulator(FileReader(files, Configuration(cwd, checkout, env, options, files)))
    simulator.start()
    calls = map(parse_call, options.calls)
    opened = (call.argument for call in calls if call.tool in FILE_TOOLS and call.argument)
    for path in (*options.reads, *opened):
        simulator.read(_from_real_cwd(path, os.path.abspath(given), simulator.configuration))
    return ClaudeCodeProject(simulator, scan)


def _from_real_cwd(path: str, given: str, configuration: Configuration) -> str:
    """The client knows its working directory by the real path only, however the user came there."""
    path = configuration.absolute(path)
    if is_inside(path, given) and not is_inside(path, configuration.cwd):
        return configuration.cwd + path[len(given) :]
    return path
