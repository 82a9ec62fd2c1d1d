"""Google as a `Provider`."""

from inspector.model.model_info import Vocabulary
from inspector.providers.base import Provider
from inspector.providers.google import PROVIDER_ID, VOCABULARY
from inspector.providers.implicit_cache.rules import implicit_cache_rules
from inspector.providers.plain_rules import ListPrices, O200kTokens

_ESTIMATE = "Gemini's counts are estimates, within about 17% for English and code."

PROVIDER = Provider(
    id=PROVIDER_ID,
    models=ListPrices(
        "models-google.json",
        r"gemini-\d(?:\.\d)?(?:-(?:pro|flash|lite|preview|customtools)){1,4}",
        {},
    ),
    tokens=O200kTokens({VOCABULARY: Vocabulary("gemini", 1.1, 3.8, _ESTIMATE)}, per_message=1),
    # Google documents no block size, so less than the smallest cacheable prefix is no miss.
    cache=implicit_cache_rules(
        slack=4096,
        no_promise="Google does not guarantee a cache hit.",
        never_caches="A Google login gets no caching.",
    ),
)
