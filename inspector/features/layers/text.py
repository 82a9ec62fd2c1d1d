"""The sentences about a sandwich."""

from collections.abc import Iterator

from inspector.model.layers import CountedRequest, Layer, PlacedBreakpoint
from inspector.model.model_info import ModelInfo
from inspector.model.parts import FILE_KINDS, Provenance
from inspector.util.formatting import number, share

PROVENANCE: dict[Provenance, str] = {
    "recorded": "From the request itself, or an exact rebuild of it.",
    "reconstructed": "Pieced together from a transcript that holds no record of this request.",
    "predicted": "What the client's loading rules make of the files as they are now.",
    "borrowed": "The client's own layer, taken from the latest recorded session.",
    "typical": "A typical size, measured on the client; the text is not known here.",
}
_CHANGES = {
    "never": "never",
    "release": "with a release",
    "project": "when edited",
    "session": "each session",
    "turn": "each turn",
}
_COUNTERS = {
    "precise": "counted offline",
    "quick": "quick counts, within about 10%",
    "api": "counted by the API",
    "none": "not counted",
}
_ADDED_ONCE = (
    "message",
    "thinking",
    "tool-call",
    "tool-result",
    "media",
    "summary",
    "file-change",
    "reminder",
)


def changes(layer: Layer) -> str:
    if layer.label.kind in _ADDED_ONCE and layer.label.changes == "turn":
        return "added once"
    return _CHANGES.get(layer.label.changes or "", "")


def counting(counted: CountedRequest) -> str:
    return _COUNTERS[counted.count_method] if counted.settled else "estimated while counting"


def summary(counted: CountedRequest, model: ModelInfo) -> str:
    """What follows the total."""
    total = counted.total
    if not total or counted.tokens is None:
        return ""
    size = model.context_window
    if counted.request.partial:
        return "That is only the part of the request that the source holds."
    window = f"{share(total, size)} of the {size:,}-token context window."
    sized = zip(counted.layers, counted.tokens, strict=True)
    own = sum(tokens for layer, tokens in sized if layer.label.kind in FILE_KINDS)
    return (
        f"{window} Instruction files make up {share(own, total)} of this prompt." if own else window
    )


def breakpoint_facts(placed: PlacedBreakpoint, counted: CountedRequest, model: ModelInfo) -> str:
    mark = placed.breakpoint
    facts = [
        f"TTL {mark.ttl.replace('m', ' min').replace('h', ' h')}",
        mark.scope and f"scope {mark.scope}",
        placed.prefix_tokens is not None and f"prefix {number(placed.prefix_tokens)} tokens",
        mark.automatic and "automatic",
        counted.request.markers_inferred and "inferred",
        placed.too_short and f"too short to cache (minimum {model.min_cacheable:,})",
    ]
    return " · ".join(fact for fact in facts if isinstance(fact, str) and fact)


UNVERIFIED = "Unverified: this rebuild does not match the digest that the client recorded."


def caveats(
    counted: CountedRequest, model: ModelInfo, verified: bool | None, has_precise: bool
) -> Iterator[str]:
    request = counted.request
    if verified is False:
        yield UNVERIFIED
    if request.provenance == "reconstructed":
        yield (
            "Reconstructed: this turn has no request record, so message boundaries are "
            "approximate and breakpoints inferred."
        )
    if request.partial:
        yield (
            "Partial: the source does not hold all of this request, so the layers add up to "
            "less than was sent."
        )
    if not model.known:
        yield (
            f"The model {model.name} is not known, so its counts, window and cache minimum "
            "are guesses."
        )
    if counted.count_method == "quick" and not has_precise:
        yield (
            "Counts are quick ones: precise counts need the ctok package, which comes with "
            "Python 3.12 or later."
        )
