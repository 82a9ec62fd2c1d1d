"""`init`: write a section registry to start from."""

import os
from argparse import ArgumentParser, Namespace

from inspector.cli.output import print_json, say
from inspector.features.registry.examples import STARTER, examples, write_example
from inspector.formats.registry.types import FILE_NAME, SCHEMA_NAME
from inspector.util.resources import resource


def configure(parser: ArgumentParser) -> None:
    names = ", ".join(example.name for example in examples())
    parser.add_argument(
        "example",
        nargs="?",
        default=STARTER,
        metavar="EXAMPLE",
        help=f"{names}; without one, a small starter",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    written = write_example(args.example, os.getcwd())
    schema = str(resource(SCHEMA_NAME))
    if args.json:
        print_json({"written": written, "schema": schema})
        return 0
    for path in written:
        say(f"Wrote {os.path.relpath(path)}")
    say(f"\nSee it:    prompt-inspector {FILE_NAME}\nCheck it:  prompt-inspector check {FILE_NAME}")
    say(f"JSON Schema for your editor: {schema}")
    return 0
