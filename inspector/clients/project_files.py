"""The working directory and the file system that a prediction starts from."""

import os
from collections.abc import Sequence

from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.util.filesystem import Disk, FileSystem
from inspector.util.git_checkout import find_checkout


def project_files(
    folder: str,
    env: Environment,
    options: Options,
    files: FileSystem | None,
    uncommitted: Sequence[str] = (),
) -> tuple[str, FileSystem]:
    """The real path of a working directory, and the files as the options would have them.

    Files with an `uncommitted` name are read from the disk if a revision lacks them.
    """
    files = files or Disk(env.root)
    cwd = files.resolve(os.path.abspath(folder))
    if files.state(cwd) != "folder":
        raise InputError("it is not a folder that can be read", folder)
    if options.revision is None:
        return cwd, files
    if not (checkout := find_checkout(cwd, files)):
        raise InputError("it is not in a git repository, so it has no revisions", folder)
    from inspector.util.git_revision import GitRevision

    return cwd, GitRevision(checkout.root, options.revision, env.root, uncommitted)
