"""The machine as a client sees it, and the options for reading a source."""

from __future__ import annotations

import os
import sys

from msgspec import Struct


class Environment(Struct, frozen=True, kw_only=True):
    """The machine as a client sees it: its home folder, variables and system."""

    home: str
    variables: dict[str, str] = {}
    platform: str = sys.platform
    # For the demo and tests: the folder that stands for the root, so that nothing above it,
    # and no managed policy outside it, is read.
    root: str | None = None

    @classmethod
    def current(cls) -> Environment:
        return cls(home=os.path.expanduser("~"), variables=dict(os.environ))


class Options(Struct, frozen=True, kw_only=True):
    """How a source is to be read."""

    client: str | None = None  # project: the id of the client whose rules apply
    client_version: str | None = None  # project: in place of the version that was last used
    model: str | None = None  # in place of the source's
    reads: tuple[str, ...] = ()  # project: absolute paths that the model then reads
    calls: tuple[str, ...] = ()  # project: the tool calls that it then makes, as `Bash(git push)`
    flags: tuple[str, ...] = ()  # project: the client's own flags
    revision: str | None = None  # project: read the repository at this git revision
    variables: dict[str, str] = {}  # registry
    dynamic_to_user: bool | None = None  # registry: in place of the file's
    allow_outside: bool = False  # registry: files may lie outside its folder
    requests: bool = False  # the folder holds request bodies and is no project
    conversation: int | None = None  # capture: which of its conversations, counted from 1
