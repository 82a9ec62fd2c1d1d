"""Where a fix may write: in the project and in the user's own configuration, and nowhere else."""

import os
from pathlib import PurePath

from inspector.features.fixes.project import Project
from inspector.features.fixes.steps import MakeFolder, Step, Write, paths_of
from inspector.model.errors import InputError
from inspector.model.fixes import Copy, Edit, Move
from inspector.util.filesystem import is_inside
from inspector.util.git_checkout import find_checkout


class WriteLimits:
    """Decides which paths a project's fixes may change."""

    def __init__(self, project: Project) -> None:
        files, client, env = project.files, project.client, project.env
        self._project, self._files = project, files
        checkout = find_checkout(project.cwd, files)
        # A home folder that is kept in git does not make all of it one project.
        is_own = checkout and not is_inside(files.real(env.home), checkout.root)
        self._root = checkout.root if checkout and is_own else project.cwd
        named = [project.absolute(path) for path in client.user_paths(env)]
        self._user = [*named, *map(files.real, named)]
        self._managed = [files.real(path) for path in client.managed_paths(env)]

    def in_project(self, path: str) -> bool:
        return is_inside(path, self._root) and not self._is_users(path)

    def check(self, edits: tuple[Edit, ...], steps: tuple[Step, ...]) -> None:
        """Raises InputError for a fix that would write where it must not."""
        for edit in edits:
            for path, real in self._written(edit):
                self._check_path(path, real)
        for step in steps:
            if isinstance(step, Write) and os.path.exists(step.path):
                if os.stat(step.path).st_nlink > 1:
                    raise InputError("it has hard links, which an edit would break", step.path)
                if not os.access(step.path, os.W_OK):
                    raise InputError("it is read-only", step.path)

    def outside_project(self, steps: tuple[Step, ...]) -> list[str]:
        paths = (
            one for step in steps if not isinstance(step, MakeFolder) for one in paths_of(step)
        )
        return [path for path in dict.fromkeys(paths) if not self.in_project(path)]

    def follows_link(self, edits: tuple[Edit, ...]) -> bool:
        return any(path != real for edit in edits for path, real in self._written(edit))

    def _written(self, edit: Edit) -> list[tuple[str, str]]:
        """Each path that an edit changes, as it is named and as it really is."""
        if not isinstance(edit, Move | Copy):
            return [(edit.path, self._files.real(edit.path))]
        paths = (edit.path, edit.target) if isinstance(edit, Move) else (edit.target,)
        return [(path, self._files.in_real_folder(path)) for path in paths]

    def _check_path(self, path: str, real: str) -> None:
        if any(is_inside(real, folder) for folder in self._managed):
            raise InputError("it is managed policy, which is never changed", path)
        if ".git" in PurePath(real.lower()).parts:
            raise InputError("it points into git's own files", path)
        if self.in_project(real):
            return
        if self.in_project(path) or self._is_linked_from_project(real):
            raise InputError("a link that leads out of the project is never followed", path)
        if not self._is_users(path):
            raise InputError("it is outside the project and your own configuration", path)

    def _is_users(self, path: str) -> bool:
        return any(is_inside(path, own) for own in self._user)

    def _is_linked_from_project(self, real: str) -> bool:
        """A client may name a file by where the project's link leads."""
        tried = (step.path for step in self._project.at_start.load_result.walk if not step.importer)
        return any(self.in_project(path) and self._files.real(path) == real for path in tried)
