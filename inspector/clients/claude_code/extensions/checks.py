"""The mistakes that `check` finds in a project's extensions."""

import os
import re
from collections.abc import Iterator, Sequence

from inspector.clients.claude_code.extensions.advice import advise, severity
from inspector.clients.reasons import PathFormatter
from inspector.model.extensions import KIND_NAMES, Extension
from inspector.model.findings import Finding
from inspector.model.load_result import LoadResult
from inspector.util.filesystem import is_inside
from inspector.util.formatting import one_line, pluralize

# Each of these is one mistake, however many extensions it affects.
_SHARED_CAUSES = ("listing-budget", "plugin-invalid", "plugin-not-installed", "settings-invalid")
# A `.claude` folder below one of these is a sample or a dependency's, and nobody starts there.
_NOT_IN_USE = re.compile(
    r"^(?!\.)(?:.*/)?(?:vendor|third[_-]party|fixtures|testdata|examples?|templates?)/"
    r"(?:.*/)?\.claude/"
)


def extension_findings(
    extensions: Sequence[Extension], result: LoadResult, user_folder: str
) -> Iterator[Finding]:
    paths = PathFormatter.of(result)
    installed = os.path.join(user_folder, "plugins")
    ignored = {one.path for one in result.ignored_settings}
    groups: dict[object, list[Extension]] = {}
    for one in extensions:
        if _NOT_IN_USE.search(paths.relative(one.path, result.cwd) if one.path else ""):
            continue
        if one.receives and one.receives.missing_skills:
            yield _missing_skills(one, one.receives.missing_skills)
        if not (cause := one.cause) or not severity(one):
            continue
        if cause.code in _SHARED_CAUSES:
            if cause.other not in ignored:  # That file has a finding of its own.
                groups.setdefault((cause.code, cause.other, cause.detail), []).append(one)
        elif not is_inside(one.path or "", installed):  # That is not the user's to fix.
            groups.setdefault((one.path, one.name, cause.code, cause.other, one.line), [one])
    for group in groups.values():
        yield _finding(group, paths)


def _finding(group: list[Extension], paths: PathFormatter) -> Finding:
    first = group[0]
    cause, advice = first.cause, advise(first, paths)
    assert cause
    outcome = "has a problem" if first.available else "does not load"
    lead = f"The {KIND_NAMES[first.kind]} {one_line(first.name, 60)} {outcome}."
    if first.kind == "hook":
        lead = f"{one_line(first.name, 60)} hook:"
    more = f" The same goes for {pluralize(len(group) - 1, 'other')}." if group[1:] else ""
    in_other = cause.code in _SHARED_CAUSES and cause.other
    return Finding(
        rule=cause.code,
        severity=severity(first) or "note",
        file=cause.other if in_other else first.path,
        line=cause.line or first.line,
        message=f"{lead} {advice.explanation}{more}",
        fix=advice.fix,
        remedy=advice.remedy,
        fixes=advice.fixes,
        command=first.command or "",
    )


def _missing_skills(agent: Extension, names: Sequence[str]) -> Finding:
    return Finding(
        rule="skill-not-preloaded",
        severity="warning",
        file=agent.path,
        message=f"The subagent {agent.name} names skills that it does not get: "
        f"{one_line(', '.join(names), 200)}. They are unknown, wait for a read, or are hidden "
        "from Claude.",
        fix="Correct the names under skills:, or make those skills available from the start.",
    )
