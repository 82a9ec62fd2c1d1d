"""Running a program sealed, and stating what it took against a target."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support.shared import SEALED

RUNS = 7
LONGEST_RUN = 600  # seconds


class Site(NamedTuple):
    """A sandbox's root, and the folder inside it to run in."""

    root: Path
    cwd: str
    programs: Path
    shown: tuple[Path, ...] = ()

    def run(self, *command):
        bind = " ".join(map(str, (self.programs.parent, *self.shown)))
        # The cache is on the sandbox's own /tmp, so every run is cold.
        command = ("env", f"PATH={self.programs}:/usr/bin", "XDG_CACHE_HOME=/tmp/cache", *command)
        done = subprocess.run(
            [SEALED, self.root, self.cwd, *command],
            env=os.environ | {"SEALED_BIND": bind},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            timeout=LONGEST_RUN,
        )
        # Linters exit with 1 when they have findings.
        if done.returncode > 1 or "Traceback" in done.stderr or not done.stdout:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        return done.stdout


class Cost(NamedTuple):
    milliseconds: float  # of CPU time, children included
    megabytes: float


def costs(site, *commands, runs=RUNS):
    """Each command's medians. They take turns, so that a busy spell slows them all alike."""
    samples = [[] for _ in commands]
    for _ in range(runs):
        for taken, command in zip(samples, commands, strict=True):
            site.run("/usr/bin/time", "-o", "/out/time", "-f", "%U %S %M", *command)
            user, system, kilobytes = (site.root / "out/time").read_text().split()[-3:]
            taken.append(((float(user) + float(system)) * 1000, int(kilobytes) / 1000))
    return [Cost(*map(median, zip(*taken, strict=True))) for taken in samples]


@dataclass
class Row:
    work: str
    ours: str
    against: str
    result: str
    target: str
    met: bool

    def __str__(self):
        cells = (self.work, self.ours, self.against, self.result, self.target)
        return f"| {' | '.join(cells)} | {'yes' if self.met else '**no**'} |"


def _amount(value, unit):
    return f"{value:,.{0 if value >= 10 else 1}f} {unit}"


def ratio(work, ours, name, theirs, at_most, unit="ms"):
    times, against = ours / theirs, f"{name}: {_amount(theirs, unit)}"
    return Row(work, _amount(ours, unit), against, f"{times:.2f}×", f"{at_most}×", times <= at_most)


def excess(work, ours, name, theirs, at_most, unit="ms"):
    more, against = ours - theirs, f"{name}: {_amount(theirs, unit)}"
    result, target = f"{more:+.0f} {unit}", f"+{at_most} {unit}"
    return Row(work, _amount(ours, unit), against, result, target, more <= at_most)


def bound(work, ours, at_most, unit):
    return Row(work, _amount(ours, unit), "", "", f"{at_most} {unit}", ours <= at_most)
