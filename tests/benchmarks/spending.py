"""`usage` on a heavy user's home, beside ccusage."""

import shutil

from tests.benchmarks.commands import OURS
from tests.benchmarks.measuring import bound, costs, ratio

USAGE = (OURS, "usage", "--all-projects", "--since", "30d")
AGAIN = ("env", "XDG_CACHE_HOME=/out/cache", *USAGE)


def usage(workloads):
    site = workloads.heavy_home()
    shutil.rmtree(site.root / "out/cache", ignore_errors=True)
    costs(site, USAGE, AGAIN, runs=1)  # This fills the cache, once the files have settled.
    first, again, peer = costs(site, USAGE, AGAIN, ("ccusage", "claude", "daily", "--offline"))
    for name, ours, at_most in (("empty cache", first, 1.5), ("again", again, 0.25)):
        work = f"`usage`, 1,000 sessions, {name}"
        yield ratio(work, ours.milliseconds, "`ccusage`", peer.milliseconds, at_most)
        yield bound(f"{work}: memory", ours.megabytes, 150, "MB")
