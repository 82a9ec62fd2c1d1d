"""The `CacheRules` of a provider whose cache is implicit."""

from inspector.model.layers import Measure
from inspector.providers.base import CacheModel, CacheRules
from inspector.providers.implicit_cache.text import ImplicitMissText


def implicit_cache_rules(slack: int, no_promise: str, never_caches: str = "") -> CacheRules:
    def model(measure: Measure | None) -> CacheModel:
        # Every command imports every provider, and few need this.
        from inspector.providers.implicit_cache.model import ImplicitCache

        return ImplicitCache(slack, measure)

    return CacheRules(
        model=model,
        text=ImplicitMissText(no_promise, never_caches),
        findings=lambda counted, locate: [],
        most_breakpoints=0,
    )
