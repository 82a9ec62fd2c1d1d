"""`layers`: the prompt as a sandwich."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.cli import options
from inspector.cli.output import (
    Styled,
    print_json,
    print_table,
    say,
    size_bar,
    terminal_width,
    warn,
)
from inspector.features.layers import text as wording
from inspector.features.layers.json import layers_json
from inspector.features.layers.outline import Order, outline
from inspector.features.layers.rows import OutlineRow
from inspector.features.layers.turn_view import TurnView, turn_view
from inspector.model.cache_report import TurnReport
from inspector.model.errors import InputError
from inspector.model.timeline import Timeline
from inspector.tokens.counter import TokenCounter
from inspector.util.formatting import number, one_line, short_path
from inspector.util.watcher import Watcher

_ROWS = 28
_BAR = 12
_OTHER_COLUMNS = 58  # the usual width of all but the notes


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    options.add_json(parser)
    parser.add_argument(
        "--watch", action="store_true", help="print a JSON line now, and one for each change"
    )
    parser.add_argument(
        "--by", choices=("turn", "size"), help="group by turn, or put the largest first"
    )
    parser.add_argument(
        "--all", action="store_true", help="list every layer, without grouping small ones"
    )


def run(args: Namespace) -> int:
    if args.watch:
        return _watch(args)
    open_source, counter = options.open_source(args), options.counter(args)
    timeline = open_source.read()
    shown, report = turn_view(timeline, args.turn, counter), None
    if shown.counted.request.usage and not args.json:
        from inspector.features.cache.analyzer import CacheAnalyzer

        so_far = replace(timeline, requests=timeline.requests[: shown.turn])
        # Only the recorded usage is shown, so nothing more is counted for it.
        report = CacheAnalyzer(TokenCounter("none")).update(so_far).turns[-1]
    show(timeline, shown, open_source.env.home, args.json, args.by or "sent", args.all, report)
    return 0


def show(
    timeline: Timeline,
    shown: TurnView,
    home: str,
    as_json: bool,
    order: Order = "sent",
    unfolded: bool = False,
    report: TurnReport | None = None,
) -> None:
    if as_json:
        print_json(layers_json(shown))
        return
    counted = shown.counted
    turn = f", turn {shown.turn} of {len(timeline.requests)}" if len(timeline.requests) > 1 else ""
    say(Styled(f"{one_line(timeline.title, 80)}{turn} · {one_line(shown.model.name)}", "strong"))
    if counted.total is not None:
        summary = wording.summary(counted, shown.model)
        say(f"{wording.headline(counted)} ({wording.counting(counted)}). {summary}")
    if usage := counted.request.usage:
        say(
            f"The API reported {usage.total:,} tokens: {usage.read:,} read from the cache, "
            f"{usage.write:,} written and {usage.uncached:,} uncached."
        )
    say()
    folded = outline(shown, None, order, report, _ROWS)
    rows = list(_in_sight(folded.rows, 0, unfolded))
    largest = max((row.tokens or 0 for row, _ in rows if row.kind != "group"), default=0)
    lines = (_line(row, depth, shown, home, largest) for row, depth in rows)
    print_table(("Layer", "Tokens", "Share", "", "Notes"), lines, right=(1, 2))
    for notice in shown.notices:
        say(f"\n{one_line(notice)}")


def _in_sight(
    rows: Sequence[OutlineRow], depth: int, unfolded: bool
) -> Iterator[tuple[OutlineRow, int]]:
    for row in rows:
        yield row, depth
        if unfolded or row.unfolded:
            yield from _in_sight(row.children, depth + 1, unfolded)


def _line(
    row: OutlineRow, depth: int, shown: TurnView, home: str, largest: int
) -> tuple[str, ...] | str:
    if row.is_line:
        tone = "danger" if row.kind == "miss" else "warning" if row.too_short else "muted"
        return Styled(f"── {row.name}: {row.detail}", tone)
    counted, heading, width = shown.counted, row.kind == "group", terminal_width()
    file = None if row.main_layer is None else counted.layers[row.main_layer].file
    notes = (
        row.warning,
        wording.provenance(row, counted),
        row.changes if shown.timeline.kind.has_variables and not heading else "",
        "" if file and row.detail and file.endswith(row.detail) else row.detail,
        short_path(file, home, shown.timeline.cwd) if file and file != shown.timeline.path else "",
    )
    said = one_line(" · ".join(filter(None, notes)), width and max(width - _OTHER_COLUMNS, 16))
    tone = row.tone if heading else "" if row.layers else "muted"
    part = "" if row.tokens is None else wording.percent(row.tokens, counted.total or 0)
    return (
        Styled("  " * depth + one_line(row.name, 50), tone),
        Styled(number(row.tokens, row.estimated), tone),
        Styled(part, tone),
        Styled("" if heading else size_bar(row.tokens or 0, largest, _BAR), row.tone),
        Styled(said, "warning" if row.warning else "muted"),
    )


def _watch(args: Namespace) -> int:
    from contextlib import closing
    from threading import Event

    open_source, counter, changed = options.open_source(args), options.counter(args), Event()
    printed = layers_json(turn_view(open_source.read(), args.turn, counter))
    print_json(printed)
    complaint: str | None = None
    with closing(Watcher(changed.set)) as watcher:
        problem = None
        while True:
            watcher.watch(open_source.watched)
            if (problem := problem or watcher.problem) and problem != complaint:
                warn(problem)
            complaint, problem = problem, None
            changed.wait()
            changed.clear()
            try:
                if (
                    latest := layers_json(turn_view(open_source.read(), args.turn, counter))
                ) != printed:
                    print_json(printed := latest)
            except InputError as error:
                problem = str(error)
