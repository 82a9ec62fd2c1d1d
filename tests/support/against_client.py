"""Compare the loader with the real, sealed client on random trees.

python -m tests.support.against_client FIRST_SEED COUNT [--keep FOLDER]
"""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.loading import casekit, inspect_case, predicted
from tests.support.random_trees import random_case
from tests.support.shared import OUTER_ENVIRONMENT, SHARED


def install_client():
    installer = SHARED / "client" / "install"
    subprocess.run([installer], env=OUTER_ENVIRONMENT, check=True, capture_output=True)


def disagreements(case):
    """Between what the client sends and what the loader predicts; empty if there are none."""
    kit = casekit()
    with tempfile.TemporaryDirectory() as folder:
        kit.materialise(case, folder)
        listed = sorted(case["files"], key=lambda path: _listing_order(Path(folder), path))
        requests = kit.run_client(case, Path(folder))
    start = list(kit.sent_files(requests[0]["messages"]))
    replies = itertools.dropwhile(lambda m: m["role"] != "assistant", requests[-1]["messages"])
    later = list(kit.sent_files(list(replies)))
    sent = {
        "start": [path for path, _, _ in start],
        "after_reads": [path for path, _, _ in later],
        "text": {path: kit.abridge(text) for path, text, _ in reversed(start + later)},
        "cut": [path for path, _, cut in start + later if cut],
    }
    in_order = {**case, "files": {path: case["files"][path] for path in listed}}
    ours = predicted(inspect_case(in_order))
    for path in ours["text"]:
        if path.endswith("/memory/MEMORY.md") and path in ours["start"][-1:]:
            # In a request, a memory line's own `> ` looks like the one that the client adds.
            for texts in (ours["text"], sent["text"]):
                texts[path] = re.sub(r"(?m)^> ", "", texts.get(path, ""))
    return kit.compare(sent, ours)


def _listing_order(root, path):
    """Rules load in the order that the file system lists them."""
    parts = casekit().host_path(root, path).relative_to(root).parts
    return [os.listdir(root.joinpath(*parts[:at])).index(name) for at, name in enumerate(parts)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--keep", type=Path, help="save the cases that disagree in this folder")
    args = parser.parse_args()
    install_client()
    failed = 0
    for seed in range(args.first_seed, args.first_seed + args.count):
        case = random_case(seed)
        try:
            problems = disagreements(case)
        except (RuntimeError, subprocess.SubprocessError) as error:
            problems = [f"the client failed: {error}"]
        failed += bool(problems)
        for problem in problems:
            print(f"seed {seed}: {problem}", flush=True)
        if problems and args.keep:
            args.keep.mkdir(parents=True, exist_ok=True)
            (args.keep / f"seed-{seed}.json").write_text(json.dumps(case, indent=1))
    print(f"{args.count - failed} of {args.count} trees agree")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
