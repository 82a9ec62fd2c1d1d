"""`usage`: what was spent, by day, project, session or model."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import date

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say
from inspector.clients import chosen_clients
from inspector.features.usage import text as wording
from inspector.features.usage.json import spending_json
from inspector.features.usage.period import Period, parse_day
from inspector.features.usage.reader import SpendingReader, session_title
from inspector.features.usage.spending import GROUPINGS, Spending, Totals
from inspector.model.errors import InputError
from inspector.providers.catalogue import require_good_prices
from inspector.util.formatting import number, one_line, short_path

_ALWAYS_SHOWN = ("read", "write", "output", "lost")


def day(text: str) -> date:
    try:
        return parse_day(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def add_project_and_period(parser: ArgumentParser, default: str) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="DIR", help="a project folder (default: here)")
    add("--demo", action="store_true", help="use the bundled demo in its place")
    add(
        "--since",
        type=day,
        default=default,
        metavar="DATE|Nd",
        help=f"the first day, or the last N days (default: {default})",
    )
    parser.set_defaults(wants_folder=True)
    options.add_json(parser)


def configure(parser: ArgumentParser) -> None:
    add_project_and_period(parser, "7d")
    add = parser.add_argument
    add("--until", type=day, metavar="DATE", help="the last day (default: today)")
    add("--all-projects", action="store_true", help="every project, in place of one")
    add("--by", choices=list(GROUPINGS), default="day", help="what a row is (default: day)")
    options.add_client(parser, or_all=True)


def run(args: Namespace) -> int:
    require_good_prices()
    if args.all_projects and args.source:
        raise InputError("--all-projects takes the place of a folder; give one or the other")
    period = Period(args.since, args.until)
    if period.last and period.last < period.first:
        raise InputError(f"--until {period.last} is before --since, which is {period.first}")
    path, env = options.target(args)
    project = None if args.all_projects else os.path.realpath(path)
    spending = SpendingReader(chosen_clients(args.for_client), env, project).read(period)
    sessions = spending.by("session") if args.by == "session" else {}
    titles = {key: session_title(part) for key, part in sessions.items()}
    if args.json:
        print_json(spending_json(spending, args.by, titles))
        return 0
    if spending.items:
        where = short_path(project, env.home) if project else "All projects"
        say(
            one_line(f"{where}, {wording.period_name(period)}: {wording.headline(spending)}") + "\n"
        )
        _print_rows(spending, args.by, titles, env.home)
        say()
        for caveat in wording.caveats(spending, env.home):
            say(one_line(caveat))
    else:
        say(f"{wording.no_sessions(period)} Try a longer period, such as --since 90d.")
    for problem in spending.problems:
        say(one_line(wording.problem(problem, env.home)))
    return 0


def _print_rows(spending: Spending, grouping: str, titles: dict[str, str], home: str) -> None:
    """The parts are in tokens for a subscription, and else in dollars."""
    total, in_tokens = spending.total, spending.subscription

    def parts(totals: Totals) -> dict[str, str]:
        if in_tokens:
            return {name: number(count) for name, count in totals.token_parts().items()}
        priced = totals.usd is not None
        return {n: wording.money(usd if priced else None) for n, usd in totals.dollars().items()}

    def name(key: str) -> str:
        if key in titles:
            return f"{one_line(key)[:8]} {one_line(titles[key], 36)}"
        return short_path(key, home)

    amounts = total.token_parts() if in_tokens else total.dollars()
    shown = [part for part, amount in amounts.items() if amount or part in _ALWAYS_SHOWN]
    rows = [(name(key), part.total) for key, part in spending.by(grouping).items()]
    header = (grouping.capitalize(), "Turns", "Tokens", *map(wording.PARTS.__getitem__, shown))
    print_table(
        (*header, "At API prices" if in_tokens else "Cost"),
        (
            (
                label,
                number(totals.turns),
                number(totals.tokens),
                *map(parts(totals).__getitem__, shown),
                wording.cost(totals),
            )
            for label, totals in (*rows, ("Total", total))
        ),
        right=range(1, len(header) + 1),
    )
