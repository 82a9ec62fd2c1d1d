"""A `FileSystem` that shows the files as they would be after some steps, without writing."""

import errno
import os
import stat
from typing import NamedTuple

from inspector.features.fixes.steps import ChangeMode, MakeFolder, Rename, Step, Write
from inspector.util.filesystem import FileSystem, follow_links, is_inside


class _Node(NamedTuple):
    """What is at a changed path. With no field set, there is nothing."""

    origin: str | None = None  # the path underneath that shows through here
    mode: int | None = None
    content: bytes | None = None


class Overlay(FileSystem):
    """The files underneath, with steps performed in memory."""

    def __init__(self, under: FileSystem) -> None:
        super().__init__()
        self._under: FileSystem = under
        self._nodes: dict[str, _Node] = {}
        self._changed_folders: set[str] = set()
        self._listings: dict[str, tuple[list[str], list[str]]] = {}
        # Overlays of one project share the listings underneath, so it is walked only once.
        if isinstance(under, Overlay):
            self._under, self._listings = under._under, under._listings
            self._nodes, self._changed_folders = dict(under._nodes), under._changed_folders

    def perform(self, step: Step) -> None:
        nodes, path = self._nodes, step.path
        match step:
            case Write(after=bytes()):
                mode = stat.S_IFREG | step.new_mode if step.before is None else self.mode(path)
                nodes[path] = _Node(None, mode, step.after)
            case Rename():
                nodes[path] = self._node(path)
                for gone in [one for one in nodes if one.startswith(step.target + os.sep)]:
                    del nodes[gone]
                for old in [one for one in nodes if is_inside(one, path)]:
                    nodes[step.target + old[len(path) :]] = nodes.pop(old)
                nodes[path] = _Node()
            case ChangeMode():
                nodes[path] = self._node(path)._replace(mode=self.mode(path) ^ step.changed)
            case MakeFolder():
                nodes[path] = _Node(None, stat.S_IFDIR | 0o777)
            case _:
                nodes[path] = _Node()
        self._changed_folders = set(map(os.path.dirname, nodes))
        super().__init__()  # The answers that were kept are out of date.

    def _node(self, path: str) -> _Node:
        if path in self._nodes:
            return self._nodes[path]
        if not path.startswith(tuple(self._nodes)):
            return _Node(path)
        above = (one for one in self._nodes if path.startswith(one + os.sep))
        if not (folder := max(above, key=len, default=None)):
            return _Node(path)
        origin = self._nodes[folder].origin
        return _Node(origin and origin + path[len(folder) :])

    def mode(self, path: str) -> int:
        node = self._node(self.real(path))
        return self._under.mode(_origin(node, path)) if node.mode is None else node.mode

    def link_target(self, path: str) -> str | None:
        return self._own_target(self.in_real_folder(path)) if os.path.basename(path) else None

    def _own_target(self, path: str) -> str | None:
        origin = self._node(path).origin
        return self._under.link_target(origin) if origin else None

    def resolve(self, path: str) -> str:
        return follow_links(path, self._own_target)

    def entries(self, folder: str) -> dict[str, bool]:
        real = self.real(folder)
        node = self._node(real)
        is_new = node.origin is None and stat.S_ISDIR(node.mode or 0)
        names = {} if is_new else dict(self._under.entries(_origin(node, folder)))
        for path, child in self._nodes.items():
            above, name = os.path.split(path)
            if above == real and child == _Node():
                names.pop(name, None)
            elif above == real:
                names[name] = self._own_target(path) is None and self.state(path) == "folder"
        return names

    def children(self, folder: str) -> tuple[list[str], list[str]]:
        path = os.path.normpath(folder)
        is_direct = self._under.real(path) == path
        if not is_direct or path in self._changed_folders or self._node(path).origin != path:
            return super().children(folder)
        if path not in self._listings:
            self._listings[path] = self._under.children(path)
        return self._listings[path]

    def read(self, path: str, limit: int) -> bytes | None:
        node = self._node(self.real(path))
        if node.content is None:
            return self._under.read(_origin(node, path), limit)
        return None if len(node.content) > limit else node.content


def _origin(node: _Node, path: str) -> str:
    if node.origin is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    return node.origin
