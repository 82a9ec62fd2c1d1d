"""Token and price rules for a provider that needs nothing special."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from inspector.model.blocks import MEDIA, inner_blocks
from inspector.model.layers import Layer
from inspector.model.model_info import ModelInfo, TokenCost, Vocabulary
from inspector.model.request import Request
from inspector.model.usage import Usage

_MEDIA_TOKENS = 1100  # a guess, whatever the image's size


class O200kTokens:
    """`TokenRules` that count with o200k, and add a fixed number of tokens to each message."""

    def __init__(self, vocabularies: dict[str, Vocabulary], per_message: int) -> None:
        self.VOCABULARIES = vocabularies
        self._per_message = per_message

    def has_tokenizer(self) -> bool:
        return False

    def tokenizer(self, vocabulary: str) -> Callable[[str], int]:
        raise LookupError(vocabulary)

    def added_layers(self, layers: Sequence[Layer]) -> list[Layer]:
        return []

    def request_overhead(self, request: Request, model: ModelInfo) -> TokenCost:
        return TokenCost()

    def layer_cost(self, layer: Layer, request: Request, model: ModelInfo) -> TokenCost:
        block, guessed = layer.block, model.vocabulary_is_assumed
        if layer.text is None:
            return TokenCost(guessed=True)
        if block.get("type") in MEDIA:
            return TokenCost((), _MEDIA_TOKENS, True)
        if layer.tier == "tools" or block.get("type") == "tool_use":
            shown = block if layer.tier == "tools" else [block.get("name"), block.get("input")]
            text = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
            return TokenCost((text.replace("\\n", "\n"),), 0, True)
        media = 0 if layer.span.start else sum(b.get("type") in MEDIA for b in inner_blocks(block))
        return TokenCost((layer.text,), media * _MEDIA_TOKENS, guessed or bool(media))

    def position_costs(
        self, layers: Sequence[Layer], request: Request, model: ModelInfo
    ) -> list[int | None]:
        prompts = (one.part for one in layers if one.role == "user" and one.label.kind == "message")
        dropped_before = 0 if model.keeps_thinking else max(prompts, default=0)
        costs: list[int | None] = []
        for layer in layers:
            opens = layer.tier == "messages" and not (layer.span.block or layer.span.start)
            dropped = layer.label.kind == "thinking" and layer.part < dropped_before
            costs.append(None if dropped else self._per_message * opens)
        return costs


class ListPrices:
    """`ModelRules` for models whose price only a service tier changes.

    `tiers` gives each tier's factor by a model's plain id, with "" for all other models.
    """

    WEB_SEARCH_USD = Decimal(0)  # No session records the searches that were billed.

    def __init__(
        self, table: str, public_id: str, tiers: Mapping[str, Mapping[str, Decimal]]
    ) -> None:
        self.TABLE = table
        self.PUBLIC_ID = re.compile(public_id)
        self.USUAL_CACHE_PRICES = {
            "write_5m": Decimal(1),
            "write_1h": Decimal(1),
            "read": Decimal("0.1"),
        }
        self._tiers = tiers

    def plain_id(self, model_id: str) -> str:
        """Without a gateway's prefix or a date."""
        name = re.sub(r"-\d{4}-\d\d-\d\d\Z", "", model_id.rpartition("/")[2])
        return name if self.PUBLIC_ID.fullmatch(name) else model_id

    def price_factor(self, model_id: str, terms: Usage) -> Decimal:
        factors = self._tiers.get(terms.service_tier or "", {})
        return factors.get(self.plain_id(model_id)) or factors.get("", Decimal(1))

    def endpoint_factor(self, model_id: str) -> Decimal:
        return Decimal(1)

    def price_notice(self, model_id: str, reply_id: str | None) -> str | None:
        return None
