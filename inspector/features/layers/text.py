"""The sentences about a sandwich."""

from collections.abc import Iterator

from inspector.clients import client_by_id
from inspector.features.layers.cache_use import CacheStretch
from inspector.features.layers.rows import OutlineRow
from inspector.model.cache_report import TurnReport
from inspector.model.layers import FIRST_MESSAGE, CountedRequest, Layer, PlacedBreakpoint
from inspector.model.model_info import ModelInfo
from inspector.model.parts import FILE_KINDS, Provenance
from inspector.providers import provider_by_id
from inspector.providers.catalogue import vocabulary_of
from inspector.util.formatting import number, one_line, pluralize, share

PROVENANCE: dict[Provenance, str] = {
    "recorded": "This comes from the request itself, or from an exact rebuild of it.",
    "reconstructed": "This is reconstructed from a transcript that did not record the request.",
    "predicted": "This is predicted from the files as they are now.",
    "borrowed": "This built-in layer is copied from the latest recorded session.",
    "typical": "This is the typical size of a built-in layer. Its text is not known here.",
}
_SHORT_PROVENANCE = {"borrowed": "from the last session", "typical": "typical size"}
GROUP_NOTES = {FIRST_MESSAGE: "instructions and context"}
# For each way in which the cache treats tokens: its name, and one word for it.
_CACHE_STATES = {
    "read": ("read from cache", "read"),
    "lost": ("lost from cache", "lost"),
    "written": ("written to cache", "new"),
    "uncached": ("uncached", ""),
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


def provenance(row: OutlineRow, counted: CountedRequest) -> str:
    """How a row is known, if that differs from the request as a whole."""
    differs = row.kind != "group" and row.provenance != counted.request.provenance
    return _SHORT_PROVENANCE.get(row.provenance, row.provenance) if differs else ""


def miss_heading(report: TurnReport) -> str:
    changed = report.miss is not None and report.miss.cause in ("change", "compaction")
    if report.usage:
        return "Cache broke here" if changed else "Cache miss"
    return "Cache breaks here" if changed else "Cache miss expected"


def miss_cause(report: TurnReport) -> str:
    return one_line(provider_by_id(report.request.provider).cache.text.in_brief(report))


def cache_labels(stretch: CacheStretch, report: TurnReport | None) -> tuple[str, str, str]:
    """What the cache did with a stretch: with its tokens, without them, and in one word."""
    name, word = _CACHE_STATES[stretch.state]
    expected = "" if report and report.usage else " (expected)"
    return f"{name}{expected}: {stretch.tokens:,}", name, word


def rounded(tokens: int) -> str:
    """A count in at most five characters."""
    if tokens >= 999_500:
        return f"{tokens / 1e6:.2f}M"
    return f"{tokens / 1000:.{int(tokens < 99_950)}f}k" if tokens >= 1000 else str(tokens)


def percent(part: int, whole: int) -> str:
    if part and part * 100 < whole:
        return "<1%"
    return f"{part / (whole or 1):.0%}"


def headline(counted: CountedRequest) -> str:
    if counted.total is None or counted.tokens is None:
        return pluralize(len(counted.layers), "layer")
    # The API's total is exact, even where its split among the layers is an estimate.
    guessed = sum(
        counted.tokens[n]
        for n in counted.estimated
        if counted.count_method != "api" or counted.layers[n].provenance == "typical"
    )
    return f"{number(counted.total, guessed * 50 > counted.total)} tokens"


def _is_incomplete(counted: CountedRequest) -> bool:
    return counted.request.partial and not counted.request.has_remainder


def beside_headline(counted: CountedRequest, model: ModelInfo) -> str:
    total, usage = counted.total, counted.request.usage
    facts = [f"API total {usage.total:,}"] if usage and usage.total != total else []
    if _is_incomplete(counted):
        facts.insert(0, "only part of the request")
    elif total:
        facts.insert(0, f"{percent(total, model.context_window)} of the context window")
    return " · ".join(facts)


def counting(counted: CountedRequest) -> str:
    if not counted.settled:
        return "estimated while counting"
    method = _COUNTERS[counted.count_method]
    if counted.total is None:
        return method
    if counted.request.has_remainder and counted.request.usage:
        return f"{method}, and partly sized from the API's total"
    typical = any(layer.provenance == "typical" for layer in counted.layers)
    return f"{method}, with typical sizes" if typical else method


def summary(counted: CountedRequest, model: ModelInfo) -> str:
    """What follows the total."""
    total = counted.total
    if not total or counted.tokens is None:
        return ""
    size = model.context_window
    if _is_incomplete(counted):
        return "This covers only the part of the request that the source includes."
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


UNVERIFIED = "Unverified: this rebuilt request does not match the checksum in the transcript."


def caveats(
    counted: CountedRequest, model: ModelInfo, verified: bool | None, has_precise: bool
) -> Iterator[str]:
    request = counted.request
    if verified is False:
        yield UNVERIFIED
    if request.provenance == "reconstructed":
        yield f"Reconstructed: {client_by_id(request.client).terms.reconstruction}"
    if _is_incomplete(counted):
        yield (
            "Partial: the source does not include all of this request, so the layers add up to "
            "less than was sent."
        )
    if not model.known:
        yield (
            f"The model {model.name} is not known, so its counts, window and cache minimum "
            "are guesses."
        )
    if model.vocabulary_is_assumed and counted.tokens and (caveat := vocabulary_of(model).caveat):
        yield caveat
    if counted.count_method == "quick" and not has_precise and not vocabulary_of(model).caveat:
        yield (
            "These are quick estimates. Precise counts need the ctok package, which comes with "
            "Python 3.12 or later."
        )
