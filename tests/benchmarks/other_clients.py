"""`turns` on a long session of Codex, against the same on one of Claude Code."""

from tests.benchmarks.commands import CLOSE_RUNS, OURS
from tests.benchmarks.measuring import costs, ratio


def _milliseconds_per_megabyte(site, transcript):
    (turns,) = costs(site, (OURS, "turns", transcript), runs=CLOSE_RUNS)
    size = (site.root / transcript.replace("/home/u/", "home/")).stat().st_size
    return turns.milliseconds / (size / 1e6)


def codex(workloads):
    ours, claude_code = (
        _milliseconds_per_megabyte(*session)
        for session in (workloads.codex_session(), workloads.session("long"))
    )
    yield ratio("`turns` on Codex's `long`, per MB", ours, "Claude Code's", claude_code, 2)
