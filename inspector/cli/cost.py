"""`cost`: the price of a cache hit against a miss."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from inspector.cli import options
from inspector.cli.output import print_json, print_table, say
from inspector.clients import client_by_id
from inspector.features.cache import text as of_cache
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cache.caveats import missing_subagents, unfinished_output
from inspector.features.cost import forecast_text as wording
from inspector.features.cost import session_text as of_cost
from inspector.features.cost.forecast import (
    CONTROLS,
    MAX_TOKENS,
    MAX_TURNS,
    Forecast,
    Scenario,
    forecast,
)
from inspector.features.cost.json import cost_json, session_cost_json
from inspector.features.cost.layer_costs import LayerCost
from inspector.features.cost.request_cost import request_cost, whole_session
from inspector.model.cache_report import CacheReport
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.timeline import Timeline
from inspector.model.usage import Spend
from inspector.providers.catalogue import full_id, require_good_prices
from inspector.providers.pricing import SessionCost
from inspector.util.formatting import number, one_line, usd

_MAX_GAP = 365 * 24 * 3600
_LAYERS_SHOWN, _MISSES_SHOWN = 15, 5


def _whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    options.add_json(parser)
    add, tokens, own = parser.add_argument, _whole(0, MAX_TOKENS), "default: the session's own"
    add("--tokens", type=tokens, metavar="N", help="price this much input, with no source")
    add("--turns", type=_whole(1, MAX_TURNS), metavar="N", help="turns to forecast (default: 20)")
    add("--growth", type=tokens, metavar="TOKENS", help=f"input tokens added per turn ({own})")
    add("--output", type=tokens, metavar="TOKENS", help=f"output per turn ({own})")
    add("--ttl", choices=("5m", "1h"), help=f"how long the cache lives ({own})")
    add(
        "--gap",
        type=_whole(0, _MAX_GAP),
        metavar="SECONDS",
        help="pause between turns (default: 0)",
    )


def run(args: Namespace) -> int:
    require_good_prices()
    layers: list[LayerCost] = []
    session, notices, subscription, sized = None, [], False, True
    if args.tokens is not None:
        if args.source or args.demo:
            raise InputError("give either --tokens or a source, not both")
        env = Environment.current()
        scenario = Scenario(model=full_id(args.model or "default"), tokens=args.tokens)
    else:
        open_source, counter = options.open_source(args), options.counter(args)
        timeline, env = open_source.read(), open_source.env
        request, report = timeline.turn(args.turn), CacheAnalyzer(counter).update(timeline)
        turn = args.turn or len(timeline.requests)
        cost = request_cost(report, turn, counter.measure(request), counter)
        scenario = cost.scenario or Scenario(model=request.model, tokens=0)
        layers, subscription, sized = cost.layers, timeline.subscription, cost.scenario is not None
        finder = client_by_id(timeline.client).session_finder(timeline.cwd or timeline.path, env)
        listed = finder.session(timeline.path) if timeline.kind.append_only else None
        session = whole_session(report, listed, args.model)
        notices = [*of_cache.notices(timeline, report), *timeline.notices]
        if session:
            in_subagents = sum((spend for _, spend in session.subagents), Spend())
            notices += unfinished_output(in_subagents, "subagent turn")
            notices += missing_subagents(timeline)
    chosen = {name: value for name in CONTROLS if (value := getattr(args, name)) is not None}
    scenario = scenario.with_choices(chosen)
    if args.ttl and scenario.is_implicit:
        raise InputError(f"the cache of {scenario.model} is automatic, so it has no TTL to choose")
    ahead = forecast(scenario) if sized else None
    models = {scenario.model, *(session.total.unpriced if session else ())}
    notices += of_cost.price_notices(models, env.home)
    if args.json:
        answer = cost_json(scenario, ahead, layers) | {"notices": notices}
        answer["tokens"] = scenario.tokens if sized else None
        print_json(
            answer | {"session": session and session_cost_json(timeline, report, session, env.home)}
        )
        return 0
    if not sized:
        raise InputError("with --count none and no recorded usage, there is no size to price")
    _show_request(scenario, ahead, layers, subscription)
    if session:
        _show_session(timeline, report, session)
    say()
    for notice in notices:
        say(one_line(notice))
    return 0


def _show_request(
    scenario: Scenario, ahead: Forecast | None, layers: Sequence[LayerCost], subscription: bool
) -> None:
    title, detail = wording.headline(scenario, ahead, subscription)
    say(f"{title}{'.' if ahead else ''} {detail}")
    if ahead:
        prices = ahead.prices(scenario.tokens)[:3]
        captions = wording.price_captions(scenario)
        say()
        rows = ((c.title, usd(price), c.detail) for c, price in zip(captions, prices, strict=True))
        print_table(("This request's input", "Price", ""), rows, right=(1,))
        say(f"\n{wording.resume_prediction(scenario, ahead)}\n{wording.assumptions(scenario)}")
    if layers:
        say()
        header = ("Layer", "Tokens", "Hit", "Miss", "No caching", f"{scenario.turns:,} turns")
        print_table(header, _layer_rows(layers[:_LAYERS_SHOWN], ahead), right=range(1, 6))
        if more := len(layers[_LAYERS_SHOWN:]):
            say(f"… and {more:,} smaller; --json has them all.")
        if apart := wording.counted_apart(scenario, layers):
            say(apart)


def _layer_rows(layers: Sequence[LayerCost], ahead: Forecast | None) -> Iterator[tuple[str, ...]]:
    for layer, title in zip(layers, wording.layer_titles(layers), strict=True):
        prices = ahead.prices(layer.tokens, layer.start) if ahead else (None,) * 4
        yield (
            one_line(title, 50),
            number(layer.tokens, layer.estimated),
            *map(wording.in_column, prices),
        )


def _show_session(timeline: Timeline, report: CacheReport, cost: SessionCost) -> None:
    whose = "The main conversation" if cost.subagents else "The session"
    say(f"\n{whose}: {of_cost.session_summary(report, timeline.subscription)}\n")
    rows = [
        (one_line(title, 50), number(spend.tokens + spend.output), of_cost.spent(spend), lost)
        for title, spend, lost in of_cost.spenders(cost)
    ]
    rows.append(("With no misses", "", usd(cost.no_miss_usd), ""))
    rows.append(("With no caching", "", usd(cost.total.no_cache_usd), ""))
    print_table(("", "Tokens", "Cost", "Lost to misses"), rows, right=(1, 2, 3))
    if other := wording.other_ttl(report):
        say(f"\n{other}")
    if report.misses:
        say()
    for turn in report.misses[:_MISSES_SHOWN]:
        lost = turn.miss and of_cache.loss(turn.miss, timeline.subscription)
        say(f"Turn {turn.turn}: {of_cache.in_brief(turn)}{lost and f'; {lost}'}.")
    now, last = datetime.now(UTC), report.turns[-1]
    if warmth := of_cost.warmth(last, now):
        say(f"\n{warmth} {of_cost.resuming(last, now, timeline.subscription)}")
