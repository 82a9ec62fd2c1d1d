"""Predict what a session that starts in a folder is sent."""

import os

from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.loader.project import Inspection
from inspector.clients.claude_code.loader.reader import Reader
from inspector.clients.claude_code.loader.simulator import Session
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.model.load_result import Trace
from inspector.util.filesystem import Disk, FileSystem, is_inside
from inspector.util.git_checkout import find_checkout

__all__ = ["Inspection", "inspect_project", "load"]


def load(cwd: str, host: Host, options: Options = Options(), *, survey: bool = True) -> Trace:
    """Without `survey`, the folders below `cwd` are not searched for files that are not sent."""
    return inspect_project(cwd, host, options, survey=survey).trace


def inspect_project(
    cwd: str,
    host: Host,
    options: Options = Options(),
    *,
    survey: bool = True,
    files: FileSystem | None = None,
) -> Inspection:
    disk = files or Disk(host.root)
    given, cwd = cwd, disk.resolve(os.path.abspath(cwd))
    if disk.state(cwd) != "folder":
        raise InputError("it is not a folder that can be read", given)
    checkout = find_checkout(cwd, disk)
    if options.revision is not None:
        from inspector.util.git_revision import Revision

        if not checkout:
            raise InputError("it is not in a git repository, so it has no revisions", given)
        files = Revision(checkout.root, options.revision, host.root)
    files = files or disk
    session = Session(Reader(files, Configuration(cwd, checkout, host, options, files)))
    session.start()
    for path in options.reads:
        session.read(_from_real_cwd(path, os.path.abspath(given), session.configuration))
    return Inspection(session, survey)


def _from_real_cwd(path: str, given: str, configuration: Configuration) -> str:
    """The client knows its start folder by the real path only, however the user came there."""
    path = configuration.absolute(path)
    if is_inside(path, given) and not is_inside(path, configuration.cwd):
        return configuration.cwd + path[len(given) :]
    return path
