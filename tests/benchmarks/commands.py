"""The commands beside their peers, and at ten times the size."""

from tests.benchmarks.measuring import bound, costs, ratio

OURS = "prompt-inspector"
CLOSE_RUNS = 31  # where the difference is no larger than a shared machine's noise
FILES = (OURS, "files", "--count", "none")
CHECK = (OURS, "check", "--count", "none")


def _on_a_session(transcript):
    sentence = "Never commit on a Friday."  # It is in no turn, so all of them are searched.
    return (
        (OURS, "turns", transcript),
        (OURS, "layers", transcript, "--count", "none"),
        (OURS, "why", "--text", sentence, "--session", transcript),
    )


def session(workloads):
    site, transcript = workloads.session()
    turns, layers, why, csd, ccusage = costs(
        site,
        *_on_a_session(transcript),
        ("csd", "summary"),
        ("ccusage", "claude", "session", "--offline"),
        runs=CLOSE_RUNS,
    )
    yield ratio("`turns`, 100 MB", turns.milliseconds, "`csd`", csd.milliseconds, 1.25)
    yield ratio("`turns`, 100 MB", turns.milliseconds, "`ccusage`", ccusage.milliseconds, 2)
    yield bound("`turns`, 100 MB: memory", turns.megabytes, 60, "MB")
    yield ratio("`layers`, last turn", layers.milliseconds, "`turns`", turns.milliseconds, 1.5)
    yield ratio("`why --text --session`", why.milliseconds, "`turns`", turns.milliseconds, 3)


def tree(workloads):
    files, listing = costs(workloads.tree(100), FILES, ("whyrule", "list"), runs=CLOSE_RUNS)
    check, linting = costs(workloads.tree(100), CHECK, ("whyrule",), runs=3)
    work = "`{}`, 100,000 files".format
    yield ratio(work("files"), files.milliseconds, "`whyrule list`", listing.milliseconds, 1.25)
    yield ratio(work("check"), check.milliseconds, "`whyrule`", linting.milliseconds, 0.1)


def tenfold_session(workloads):
    usual, large = (
        costs(site, *_on_a_session(transcript), runs=3)
        for site, transcript in (workloads.session(), workloads.tenfold_session())
    )
    for name, small, big in zip(("turns", "layers", "why"), usual, large, strict=True):
        yield ratio(f"`{name}`, 1 GB", big.milliseconds, "100 MB", small.milliseconds, 15)


def tenfold_tree(workloads):
    usual, large = (costs(workloads.tree(n), FILES, CHECK, runs=3) for n in (100, 1000))
    for name, small, big in zip(("files", "check"), usual, large, strict=True):
        work = f"`{name}`, 2,000 instruction files"
        yield ratio(work, big.milliseconds, "200", small.milliseconds, 15)
