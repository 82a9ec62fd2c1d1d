"""The sentences about a request's price, of the turns to come, and of what-ifs."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import PurePath

from inspector.diff import text as differences
from inspector.features.cache.text import first_turn_title
from inspector.features.cost.forecast import Forecast, Scenario
from inspector.features.cost.layer_costs import LayerCost
from inspector.features.cost.session_text import Caption
from inspector.features.cost.what_if import CostWhatIf, PendingEdit, extra_with_ttl
from inspector.model.cache_report import CacheReport, TurnReport
from inspector.model.layers import CONVERSATION
from inspector.model.timeline import Timeline
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import TTLS
from inspector.util.formatting import duration, one_line, pluralize, short_path, signed, usd


def price_captions(scenario: Scenario) -> tuple[Caption, Caption, Caption]:
    """The captions of the three prices, in the order of `Quote`."""
    miss = (
        "nothing read from cache"
        if scenario.is_implicit
        else "all written, for 1 h and 5 min"
        if scenario.hour_tokens
        else f"all written, for {TTLS[scenario.ttl]}"
    )
    hit = "all read from cache"
    if scenario.tokens < find_model(scenario.model).min_cacheable:
        hit = miss = "not possible: too short to cache"
    return (
        Caption("Cache hit", hit),
        Caption("Cache miss", miss),
        Caption("No caching", "plain input price"),
    )


def turn_captions(turn: TurnReport, alone: bool) -> tuple[Caption, Caption]:
    """The captions for `hit_and_miss`. `alone`: the source has no other turn."""
    fact = "what happened" if turn.usage else "expected"
    hit, miss = {
        "hit": (fact, "if it had expired"),
        "miss": ("if nothing were lost", fact),
        "cold": ("if sent again", "the first time" if alone and not turn.usage else fact),
        "uncached": ("if it were cached", fact),
    }[turn.outcome]
    title = {"uncached": "No caching", "cold": first_turn_title(turn)}.get(
        turn.outcome, "Cache miss"
    )
    # A real hit also writes what is new, so it costs more than the Cost tab's "all read".
    wrote = turn.outcome in ("hit", "miss") and turn.split and turn.split.write
    return Caption("Hit + new text" if wrote else "Cache hit", hit), Caption(title, miss)


def turn_heading(in_dollars: bool) -> str:
    return "Input price of this turn" if in_dollars else "Tokens not read from cache"


def turn_remark(turn: TurnReport, dollars: Sequence[Decimal], subscription: bool) -> str:
    """A remark on a turn's price.

    `dollars` are the prices of `hit_and_miss`; none if the model has no price.
    """
    if not dollars:
        return "This model has no price; the Cost tab says how to add one."
    hit, miss = dollars
    if subscription:
        return f"API prices: {usd(hit)} vs {usd(miss)}."
    subject = {"uncached": "Not caching", "cold": f"The {first_turn_title(turn).lower()}"}.get(
        turn.outcome, "A miss"
    )
    return _ratio(hit, miss, subject)


def _ratio(hit: Decimal, miss: Decimal, subject: str = "A miss") -> str:
    if hit <= 0 or miss < hit * Decimal("1.05"):
        return ""
    times = miss / hit
    return f"{subject} costs {times:.{0 if times >= Decimal('9.95') else 1}f}× as much."


def nothing_to_price(timeline: Timeline | None, counted: bool) -> Caption:
    if timeline and not timeline.requests:
        return Caption("Nothing to price yet", "This source has no completed request.")
    if counted:
        return Caption("Nothing to price", "Counting is off, and this turn has no recorded usage.")
    return Caption("Counting…", "")


def headline(scenario: Scenario, forecast: Forecast | None, subscription: bool) -> Caption:
    tokens, model = (
        pluralize(scenario.tokens, "token"),
        one_line(find_model(scenario.model).name, 60),
    )
    if forecast is None:
        return Caption(tokens, f"of input to {model}, which has no price here.")
    hit, miss, plain = map(usd, forecast.prices(scenario.tokens)[:3])
    if scenario.tokens < find_model(scenario.model).min_cacheable:
        if subscription:
            return Caption(tokens, f"Too few to cache. At API prices, {plain}.")
        return Caption(f"{plain}, too short to cache", f"{tokens} of input to {model}.")
    if subscription:
        return Caption(tokens, f"At API prices, {hit} as a full hit and {miss} as a miss.")
    return Caption(f"{hit} as a full hit, {miss} as a miss", f"{tokens} of input to {model}.")


def verdict(scenario: Scenario, forecast: Forecast) -> str:
    saved, turns = forecast.uncached[-1] - forecast.cached[-1], pluralize(scenario.turns, "turn")
    if saved > 0:
        saves = "would save" if scenario.lacks_breakpoint else "saves"
        return f"Over {turns}, caching {saves} {usd(saved)} ({saved / forecast.uncached[-1]:.0%})"
    return f"Over {turns}, caching " + (f"adds {usd(-saved)}" if saved else "changes nothing")


def break_even(turn: int) -> str:
    return f"Caching pays from turn {turn:,}"


def resume_prediction(scenario: Scenario, forecast: Forecast) -> str:
    cached, uncached, turn = forecast.cached[-1], forecast.uncached[-1], forecast.break_even
    said = f"{verdict(scenario, forecast)}: {usd(cached)} against {usd(uncached)}."
    return " ".join(filter(None, (said, f"{break_even(turn)}." if turn else "", caveats(scenario))))


def caveats(scenario: Scenario) -> str:
    model, last, said = find_model(scenario.model), scenario.size(scenario.turns), []
    if scenario.tokens < model.min_cacheable:
        said.append(f"Nothing under {model.min_cacheable:,} tokens is cached.")
    if scenario.lacks_breakpoint:
        said.append("This assumes a breakpoint on the last message, which the request lacks.")
    if scenario.volatile:
        name = one_line(scenario.volatile[0].name, 40)
        said.append(f"The layer “{name}” changes in every turn, so every turn misses.")
    if scenario.expires:
        said.append(
            f"A pause of {duration(scenario.gap)} is longer than the cache's TTL, so every turn "
            "misses."
        )
    if last > model.context_window:
        said.append(f"The prompt outgrows the {model.context_window:,}-token context window.")
    return " ".join(said)


def assumptions(scenario: Scenario) -> str:
    return (
        (
            f"From a cold cache; each turn adds {pluralize(scenario.growth, 'token')} and "
            f"has {scenario.output:,} of output."
        )
        + " Every later turn is assumed to hit the cache, which is not guaranteed."
        * scenario.is_implicit
    )


def axis_labels(ticks: Sequence[Decimal]) -> list[str]:
    """The chart's labels, with the decimals that the step needs."""
    places = max(-int(tick.normalize().as_tuple().exponent) for tick in ticks)
    return [f"${tick:,.{max(places, 2) if places > 0 and tick else 0}f}" for tick in ticks]


