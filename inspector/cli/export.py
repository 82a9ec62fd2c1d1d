"""`export`: a snapshot, or request bodies."""

import sys
from argparse import ArgumentParser, Namespace

from inspector.cli import options
from inspector.cli.output import warn
from inspector.features.export.job import Choice, Export
from inspector.model.errors import InputError
from inspector.tokens.counter import TokenCounter


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    add = parser.add_argument
    add(
        "--as",
        dest="form",
        choices=("snapshot", "request"),
        default="snapshot",
        help="a snapshot, which reopens anywhere (the default), or the Messages API body",
    )
    add("--all", action="store_true", help="export every turn (one line each with --as request)")
    add("--redact", action="store_true", help="drop all text, names and paths from the snapshot")
    add("-o", "--output", metavar="FILE", help="write to this file instead of standard output")
    add("--json", action="store_true", help="has no effect, since an export is always JSON")


def run(args: Namespace) -> int:
    if args.all and args.turn:
        raise InputError("give either --all or --turn, not both")
    open_source = options.open_source(args)
    choice = Choice(form=args.form, turn=args.turn, all_turns=args.all, redact=args.redact)
    export = Export(
        open_source.read(), choice, TokenCounter(args.count), open_source.env, open_source.options
    )
    if args.output in (None, "-"):
        sys.stdout.buffer.writelines(export.chunks())
        sys.stdout.buffer.flush()
    else:
        export.write(args.output)
    for caution in filter(None, (*export.caveats(), export.secrets())):
        warn(caution)
    return 0
