"""The sentences that give the cause of a cache miss, and its fix."""

from math import ceil

from inspector.diff import text as differences
from inspector.model.cache_report import Miss, TurnReport
from inspector.model.difference import Difference
from inspector.providers.anthropic.cache import clue_text
from inspector.providers.anthropic.cache.store import LOOKBACK
from inspector.providers.anthropic.models import is_claude
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import TTL_SECONDS, TTLS, priced_model
from inspector.util.formatting import duration, one_line, pluralize

_SETTINGS = {
    "images": "the first image was added",
    "citations": "citations were switched on",
    "old thinking": "this model drops earlier thinking blocks at each new prompt",
    "ttl": "a one-hour breakpoint cannot build on a five-minute entry",
    "web search": "web search was turned on or off",
    "output_config.effort": "the effort changed",
    "speed": "fast mode was turned on or off",
    "thinking": "the thinking settings changed",
}
_API_REASONS = {
    "model_changed": "the model changed",
    "tools_changed": "the tools changed",
    "system_changed": "the system prompt changed",
    "messages_changed": "an earlier message changed",
    "previous_message_not_found": "it did not find the earlier request to compare with",
    "unavailable": "it has none for this request",
}
_LOST_WITH = {
    "model": "Each model has a cache of its own.",
    "tools": "Tools come first in the prompt, so everything after them was lost too.",
    "system": "The conversation comes after the system prompt, so it was lost too.",
    "messages": (
        "The cache matches from the start of the prompt, so everything after the change was lost "
        "too."
    ),
}


_FIXES = {
    "compaction": "This is the price of a shorter prompt. Compact between tasks, not during one.",
    "expiry": (
        "Run a compaction before a long break. After one, start a new session if you do not need "
        "the history."
    ),
    "below-minimum": "Put the breakpoint after more of the text that stays the same.",
    "lookback": "Keep the previous turn's last breakpoint as well as the new one.",
    "not-caching": 'Add "cache_control": {"type": "ephemeral"} at the top level of the request '
    "or, on Bedrock, to its last block.",
    "change": "Record the requests to see what changed. Without that, no fix can be suggested.",
    "settings": "Nothing needs changing: this happens once in a conversation.",
    "unknown": "No fix is known, since the cause is not certain.",
}
_CHANGE_FIXES = {
    "model": "Switch models at the start of a session, or use the other model in a subagent.",
    "tools": "Send the same tools in the same order each turn; add rare ones with defer_loading.",
    "system": "Move the changing text out of the system prompt, into the newest message.",
    "messages": "Append to the conversation, and put the breakpoint before whatever changes.",
}


def in_brief(turn: TurnReport) -> str:
    """The cause of its miss in a few words, with no full stop."""
    miss = turn.miss
    if miss is None:
        return ""
    match miss.cause:
        case "change" if miss.difference:
            more = f" ({miss.tools:,} tools differ)" if miss.tools > 1 else ""
            return differences.in_brief(miss.difference) + more
        case "change":
            return f"the API reports that {_api_reason(turn)}"
        case "compaction" if not turn.request.compacted:
            return "old tool results were cleared"
        case "compaction":
            return "the conversation was compacted"
        case "settings":
            return _settings(miss)
        case "expiry":
            return f"expired after {_pause(miss)} idle"
        case "below-minimum":
            return "the prefix is too short to cache"
        case "lookback":
            return "too many blocks were added" if miss.positions else "the breakpoint moved back"
        case "not-caching":
            return "the replies report no caching" if miss.ignored else "there is no breakpoint"
    return clue_text.in_brief(turn.request, miss)


def explanation(turn: TurnReport, client_name: str, home: str | None, cwd: str | None) -> str:
    miss = turn.miss
    if miss is None:
        return _api_diagnosis(turn)
    changed = differences.what_changed(miss.difference, home, cwd) if miss.difference else ""
    said = [_cause(turn, miss, changed) or clue_text.explanation(turn.request, miss, client_name)]
    if miss.further:
        further = differences.what_changed(miss.further, home, cwd)
        said.append(f"The prompt also differs further on. {further}")
    if miss.clues.skill:
        said.append(clue_text.skill_sentence(miss.clues.skill, home, cwd))
    if miss.cause == "expiry" and changed:
        changed = "The conversation was compacted." if turn.request.compacted else changed
        said.append(f"Part of it would have missed anyway. {changed}")
    if miss.settings and miss.cause != "settings" and not _is_model_switch(miss.difference):
        said.append(f"Besides, {_settings(miss)}.")
    if miss.expired and miss.cause != "expiry":
        said.append(f"The cache had also expired, after a pause of {_pause(miss)}.")
    if miss.unexplained:
        spared = pluralize(miss.unexplained, "token")
        said.append(
            f"About {spared} should still have been read from the cache, and it is not known why "
            "they were not."
        )
    if other := _other_model(turn):
        said.append(f"This assumes Claude's caching rules, and {other} may have its own.")
    if diagnosis := _api_diagnosis(turn):
        said.append(diagnosis)
    if turn.request.provenance == "reconstructed":
        said.append(
            "This turn's request was not recorded, so the cause is inferred from token usage, "
            "timing and the transcript."
        )
    return " ".join(said)


