"""The transcripts, trees and peers to measure with. Each is made once."""

import hashlib
import re
import shutil
import subprocess
import sys
from datetime import date
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import msgspec

from inspector.clients.claude_code.transcript import writer
from tests.benchmarks.measuring import Site
from tests.support.shared import REPOSITORY, SHARED, record

PYTHON_PEERS = ("claude-session-diagnostics==1.1.0", "whyrule==0.1.0")
NPM_PEER = "ccusage@20.0.24"
# Request records, rows and replies; the text of messages holds none of these.
_IDS = re.compile(
    rb'("(?:id|base|uuid|parentUuid|requestRef)":")(?:[0-9a-f]{2}(?=[0-9a-f]{6}-)|ms(?=g_))'
)


class Workloads:
    def __init__(self, folder):
        self._folder = folder

    def _once(self, name, make):
        path, done = self._folder / name, self._folder / f"{name}.done"
        if not done.exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir(parents=True)
            make(path)
            done.touch()
        return path

    @cached_property
    def programs(self):
        """The folder of the peers' commands and ours, installed on one Python to be fair."""
        folder = self._once("programs", _install_peers)
        _run(folder / "bin/pip", "uninstall", "--yes", "prompt-inspector")
        _run(folder / "bin/pip", "install", REPOSITORY)
        return folder / "bin"

    def session(self, scenario="huge"):
        """What the real client wrote, by default 100 MB: a site, and the path in it."""
        recorded = record(self._folder, scenario)
        site = Site(recorded.root, recorded.truth["cwd"], self.programs)
        return site, recorded.truth["transcript"]

    def codex_session(self):
        """What Codex wrote in its `long` scenario: a site, and the path in it."""
        script = SHARED / "codex" / "scenarios.py"
        root = self._once("codex", lambda out: _run(sys.executable, "-B", script, out, "long"))
        truth = msgspec.json.decode((root / "long" / "truth.json").read_bytes())
        return Site(root / "long", truth["cwd"], self.programs), truth["transcript"]

    def tenfold_session(self):
        """That session ten times over, with new ids each time."""

        def repeat(folder):
            data = Path(record(self._folder, "huge").transcript).read_bytes()
            with (folder / "session.jsonl").open("wb") as file:
                for copy in range(10):
                    file.write(_IDS.sub(rb"\g<1>%02d" % copy, data))

        folder = self._once("tenfold", repeat)
        return self.session()[0]._replace(shown=(folder,)), str(folder / "session.jsonl")

    def heavy_home(self):
        """A home with 1,000 sessions of the last four weeks, so it is made anew each day."""

        def make(folder):
            shutil.copytree(record(self._folder, "long").root, folder / "long")
            _run(sys.executable, SHARED / "client" / "many.py", folder)

        return Site(self._once(f"home-{date.today()}", make) / "many", "/w", self.programs)

    def short_turns(self, count):
        """A made-up transcript of small reads, compacted after every thousand turns."""

        def write(folder):
            # The exact digest is too slow for this many, and this text needs none of its care.
            with (
                (folder / "session.jsonl").open("wb") as file,
                patch.object(writer, "digest", _digest),
            ):
                session = writer.TranscriptWriter(file.write, str(folder))
                for turn in range(count):
                    if turn and turn % 1000 == 0:
                        session.compact(f"The first {turn} modules are fine.")
                    if turn % 5 == 0:
                        session.prompt(f"Review the modules from {turn} on.")
                    session.call("Read", {"file_path": f"m{turn}.py"}, f"value = {turn}\n" * 5)

        return self._once(f"short-{count}", write) / "session.jsonl"

    def nested_files(self, count):
        """A project with a CLAUDE.md in each of this many folders."""

        def plant(top):
            for number in range(count):
                (folder := top / f"area{number // 50}" / f"p{number}").mkdir(parents=True)
                (folder / "CLAUDE.md").write_text(f"# p{number}\n\n- Test p{number} on its own.\n")

        return self._once(f"nested-{count}", plant)

    def tree(self, packages):
        """100,000 files, with a CLAUDE.md and a path-scoped rule for each package."""
        root = self._once(f"tree-{packages}", lambda root: _plant(root / "w/tree", packages))
        return Site(root, "/w/tree", self.programs)


def _digest(value):
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)


def _install_peers(folder):
    _run("/usr/bin/python3", "-m", "venv", folder)  # A Python that the sandbox can see.
    _run(folder / "bin/pip", "install", *PYTHON_PEERS)
    _run("npm", "install", "--ignore-scripts", "--prefix", folder, NPM_PEER)
    (folder / "bin/ccusage").symlink_to(folder / "node_modules/.bin/ccusage")
    for native in folder.glob("node_modules/@ccusage/*/bin/ccusage"):
        native.chmod(0o755)


def _plant(top, packages):
    rules = top / ".claude/rules"
    rules.mkdir(parents=True)
    for number in range(packages):
        name = f"p{number}"
        package = top / "packages" / name
        for count in range(100_000 // packages):
            file = package / f"src/d{count // 20}/f{count % 20}.ts"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("export {};\n")
        scope = f'---\npaths: ["packages/{name}/**/*.ts"]\n---\n'
        (rules / f"{name}.md").write_text(f"{scope}- Prefix exports with {name}.\n")
        (package if number else top).joinpath("CLAUDE.md").write_text(
            f"# {name}\n\n- Test {name} on its own.\n"
        )
    _run("git", "init", top)
