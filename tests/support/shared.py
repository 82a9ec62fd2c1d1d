"""The reference material beside the checkout, and the real client that it runs sealed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"
SEALED = SHARED / "client" / "sealed"
# Taken before the tests clean the environment: npm needs it to fetch the client.
OUTER_ENVIRONMENT = dict(os.environ)

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not here")
needs_client = pytest.mark.skipif(
    not (SHARED.is_dir() and shutil.which("bwrap") and shutil.which("npm")),
    reason="the real client needs ../shared, bubblewrap and npm",
)


class Recording:
    """A session of the real client, with what it put on the wire."""

    def __init__(self, root):
        self.root = root
        self.truth = json.loads((root / "truth.json").read_bytes())
        self.transcript = str(root / "home" / Path(self.truth["transcript"]).relative_to("/home/u"))

    @property
    def wire(self):
        return [json.loads((self.root / name).read_bytes()) for name in self.truth["turns"]]


def record(folder, name):
    if not (folder / name / "truth.json").exists():
        command = [sys.executable, "-B", str(SHARED / "client/scenarios.py"), str(folder), name]
        subprocess.run(command, env=OUTER_ENVIRONMENT, check=True, capture_output=True)
    return Recording(folder / name)
