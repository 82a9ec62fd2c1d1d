"""A registry and its files as they were at a git revision."""

import os

from inspector.model.errors import InputError
from inspector.util.filesystem import Disk
from inspector.util.git_checkout import find_checkout
from inspector.util.git_revision import GitRevision


class PastRegistry:
    """A registry's folder at a git revision."""

    def __init__(self, folder: str, revision: str, root: str | None) -> None:
        checkout = find_checkout(os.path.realpath(folder), Disk(root))
        if not checkout:
            raise InputError("it is not in a git repository, so it has no revisions", folder)
        self.revision = revision
        self.disk = GitRevision(checkout.root, revision, root)

    def read_text(self, path: str, limit: int) -> str:
        if (content := self.disk.content(path, limit)) is None:
            raise InputError(f"at {self.revision} it is missing, or over the size limit", path)
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
