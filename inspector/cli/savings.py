"""`savings`: what every request holds and does not need."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say
from inspector.cli.usage import add_project_and_period, day
from inspector.clients import client_by_id
from inspector.features.savings import text as wording
from inspector.features.savings.adviser import Adviser
from inspector.features.savings.evidence import EVIDENCE_DAYS
from inspector.features.savings.json import savings_json
from inspector.features.savings.saving import Saving
from inspector.features.usage import text as usage_text
from inspector.features.usage.period import Period
from inspector.model.environment import Options
from inspector.providers.catalogue import require_good_prices
from inspector.tokens.counter import TokenCounter
from inspector.util.formatting import number, one_line

_DEFAULT = f"{EVIDENCE_DAYS}d"


def configure(parser: ArgumentParser) -> None:
    add_project_and_period(parser, _DEFAULT)
    options.add_client(parser)


def run(args: Namespace) -> int:
    require_good_prices()
    path, env = options.target(args)
    period = Period(args.since or day(_DEFAULT))
    chosen = Options(client=args.for_client, flags=tuple(args.flags))
    adviser = Adviser(client_by_id(args.for_client), env, os.path.realpath(path))
    savings = adviser.savings(chosen, period, period, TokenCounter())
    notices = [usage_text.problem(problem, env.home) for problem in savings.problems]
    if args.json:
        print_json(savings_json(savings) | {"notices": [*savings.start_caveats, *notices]})
        return 0
    say(wording.summary(savings, period))
    if savings.items:
        say()
        rows = (row for saving in savings.items for row in _rows(saving))
        print_table(("What", "Tokens", "Cost", "Why", "Fix"), rows, right=(1, 2))
        say(f"\nTokens are per request. Cost is what they cost {usage_text.period_name(period)}.")
        command = f"prompt-inspector fix{options.client_flag(args.for_client)} --only FIX"
        say(f"Preview a fix with `{command}`, and add --apply to apply it.")
    for notice in notices:
        say(one_line(notice))
    return 0


def _rows(saving: Saving) -> Iterator[tuple[str, ...]]:
    for one in (saving, *saving.members):
        yield (
            ("" if one is saving else "└ ") + one_line(wording.title(one), 50),
            number(one.tokens),
            usage_text.money(one.usd),
            one_line(wording.evidence(one), 50) if one is saving else "",
            one.fixes[0].id if one.fixes else "–",
        )
