"""The checks on a registry, across all the turns that it renders."""

from collections.abc import Iterator
from difflib import get_close_matches

from inspector.features.checks.registry import RegistryChecks
from inspector.formats.registry.types import Registry
from inspector.model.errors import InputError
from inspector.model.findings import SEVERITIES, Finding
from inspector.model.layers import Locate, Measure, PlacedBreakpoint
from inspector.providers import default_provider
from inspector.providers.catalogue import find_model, full_id, models_like
from inspector.sources.registry.request import RenderedRequest
from inspector.sources.registry.source import RenderedSession


def registry_findings(session: RenderedSession, measure: Measure) -> list[Finding]:
    """Each fault once, from the first turn that has it. Errors come first."""
    checks = RegistryChecks(session.registry, session.rendered_turns)
    found: dict[tuple[object, ...], Finding] = {}
    on_layout = _on_layout(session, checks, measure)
    for finding in (*_on_model(session.registry), *on_layout, *checks.on_wording()):
        found.setdefault((finding.rule, finding.file, finding.line or finding.message), finding)
    return sorted(found.values(), key=lambda one: SEVERITIES.index(one.severity))


def _on_model(registry: Registry) -> Iterator[Finding]:
    """A model that is not in the table is misspelt or new, and only the API can tell which."""
    if not registry.model:
        return
    model = find_model(full_id(registry.model))
    if model.known or model.priced_by_user:
        return
    near = get_close_matches(registry.model[:100], models_like(registry.model), 1)
    hint = f' (the nearest is "{near[0]}")' if near else ""
    yield Finding(
        rule="model-unknown",
        severity="warning",
        file=registry.path,
        message=f'The model "{registry.model}" is not known here. If it is misspelt, the API '
        "refuses every request.",
        fix=f"Check its spelling{hint}. If it is right, add the model to prices.json.",
    )


def _on_layout(
    session: RenderedSession, checks: RegistryChecks, measure: Measure
) -> Iterator[Finding]:
    layouts, cache = set(), default_provider().cache
    for rendered, request in zip(session.rendered_turns, session.timeline.requests, strict=True):
        if (layout := _layout(rendered)) not in layouts:
            layouts.add(layout)
            yield from checks.findings(rendered)
            yield from cache.findings(measure(request), _locator(session.registry, rendered))


def _layout(rendered: RenderedRequest) -> tuple[bool, ...]:
    """Turns that agree in this have the same faults."""
    return (
        *(bool(one.reason) for one in rendered.all_tools),
        *(
            bool(x)
            for one in rendered.all_sections
            for x in (one.text, one.enabled, one.broken_lock)
        ),
    )


def _locator(registry: Registry, rendered: RenderedRequest) -> Locate:
    lines = {}
    for path, block in rendered.blocks():
        if block.caching:
            lines[path[0], path[1], path[3] if path[2:] else 0] = block.caching.line

    def locate(placed: PlacedBreakpoint) -> tuple[str, int | None]:
        mark = placed.breakpoint
        return registry.path, lines[mark.tier, mark.part, mark.block]

    return locate


def unreadable_registry(error: InputError, path: str) -> Finding:
    return Finding(
        rule="registry-unreadable",
        severity="error",
        file=error.path or path,
        line=error.line,
        message=f"The section registry cannot be used: {error.cause}",
        fix="Fix it. Until then, no prompt can be rendered from it.",
    )
