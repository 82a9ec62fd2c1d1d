"""Measure Prompt Inspector beside its peers, and print the table of docs/performance.md.

    .venv/bin/python -m tests.benchmarks [--folder DIR] [GROUP...]

It needs ../shared, bubblewrap, npm, GNU time and 2 GB of disk. Workloads and peers are kept in
the folder for the next run. A measurement that fails is reported, and the others go on.
"""

import argparse
import compileall
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.benchmarks import commands, long_sessions, other_clients, spending, window
from tests.benchmarks.measuring import Row
from tests.benchmarks.workloads import Workloads
from tests.support.shared import REPOSITORY, SHARED

# Each measurement takes the workloads and yields rows.
GROUPS = {
    "commands": (commands.session, commands.tree),
    "window": (window.start, window.save, window.session, window.append, window.edits),
    "scale": (commands.tenfold_session, commands.tenfold_tree),
    "codex": (other_clients.codex,),
    "spending": (spending.usage,),
    "long": (
        long_sessions.export,
        long_sessions.short_turns,
        long_sessions.stalls,
        long_sessions.many_files,
    ),
}


def rows(measurement, workloads):
    try:
        yield from measurement(workloads)
    except Exception:
        traceback.print_exc()
        name = f"{measurement.__module__}.{measurement.__name__}"
        yield Row(f"`{name}`", "", "", "failed", "", met=False)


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
        began = time.monotonic()
        for measurement in GROUPS[group]:
            for row in rows(measurement, workloads):
                print(row, flush=True)
                all_met &= row.met
        print(f"The group {group} took {time.monotonic() - began:.0f} s.", file=sys.stderr)
    return int(not all_met)


if __name__ == "__main__":
    sys.exit(main())
