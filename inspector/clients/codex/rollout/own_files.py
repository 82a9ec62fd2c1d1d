"""The files on this machine from which a recorded session's instructions may have come."""

import os
from functools import cached_property

from inspector.clients.codex import names
from inspector.clients.codex.agents_text import Candidates
from inspector.clients.codex.project import CodexProject
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.load_result import SentFile
from inspector.model.parts import FileKind


class OwnFiles:
    """Reads a session's project on first use. A rollout outside Codex's folder has no `home`."""

    def __init__(self, cwd: str | None, home: str | None) -> None:
        self._cwd, self._home = cwd, home

    @cached_property
    def _project(self) -> CodexProject | None:
        env = Environment.current()
        if self._home:
            moved = {names.HOME_VARIABLE: self._home}
            env = Environment(home=os.path.dirname(self._home), variables=moved)
        try:
            is_here = self._cwd and os.path.isabs(self._cwd)
            return CodexProject(self._cwd, env, scan=False) if self._cwd and is_here else None
        except InputError:
            return None

    @property
    def base_prompt(self) -> SentFile | None:
        files = self._project.load_result.start if self._project else ()
        return next(filter(names.is_base_prompt, files), None)

    @property
    def developer_text(self) -> str | None:
        return self._project.text(names.DEVELOPER_TEXT) if self._project else None

    @cached_property
    def candidates(self) -> Candidates:
        if not (project := self._project):
            return Candidates()
        configuration = project.configuration

        def file(folder: str, name: str, kind: FileKind) -> SentFile:
            path = os.path.join(folder, name)
            text = project.text(path) or ""
            if kind == "user":
                return SentFile(path=path, kind=kind, scope="user", text=text.strip(names.SPACES))
            return SentFile(path=path, kind=kind, scope="project", text=text)

        return Candidates(
            [file(configuration.home, name, "user") for name in names.OWN_NAMES],
            [
                [
                    file(at, name, "project" if at == project.cwd else "ancestor")
                    for name in configuration.names
                ]
                for at in configuration.folders
            ],
            configuration.budget,
        )
