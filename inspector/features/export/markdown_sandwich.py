"""A request's layers as a Markdown table, for an issue or a chat."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from inspector.features.export.markdown import code, document, table, text
from inspector.features.layers import text as wording
from inspector.features.layers.turn_view import TurnView
from inspector.model.layers import CONVERSATION, CountedRequest
from inspector.model.timeline import Timeline
from inspector.util.formatting import number, one_line, pluralize, share, short_path

_HEADER = ("Layer", "Tokens", "Share", "Changes", "Source", "File")
_LONGEST_CONVERSATION = 12  # layers in a row; more than that are summed by kind

MarkdownRow = tuple[str, ...]


def sandwich_markdown(timeline: Timeline, shown: TurnView, home: str) -> str:
    """Names, paths and counts, but none of the layers' text."""
    counted, count = shown.counted, len(timeline.requests)
    turn = f", turn {shown.turn} of {count}" if count > 1 else ""
    lead = []
    if counted.total is not None:
        lead.append(f"**{wording.headline(counted)}** ({wording.counting(counted)}).")
        lead.append(text(wording.summary(counted, shown.model)))
    if usage := counted.request.usage:
        lead.append(f"The API reported {usage.total:,} tokens.")
    return document(
        "### " + text(f"{one_line(timeline.title, 80)}{turn} · {shown.model.name}"),
        " ".join(lead),
        table(_HEADER, _rows(shown, home, timeline.cwd), right=(1, 2)),
        *map(text, shown.notices),
    )


def _rows(shown: TurnView, home: str, cwd: str | None) -> Iterator[MarkdownRow]:
    counted, start, band = shown.counted, 0, None
    for count, placed in enumerate((*counted.breakpoints, None), 1):
        end = placed.after + 1 if placed else len(counted.layers)
        for group, run in groupby(range(start, end), lambda index: counted.layers[index].group):
            if group != band:
                yield _caption(f"**{text(band := group)}**")
            for name, indexes in _folded(counted, list(run)):
                yield _row(counted, name, indexes, home, cwd)
        if placed:
            facts = wording.breakpoint_facts(placed, counted, shown.model)
            yield _caption(f"*Cache breakpoint {count}: {text(facts)}*")
        start = end


def _folded(counted: CountedRequest, run: Sequence[int]) -> Iterator[tuple[str, list[int]]]:
    """Bundles make one row each. So do the kinds of a long conversation's layers."""
    layers = counted.layers
    if layers[run[0]].group == CONVERSATION and len(run) > _LONGEST_CONVERSATION:
        alike: dict[tuple[str, str | None], list[int]] = {}
        for index in run:
            alike.setdefault((layers[index].name, layers[index].file), []).append(index)
        yield from ((name, indexes) for (name, _), indexes in alike.items())
        return
    for bundle, same in groupby(run, lambda index: layers[index].label.bundle):
        indexes = list(same)
        if bundle and indexes[1:] and layers[indexes[0]].tier == "tools":
            yield bundle, indexes
        else:
            yield from ((layers[index].name, [index]) for index in indexes)


def _row(
    counted: CountedRequest, name: str, indexes: list[int], home: str, cwd: str | None
) -> MarkdownRow:
    layer, counts = counted.layers[indexes[0]], counted.tokens
    tokens = sum(counts[index] for index in indexes) if counts else None
    return (
        text(name) + (f" ({pluralize(len(indexes), 'layer')})" if indexes[1:] else ""),
        number(tokens, not counted.estimated.isdisjoint(indexes)),
        "" if tokens is None else text(share(tokens, counted.total or 0)),
        wording.changes(layer),
        layer.provenance,
        code(short_path(layer.file or "", home, cwd)),
    )


def _caption(words: str) -> MarkdownRow:
    return (words, *[""] * (len(_HEADER) - 1))
