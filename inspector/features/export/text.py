"""The sentences about an export."""

from collections.abc import Iterator, Mapping, Sequence

from inspector.model.parts import Tier
from inspector.model.request import Request
from inspector.util.formatting import listed, one_line, pluralize

_PRIVATE = (
    "instruction files, the conversation, tool results, paths and perhaps your e-mail address"
)
OFFLINE_COUNTS = "A snapshot stores the offline counts, not those of the API."
PARAMETERS = "the request's parameters"
TITLE = "the title"
MORE_LAYERS = "… and more"
_TIERS = {"tools": "a tool", "system": "the system prompt", "messages": "a message"}
_QUOTED = 60


def _turns(numbers: Sequence[int]) -> str:
    return f"{'turns' if numbers[1:] else 'turn'} {listed([str(number) for number in numbers])}"


def place_in_turn(layer: str | None, tier: Tier, turn: int | None) -> str:
    place = f"“{one_line(layer, 60)}”" if layer else _TIERS[tier]
    return f"{place} (turn {turn})" if turn else place


def outline_line(turn: int, name: str, file: str | None, text: str | None) -> str:
    words = f"“{one_line(text[: 4 * _QUOTED], _QUOTED)}”" if text else "no text"
    place = f"\n{'':11}{one_line(file)}" if file else ""
    return f"{f'turn {turn}':9}{one_line(name, 60):28} {words}{place}"


def outline_verdict(status: str, path: str) -> str:
    return f"verdict  {status:9}{one_line(path)}"


def verdict_on(path: str) -> str:
    return f"the verdict on {one_line(path)}"


def secrets_warning(found: Sequence[tuple[str, str]]) -> str | None:
    """The warning on secrets, each given as what it looks like and where it is."""
    if not found:
        return None
    named = listed([f"{what} in {place}" for what, place in found])
    return f"This export may contain secrets: {named}. A redacted snapshot contains none."


def unverified(turns: Sequence[int]) -> Iterator[str]:
    if turns:
        yield (
            f"Unverified: the rebuild of {_turns(turns)} does not match the checksum in the "
            "transcript."
        )


def inexact(requests: Mapping[int, Request]) -> Iterator[str]:
    if rebuilt := [n for n, request in requests.items() if request.provenance == "reconstructed"]:
        yield f"Approximate: the transcript has no request record for {_turns(rebuilt)}."
    if partial := [n for n, request in requests.items() if request.partial]:
        yield f"Partial: the source does not include all of {_turns(partial)}."
    if any(map(_has_typical_layers, requests.values())):
        yield (
            "Incomplete: only typical sizes are known for the built-in layers, so they have no "
            "text."
        )


def _has_typical_layers(request: Request) -> bool:
    parts = request.system if request.provenance == "predicted" else ()
    return any(span.label.provenance == "typical" for part in parts for span in part.spans())


def _size(byte_count: int) -> str:
    if byte_count < 1_000_000:
        return f"{max(round(byte_count / 1000), 1):,} kB"
    return f"{byte_count / 1_000_000:,.1f} MB"


def contents(form: str, turns: Sequence[int], redacted: bool) -> str:
    which = pluralize(len(turns), "turn") if turns[1:] else f"turn {turns[0]}"
    if form == "request":
        return f"the request {'bodies' if turns[1:] else 'body'} of {which}"
    return f"a {'redacted ' if redacted else ''}snapshot of {which}"


def about(form: str, redacted: bool) -> str:
    if redacted:
        return (
            "Keeps structure, counts, times, breakpoints, verdicts and which layers changed. "
            "Drops all text, tool inputs, titles and ids, and replaces your own names and paths."
        )
    lead = "The Messages API body" if form == "request" else "Reopens on any machine"
    return f"{lead}, with the full text: {_PRIVATE}."


def preview_facts(what: str, size: int, measured: bool, most_shown: int) -> str:
    cut = f"; File shows the first {_size(most_shown)}" if size > most_shown else ""
    return f"{what[0].upper()}{what[1:]}: {'' if measured else 'over '}{_size(size)}{cut}"