def in_column(amount: Decimal | None) -> str:
    """A price with a fixed number of decimals, so that a column lines up."""
    if amount is None or 0 < amount < Decimal("0.0001"):
        return usd(amount)
    return f"${amount:,.4f}"


def layer_titles(layers: Sequence[LayerCost]) -> list[str]:
    """Namesakes are told apart by their folders.

    The conversation here is not the Layers tab's group: it has the first prompt, and no files.
    """
    names = Counter(layer.name for layer in layers)
    return [
        f"{layer.name} in {PurePath(layer.file).parent.name}"
        if layer.file and names[layer.name] > 1
        else "Messages and tool results"
        if layer.name == layer.group == CONVERSATION
        else layer.name
        for layer in layers
    ]


def counted_apart(scenario: Scenario, layers: Sequence[LayerCost]) -> str:
    """Why the layers do not add up to the request that is priced; empty if they do."""
    counted = sum(layer.tokens for layer in layers)
    if counted == scenario.tokens:
        return ""
    return f"The layers are counted at {counted:,} tokens; the API reported {scenario.tokens:,}."


def layer_columns(forecast: Forecast | None, so_far: bool) -> dict[str, str]:
    """Each caption with its meaning."""
    columns = {"Layer": "Press Enter to read one", "Tokens": "As the Layers tab counts them"}
    if forecast:
        columns |= {
            "Hit": "In one turn, read from cache",
            "Miss": "In one turn, written to cache",
            "No caching": "In one turn, with no caching",
            f"Over {pluralize(len(forecast.cached), 'turn')}": "Cached, as in the forecast",
        }
    if so_far:
        columns["This session so far"] = "Up to this turn, at the layer's present size"
    return columns


