"""`usage`: what was spent, by day, project, session or model."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import date
from itertools import count

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say
from inspector.clients import ALL, chosen_clients, client_by_id
from inspector.features.sessions.lookup import other_agents_hint
from inspector.features.usage import text as wording
from inspector.features.usage.json import spending_json
from inspector.features.usage.period import Period, parse_day
from inspector.features.usage.reader import SpendingReader, session_title
from inspector.features.usage.spending import GROUPINGS, Spending, Totals
from inspector.model.blocks import Json
from inspector.model.errors import InputError
from inspector.providers.catalogue import require_good_prices
from inspector.util.formatting import number, one_line, short_path

_ALWAYS_SHOWN = ("read", "write", "output", "lost")
_CAUSES = 15
_LONGER = "Try a longer period, such as --since 90d."
_ALWAYS = "1971-01-01"


def day(text: str) -> date:
    try:
        return parse_day(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def add_project_and_period(parser: ArgumentParser, default: str) -> None:
    """`default` only describes what the command does without `--since`."""
    add = parser.add_argument
    add("source", nargs="?", metavar="DIR", help="a project folder (default: here)")
    add("--demo", action="store_true", help="use the bundled demo instead")
    add(
        "--since",
        type=day,
        metavar="DATE|Nd",
        help=f"the first day, or the last N days (default: {default})",
    )
    parser.set_defaults(wants_folder=True)
    options.add_json(parser)


def configure(parser: ArgumentParser) -> None:
    add_project_and_period(parser, "7d, or all of one session")
    add = parser.add_argument
    add("--until", type=day, metavar="DATE", help="the last day (default: today)")
    add("--all-projects", action="store_true", help="include every project")
    add("--by", choices=list(GROUPINGS), default="day", help="how to group the rows (default: day)")
    add("--session", metavar="ID", help="only this session: `latest`, its id or its transcript")
    add("--causes", action="store_true", help="show where the money went instead of the rows")
    options.add_client(parser, or_all=True)


def run(args: Namespace) -> int:
    require_good_prices()
    if args.all_projects and args.source:
        raise InputError("give either --all-projects or a folder, not both")
    period = Period(args.since or day(_ALWAYS if args.session else "7d"), args.until)
    if period.last and period.last < period.first:
        raise InputError(f"--until {period.last} is before --since, which is {period.first}")
    path, env = options.target(args)
    project = None if args.all_projects else os.path.realpath(path)
    spending = SpendingReader(chosen_clients(args.for_client), env, project).read(period)
    if args.session:
        client = None if args.for_client == ALL else args.for_client
        transcript = options.session_path(args.session, path, env, client)
        if not os.path.isfile(transcript):
            raise InputError(f"there is no session {args.session!r}")
        spending = spending.of_session(transcript)
    sessions = spending.by("session") if args.by == "session" else {}
    titles = {key: session_title(part) for key, part in sessions.items()}
    if args.json:
        causes = {"causes": _causes_json(spending)} if args.causes else {}
        print_json(spending_json(spending, args.by, titles) | causes)
        return 0
    if spending.items:
        where = short_path(project, env.home) if project else "All projects"
        when = "" if args.session and not args.since else f", {wording.period_name(period)}"
        where = session_title(spending) if args.session else where
        say(one_line(f"{where}{when}: {wording.headline(spending)}") + "\n")
        if args.causes:
            _print_causes(spending)
        else:
            _print_rows(spending, args.by, titles, env.home)
        say()
        for caveat in wording.caveats(spending, env.home):
            say(one_line(caveat))
    elif args.session:
        say(wording.NOT_HERE)
    elif hint := other_agents_hint(project, env, args.for_client):
        name = client_by_id(args.for_client).terms.name
        say(f"No {name} sessions {wording.period_name(period)}. {_LONGER} {hint}")
    else:
        say(f"{wording.no_sessions(period)} {_LONGER}")
    for problem in spending.problems:
        say(one_line(wording.problem(problem, env.home)))
    return 0


def _id_length(spending: Spending) -> int:
    """How much of the sessions' ids tells them apart. Some clients start an id with its time."""
    ids = {one.session_id for one in spending.conversations}
    return next(length for length in count(8) if len({one[:length] for one in ids}) == len(ids))


def _causes_json(spending: Spending) -> list[Json]:
    from inspector.features.usage.cause_json import cause_json
    from inspector.features.usage.causes import CauseFinder

    return [cause_json(cause) for cause in CauseFinder().causes(spending, _CAUSES)]


def _print_causes(spending: Spending) -> None:
    from inspector.features.usage import cause_text
    from inspector.features.usage.causes import CauseFinder

    causes, named = CauseFinder().causes(spending, _CAUSES), spending.session_count > 1
    length = _id_length(spending)
    rows = (
        (
            wording.money(cause.usd),
            cause_text.describe(cause, named),
            cause.session_id[:length],
            number(cause.turn),
        )
        for cause in causes
    )
    print_table(("Cost", "Where it went", "Session", "Turn"), rows, right=(0, 3))
    say(f"\n{cause_text.METHOD if causes else cause_text.NO_PRICE}")


def _print_rows(spending: Spending, grouping: str, titles: dict[str, str], home: str) -> None:
    """The parts are in tokens for a subscription, and else in dollars."""
    total, in_tokens = spending.total, spending.subscription
    length = _id_length(spending) if titles else 0

    def parts(totals: Totals) -> dict[str, str]:
        if in_tokens:
            return {name: number(count) for name, count in totals.token_parts().items()}
        priced = totals.usd is not None
        return {n: wording.money(usd if priced else None) for n, usd in totals.dollars().items()}

    def name(key: str) -> str:
        if key in titles:
            return f"{one_line(key)[:length]} {one_line(titles[key], 36)}"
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
