"""The options that commands share, and what they open."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from inspector.clients import ALL, client_ids, configured_environment
from inspector.formats.settings import load_settings
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError

if TYPE_CHECKING:
    from inspector.sources.open_source import OpenSource
    from inspector.tokens.counter import TokenCounter

_SESSION_NAME = re.compile(r"[\w-]+")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def add_client(parser: ArgumentParser, *, or_all: bool = False) -> None:
    """`--for`, which names the coding agent whose rules and sessions are meant."""
    choices = [*client_ids(), *([ALL] if or_all else [])]
    parser.add_argument(
        "--for", dest="for_client", choices=choices, help=f"which agent (default: {choices[0]})"
    )


def client_flag(client_id: str | None) -> str:
    """What a suggested command needs, after a space, to be about the same client."""
    return "" if client_id in (None, client_ids()[0]) else f" --for {client_id}"


def add_source(parser: ArgumentParser, *, folder: bool = False, or_all: bool = False) -> None:
    """SOURCE, or DIR for a command about a project, with the options that shape its reading."""
    what = (
        "a project folder"
        if folder
        else "a project folder, a session (`latest`, its id or its transcript), a request, "
        "a capture, a registry or a snapshot"
    )
    add = parser.add_argument
    add("source", nargs="?", metavar="DIR" if folder else "SOURCE", help=f"{what} (default: here)")
    add("--demo", action="store_true", help="use the bundled demo instead")
    add_client(parser, or_all=or_all)
    add("--turn", type=positive, metavar="N", help="counted from 1 (default: the last)")
    add("--model", metavar="ID", help="count and price for this model")
    add("--count", choices=("precise", "quick", "api", "none"), help="how to count tokens")
    add(
        "--read",
        action="append",
        default=[],
        metavar="FILE",
        help="project: as if the model had read FILE",
    )
    parser.set_defaults(
        wants_folder=folder, set=[], allow_outside=False, requests=False, conversation=None
    )
    if not folder:
        add(
            "--set",
            action="append",
            type=_variable,
            metavar="NAME=VALUE",
            help="registry: set a variable",
        )
        add("--allow-outside", action="store_true", help="registry: allow files outside its folder")
        add("--requests", action="store_true", help="the folder contains request bodies")
        add(
            "--conversation", type=positive, metavar="N", help="capture: which of its conversations"
        )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def session_path(name: str, folder: str, env: Environment, client: str | None = None) -> str:
    """The path that `name` stands for: a file or folder, else `latest` or a session's id.

    `folder` is the project whose sessions are meant. An unknown name is returned as a path.
    """
    if os.path.lexists(name) or not _SESSION_NAME.fullmatch(name):
        return os.path.abspath(name)
    from inspector.features.sessions.lookup import transcript_named

    return transcript_named(name, folder, env, client) or os.path.abspath(name)


def target(args: Namespace) -> tuple[str, Environment]:
    """The path to open, and the machine to see it on."""
    if args.demo:
        from inspector.features.demo.demo import prepare_demo

        if args.source:
            raise InputError("give either --demo or a source, not both")
        demo = prepare_demo()
        return demo.project if args.wants_folder else demo.transcript, demo.env
    env, path = configured_environment(load_settings()), os.path.abspath(args.source or ".")
    if args.source and not args.wants_folder:
        path = session_path(args.source, os.curdir, env, options(args, os.curdir).client)
    if args.wants_folder and not os.path.isdir(path):
        if args.source == "latest":
            raise InputError(
                "this command takes a project folder, not a session; for what a session was sent, "
                "run `layers latest`, or `why` with --session latest"
            )
        if not os.path.exists(path):
            raise InputError("there is no such folder", path)
        raise InputError(
            "this command takes a project's folder; for a file, use `layers` or `turns`, or open "
            "it in the window",
            path,
        )
    return path, env


def options(args: Namespace, path: str) -> Options:
    """A file to read is looked for from here, and else from the project at `path`."""
    return Options(
        client=args.for_client,
        model=args.model,
        reads=tuple(
            os.path.abspath(f if os.path.lexists(f) else os.path.join(path, f)) for f in args.read
        ),
        flags=tuple(args.flags),
        variables=dict(args.set),
        allow_outside=args.allow_outside,
        requests=args.requests,
        conversation=args.conversation,
    )


def open_source(args: Namespace) -> "OpenSource":
    from inspector.sources.open_source import OpenSource

    path, env = target(args)
    return OpenSource(path, env, options(args, path))


def counter(args: Namespace) -> "TokenCounter":
    from inspector.tokens.counter import TokenCounter

    if args.count == "api":
        from inspector.cli.api_counts import api_token_counter

        return api_token_counter(args)
    return TokenCounter(args.count)
