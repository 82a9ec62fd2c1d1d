"""The sentences that give the cause of a miss in an implicit cache, and its fix."""

from inspector.diff import text as differences
from inspector.model.cache_report import Miss, TurnReport
from inspector.providers.catalogue import find_model
from inspector.util.formatting import duration, pluralize

OLD_THINKING = "old thinking"
DEFAULT_EFFORT = "default effort"  # one of two turns left the effort at an unrecorded default

_SETTINGS = {
    OLD_THINKING: "this model drops its earlier reasoning at each new prompt",
    "effort": "the reasoning effort changed",
    DEFAULT_EFFORT: "the reasoning effort may have changed",
    "service_tier": "the service tier changed",
}
_BRIEF = {
    "compaction": "the conversation was compacted",
    "not-caching": "no reply reports a cache read",
}


class ImplicitMissText:
    """A `MissText`. The provider says why one hit may not come, and why none may."""

    def __init__(self, no_promise: str, never_caches: str) -> None:
        self._no_promise, self._never_caches = no_promise, never_caches

    def in_brief(self, turn: TurnReport) -> str:
        miss = turn.miss
        if miss is None:
            return ""
        if miss.cause == "change" and miss.difference:
            return differences.in_brief(miss.difference)
        if miss.cause == "expiry":
            return f"probably expired after {duration(miss.idle or 0)} idle"
        return (
            _settings(miss) if miss.cause == "settings" else _BRIEF.get(miss.cause, "cause unknown")
        )

    def explanation(
        self, turn: TurnReport, client_name: str, home: str | None, cwd: str | None
    ) -> str:
        miss = turn.miss
        if miss is None:
            return ""
        changed = differences.what_changed(miss.difference, home, cwd) if miss.difference else ""
        said = [self._cause(turn, miss, changed, client_name)]
        if miss.cause == "settings" and DEFAULT_EFFORT in miss.settings:
            said.append(
                "One of the two turns used the model's default effort, which is not recorded. "
                "If that equals the other turn's, the effort is not the cause."
            )
        if miss.cause == "expiry" and changed:
            said.append(f"Part of it would have missed anyway. {changed}")
        if miss.expired and miss.cause != "expiry":
            said.append(f"The cache may also have expired, after {duration(miss.idle or 0)}.")
        if miss.unexplained:
            spared = pluralize(miss.unexplained, "token")
            said.append(
                f"About {spared} before the change missed the cache too, for an unknown reason."
            )
        return " ".join(said)

    def _cause(self, turn: TurnReport, miss: Miss, changed: str, client_name: str) -> str:
        match miss.cause:
            case "change" if miss.difference and miss.difference.tier == "model":
                return f"{changed} Each model has a cache of its own."
            case "change":
                return f"{changed} Only the text before a change can be read from the cache."
            case "compaction":
                return "The conversation was compacted, so its new form was not in the cache."
            case "settings":
                return f"The recorded text is the same, but {_settings(miss)}."
            case "expiry":
                kept = find_model(turn.request.sent_model or turn.request.model).cache_seconds
                return (
                    f"The cache probably expired: {duration(miss.idle or 0)} passed after turn "
                    f"{miss.since:,}, and it may be dropped after {duration(kept or 0)}."
                )
            case "not-caching":
                run = (
                    f" This happened for {miss.turns + 1:,} turns in a row."
                    if miss.turns > 1
                    else ""
                )
                said = f"No reply so far reports a cache read.{run} {self._no_promise}"
                return f"{said} {self._never_caches}".strip()
        said = f"The cause is unknown: no change shows in the prefix of turn {miss.since:,}"
        said += "." if miss.idle is None else f", and {duration(max(miss.idle, 0))} had passed."
        if turn.request.partial:
            said += f" {client_name} does not record all of a request, so a change may not show."
        return f"{said} {self._no_promise}"

    def fix(self, turn: TurnReport) -> str:
        miss = turn.miss
        if miss and miss.difference and miss.difference.tier == "model":
            return "Choose the model at the start of a session, and keep it."
        if miss and miss.cause == "settings" and OLD_THINKING not in miss.settings:
            return "Choose this setting at the start of a session, and keep it."
        return {
            "compaction": "This is the price of a shorter prompt. Compact between tasks.",
            "expiry": "After a long break, start a new session if you do not need the history.",
        }.get(miss.cause if miss else "", "")


def _settings(miss: Miss) -> str:
    return ", and ".join(_SETTINGS.get(name, f"{name} changed") for name in miss.settings)
