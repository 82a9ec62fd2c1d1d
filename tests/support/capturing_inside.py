"""Runs in the sandbox: client → mitmproxy → claude-tap → the stand-in, all on its loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

TAP_PORT, MITM_PORT = 8123, 8124


@contextmanager
def listening(port, *command):
    log = Path(f"/out/{port}.log")
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.send_signal(signal.SIGINT)


def converse(url, prompts):
    command = ["claude", "-p", "--verbose", "--input-format=stream-json"]
    with subprocess.Popen(
        [*command, "--output-format=stream-json"],
        env=os.environ | {"ANTHROPIC_BASE_URL": url},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as client:
        for prompt in prompts:
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=client.stdin, flush=True)
            assert any(json.loads(line)["type"] == "result" for line in client.stdout)
        client.communicate()


def main(tools, *prompts):
    placeholder = os.environ["ANTHROPIC_BASE_URL"]
    if not tools:
        converse(placeholder, prompts)
        return
    tap, mitmdump = f"{tools}/bin/claude-tap", f"{tools}/bin/mitmdump"
    quiet = ("--tap-no-launch", "--tap-no-live", "--tap-no-open")
    place = ("--tap-host=127.0.0.1", f"--tap-port={TAP_PORT}", f"--tap-target={placeholder}")
    dump = ("--listen-host=127.0.0.1", f"--listen-port={MITM_PORT}", "--set=hardump=/out/mitm.har")
    with (
        listening(TAP_PORT, tap, *quiet, *place) as tapped,
        listening(MITM_PORT, mitmdump, f"--mode=reverse:{tapped}", *dump) as url,
    ):
        converse(url, prompts)
    session = re.search(r"[0-9a-f-]{36}", Path(f"/out/{TAP_PORT}.log").read_text())[0]
    subprocess.run([tap, "export", session, "-o", "/out/tap.json"], check=True)
    # What its dashboard serves as the JSON lines export.
    lines = "from claude_tap.trace_store import get_trace_store as store; import sys; "
    lines += "sys.stdout.write(store().export_jsonl(sys.argv[1]))"
    with open("/out/tap.jsonl", "w") as output:
        subprocess.run([f"{tools}/bin/python", "-c", lines, session], stdout=output, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
