"""`layers`: the prompt as a sandwich."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say, warn
from inspector.features.layers import text as wording
from inspector.features.layers.turn_view import Picture, picture
from inspector.model.blocks import Json
from inspector.model.errors import InputError
from inspector.model.timeline import Timeline
from inspector.util.formatting import number, one_line, share, short_path


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    options.add_json(parser)
    parser.add_argument(
        "--watch", action="store_true", help="print a JSON line now, and one for each change"
    )


def run(args: Namespace) -> int:
    if args.watch:
        return _watch(args)
    workspace = options.workspace(args)
    timeline = workspace.read()
    show(
        timeline, picture(timeline, args.turn, options.meter(args)), workspace.host.home, args.json
    )
    return 0


def show(timeline: Timeline, shown: Picture, home: str, as_json: bool) -> None:
    if as_json:
        print_json(answer(shown))
        return
    sandwich = shown.sandwich
    turn = (
        f", turn {shown.turn} of {len(timeline.snapshots)}" if len(timeline.snapshots) > 1 else ""
    )
    say(f"{one_line(timeline.title, 80)}{turn} · {one_line(shown.model.name)}")
    if sandwich.total is not None:
        summary = wording.summary(sandwich, shown.model)
        say(f"{sandwich.total:,} tokens ({wording.counting(sandwich)}). {summary}")
    if usage := sandwich.snapshot.usage:
        say(f"The API reported {usage.total:,} tokens.")
    say()
    header = ("Layer", "Tokens", "Share", "Changes", "Provenance", "File")
    print_table(header, _rows(shown, home, timeline.cwd), right=(1, 2))
    for notice in shown.notices:
        say(f"\n{one_line(notice)}")


def _rows(shown: Picture, home: str, cwd: str | None) -> Iterator[tuple[str, ...] | str]:
    sandwich, group = shown.sandwich, None
    cutoffs = list(enumerate(sandwich.cutoffs, 1))
    for index, layer in enumerate(sandwich.layers):
        if layer.group != group:
            yield one_line(group := layer.group)
        tokens = sandwich.tokens[index] if sandwich.tokens else None
        yield (
            f"  {one_line(layer.name, 50)}",
            number(tokens, index in sandwich.estimated),
            "" if tokens is None else share(tokens, sandwich.total or 0),
            wording.changes(layer),
            layer.provenance,
            short_path(layer.file, home, cwd) if layer.file else "",
        )
        for count, cutoff in cutoffs:
            if cutoff.after == index:
                facts = wording.cutoff_facts(cutoff, sandwich, shown.model)
                yield one_line(f"── Cache breakpoint {count}: {facts}")


def answer(shown: Picture) -> Json:
    sandwich, snapshot = shown.sandwich, shown.sandwich.snapshot
    whole, prefixes = sandwich.hashes()
    return {
        "model": snapshot.model,
        "turn": shown.turn,
        "counter": sandwich.counter,
        "total_tokens": sandwich.total,
        "reported_tokens": snapshot.usage.total if snapshot.usage else None,
        "context_window": shown.model.context_window,
        "hash": whole,
        "verified": shown.verified,
        "notices": shown.notices,
        "layers": [
            {
                "name": layer.name,
                "group": layer.group,
                "tier": layer.tier,
                "kind": layer.label.kind,
                "file": layer.file,
                "tokens": sandwich.tokens[index] if sandwich.tokens else None,
                "estimated": index in sandwich.estimated,
                "changes": layer.label.changes,
                "provenance": layer.provenance,
                "text": layer.text,
            }
            for index, layer in enumerate(sandwich.layers)
        ],
        "breakpoints": [
            {
                "after": cutoff.after,
                "ttl": cutoff.breakpoint.ttl,
                "scope": cutoff.breakpoint.scope,
                "prefix_tokens": cutoff.prefix_tokens,
                "prefix_hash": prefix,
                "too_short": cutoff.too_short,
                "inferred": snapshot.markers_inferred,
            }
            for cutoff, prefix in zip(sandwich.cutoffs, prefixes, strict=True)
        ],
    }


def _watch(args: Namespace) -> int:
    from contextlib import closing
    from threading import Event

    from inspector.util.watcher import Watcher

    workspace, meter, changed = options.workspace(args), options.meter(args), Event()
    printed = answer(picture(workspace.read(), args.turn, meter))
    print_json(printed)
    complaint: str | None = None
    with closing(Watcher(changed.set)) as watcher:
        problem = None
        while True:
            watcher.watch(workspace.watched)
            if (problem := problem or watcher.problem) and problem != complaint:
                warn(problem)
            complaint, problem = problem, None
            changed.wait()
            changed.clear()
            try:
                if (latest := answer(picture(workspace.read(), args.turn, meter))) != printed:
                    print_json(printed := latest)
            except InputError as error:
                problem = str(error)
