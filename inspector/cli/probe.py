"""`probe`: the request that the installed client really builds."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from inspector.cli import layers, options
from inspector.cli.consent import agrees, announce, can_ask
from inspector.cli.output import print_json, say
from inspector.features.layers.json import layers_json
from inspector.features.layers.turn_view import turn_view
from inspector.features.probe import text as wording
from inspector.features.probe.json import dry_run_json
from inspector.features.probe.run import dry_runner, perform_dry_run
from inspector.features.sessions.lookup import LATEST, transcript_named
from inspector.formats.settings import load_settings
from inspector.model.dry_run import DryRun, DryRunOptions, DryRunPlan
from inspector.model.errors import InputError


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True)
    options.add_json(parser)
    add = parser.add_argument
    add("--client", metavar="PATH", help="the claude program (default: the one on the PATH)")
    add(
        "--resume",
        metavar="SESSION",
        help="`latest` or a session's id: show its next request, and if it would hit the cache",
    )
    add("--allow-hooks", action="store_true", help="let your own and the project's hooks run")
    add("--allow-mcp", action="store_true", help="let MCP servers start")
    add(
        "--timeout",
        type=options.positive,
        default=DryRunOptions().timeout,
        metavar="SECONDS",
        help="stop Claude Code after this long (default: %(default)s)",
    )
    add("--yes", action="store_true", help="in a terminal, do not ask before starting it")


def run(args: Namespace) -> int:
    folder, env = options.target(args)
    if args.read or args.turn not in (None, 1):
        raise InputError("a dry run is one real request, so it takes neither --read nor --turn")
    given, resume = options.options(args, folder), args.resume
    if resume == LATEST and (latest := transcript_named(LATEST, folder, env, given.client)):
        resume = Path(latest).stem
    choices = DryRunOptions(
        client=args.client or load_settings().client_path,
        resume=resume,
        hooks=args.allow_hooks,
        mcp=args.allow_mcp,
        timeout=args.timeout,
    )
    plan = dry_runner(given).prepare(folder, env, given, choices)
    # So that `kill` ends the client as Ctrl+C does.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        version = dry_runner(plan.options).installed_version(plan)
        # Where it can, standard error is kept for the one line of a failure.
        tell = announce if can_ask() or args.json else say
        tell(_announcement(plan, version))
        sys.stdout.flush()
        if can_ask() and not args.yes and not agrees("Start it?"):
            raise InputError("the dry run was not started")
        result = perform_dry_run(plan, version)
    finally:
        signal.signal(signal.SIGTERM, handler)
    _report(result, args)
    return 0


def _report(result: DryRun, args: Namespace) -> None:
    appeared = wording.new_files(result)
    timeline = replace(result.timeline, notices=(appeared,) if appeared else ())
    shown = turn_view(timeline, None, options.counter(args))
    if args.json:
        print_json({**layers_json(shown), **dry_run_json(result)})
    else:
        layers.show(timeline, shown, result.plan.env.home, as_json=False)
        headline, details = wording.answer(result)
        say("\n  ".join((f"\n{headline}", *details)))


def _announcement(plan: DryRunPlan, version: str) -> str:
    sections = {
        f"Runs {wording.client_name(plan)} {version} {wording.setting(plan)}:": [
            wording.command(plan)
        ],
        "Side effects:": dry_runner(plan.options).side_effects(plan),
        "Differences from an interactive session:": dry_runner(plan.options).differences(plan),
    }
    listed = ("\n  ".join([heading, *lines]) for heading, lines in sections.items())
    return "\n".join([wording.PURPOSE, *listed, f"{wording.TRUST} {wording.WHY_TRUST}", ""])
