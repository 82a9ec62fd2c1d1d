"""A project's problems, from every source, worst first."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from inspector.clients.reasons import PathFormatter
from inspector.features.checks.run import project_findings
from inspector.features.fixes.preview import confirmed
from inspector.features.fixes.project import Project
from inspector.features.overview.broken_rules import broken_rules
from inspector.features.overview.failures import recorded_failures
from inspector.features.overview.problem import Inspection, Problem
from inspector.formats.dismissed import ProblemKey
from inspector.model.findings import SEVERITIES, Finding
from inspector.model.timeline import Progress

_MOST_PROVED = 40  # Each proof loads the project again.


def _from_checks(inspection: Inspection) -> Iterator[Problem]:
    """The findings of `check` on instruction files and extensions."""
    project = inspection.project
    paths = PathFormatter.of(project.loaded.load_result)
    for finding in project_findings(project.loaded, inspection.counter, project.options.model):
        only_costs_tokens = finding.always_sent or finding.rule == "duplicated-text"
        file, line = finding.file, finding.line
        place = paths.name(file) + (f":{line}" if line else "") if file else "This project"
        yield Problem(
            key=_key(finding, project.cwd),
            severity="note" if only_costs_tokens else finding.severity,
            place=place,
            message=finding.message,
            advice=finding.fix,
            file=file,
            line=line,
            fixes=finding.fixes,
        )


def _key(finding: Finding, cwd: str) -> ProblemKey:
    """The same as `FileRow.problem_key`, so that one dismissal holds in both places."""
    detail = finding.command
    if detail is None and (finding.line or not finding.file):
        detail = finding.message
    file = finding.file or cwd
    return (
        ProblemKey.within(finding.rule, file, detail) if detail else ProblemKey(finding.rule, file)
    )


# Among problems of one severity, those of an earlier source come first.
SOURCES: tuple[Callable[[Inspection], Iterable[Problem]], ...] = (
    broken_rules,
    _from_checks,
    recorded_failures,
)


def find_problems(inspection: Inspection) -> list[Problem]:
    """Their fixes are not proved yet; see `with_proved_fixes`."""
    found = [problem for source in SOURCES for problem in source(inspection)]
    return sorted(found, key=lambda problem: SEVERITIES.index(problem.severity))


def with_proved_fixes(
    project: Project, problems: list[Problem], progress: Progress
) -> list[Problem]:
    """The same problems, each with only the fixes from the first that the proof confirms.

    In a long list, the later problems keep all their fixes, which the preview then proves.
    """
    proved = []
    for done, problem in enumerate(problems[:_MOST_PROVED]):
        progress(done, len(problems))
        best = next(confirmed(project, problem.fixes), None)
        fixes = problem.fixes[problem.fixes.index(best.fix) :] if best else ()
        proved.append(replace(problem, fixes=fixes, safe=bool(best and best.safe)))
    return proved + problems[_MOST_PROVED:]
