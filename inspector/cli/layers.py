"""`layers`: the prompt as a sandwich."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say, warn
from inspector.features.layers import text as wording
from inspector.features.layers.json import layers_json
from inspector.features.layers.turn_view import TurnView, turn_view
from inspector.model.errors import InputError
from inspector.model.timeline import Timeline
from inspector.util.formatting import number, one_line, share, short_path
from inspector.util.watcher import Watcher


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    options.add_json(parser)
    parser.add_argument(
        "--watch", action="store_true", help="print a JSON line now, and one for each change"
    )


def run(args: Namespace) -> int:
    if args.watch:
        return _watch(args)
    open_source = options.open_source(args)
    timeline = open_source.read()
    show(
        timeline,
        turn_view(timeline, args.turn, options.counter(args)),
        open_source.env.home,
        args.json,
    )
    return 0


def show(timeline: Timeline, shown: TurnView, home: str, as_json: bool) -> None:
    if as_json:
        print_json(layers_json(shown))
        return
    counted = shown.counted
    turn = f", turn {shown.turn} of {len(timeline.requests)}" if len(timeline.requests) > 1 else ""
    say(f"{one_line(timeline.title, 80)}{turn} · {one_line(shown.model.name)}")
    if counted.total is not None:
        summary = wording.summary(counted, shown.model)
        say(f"{counted.total:,} tokens ({wording.counting(counted)}). {summary}")
    if usage := counted.request.usage:
        say(f"The API reported {usage.total:,} tokens.")
    say()
    header = ("Layer", "Tokens", "Share", "Changes", "Provenance", "File")
    print_table(header, _rows(shown, home, timeline.cwd), right=(1, 2))
    for notice in shown.notices:
        say(f"\n{one_line(notice)}")


def _rows(shown: TurnView, home: str, cwd: str | None) -> Iterator[tuple[str, ...] | str]:
    counted, group = shown.counted, None
    breakpoints = list(enumerate(counted.breakpoints, 1))
    for index, layer in enumerate(counted.layers):
        if layer.group != group:
            yield one_line(group := layer.group)
        tokens = counted.tokens[index] if counted.tokens else None
        yield (
            f"  {one_line(layer.name, 50)}",
            number(tokens, index in counted.estimated),
            "" if tokens is None else share(tokens, counted.total or 0),
            wording.changes(layer),
            layer.provenance,
            short_path(layer.file, home, cwd) if layer.file else "",
        )
        for count, placed in breakpoints:
            if placed.after == index:
                facts = wording.breakpoint_facts(placed, counted, shown.model)
                yield one_line(f"── Cache breakpoint {count}: {facts}")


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
