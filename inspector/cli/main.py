"""Parse the command line and run one command."""

import errno
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from importlib import import_module

from inspector import __version__
from inspector.cli import options
from inspector.cli.help import PROGRAM, CommandParser
from inspector.cli.output import warn
from inspector.model.errors import InputError, UnexpectedError

BAD_INPUT = 2
BUG = 70
INTERRUPTED = 130
VIEWS = ("overview", "layers", "instructions", "turns", "cost")
COMMANDS = {
    "layers": "the prompt, layer by layer, with tokens and cache breakpoints",
    "files": "which instruction files are sent, and why the others are not",
    "extensions": "whether each skill, command, subagent, hook and MCP server applies",
    "why": "whether a file or a sentence reaches the model",
    "check": "problems in instruction files, registries and requests",
    "fix": "preview, apply or undo fixes for those problems",
    "audit": 'the tool calls that broke a rule such as "never run npm"',
    "sessions": "a project's recorded sessions",
    "usage": "what was spent, by day, project, session or model",
    "savings": "what you could cut from every request, such as unused MCP servers",
    "turns": "each turn's tokens, cost and cache misses",
    "diff": "what differs between two turns, sources or revisions",
    "cost": "the price of a cache hit against a miss",
    "export": "write a snapshot or a request body",
    "probe": "a dry run: the real next request of Claude Code, at no cost",
    "init": "write a section registry to start from",
}
_PATH_ARGUMENTS = ("source", "other", "file", "session", "output", "screenshot")


def split_command(argv: Sequence[str]) -> tuple[str | None, list[str]]:
    """The command, if there is one, and the other arguments."""
    at = 1 if argv[:1] == ["--demo"] else 0
    if len(argv) > at and argv[at] in COMMANDS:
        return argv[at], [*argv[:at], *argv[at + 1 :]]
    return None, list(argv)


def _parse(parser: ArgumentParser, argv: list[str]) -> Namespace:
    end = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_intermixed_args(argv[:end])
    args.flags = argv[end + 1 :]
    # No shell on Windows expands `~`, nor does any shell after `--file=`.
    for name in _PATH_ARGUMENTS:
        if isinstance(path := getattr(args, name, None), str):
            setattr(args, name, os.path.expanduser(path))
    args.read = [os.path.expanduser(path) for path in getattr(args, "read", ())]
    return args


def run_command(name: str, argv: list[str]) -> int:
    command = import_module(f"inspector.cli.{name}")
    parser = CommandParser(name, COMMANDS[name])
    command.configure(parser)
    status: int = command.run(_parse(parser, argv))
    return status


def window_arguments(argv: list[str]) -> Namespace:
    listing = "\n".join(f"  {name:12}{summary}" for name, summary in COMMANDS.items())
    parser = CommandParser(
        "",
        usage="%(prog)s [SOURCE] [options]\n       %(prog)s COMMAND [options]",
        description=f"Opens the window, or runs one of these commands:\n\n{listing}",
    )
    options.add_source(parser)
    add = parser.add_argument
    add("--view", choices=VIEWS, help="the tab to show")
    add("--screenshot", metavar="FILE.png", help="save a picture of the window and exit")
    add("--theme", choices=("light", "dark"), help="use this theme instead of the system's")
    add("--version", action="version", version=f"{PROGRAM} {__version__}")
    args = _parse(parser, argv)
    if args.source and args.source != "latest" and not os.path.lexists(args.source):
        from difflib import get_close_matches

        if near := get_close_matches(args.source.lower(), COMMANDS, n=1, cutoff=0.7):
            parser.error(f"{args.source!r} is not a command, file or folder; try {near[0]!r}")
    return args


def guarded(work: Callable[[], int]) -> int:
    """Turn bad input, Ctrl+C and a closed pipe into an exit status."""
    try:
        status = work()
        sys.stdout.flush()
    except InputError as error:
        warn(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Else Python would try to flush the output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows reports a write to a closed pipe as an invalid argument.
        closed = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
        if closed or isinstance(error, BrokenPipeError):
            return 0
        warn(str(InputError(error.strerror or str(error), error.filename)))
        return BAD_INPUT
    return status


def report_bug(error: Exception) -> int:
    """Log an unexpected error, say so in one line, and return the exit status for it."""
    from inspector.util.log import log_file, start_logging, unexpected

    start_logging()
    bug = error if isinstance(error, UnexpectedError) else unexpected(error)
    warn(f"{bug.cause}. The details, for a bug report, are in {log_file()}")
    return BUG
