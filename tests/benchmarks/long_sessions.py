"""Long sessions of short turns, which is what real sessions are, and a project of many files."""

from statistics import median

from tests.benchmarks import window
from tests.benchmarks.commands import OURS
from tests.benchmarks.measuring import bound, costs, ratio


def rows(workloads):
    yield from commands(workloads)
    yield from window.measure(workloads.short_turns(5_000), [stalls])
    yield from window.measure(workloads.nested_files(2_000), [many_files])


def commands(workloads):
    site, transcript = workloads.session("long")
    export, turns = costs(
        site, (OURS, "export", transcript, "--all", "--count", "none"), (OURS, "turns", transcript)
    )
    yield ratio("`export --all`, 240 turns", export.milliseconds, "`turns`", turns.milliseconds, 3)

    paths = [workloads.short_turns(count) for count in (5_000, 50_000)]
    site = site._replace(shown=tuple(path.parent for path in paths))
    small, large = costs(site, *((OURS, "turns", path) for path in paths), runs=3)
    yield ratio("`turns`, 50,000 short turns", large.milliseconds, "5,000", small.milliseconds, 12)
    yield bound("`turns`, 50,000 short turns: memory", large.megabytes, 250, "MB")


def stalls(stage, transcript):
    runs = [stage.play("touring", transcript) for _ in range(3)]
    longest = median(max(run[part] for part in run if part != "wall") for run in runs)
    yield bound("longest stall, every tab on 5,000 turns", longest, 100, "ms")


def many_files(stage, project):
    runs = [(stage.play("settling", project), stage.time("files", project)) for _ in range(5)]
    work = "window on 2,000 nested instruction files"
    yield bound(f"{work}: threads", max(run["threads"] for run, _ in runs), 19, "threads")
    settled = median(run["wall"] * 1000 for run, _ in runs)
    yield ratio(f"{work}: settled", settled, "`files`", median(ms for _, ms in runs), 3)
