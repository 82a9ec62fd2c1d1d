"""The checks that need no registry, on one captured request."""

from collections.abc import Iterator

from inspector.features.checks.duplicates import duplicate_findings
from inspector.features.checks.passages import Passage
from inspector.features.checks.rule_wording import rule_notes
from inspector.features.checks.timestamps import stamp_findings
from inspector.features.checks.tool_descriptions import tool_notes
from inspector.model.blocks import block_text, formatted
from inspector.model.findings import Finding
from inspector.model.layers import CountedRequest, Layer
from inspector.model.timeline import Timeline
from inspector.providers import provider_by_id

_TURNS_TO_PROVE = 3  # that a block changes each turn, and did not merely change once


def request_findings(timeline: Timeline, counted: CountedRequest) -> list[Finding]:
    """The findings on one recorded request. `counted` is that of one of the timeline's turns."""
    layers = [layer for layer in counted.layers if layer.text]
    # A client's own wording is not the user's to fix.
    ready_made = counted.request.client is not None
    # A file that was sent again replaces its older text.
    files = {layer.file: layer for layer in layers if layer.label.kind == "instructions"}
    system = [layer for layer in layers if layer.tier == "system" and not ready_made]
    own = [*system, *(layer for layer in files.values() if ready_made or layer.tier != "system")]
    prose = [_passage(layer, timeline) for layer in own]
    tools = [
        _passage(layer, timeline)
        for layer in layers
        if layer.tier == "tools"
        and layer.block.get("type") in (None, "custom")  # The API describes its own tools.
        and not (ready_made and layer.label.kind == "tool")
    ]
    return [
        *provider_by_id(counted.request.provider).cache.findings(
            counted, lambda placed: (timeline.path, None)
        ),
        *_cached_prefix(timeline, counted, ready_made),
        *duplicate_findings(prose),
        *tool_notes(tools),
        *rule_notes(prose),
    ]


def _passage(layer: Layer, timeline: Timeline) -> Passage:
    text = layer.block.get("description") if layer.tier == "tools" else layer.text
    text = layer.span.content or text
    file = layer.file or timeline.path
    return Passage(layer.name, text if isinstance(text, str) else "", file, None)


def _cached_prefix(
    timeline: Timeline, counted: CountedRequest, ready_made: bool
) -> Iterator[Finding]:
    """Tools and system only: a message is written once, so a date in it stays as it is."""
    if not counted.breakpoints:
        return
    requests = timeline.requests
    turn = next((n for n, one in enumerate(requests, 1) if one is counted.request), 1)
    recent = requests[max(turn - _TURNS_TO_PROVE, 0) : turn]
    for index, layer in enumerate(counted.layers[: counted.breakpoints[-1].after + 1]):
        if layer.tier == "messages" or layer.deferred or not layer.text:
            continue
        parts = [part for one in recent for part in one.parts(layer.tier)[layer.part :][:1]]
        versions = len({part.digest for part in parts})
        if versions == _TURNS_TO_PROVE:
            before = (formatted if layer.tier == "tools" else block_text)(parts[-2].body())
            if layer.text not in before:
                yield _volatile(layer, timeline, turn)
                return
        # A ready-made client writes its prompt once for a session.
        elif versions > 1 or (len(recent) == 1 and not ready_made):
            yield from stamp_findings(_passage(layer, timeline), "unknown")
        elif index <= counted.breakpoints[0].after:
            yield from stamp_findings(_passage(layer, timeline), "session")


def _volatile(layer: Layer, timeline: Timeline, turn: int) -> Finding:
    return Finding(
        rule="volatile-before-breakpoint",
        severity="error",
        file=timeline.path,
        message=f'"{layer.name}" sits in a cached prefix, in a block that differs in each of turns '
        f"{turn - _TURNS_TO_PROVE + 1} to {turn}, so those turns lose the cache from there on.",
        fix="Move the changing part past the last breakpoint, or into the newest message.",
    )
