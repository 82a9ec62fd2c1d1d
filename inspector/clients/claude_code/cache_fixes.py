"""What a Claude Code user can do about a cache miss, where that differs from the API's advice."""

from inspector.model.cache_report import Miss
from inspector.model.request import Request
from inspector.providers.anthropic.cache.text import longer_ttl_fix, longer_ttl_helps
from inspector.providers.anthropic.models import is_claude
from inspector.providers.pricing import priced_model

_CHANGE_FIXES = {
    "tools": (
        "Set up tools and MCP servers before the session starts. With tool search on, a new "
        "server does not break the cache."
    ),
    "system": "Keep the system prompt as it is for a whole session, and say what is new in a "
    "message.",
    "messages": "There is no setting for this: a rewind, or Claude Code itself, changes earlier "
    "messages.",
}


def miss_fix(request: Request, miss: Miss) -> str | None:
    """The fix; None if the API's advice holds."""
    match miss.cause:
        case "expiry" | "not-caching" if not is_claude(priced_model(request)):
            return None
        case "change" if miss.difference:
            return _CHANGE_FIXES.get(miss.difference.tier)
        case "expiry" if longer_ttl_helps(miss):
            return longer_ttl_fix("set ENABLE_PROMPT_CACHING_1H=1")
        case "below-minimum" | "lookback":
            return "Nothing needs changing: Claude Code places its cache breakpoints itself."
        case "settings" if "old thinking" in miss.settings:
            return "Nothing needs changing: Claude Code has no setting for this."
        case "not-caching" if not miss.ignored:
            return "If DISABLE_PROMPT_CACHING is set, unset it."
        case "not-caching" if request.markers_inferred:
            return (
                "Check that DISABLE_PROMPT_CACHING is not set, and that the gateway or provider "
                "passes cache_control on."
            )
    return None
