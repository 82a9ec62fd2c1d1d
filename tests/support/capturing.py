"""Have the real client, sealed, write captures through the real tools."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.shared import OUTER_ENVIRONMENT, SEALED

TOOLS = ("claude-tap==0.1.146", "mitmproxy==11.0.2")
PROMPTS = ("Review this.", "Is it short?", "/compact", "Go on.")


def _delegate(agent, prompt):
    task = {"description": "Help", "subagent_type": agent, "prompt": prompt}
    return {"tool": "Agent", "input": task | {"run_in_background": False}}


def _reply(number, *blocks):
    return [*blocks, {"usage": {"input_tokens": number, "cache_read_input_tokens": 9000}}]


# The number is that of the request on the wire, which the stand-in reports as its input.
SCRIPT = [
    _reply(0, {"thinking": "Ask for help."}, _delegate("Explore", "Find the tests.")),
    _reply(1, {"tool": "Read", "input": {"file_path": "/w/app/a.py"}}),
    _reply(2, "There are none."),
    _reply(3, _delegate("Explore", "Find the docs.")),
    _reply(4, "None either."),
    {"status": 529},
    _reply(6, "Done."),
    _reply(7, "Yes."),
    _reply(8, "<summary>We looked around.</summary>"),
    _reply(9, "Going on."),
]
CONVERSATIONS = [[0, 3, 6, 7, 9], [1, 2], [4], [8]]


def install_tools(folder):
    """With the system's Python, which the sandbox can see."""
    for command in (
        ["/usr/bin/python3", "-m", "venv", folder],
        [folder / "bin" / "pip", "install", "--quiet", *TOOLS],
    ):
        subprocess.run(command, env=OUTER_ENVIRONMENT, check=True, capture_output=True)
    return folder


def capture(root, tools=None, variables=()):
    """Returns the folder that holds `requests` and `bodies`; with tools, their files too."""
    out, project = root / "out", root / "w" / "app"
    for folder in (out, project):
        folder.mkdir(parents=True)
    (project / "CLAUDE.md").write_text("Prefer small commits.\n")
    (project / "a.py").write_text("x = 1\n")
    (out / "script.json").write_text(json.dumps(SCRIPT))
    (out / "drive.py").write_bytes(Path(__file__).with_name("capturing_inside.py").read_bytes())
    command = [
        *(SEALED, root, "/w/app", "env", "OTEL_LOG_RAW_API_BODIES=file:/out/bodies", *variables),
        *("python3", "/opt/harness/standin.py", "--script=/out/script.json", "--"),
        *("python3", "/out/drive.py", str(tools or ""), *PROMPTS),
    ]
    environment = OUTER_ENVIRONMENT | {"SEALED_BIND": str(tools or "")}
    subprocess.run(command, env=environment, check=True, stdout=sys.stderr, timeout=300)
    return out
