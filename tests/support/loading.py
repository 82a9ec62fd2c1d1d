"""Loading cases (see ../shared/loading/RULES.md, section 1), laid out in memory or on disk."""

import base64
import errno
import importlib.util
import json
import os
import posixpath
import stat
import subprocess
from functools import cache
from pathlib import Path

from inspector.clients.claude_code.loader.load import load_project
from inspector.model.environment import Environment, Options
from inspector.model.load_result import SkippedFile
from inspector.util.filesystem import MOST_LINKS, FileSystem
from tests.support.shared import SHARED
from tests.support.systems import use_paths

HOME = "/home/u"
OWN_CASES = Path(__file__).resolve().parents[1] / "clients" / "claude_code" / "loader" / "cases"
REFERENCE_CASES = OWN_CASES.with_name("reference")


@cache
def casekit():
    spec = importlib.util.spec_from_file_location("casekit", SHARED / "loading" / "casekit.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def git(folder, *arguments):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "-C", folder, *author, *arguments], check=True, capture_output=True)


def read_case(file):
    return json.loads(file.read_bytes())


class Memory(FileSystem):
    """The `files` of a case, as a user who is not root sees them."""

    def __init__(self, files, ignore_case=False, paths=posixpath):
        super().__init__()
        self._paths = paths
        self._key = str.casefold if ignore_case else str
        self._specs, self._children = {}, {}
        for path, spec in files.items():
            self._specs[self._key(path)] = {"text": spec} if isinstance(spec, str) else spec
            while (folder := paths.dirname(path)) != path:
                self._children.setdefault(self._key(folder), {})[paths.basename(path)] = None
                self._specs.setdefault(self._key(folder), {"dir": True})
                path = folder

    def _allows(self, path, bit):
        return int(self._specs.get(self._key(path), {}).get("mode", "777"), 8) & bit

    def _spec(self, path):
        folder = real = self.resolve(path)
        while (above := self._paths.dirname(folder)) != folder:
            if not self._allows(folder := above, stat.S_IXUSR):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        spec = self._specs.get(self._key(real))
        if spec is None or "symlink" in spec:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return spec

    def _opened(self, path):
        spec = self._spec(path)
        if not self._allows(self.resolve(path), stat.S_IRUSR):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        return spec

    def mode(self, path):
        spec = self._spec(path)
        return stat.S_IFDIR if spec.get("dir") else stat.S_IFREG | int(spec.get("mode", "644"), 8)

    def link_target(self, path):
        folder, name = self._paths.split(path)
        return self._own_target(self._paths.join(self.resolve(folder), name))

    def _own_target(self, path):
        return self._specs.get(self._key(path), {}).get("symlink")

    def resolve(self, path):
        paths, done, links = self._paths, "", 0
        drive, rest = paths.splitdrive(path)
        pending = [*reversed(rest.split(paths.sep)), drive + paths.sep]
        while pending:
            step = paths.normpath(paths.join(done, pending.pop()))
            if links < MOST_LINKS and (target := self._own_target(step)):
                links += 1
                pending += reversed(target.split("/"))
            else:
                done = step
        return done

    def entries(self, folder):
        if not self._opened(folder).get("dir"):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
        real = self.resolve(folder)
        return {
            name: bool(self._specs[self._key(self._paths.join(real, name))].get("dir"))
            for name in self._children.get(self._key(real), ())
        }

    def read(self, path, limit):
        spec = self._opened(path)
        unit, times = spec.get("repeat", ("", 0))
        text = spec.get("text", "") + unit * times
        content = base64.b64decode(spec["base64"]) if "base64" in spec else text.encode()
        return None if len(content) > limit else content


def laid_out(case):
    files = {HOME: {"dir": True}, **case["files"]}
    if not any(f"{case.get('cwd')}/".startswith(f"{path}/") for path in case["files"]):
        files[case.get("cwd", "/w/app")] = {"dir": True}
    files |= {f"{folder}/.git": {"dir": True} for folder in case.get("git", [])}
    for worktree, main in case.get("worktrees", {}).items():
        admin = f"{main}/.git/worktrees/{posixpath.basename(worktree)}"
        files[f"{worktree}/.git"] = f"gitdir: {admin}\n"
        files |= {f"{admin}/gitdir": f"{worktree}/.git\n", f"{admin}/commondir": "../..\n"}
    return files


def inspect_case(case, *, scan=True, platform="linux", ignore_case=False):
    use_paths(posixpath)
    return load_project(
        case.get("cwd", "/w/app"),
        Environment(home=HOME, variables=case.get("env", {}), platform=platform),
        Options(reads=tuple(case.get("reads", ())), flags=tuple(case.get("args", ()))),
        scan=scan,
        files=Memory(laid_out(case), ignore_case),
    )


def inspect_files(files, **case):
    """Paths that are not absolute lie in /w/app, where the session starts by default."""
    files = {posixpath.join("/w/app", path): spec for path, spec in files.items()}
    options = {name: case.pop(name) for name in ("platform", "ignore_case") if name in case}
    return inspect_case({"files": files, **case}, **options)


def predicted(loaded, asked=()):
    """In the shape that `casekit.compare` takes, with the reasons for the paths asked about."""
    load_result = loaded.load_result
    sent = (*load_result.start, *load_result.after_reads)
    answers = {path: loaded.explain(path) for path in asked}
    return {
        "start": [file.path for file in load_result.start],
        "after_reads": [file.path for file in load_result.after_reads],
        "text": {file.path: file.text for file in sent},
        "cut": [file.path for file in sent if file.cut],
        "skipped": {p: a.reason for p, a in answers.items() if isinstance(a, SkippedFile)},
    }
