"""`diff`: what differs between two turns, two sources or two states of a project."""

import os
from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from inspector.cli import options
from inspector.cli.output import Styled, print_json, print_table, say
from inspector.diff import text as differences
from inspector.diff.changed_lines import unified_lines
from inspector.diff.layer_diff import text_diff
from inspector.diff.layer_equality import is_dialogue
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.compare import text as wording
from inspector.features.compare.comparison import Comparison, Side
from inspector.features.compare.json import comparison_json
from inspector.features.compare.sides import at_revision, compare, counterpart
from inspector.model.difference import LayerChange
from inspector.model.errors import InputError
from inspector.sources.open_source import OpenSource
from inspector.util.formatting import one_line, short_path, signed

_MAX_ROWS = 60  # of one layer's text in a terminal
_LINE_TONES = {"+": "success", "-": "danger", "@": "muted"}


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    add = parser.add_argument
    add("other", nargs="?", metavar="OTHER", help="a later source to compare SOURCE with")
    add(
        "--from",
        dest="start",
        type=options.positive,
        metavar="N",
        help="the earlier turn (default: the one before; with OTHER, SOURCE's last)",
    )
    add("--to", type=options.positive, metavar="N", help="the later turn (default: the last)")
    add(
        "--rev", metavar="GIT_REVISION", help="compare a project or registry with this git revision"
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    open_source, counter = options.open_source(args), options.counter(args)
    before, after = _sides(args, open_source)
    report = None
    if after.directly_follows(before):
        so_far = replace(after.timeline, requests=after.timeline.requests[: after.turn])
        report = CacheAnalyzer(counter).update(so_far).turns[-1]
    shown = compare(before, after, counter, report)
    if args.json:
        print_json(comparison_json(shown, open_source.env.home))
    else:
        _show(shown, open_source.env.home)
    return 0


def _sides(args: Namespace, open_source: OpenSource) -> tuple[Side, Side]:
    if args.rev is not None and args.other:
        raise InputError("give either --rev or a second source, not both")
    if args.to and args.turn and args.to != args.turn:
        raise InputError("--turn and --to both name the later turn; give one or the other")
    earlier = later = open_source.read()
    to = args.to or args.turn
    if args.rev is not None:
        earlier = at_revision(open_source, args.rev).read()
    elif args.other:
        folder = open_source.path if earlier.kind.is_prediction else os.curdir
        path = options.session_path(args.other, folder, open_source.env, open_source.options.client)
        if path != open_source.path:
            later = OpenSource(path, open_source.env, options.options(args, path)).read()
    later.turn(to)
    after = Side(later, to or counterpart(later, earlier))
    if args.start or args.other or args.rev is not None:
        earlier.turn(args.start)
        when = args.rev and f"At {args.rev}"
        return Side(earlier, args.start or counterpart(earlier, later), when), after
    if after.turn == 1:
        cause = "there is no turn before turn 1" if len(later.requests) > 1 else wording.ONE_REQUEST
        raise InputError(cause, later.path)
    return Side(later, after.turn - 1), after


def _show(shown: Comparison, home: str) -> None:
    lead = wording.lead(shown, home)
    say(f"{wording.title(shown)} · {lead.title}")
    say(lead.sentence)
    changes = [change for change in shown.changes if change.status != "same"]
    say(f"\nLayers: {differences.tally(shown.changes)}.")
    if changes:
        cwd = shown.after.timeline.cwd
        rows = (
            (
                f"{differences.STATUS_SIGNS[change.status]} {change.status}",
                one_line(change.layer.name, 50),
                "–" if change.token_delta is None else signed(change.token_delta),
                short_path(change.layer.file or "", home, cwd),
            )
            for change in changes
        )
        print_table(("Status", "Layer", "Tokens", "File"), rows, right=(2,))
    for change in changes:
        if change.status == "changed" or not is_dialogue(change.layer):
            _show_text(change)
    for notice in lead.notes:
        say(f"\n{notice}")


def _show_text(change: LayerChange) -> None:
    whole_tool = change.layer.tier == "tools" and change.status != "changed"
    lines = None if change.status == "moved" or whole_tool else text_diff(change)
    remarks = differences.remarks(change)
    if lines or remarks:
        say(f"\n── {one_line(change.layer.name, 70)} ({change.status})")
    for line in (*remarks, *(unified_lines(lines, _MAX_ROWS) if lines else ())):
        say(Styled(line, _LINE_TONES.get(line[:1], "")), wrap=False)
