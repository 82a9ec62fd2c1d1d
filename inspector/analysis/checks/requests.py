"""The checks that need no registry, on one captured request."""

from collections.abc import Iterator

from inspector.analysis.checks.breakpoints import breakpoint_findings
from inspector.analysis.checks.passages import Passage
from inspector.analysis.checks.rules import rule_notes
from inspector.analysis.checks.stamps import stamp_findings
from inspector.analysis.checks.tools import tool_notes
from inspector.model.findings import Finding
from inspector.model.layers import Layer, Sandwich
from inspector.model.timeline import Timeline


def request_findings(timeline: Timeline, sandwich: Sandwich) -> list[Finding]:
    """`sandwich` is that of one of the timeline's turns."""
    layers = [layer for layer in sandwich.layers if layer.text]
    # A ready-made client bundles its tools. Its wording is not the user's to mend.
    ready_made = any(layer.label.kind == "tool" and layer.label.bundle for layer in layers)
    prose = [
        _passage(layer, timeline)
        for layer in layers
        if layer.label.kind == "instructions" or (layer.tier == "system" and not ready_made)
    ]
    tools = [
        _passage(layer, timeline)
        for layer in layers
        if layer.tier == "tools"
        and layer.block.get("type") in (None, "custom")  # The API describes its own tools.
        and not (ready_made and layer.label.kind == "tool")
    ]
    return [
        *breakpoint_findings(sandwich, lambda cutoff: (timeline.path, None)),
        *_cached_prefix(timeline, sandwich),
        *tool_notes(tools),
        *rule_notes(prose),
    ]


def _passage(layer: Layer, timeline: Timeline) -> Passage:
    text = layer.block.get("description") if layer.tier == "tools" else layer.text
    text = layer.span.content or text
    return Passage(layer.name, text if isinstance(text, str) else "", timeline.path, None)


def _cached_prefix(timeline: Timeline, sandwich: Sandwich) -> Iterator[Finding]:
    """Tools and system only: a message is written once, so a date in it stays as it is."""
    if not sandwich.cutoffs:
        return
    snapshots = timeline.snapshots
    turn = next((n for n, one in enumerate(snapshots) if one is sandwich.snapshot), 0)
    recent = snapshots[max(turn - 2, 0) : turn + 1]
    for index, layer in enumerate(sandwich.layers[: sandwich.cutoffs[-1].after + 1]):
        if layer.tier == "messages" or layer.deferred or not layer.text:
            continue
        parts = (part for one in recent for part in one.parts(layer.tier)[layer.part :][:1])
        versions = len({part.digest for part in parts})
        if versions == 3:
            yield _volatile(layer, timeline, turn + 1)
            return
        steady = len(recent) > 1 and versions == 1
        if not (steady and sandwich.cutoffs[0].after < index):
            yield from stamp_findings(_passage(layer, timeline), steady)


def _volatile(layer: Layer, timeline: Timeline, turn: int) -> Finding:
    return Finding(
        rule="volatile-before-breakpoint",
        severity="error",
        file=timeline.path,
        message=f'The block that starts with "{layer.name}" differs in each of turns {turn - 2} '
        f"to {turn} and sits in a cached prefix, so those turns lose the cache from there on.",
        fix="Move the part that changes behind the last breakpoint, or into the newest message.",
    )
