"""A fix's steps as a patch that `git apply` accepts in the working directory."""

import difflib
import re
from collections.abc import Iterator

from msgspec.structs import replace

from inspector.clients.reasons import PathFormatter
from inspector.features.fixes.planning import decode
from inspector.features.fixes.steps import ChangeMode, Rename, Step, Write

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def patch(steps: tuple[Step, ...], paths: PathFormatter) -> str:
    return "".join(line for step in _joined(steps) for line in _lines(step, paths))


def _joined(steps: tuple[Step, ...]) -> list[Step]:
    """The steps, with each run of writes to one file as one write."""
    joined: list[Step] = []
    for step in steps:
        last = joined[-1] if joined else None
        if isinstance(step, Write) and isinstance(last, Write) and last.path == step.path:
            joined[-1] = replace(last, after=step.after)
        else:
            joined.append(step)
    return joined


def _lines(step: Step, paths: PathFormatter) -> Iterator[str]:
    name = paths.relative(step.path, paths.cwd)
    if isinstance(step, Rename):
        target = paths.relative(step.target, paths.cwd)
        yield f"diff --git a/{name} b/{target}\nrename from {name}\nrename to {target}\n"
    elif isinstance(step, ChangeMode):
        yield f"diff --git a/{name} b/{name}\n"
        yield f"old mode 100{step.before & 0o777:03o}\nnew mode 100{step.after & 0o777:03o}\n"
    elif isinstance(step, Write):
        yield f"diff --git a/{name} b/{name}\n"
        if step.before is None:
            yield "new file mode 100644\n"
        old, new = (_LINE.findall(_readable(one or b"")) for one in (step.before, step.after))
        if old == new:
            yield "The encoding changes to UTF-8. The text stays the same.\n"
        old_name = "/dev/null" if step.before is None else f"a/{name}"
        for line in difflib.unified_diff(old, new, old_name, f"b/{name}"):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _readable(content: bytes) -> str:
    return decode(content).encode(errors="surrogateescape").decode(errors="replace")
