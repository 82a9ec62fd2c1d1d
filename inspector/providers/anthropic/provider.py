"""Anthropic as a `Provider`."""

from inspector.providers.anthropic import PROVIDER_ID, models, token_costs, wire
from inspector.providers.anthropic.api_counts import text as api_text
from inspector.providers.anthropic.api_counts.counter import CountTokens
from inspector.providers.anthropic.api_counts.endpoint import Endpoint
from inspector.providers.anthropic.cache import text as cache_text
from inspector.providers.anthropic.cache.checks import (
    MOST_BREAKPOINTS,
    breakpoint_findings,
    refuses,
)
from inspector.providers.anthropic.cache.model import BreakpointCache
from inspector.providers.base import ApiCounting, CacheRules, WireProvider

PROVIDER = WireProvider(
    id=PROVIDER_ID,
    wire=wire,
    models=models,
    tokens=token_costs,
    cache=CacheRules(
        model=BreakpointCache,
        text=cache_text,
        findings=breakpoint_findings,
        refuses=refuses,
        most_breakpoints=MOST_BREAKPOINTS,
    ),
    api_counting=ApiCounting(
        connect=lambda: CountTokens(Endpoint()),
        terms=(api_text.HOW, api_text.KEY),
        explain=api_text.failure,
    ),
)
