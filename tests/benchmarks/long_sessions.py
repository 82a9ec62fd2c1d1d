"""Long sessions of short turns, which is what real sessions are, and a project of many files."""

from statistics import median

from tests.benchmarks.commands import OURS
from tests.benchmarks.measuring import bound, costs, ratio
from tests.benchmarks.window import staged


def export(workloads):
    site, transcript = workloads.session("long")
    whole, turns = costs(
        site, (OURS, "export", transcript, "--all", "--count", "none"), (OURS, "turns", transcript)
    )
    yield ratio("`export --all`, 240 turns", whole.milliseconds, "`turns`", turns.milliseconds, 3)


def short_turns(workloads):
    paths = [workloads.short_turns(count) for count in (5_000, 50_000)]
    site = workloads.session("long")[0]._replace(shown=tuple(path.parent for path in paths))
    small, large = costs(site, *((OURS, "turns", path) for path in paths), runs=3)
    yield ratio("`turns`, 50,000 short turns", large.milliseconds, "5,000", small.milliseconds, 12)
    yield bound("`turns`, 50,000 short turns: memory", large.megabytes, 250, "MB")


@staged
def stalls(stage, workloads):
    transcript = workloads.short_turns(5_000)
    runs = [stage.play("touring", transcript) for _ in range(3)]
    longest = median(max(run[part] for part in run if part != "wall") for run in runs)
    yield bound("longest stall, every tab on 5,000 turns", longest, 100, "ms")


@staged
def many_files(stage, workloads):
    project = workloads.nested_files(2_000)
    runs = [(stage.play("settling", project), stage.time("files", project)) for _ in range(5)]
    work = "window on 2,000 nested instruction files"
    yield bound(f"{work}: threads", max(run["threads"] for run, _ in runs), 19, "threads")
    settled = median(run["wall"] * 1000 for run, _ in runs)
    yield ratio(f"{work}: settled", settled, "`files`", median(ms for _, ms in runs), 3)
