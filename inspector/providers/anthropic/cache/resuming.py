"""Whether a session's next request would read the prompt that its last one left in the cache."""

from collections.abc import Collection
from datetime import timedelta

from msgspec.structs import replace

from inspector.diff.first_difference import first_difference
from inspector.model.dry_run import ResumePrediction
from inspector.model.parts import TIERS
from inspector.model.request import Request
from inspector.providers.anthropic.cache.settings import settings_of
from inspector.providers.pricing import TTL_SECONDS, ttl_of


def predict_resume(
    last: Request, following: Request, doubtful: Collection[str]
) -> ResumePrediction:
    """A difference in one of the `doubtful` tiers may not be there in a real resume."""
    usage, ttl = last.usage, ttl_of(last)
    tokens = usage.total if usage else None
    if tokens and usage and usage.uncached == tokens:
        return ResumePrediction(verdict="miss", cause="not-caching")
    if ttl is None:
        # A transcript without request records may not say whether it asked for caching.
        unsaid = last.provenance != "recorded"
        return (
            ResumePrediction(verdict="unknown")
            if unsaid
            else ResumePrediction(verdict="miss", cause="not-caching")
        )
    warm_until = last.time and last.time + timedelta(seconds=TTL_SECONDS[ttl])
    difference = first_difference(last, following, same_timeline=False)
    miss = ResumePrediction(verdict="miss", tokens=tokens, warm_until=warm_until)
    if warm_until and following.time and following.time > warm_until:
        return replace(miss, cause="expiry")
    if following.compacted:
        return replace(miss, cause="compaction")
    if difference:
        miss = replace(miss, cause="change", difference=difference)
        return replace(miss, verdict="unknown") if difference.tier in doubtful else miss
    # Their defaults depend on the account, and the flags of the real resume are not known.
    if settings := settings_of(following).changed_since(settings_of(last), TIERS.index("messages")):
        return replace(miss, verdict="unknown", cause="settings", settings=settings)
    return replace(miss, verdict="hit" if warm_until and not last.partial else "unknown")
