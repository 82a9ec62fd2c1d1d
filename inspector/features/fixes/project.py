"""The project that fixes are found in and proved on."""

import os
from functools import cached_property

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import LoadedProject
from inspector.features.fixes.overlay import Overlay
from inspector.model.environment import Environment, Options
from inspector.model.extensions import Extension
from inspector.model.findings import Finding
from inspector.model.load_result import SentFile
from inspector.providers.catalogue import full_id
from inspector.util.filesystem import Disk, FileSystem


class Project:
    """A working directory as one client sees it, in one state of the files.

    Make a new one to see later changes, and use each from one thread at a time.
    """

    def __init__(
        self, cwd: str, env: Environment, options: Options, files: FileSystem | None = None
    ) -> None:
        self.files = files or Overlay(Disk(env.root))
        self.cwd = os.path.realpath(cwd)
        self.env = env
        # A fix is about the start of the next session, with the files as they are now.
        self.options = replace(options, reads=(), revision=None)
        self.client = client_by_id(options.client)

    def with_files(self, files: FileSystem) -> "Project":
        return Project(self.cwd, self.env, self.options, files)

    def for_client(self, client_id: str) -> "Project":
        """The same files as another client sees them, without this one's flags."""
        return Project(self.cwd, self.env, Options(client=client_id), self.files)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, path))

    @cached_property
    def loaded(self) -> LoadedProject:
        """The prediction, with the folders below searched for files that are not sent."""
        return self.client.load(self.cwd, self.env, self.options, files=self.files)

    @cached_property
    def at_start(self) -> LoadedProject:
        """The prediction without that search, which is the slow part in a large project."""
        return self.client.load(self.cwd, self.env, self.options, scan=False, files=self.files)

    @cached_property
    def model(self) -> str:
        """The next session's model, which comes from a past session if nothing names one."""
        if named := self.options.model or self.at_start.load_result.model:
            return full_id(named)
        return self.client.next_session(self.cwd, self.env, self.options).read().turn(1).model

    @property
    def sent(self) -> tuple[SentFile, ...]:
        return self.at_start.load_result.start

    @property
    def extensions(self) -> tuple[Extension, ...]:
        found = self.at_start.extensions
        return found.items if found else ()

    @cached_property
    def findings(self) -> list[Finding]:
        return self.loaded.checks().findings()
