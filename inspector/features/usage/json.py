"""The JSON of `usage`."""

from inspector.features.usage.spending import Spending, Totals
from inspector.model.blocks import Json
from inspector.model.usage import Usage

_PART_NAMES = {
    "read": "cache_reads",
    "write": "cache_writes",
    "uncached": "uncached_input",
    "output": "output",
    "search": "web_searches",
    "lost": "lost_to_misses",
}


def spending_json(spending: Spending, grouping: str, titles: dict[str, str]) -> Json:
    """`titles` are those of the sessions, if the rows are sessions."""
    rows = []
    for key, part in spending.by(grouping).items():
        row = {"key": key, **_totals_json(part.total)}
        if key in titles:
            first = part.conversations[0]
            row |= {"title": titles[key], "transcript": first.session, "client": first.client}
        rows.append(row)
    return {
        "since": spending.period.first.isoformat(),
        "until": spending.period.last and spending.period.last.isoformat(),
        "total": _totals_json(spending.total) | {"sessions": spending.session_count},
        "rows": rows,
        "subscription": spending.subscription,
        "problems": [
            {"file": problem.path, "line": problem.line, "message": problem.cause}
            for problem in spending.problems
        ],
    }


def _totals_json(totals: Totals) -> Json:
    usage = Usage(totals.uncached, totals.read, totals.write, output=totals.output)
    parts = {_PART_NAMES[name]: amount for name, amount in totals.dollars().items()}
    return {
        "turns": totals.turns,
        "usage": usage.as_api(),
        "usd": totals.usd,
        "lost_usd": totals.lost,
        "lost_tokens": totals.lost_tokens,
        "usd_parts": None if totals.usd is None else parts,
        "unpriced_models": sorted(totals.unpriced),
    }
