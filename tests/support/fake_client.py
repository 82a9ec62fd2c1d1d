"""A program that stands in for the client, for what the real one cannot be made to do."""

import json
import os
import sys
from pathlib import Path

from inspector.dialect import framing

_PROGRAM = """\
#!{python} -IS
import http.client, json, os, pathlib, subprocess, sys, time
here = pathlib.Path(__file__).resolve().parent
script = json.loads((here / "script.json").read_text())
if sys.argv[1:] == ["--version"]:
    print(script["version"])
    sys.exit()
pids = [os.getpid()]
if script["hang"]:
    pids.append(subprocess.Popen([sys.executable, "-ISc", "import time; time.sleep(60)"]).pid)
seen = dict(arguments=sys.argv[1:], env=dict(os.environ), cwd=os.getcwd(), pids=pids)
(here / "draft").write_text(json.dumps(seen))
(here / "draft").rename(here / "seen.json")
for name in script["touch"]:
    pathlib.Path(name).touch()
for body in script["bodies"]:
    connection = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].split("//")[1])
    connection.request("POST", "/v1/messages?beta=true", json.dumps(body))
    connection.getresponse().read()
if script["hang"]:
    time.sleep(60)
sys.exit(script["complaint"])
"""


def request(*files, model="claude-opus-5-6", **changes):
    """A first request that holds these (path, text) as project instructions."""
    framed = [framing.file_header(str(path), "project") + text for path, text in files]
    start = framing.OPEN + "\n\n".join(["Codebase and user instructions", *framed]) + framing.CLOSE
    texts = [start, "hi"] if files else ["hi"]
    content = [{"type": "text", "text": text} for text in texts]
    content[-1]["cache_control"] = {"type": "ephemeral"}
    return {
        "model": model,
        "metadata": {"user_id": "an account"},
        "tools": [{"name": "Read", "description": "Read a file.", "input_schema": {}}],
        "system": "You are Claude Code, made up.",
        "messages": [{"role": "user", "content": content}],
        **changes,
    }


class FakeClient:
    def __init__(self, folder, *bodies, version="2.1.358", hang=False, complaint=None, touch=()):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        program = self.folder / "claude"
        program.write_text(_PROGRAM.format(python=os.path.realpath(sys.executable)))
        program.chmod(0o755)
        self.path = str(program)
        script = {"bodies": bodies, "hang": hang, "complaint": complaint, "touch": touch}
        script["version"] = version and f"{version} (Claude Code)"
        (self.folder / "script.json").write_text(json.dumps(script))

    @property
    def seen(self):
        """What it was started with; None if it was asked for its version at most."""
        path = self.folder / "seen.json"
        return json.loads(path.read_text()) if path.exists() else None

    def survivors(self):
        return [pid for pid in self.seen["pids"] if _is_running(pid)]


def _is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
