"""A registry as its author needs to see it: findings, variables, omissions and a better order."""

from collections.abc import Callable

from msgspec import Struct

from inspector.analysis.checks.breakpoints import breakpoint_findings
from inspector.analysis.checks.registry import RegistryChecks
from inspector.analysis.checks.rules import rule_notes
from inspector.analysis.checks.tools import tool_notes
from inspector.analysis.ordering import suggest_order
from inspector.catalogue import find_model
from inspector.model.design import LeftOut, Stale, Suggestion, Variable
from inspector.model.findings import Finding
from inspector.model.host import Host, Options
from inspector.model.layers import Cutoff, Sandwich
from inspector.model.snapshot import Snapshot
from inspector.registry.examples import example_copy, examples
from inspector.registry.format import Registry
from inspector.registry.render import Rendered
from inspector.registry.request import Request
from inspector.sources.registry import RegistrySource, Trial

__all__ = ["Design", "Hashes", "design", "example_copy", "examples", "hashes", "registry_findings"]

Measure = Callable[[Snapshot], Sandwich]


class Design(Struct, frozen=True, kw_only=True):
    """One turn of a registry, under one set of variables."""

    variables: tuple[Variable, ...]
    dynamic_to_user: bool  # as the file has it
    left_out: tuple[LeftOut, ...]
    stale: tuple[Stale, ...]
    suggestion: Suggestion | None
    findings: tuple[Finding, ...]


class Hashes(Struct, frozen=True):
    full: str
    prefixes: tuple[tuple[str, Cutoff, str], ...]  # the layer before it, a breakpoint, its hash


def registry_findings(path: str, host: Host, options: Options, measure: Measure) -> list[Finding]:
    return _findings(RegistrySource(path, host, options).trial(), measure)


def design(path: str, host: Host, options: Options, turn: int | None, measure: Measure) -> Design:
    trial = RegistrySource(path, host, options).trial()
    index = _index(trial, turn)
    request, sandwich = trial.requests[index], measure(trial.timeline.snapshots[index])
    checks = RegistryChecks(trial.registry, trial.requests)
    changes = [
        checks.changes(block.origin) or ("session" if block.origin.variable else "release")
        for block in request.system
        if isinstance(block.origin, Rendered)
    ]
    return Design(
        variables=_variables(trial.registry),
        dynamic_to_user=trial.registry.dynamic_to_user,
        left_out=_left_out(request),
        stale=tuple(Stale(one.name, since) for one, since in trial.stale[index].items()),
        suggestion=suggest_order(sandwich, find_model(sandwich.snapshot.model), changes),
        findings=tuple(_findings(trial, measure)),
    )


def hashes(path: str, host: Host, options: Options, turn: int | None, measure: Measure) -> Hashes:
    trial = RegistrySource(path, host, options).trial()
    sandwich = measure(trial.timeline.snapshots[_index(trial, turn)])
    full, prefixes = sandwich.hashes()
    names = (sandwich.layers[cutoff.after].name for cutoff in sandwich.cutoffs)
    return Hashes(full, tuple(zip(names, sandwich.cutoffs, prefixes, strict=True)))


def _index(trial: Trial, turn: int | None) -> int:
    """The file may have lost turns since the caller chose one."""
    return min(turn or len(trial.requests), len(trial.requests)) - 1


def _variables(registry: Registry) -> tuple[Variable, ...]:
    choices: dict[str, list[str]] = {}
    conditions = [one.when for one in registry.tools] + [one.when for one in registry.sections]
    for condition in conditions:
        for name, values in condition.items():
            choices.setdefault(name, [registry.variables[name]]).extend(values)
    for name, default in registry.variables.items():
        if default in ("true", "false"):
            choices.setdefault(name, [default]).extend(("true", "false"))
    return tuple(
        Variable(
            name,
            default,
            tuple(dict.fromkeys(choices.get(name, ()))),
            any(name in turn for turn in registry.turns),
        )
        for name, default in registry.variables.items()
    )


def _left_out(request: Request) -> tuple[LeftOut, ...]:
    tools = (
        LeftOut(one.tool.name, "tool", one.reason, one.tool.line, bool(one.tool.breakpoint))
        for one in request.all_tools
        if one.reason
    )
    sections = (
        LeftOut(s.name, "section", one.reason, s.line, bool(s.breakpoint and not one.enabled))
        for one in request.all_sections
        if one.reason and (s := one.section)
    )
    return (*tools, *sections)


def _findings(trial: Trial, measure: Measure) -> list[Finding]:
    """Each fault once, from the first turn that has it."""
    checks = RegistryChecks(trial.registry, trial.requests)
    found: dict[tuple[object, ...], Finding] = {}
    layouts = set()
    for request, snapshot in zip(trial.requests, trial.timeline.snapshots, strict=True):
        sent = [bool(one.text) for one in request.all_sections]
        layout = (*sent, *(one.reason for one in request.all_tools))
        if layout in layouts:
            continue
        layouts.add(layout)
        passages = checks.passages(request)
        for finding in (
            *checks.findings(request),
            *breakpoint_findings(measure(snapshot), _locator(trial.registry, request)),
            *tool_notes(checks.passage(one) for one in request.all_tools if not one.reason),
            *rule_notes(passages),
        ):
            key = (finding.rule, finding.file, finding.line or finding.message)
            found.setdefault(key, finding)
    return sorted(found.values(), key=lambda one: ("error", "warning", "note").index(one.severity))


def _locator(registry: Registry, request: Request) -> Callable[[Cutoff], tuple[str, int | None]]:
    lines = {}
    for path, block in request.blocks():
        if block.caching:
            lines[path[0], path[1], path[3] if path[2:] else 0] = block.caching.line

    def locate(cutoff: Cutoff) -> tuple[str, int | None]:
        mark = cutoff.breakpoint
        return registry.path, lines[mark.tier, mark.part, mark.block]

    return locate
