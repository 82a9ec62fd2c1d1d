"""Measure Prompt Inspector beside its peers, and print the table of docs/performance.md.

    .venv/bin/python -m tests.benchmarks [--folder DIR] [commands] [window] [scale] [long]

It needs ../shared, bubblewrap, npm, GNU time and 2 GB of disk. Workloads and peers are kept in
the folder for the next run.
"""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import commands, long_sessions, other_clients, spending, window
from tests.benchmarks.workloads import Workloads
from tests.support.shared import REPOSITORY, SHARED

GROUPS = {
    "commands": commands.against_peers,
    "window": window.rows,
    "scale": commands.tenfold,
    "codex": other_clients.rows,
    "spending": spending.rows,
    "long": long_sessions.rows,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", help=f"default: all of {', '.join(GROUPS)}")
    parser.add_argument(
        "--folder", type=Path, default=Path(tempfile.gettempdir(), "prompt-inspector-benchmarks")
    )
    args = parser.parse_args()
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    if not SHARED.is_dir():
        parser.error("the workloads are recorded with ../shared, which is not here")
    # The window is run from the checkout, and an installed copy would have its bytecode.
    compileall.compile_dir(REPOSITORY / "inspector", quiet=1)
    workloads, all_met = Workloads(args.folder.resolve()), True
    print("| Work | Ours | Against | Result | Target | Met |\n|---|--:|--:|--:|--:|---|")
    for group in args.groups or GROUPS:
        for row in GROUPS[group](workloads):
            print(row, flush=True)
            all_met &= row.met
    return int(not all_met)


if __name__ == "__main__":
    sys.exit(main())