def what_if_choices(scenario: Scenario, layer: LayerCost | None) -> tuple[str, str, str, str]:
    """The what-if menu: no question, and then those of `VARIATIONS`."""
    name = one_line(layer.name, 40) if layer else "a layer"
    other = TTLS[CostWhatIf("ttl").applied_to(scenario).ttl]
    return "nothing changes", f"the TTL is {other}", f"{name} is switched off", f"{name} changes"


def what_if(question: CostWhatIf, scenario: Scenario, usual: Forecast, varied: Forecast) -> str:
    change = varied.cached[-1] - usual.cached[-1]
    effect = "saves" if change < 0 else "adds"
    effect = f"{effect} {usd(abs(change))}" if change else "changes nothing"
    effect += f" over {pluralize(scenario.turns, 'turn')}"
    layer, other = question.layer, question.applied_to(scenario)
    if question.kind == "ttl" or layer is None:
        why = {
            (True, False): "the cache survives the pauses",
            (False, True): "the cache expires in each pause",
        }.get((scenario.expires, other.expires))
        costlier = "writes cost more" if other.ttl == "1h" else "writes cost less"
        return f"A TTL of {TTLS[other.ttl]} {effect}: {why or costlier}."
    name = one_line(layer.name, 40)
    if question.kind == "off":
        shorter = pluralize(layer.tokens, "token")
        return f"Without {name}, each turn is {shorter} shorter. That {effect}."
    if question.effect == "frozen":
        return f"A running session keeps {name} as it was, so changing it does not break the cache."
    if question.effect == "appended":
        return (
            f"An edit to {name} is appended and does not break the cache. If all of it is sent "
            f"again, that {effect}."
        )
    lost = pluralize(max(scenario.size(question.turn - 1) - layer.kept, 0), "token")
    return (
        f"A change to {name} at turn {question.turn:,} writes {lost} to the cache again. That "
        f"{effect}."
    )


def other_ttl(report: CacheReport) -> str:
    """What the other TTL would have cost, of the conversation as it went, pauses included."""
    used = report.turns[-1].ttl
    ttl = "5m" if used == "1h" else "1h"
    extra = extra_with_ttl(report.turns, ttl) if used else None
    if not extra:
        return ""
    change = f"{usd(abs(extra))} {'more' if extra > 0 else 'less'}"
    return f"With a TTL of {TTLS[ttl]}, this conversation would have cost about {change}."


def edit_effect(
    edit: PendingEdit, scenario: Scenario, forecast: Forecast | None, home: str, cwd: str | None
) -> str:
    if edit.difference:
        what = differences.in_brief(edit.difference)
    else:
        what = f"{short_path(edit.file or '', home, cwd)} changed after the last turn"
    effects = _to_running(edit, forecast), _to_next(edit, scenario, forecast)
    return f"On disk, {one_line(what)}. {' '.join(effects)}"


def _to_running(edit: PendingEdit, forecast: Forecast | None) -> str:
    if edit.effect == "appended":
        return (
            "A running session keeps the old text and its cache. The change is appended at the "
            "next turn of an interactive session, or otherwise when the session is resumed."
        )
    if edit.effect == "frozen":
        return "A running session keeps the old text and its cache."
    if edit.difference is None:
        return "Resuming the session rewrites its first message, which causes a cache miss."
    if not edit.lost:
        return "It is not in a cached prefix, so a running session loses nothing."
    said = (
        f"A running session misses once, and writes at least {pluralize(edit.lost, 'token')} to "
        "the cache again"
    )
    if forecast is None:
        return f"{said}."
    hit, miss = forecast.prices(edit.lost, edit.kept)[:2]
    return f"{said} ({usd(miss - hit)} more)."


def _to_next(edit: PendingEdit, scenario: Scenario, forecast: Forecast | None) -> str:
    if edit.added is None:
        return "The next session starts with the new text."
    if not edit.added:
        return "The next session's prompt keeps its size."
    said = f"The next session: {signed(edit.added)} tokens a turn"
    if forecast is None:
        return f"{said}."
    price = usd(forecast.prices(abs(edit.added), edit.kept)[3])
    more = "more" if edit.added > 0 else "less"
    return f"{said}, {price} {more} over {pluralize(scenario.turns, 'turn')}."
