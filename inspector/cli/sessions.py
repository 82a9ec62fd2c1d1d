"""`sessions`: a project's recorded sessions, with their cost."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import count

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say, terminal_width
from inspector.clients import chosen_clients, client_by_id
from inspector.clients.combined_sessions import CombinedSessions
from inspector.features.cost import session_text as wording
from inspector.features.sessions.json import session_json
from inspector.features.sessions.lookup import other_agents_hint
from inspector.model.sessions import RecordedSession
from inspector.providers.catalogue import require_good_prices
from inspector.providers.pricing import SessionCost, session_cost, sessions_cost
from inspector.util.formatting import format_time, number, one_line, short_path


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True, or_all=True)
    options.add_json(parser)


def run(args: Namespace) -> int:
    require_good_prices()
    path, env = options.target(args)
    clients = chosen_clients(args.for_client)
    sessions = CombinedSessions(clients, os.path.realpath(path), env).sessions()
    costs = [(session, session_cost(session, args.model)) for session in sessions]
    total = sessions_cost(sessions, args.model)
    if args.json:
        print_json({"sessions": [session_json(*pair) for pair in costs], "usd": total.usd})
        return 0
    if not sessions:
        hint = other_agents_hint(path, env, args.for_client)
        say(f"{wording.no_sessions(path, env, clients)} {hint}".strip())
        return 0
    ids = {session.id for session in sessions}
    length = next(n for n in count(8) if len({one[:n] for one in ids}) == len(ids))
    rows = (row for pair in costs for row in _rows(*pair, env.home, length, len(clients) > 1))
    last = "Session" if terminal_width() else "Transcript"
    header = ("Started", "Title", "Turns", "Tokens", "Cost", *["Agent"] * (len(clients) > 1), last)
    print_table(header, rows, (2, 3, 4))
    say(f"\n{wording.sessions_summary(sessions, total)}")
    models = {args.model or reply.model for session in sessions for reply in session.replies}
    for notice in wording.price_notices(models | total.unpriced, env.home):
        say(one_line(notice))
    return 0


def _rows(
    session: RecordedSession, cost: SessionCost, home: str, length: int, names_client: bool
) -> Iterator[tuple[str, ...]]:
    for one, spend in ((session, cost.total), *cost.subagents):
        yield (
            format_time(one.started) if one is session else "",
            ("" if one is session else "└ ") + one_line(one.title, 50),
            number(spend.requests),
            number(spend.tokens + spend.output),
            wording.spent(spend),
            *[client_by_id(one.client).terms.name] * names_client,
            # Any command takes the start of an id, and a path would not fit a terminal.
            one.id[:length] * (one is session)
            if terminal_width()
            else short_path(one.transcript, home),
        )
