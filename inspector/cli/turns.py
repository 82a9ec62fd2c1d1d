"""`turns`: each turn's tokens, cost and cache misses."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import cache
from itertools import chain
from sys import intern

from inspector.cli import options
from inspector.cli.output import Styled, print_json, print_table, say, terminal_width
from inspector.clients import client_by_id
from inspector.features.cache import text as wording
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cache.caveats import missing_subagents, subagents_left_out
from inspector.features.cache.json import turn_json
from inspector.features.cost.session_text import price_notices, session_summary
from inspector.model.cache_report import TurnReport
from inspector.providers.catalogue import find_model, require_good_prices
from inspector.providers.pricing import priced_model
from inspector.util.formatting import format_time, number, one_line, usd

_HEADER = ("Turn", "Time", "Model", "Tokens", "Read", "Written", "Uncached", "Cost", "Cache")
_WORDS = ("Time", "Model", "Cache")
_WIDE = 120
_HINT = (
    "This is the next session, predicted from the files. For a recorded one, try `turns latest{}`."
)
_styled = cache(Styled)


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    require_good_prices()
    open_source = options.open_source(args)
    timeline = open_source.read()
    timeline.turn(args.turn)  # Refuses a turn that is not there.
    report = CacheAnalyzer(options.counter(args)).update(timeline)
    turns = [report.turns[args.turn - 1]] if args.turn else report.turns
    home, cwd = open_source.env.home, timeline.cwd
    finder = client_by_id(timeline.client).session_finder(cwd or timeline.path, open_source.env)
    subagents = finder.subagents(timeline.path) if timeline.kind.append_only else ()
    notices = [
        *subagents_left_out(len(subagents)),
        *missing_subagents(timeline),
        *wording.notices(timeline, report),
        *price_notices(
            {priced_model(turn.request) for turn in turns} | report.spend.unpriced, home
        ),
        *timeline.notices,
    ]
    if args.json:
        print_json({"turns": [turn_json(turn, home, cwd) for turn in turns], "notices": notices})
        return 0
    say(one_line(timeline.title, 80))
    say(f"{session_summary(report, timeline.subscription)}\n")
    _print_turns(turns)
    for turn in turns:
        if turn.miss:
            lost = wording.loss(turn.miss, timeline.subscription)
            cause = wording.cause_title(turn.miss)
            say(Styled(f"\nTurn {turn.turn}: {cause}{lost and f'; {lost}'}.", "danger"))
            say(f"  {wording.explanation(turn, home, cwd)}")
            if fix := wording.fix(turn):
                say(f"  Fix: {fix}")
        elif diagnosis := wording.explanation(turn):
            say(f"\nTurn {turn.turn}: {diagnosis}")
    say()
    for notice in notices:
        say(one_line(notice))
    if timeline.kind.is_prediction:
        say(_HINT.format(options.client_flag(timeline.client)))
    return 0


def _print_turns(turns: Sequence[TurnReport]) -> None:
    """A narrow terminal leaves out the columns that say the least."""
    width, hidden = terminal_width(), list[str]()
    if width and width < _WIDE:
        hidden = ["Uncached"] + ["Model"] * (len({turn.request.model for turn in turns}) == 1)
    shown = [n for n, title in enumerate(_HEADER) if title not in hidden]
    header, *rows = (tuple(row[n] for n in shown) for row in chain([_HEADER], map(_row, turns)))
    print_table(header, rows, right=[n for n, title in enumerate(header) if title not in _WORDS])


def _row(turn: TurnReport) -> tuple[str, ...]:
    """Equal cells are shared, since a session may have tens of thousands of rows."""
    split, reason = turn.split, wording.in_brief(turn)
    counts = (split.total, split.read, split.write, split.uncached) if split else (None,) * 4
    return (
        str(turn.turn),
        format_time(turn.request.time),
        one_line(find_model(turn.request.model).name, 30),
        *(intern(number(count, turn.estimated and not turn.usage)) for count in counts),
        intern(usd(turn.usd)),
        _styled(wording.outcome(turn) + (reason and f": {reason}"), "danger" * bool(turn.miss)),
    )
