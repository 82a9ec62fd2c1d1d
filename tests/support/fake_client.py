"""A program that stands in for the client, for what the real one cannot be made to do."""

import json
import os
import sys
from pathlib import Path

from inspector.clients.claude_code import framing
from tests.support.systems import process_exists

# A shell answers for the version, and the rest imports little: most tests start it twice.
_LAUNCHER = """\
#!/bin/sh
[ "$1" = --version ] && echo '{version}' && exit
exec '{python}' -IS "${{0%/*}}/client.py" "$@"
"""
_WINDOWS_LAUNCHER = """\
@if "%~1"=="--version" goto version
@"{python}" -IS "%~dp0client.py" %*
@exit /b %errorlevel%
:version
@echo {version}
"""
_PROGRAM = """\
import json, os, socket, sys, time
here = os.path.dirname(__file__)
script = json.load(open(f"{here}/script.json"))
pids = [os.getpid()]
if script["hang"]:
    import subprocess
    pids.append(subprocess.Popen([sys.executable, "-ISc", "import time; time.sleep(60)"]).pid)
with open(f"{here}/draft", "w") as draft:
    json.dump(dict(arguments=sys.argv[1:], env=dict(os.environ), cwd=os.getcwd(), pids=pids), draft)
os.replace(f"{here}/draft", f"{here}/seen.json")
for name in script["touch"]:
    open(name, "w").close()
for body in map(json.dumps, script["bodies"]):
    address, port = os.environ["ANTHROPIC_BASE_URL"].split("//")[1].split(":")
    with socket.create_connection((address, port)) as connection:
        head = f"POST /v1/messages?beta=true HTTP/1.0\\r\\ncontent-length: {len(body)}"
        connection.sendall(f"{head}\\r\\n\\r\\n{body}".encode())
        connection.makefile("rb").read()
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
        name, launcher = (
            ("claude.cmd", _WINDOWS_LAUNCHER) if os.name == "nt" else ("claude", _LAUNCHER)
        )
        program = self.folder / name
        said = version and f"{version} (Claude Code)"
        program.write_text(launcher.format(version=said, python=os.path.realpath(sys.executable)))
        (self.folder / "client.py").write_text(_PROGRAM)
        program.chmod(0o755)
        self.path = str(program)
        script = {"bodies": bodies, "hang": hang, "complaint": complaint, "touch": touch}
        (self.folder / "script.json").write_text(json.dumps(script))

    @property
    def seen(self):
        """What it was started with; None if it was asked for its version at most."""
        path = self.folder / "seen.json"
        return json.loads(path.read_text()) if path.exists() else None

    def survivors(self):
        return [pid for pid in self.seen["pids"] if not _is_zombie(pid) and process_exists(pid)]


def _is_zombie(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return False
