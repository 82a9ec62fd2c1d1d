"""A request's layers as a Markdown table, for an issue or a chat."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from inspector.features.export.markdown import code, document, table, text
from inspector.features.layers import text as wording
from inspector.features.layers.turn_view import Picture
from inspector.model.layers import CONVERSATION, Sandwich
from inspector.model.timeline import Timeline
from inspector.util.formatting import counted, number, one_line, share, short_path

_HEADER = ("Layer", "Tokens", "Share", "Changes", "Provenance", "File")
_LONGEST_CONVERSATION = 12  # layers in a row; more than that are summed by kind

Row = tuple[str, ...]


def sandwich_markdown(timeline: Timeline, shown: Picture, home: str) -> str:
    """Names, paths and counts, but none of the layers' text."""
    sandwich, count = shown.sandwich, len(timeline.snapshots)
    turn = f", turn {shown.turn} of {count}" if count > 1 else ""
    lead = []
    if sandwich.total is not None:
        lead.append(f"**{sandwich.total:,} tokens** ({wording.counting(sandwich)}).")
        lead.append(text(wording.summary(sandwich, shown.model)))
    if usage := sandwich.snapshot.usage:
        lead.append(f"The API reported {usage.total:,} tokens.")
    return document(
        "### " + text(f"{one_line(timeline.title, 80)}{turn} · {shown.model.name}"),
        " ".join(lead),
        table(_HEADER, _rows(shown, home, timeline.cwd), right=(1, 2)),
        *map(text, shown.notices),
    )


def _rows(shown: Picture, home: str, cwd: str | None) -> Iterator[Row]:
    sandwich, start, band = shown.sandwich, 0, None
    for count, cutoff in enumerate((*sandwich.cutoffs, None), 1):
        end = cutoff.after + 1 if cutoff else len(sandwich.layers)
        for group, run in groupby(range(start, end), lambda index: sandwich.layers[index].group):
            if group != band:
                yield _caption(f"**{text(band := group)}**")
            for name, indexes in _folded(sandwich, list(run)):
                yield _row(sandwich, name, indexes, home, cwd)
        if cutoff:
            facts = wording.cutoff_facts(cutoff, sandwich, shown.model)
            yield _caption(f"*Cache breakpoint {count}: {text(facts)}*")
        start = end


def _folded(sandwich: Sandwich, run: Sequence[int]) -> Iterator[tuple[str, list[int]]]:
    """Bundles make one row each. So do the kinds of a long conversation's layers."""
    layers = sandwich.layers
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


def _row(sandwich: Sandwich, name: str, indexes: list[int], home: str, cwd: str | None) -> Row:
    layer, counts = sandwich.layers[indexes[0]], sandwich.tokens
    tokens = sum(counts[index] for index in indexes) if counts else None
    return (
        text(name) + (f" ({counted(len(indexes), 'layer')})" if indexes[1:] else ""),
        number(tokens, not sandwich.estimated.isdisjoint(indexes)),
        "" if tokens is None else text(share(tokens, sandwich.total or 0)),
        wording.changes(layer),
        layer.provenance,
        code(short_path(layer.file or "", home, cwd)),
    )


def _caption(words: str) -> Row:
    return (words, *[""] * (len(_HEADER) - 1))