def _cause(turn: TurnReport, miss: Miss, changed: str) -> str:
    match miss.cause:
        case "change" if miss.difference:
            if miss.tools > 1:
                changed += f" In all, {miss.tools:,} tools were added, removed or changed."
            return f"{changed} {_LOST_WITH[miss.difference.tier]}"
        case "change":
            return "The request changed, in a way that this source does not show."
        case "compaction" if not turn.request.compacted:
            return (
                "Old tool results were cleared to shorten the prompt, so everything after the "
                "first of them had to be written again."
            )
        case "compaction":
            more = f" {changed}" if miss.difference and miss.difference.tier != "messages" else ""
            return f"The conversation was compacted, so its new form had to be written.{more}"
        case "settings":
            return f"The cached text is the same, but {_settings(miss)}."
        case "expiry":
            return (
                f"The cache expired: its TTL was {TTLS[miss.ttl]}, "
                f"and {_pause(miss)} passed after turn {miss.since:,}."
            )
        case "below-minimum":
            model = find_model(turn.request.sent_model or turn.request.model)
            size = f"{miss.prefix_tokens:,} tokens, " if miss.prefix_tokens else ""
            whose = "is" if turn.outcome == "uncached" else f"of turn {miss.since:,} was"
            guess = " (assumed)" if not model.known or "min_cacheable" in model.inferred else ""
            return (
                f"The prefix {whose} {size}under the minimum of {model.min_cacheable:,}{guess} for "
                f"{one_line(model.name, 60)}, so the API ignores its breakpoint without an error."
            )
        case "lookback" if miss.positions:
            return (
                f"The cache entry of turn {miss.since:,} is {miss.positions:,} blocks before the "
                f"next breakpoint, and the API looks back only {LOOKBACK} blocks, counting the "
                "breakpoint's own."
            )
        case "lookback":
            return (
                f"Every breakpoint now comes before the cache entry of turn {miss.since:,}, and "
                "the API only looks backwards from a breakpoint."
            )
        case "not-caching":
            return _not_caching(turn, miss)
    return ""


def _pause(miss: Miss) -> str:
    """To the second, where rounding would make it seem no longer than the TTL."""
    idle, ttl = miss.idle or 0, TTLS[miss.ttl]
    if duration(idle) == ttl:
        return f"{ttl} {ceil(idle - TTL_SECONDS[miss.ttl])} s"
    return duration(idle)


def _not_caching(turn: TurnReport, miss: Miss) -> str:
    run = f" This happened for {miss.turns + 1:,} turns in a row." if miss.turns > 1 else ""
    if not miss.ignored:
        whose = "This request has" if turn.outcome == "uncached" else f"Turn {miss.since:,} had"
        return f"{whose} no cache breakpoint, so nothing was stored.{run}"
    if turn.request.markers_inferred:
        return f"The replies report no caching: it is switched off, or the endpoint lacks it.{run}"
    return (
        "The requests have breakpoints, but the replies report nothing read or written: the "
        f"endpoint ignores them, or does not report its caching.{run}"
    )


def _settings(miss: Miss) -> str:
    return ", and ".join(_SETTINGS.get(name, f"{name} changed") for name in miss.settings)


def _is_model_switch(difference: Difference | None) -> bool:
    return difference is not None and difference.tier == "model"


def _other_model(turn: TurnReport) -> str | None:
    """The model's id, if nothing says that it is a Claude model."""
    model_id = turn.request.sent_model or priced_model(turn.request)
    return None if is_claude(model_id) else one_line(model_id, 60)


def _api_reason(turn: TurnReport) -> str:
    kind = str((turn.request.miss_reason or {}).get("type"))
    return _API_REASONS.get(kind) or one_line(kind.replace("_", " "), 60)


def _api_diagnosis(turn: TurnReport) -> str:
    reason = turn.request.miss_reason or {}
    kind, tokens = reason.get("type"), reason.get("cache_missed_input_tokens")
    if not isinstance(kind, str):
        return ""
    size = f", {pluralize(tokens, 'token')}" if type(tokens) is int else ""
    return f"The API's own diagnosis: {_api_reason(turn)} ({one_line(kind, 60)}{size})."


def fix(turn: TurnReport) -> str:
    """What the author of the request can do about its miss; empty if it had none."""
    miss = turn.miss
    if miss is None:
        return ""
    if (other := _other_model(turn)) and not miss.difference:
        return f"No fix is known for {other}. See its provider's guide to caching."
    match miss.cause:
        case "compaction" if not turn.request.compacted:
            return "Nothing needs changing: this is the price of a shorter prompt in later turns."
        case "settings" if miss.clues.skill:
            return "If that skill sets effort: in its front matter, remove the line."
        case "change" if miss.difference:
            return _CHANGE_FIXES[miss.difference.tier]
        case "settings" if "old thinking" in miss.settings:
            return 'Keep it with a "clear_thinking" edit in context_management, set to keep "all".'
        case "settings" if not {"images", "citations"}.intersection(miss.settings):
            return "Choose this setting at the start of a session, and keep it."
        case "expiry" if longer_ttl_helps(miss):
            return longer_ttl_fix('set "ttl": "1h"')
        case "not-caching" if miss.ignored:
            return "Check that the gateway or provider passes cache_control on."
    return _FIXES[miss.cause]


def longer_ttl_helps(miss: Miss) -> bool:
    return miss.ttl == "5m" and (miss.idle or 0) <= TTL_SECONDS["1h"]


def longer_ttl_fix(how: str) -> str:
    return f"If such pauses are usual, {how}: entries last an hour and cost more to write."
