"""The sentences about a registry's design."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.features.registry.results import (
    LeftOut,
    OrderGain,
    PrefixSharing,
    Suggestion,
    Variable,
)
from inspector.model.findings import Finding
from inspector.sources.registry.source import Stale
from inspector.util.formatting import one_line, pluralize, usd

DYNAMIC_TO_USER = "Makes any system section after the final breakpoint part of the first message."
ALLOW_OUTSIDE = "Only for a registry that you trust: it can then put any of your files in a prompt."
NO_VARIABLES = "This registry has none. Declare them under [variables], and use them as {{name}}."
ALL_CLEAR = ("The checks found nothing", "They cover every turn, under the variables now set.")
GOOD_ORDER = "No other order of the system sections would keep more in the cache."
_NAME = 40
_QUOTE = 90
_REQUESTS = 1000


class Verdict(NamedTuple):
    """Whether two renderings share a cache, in words."""

    shared: bool | None  # None: there is nothing to compare yet
    title: str
    detail: str


def sharing_verdict(sharing: PrefixSharing) -> Verdict:
    if sharing.first.full == sharing.second.full:
        return Verdict(None, "A and B send the same prompt", "Give B another user's values below.")
    common = sharing.common
    parting = (
        f"They first differ at {_quoted(sharing.parting)}" if sharing.parting else "They differ"
    )
    if common and not common.too_short:
        size = "Everything" if common.tokens is None else pluralize(common.tokens, "token")
        detail = f"{size}, up to {_quoted(common.after)}. {parting}."
        return Verdict(True, "A and B share a cache", detail)
    if common:
        why = f"They agree up to {_quoted(common.after)}, but that is too short to cache."
    elif sharing.first.prefixes and sharing.second.prefixes:
        why = f"{parting}, before any breakpoint that they have in common."
    else:
        why = "To share one, both need a breakpoint before the user's message."
    return Verdict(False, "A and B share no cache", why)


def tally(findings: Sequence[Finding]) -> str:
    """Short enough for a badge: the worst kind, which comes first, and how many others."""
    if not findings:
        return "No problems"
    worst = sum(finding.severity == findings[0].severity for finding in findings)
    others = len(findings) - worst
    return pluralize(worst, findings[0].severity) + (f", {others:,} more" if others else "")


def imposed(variable: Variable) -> str:
    if variable.imposed is None:
        return ""
    turn, value = variable.imposed
    return f"Turn {turn} sets {one_line(variable.name, _NAME)} to {_quoted(value)}"


def why_left_out(left_out: LeftOut) -> str:
    """Why a section is left out. Not capitalised, since it may start with a variable's name."""
    return one_line(left_out.reason, 3 * _QUOTE) + (
        "; its breakpoint goes with it" if left_out.breakpoint else ""
    )


def staleness(stale: Stale) -> str:
    fresh = f"be {_quoted(stale.fresh, _QUOTE)}" if stale.fresh else "be left out."
    return f"Stale since turn {stale.since_turn}. Rendered now, it would {fresh}"


def suggestion_title(suggestion: Suggestion) -> str:
    return "Suggested order" if suggestion.reordered else "Suggested breakpoints"


def savings(suggestion: Suggestion) -> Iterator[tuple[str, str]]:
    """(headline, detail) for each kind of request that gains."""
    for saving, kind, unit in (
        (suggestion.each_turn, "Each later turn", "turns"),
        (suggestion.each_session, "Each new session", "sessions"),
    ):
        if saving.tokens > 0:
            tokens = pluralize(saving.tokens, "more token")
            yield f"{kind} reads {tokens} from the cache", _money(saving, unit)


def _money(saving: OrderGain, unit: str) -> str:
    if saving.usd is None or saving.usd <= 0:
        return ""
    return f"Saves {usd(saving.usd * _REQUESTS)} in {_REQUESTS:,} {unit}."


def _quoted(text: str, limit: int = _NAME) -> str:
    return f"“{one_line(text[: 10 * limit], limit)}”"
