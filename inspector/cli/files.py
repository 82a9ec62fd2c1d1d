"""`files`: which instruction files the next session is sent, and why the others are not."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say
from inspector.clients import ALL, client_by_id
from inspector.features.files.json import files_json
from inspector.features.files.listing import FileListing, ListedFile, list_files
from inspector.features.files.text import measured_on
from inspector.model.load_result import SentFile, SkippedFile, is_inlined
from inspector.util.formatting import escape_controls, number, one_line, pluralize, short_path

_WIDEST_NAME = 60


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True, or_all=True)
    options.add_json(parser)


def run(args: Namespace) -> int:
    path, env = options.target(args)
    given = options.options(args, path)
    if given.client == ALL:
        from inspector.cli import who_reads

        who_reads.show(path, env, given, args.json)
        return 0
    loaded = client_by_id(given.client).load(path, env, given)
    counter = None if args.count == "none" else options.counter(args)
    listing = list_files(loaded, counter, args.model)
    if args.json:
        print_json(files_json(listing))
    else:
        _show(listing)
    return 0


def _show(listing: FileListing) -> None:
    skipped = [(row, row.file) for row in listing.skipped if isinstance(row.file, SkippedFile)]
    waiting = [row for row, file in skipped if file.waiting]
    never = [(row, file) for row, file in skipped if not (file.waiting or file.prose)]
    if not listing.start:
        say("No instruction file is sent at the start.\n")
    _table("Sent at the start", listing.start, listing)
    _table("Sent after the reads", listing.after_reads, listing)
    _table("Waiting for a read", waiting, listing)
    if never:
        say(f"Never sent: {pluralize(len(never), 'file')}")
    for row, file in never:
        title = client_by_id(listing.load_result.client).reasons[file.reason].title
        say(f"{_name(file.path, listing)}: {title} [{file.reason}]")
        say(f"  {one_line(row.advice.explanation)}")
        if row.advice.remedy:
            say(f"  Fix: {one_line(row.advice.remedy)}")
        for line in (row.advice.snippet or "").splitlines():
            say(f"    {line}")
        say()
    if words := [f"@{file.written}" for _, file in skipped if file.prose]:
        say(one_line(f"Treated as imports, probably by accident: {' '.join(words)}", 300))
    for notice in (*listing.notices, measured_on(listing.load_result.client)):
        say(one_line(notice))


def _table(title: str, rows: Sequence[ListedFile], listing: FileListing) -> None:
    if not rows:
        return
    total = sum(row.tokens or 0 for row in rows if not is_inlined(row.file))
    tokens = "" if listing.count_method == "none" else f", {total:,} tokens of text"
    say(f"{title}: {pluralize(len(rows), 'file')}{tokens}")
    cells = (
        (_elided(_name(row.file.path, listing)), row.file.kind, number(row.tokens), _note(row))
        for row in rows
    )
    print_table(("File", "Kind", "Tokens", "Note"), cells, right=(2,))
    say()


def _name(path: str, listing: FileListing) -> str:
    return escape_controls(
        short_path(path, listing.load_result.home, listing.load_result.cwd)
    ).replace("\n", "\\n")


def _elided(name: str) -> str:
    """One long path, as memory's is, would push every row's note off the screen."""
    half = _WIDEST_NAME // 2
    return name if len(name) <= _WIDEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _note(row: ListedFile) -> str:
    """The kind says all that there is to say of a plain start file."""
    file = row.file
    plain = isinstance(file, SentFile) and not (file.importer or file.read or row.advice.remedy)
    return "" if plain else row.advice.explanation
