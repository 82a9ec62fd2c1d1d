"""OpenAI as a `Provider`."""

from decimal import Decimal

from inspector.model.model_info import Vocabulary
from inspector.providers.base import Provider
from inspector.providers.implicit_cache.rules import implicit_cache_rules
from inspector.providers.openai import PROVIDER_ID, VOCABULARY
from inspector.providers.plain_rules import ListPrices, O200kTokens

_ESTIMATE = "OpenAI names no tokenizer for this model, so counts assume that of GPT-5."

PROVIDER = Provider(
    id=PROVIDER_ID,
    models=ListPrices(
        "models-openai.json",
        r"gpt-\d(?:\.\d)?(?:-(?:astra|sol|terra|luna|codex|mini|nano|max|pro)){0,2}",
        {"priority": {"": Decimal(2), "gpt-5.5": Decimal("2.5")}},
    ),
    tokens=O200kTokens({VOCABULARY: Vocabulary(VOCABULARY, 1, 4.2, _ESTIMATE)}, per_message=10),
    # In real sessions, a hit reads up to this much less than the turn before had sent.
    cache=implicit_cache_rules(slack=2048, no_promise="OpenAI does not guarantee a cache hit."),
)
