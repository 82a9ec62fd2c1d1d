"""The ids of Anthropic's models, and the terms that change their prices."""

import re
from decimal import Decimal

from inspector.model.usage import Usage

# An id may also be an ARN or a gateway's route, which name an account.
PUBLIC_ID = re.compile(
    r"(?:(?:(?:us|eu|apac|au|jp|global)\.)?anthropic\.)?"
    r"claude(?:-(?:opus|sonnet|haiku|\d)){1,4}(?:[-@]20\d{6}|-latest)?(?:-v\d(?::\d)?)?(?:\[1m\])?"
)

TABLE = "models.json"
# What a user's new model pays for the cache if the file does not say, in multiples of its input.
USUAL_CACHE_PRICES = {"write_5m": Decimal("1.25"), "write_1h": Decimal(2), "read": Decimal("0.1")}
WEB_SEARCH_USD = Decimal("0.01")
_FAST, _BATCH, _REGIONAL = Decimal(2), Decimal("0.5"), Decimal("1.1")
_FAST_AT_STANDARD_PRICE = ("claude-opus-4-6",)
# Models before Sonnet 4.5 cost the same in every region.
_ONE_PRICE_EVERYWHERE = re.compile(r"claude-(3-.*|(opus|sonnet)-4(-[01])?)")
_BEDROCK_SCOPE = re.compile(r"(?:^|/)(global|us|us-gov|eu|apac|au|jp|ca)\.anthropic\.")
_CLOUD_ID = re.compile(r"anthropic\.claude-|@20\d{6}")
_CLOUD_REPLIES = ("msg_bdrk_", "msg_vrtx_")


def plain_id(model_id: str) -> str:
    """A model's id without a provider's prefix, a version, a date or `[1m]`."""
    name = re.sub(r"^.*?(?=claude-)|\[.*\]$", "", model_id.strip().lower())
    return re.sub(r"([-@]\d{8}|-latest)$", "", re.sub(r"-v\d+(:\d+)?(?=@|$)", "", name))


def price_factor(model_id: str, terms: Usage) -> Decimal:
    """What the speed, service tier and region multiply the list prices by."""
    fast = terms.speed == "fast" and plain_id(model_id) not in _FAST_AT_STANDARD_PRICE
    factor = _FAST if fast else Decimal(1)
    factor *= _BATCH if terms.service_tier == "batch" else 1
    return factor * (_REGIONAL if terms.inference_geo == "us" else 1)


def endpoint_factor(model_id: str) -> Decimal:
    """A regional Bedrock id, such as `eu.anthropic.claude-…`, costs more than a global one."""
    scope = _BEDROCK_SCOPE.search(model_id)
    regional = scope and scope[1] != "global" and _costs_more_in_a_region(model_id)
    return _REGIONAL if regional else Decimal(1)


def price_notice(model_id: str, reply_id: str | None) -> str | None:
    if endpoint_factor(model_id) != 1:
        return "Prices include the 10% that a regional Bedrock endpoint adds."
    in_cloud = _CLOUD_ID.search(model_id) or (reply_id or "").startswith(_CLOUD_REPLIES)
    if in_cloud and not _BEDROCK_SCOPE.search(model_id) and _costs_more_in_a_region(model_id):
        return (
            "These are the prices of a global endpoint. A regional Bedrock or Vertex endpoint "
            "costs 10% more, and the source does not say which was used."
        )
    return None


def _costs_more_in_a_region(model_id: str) -> bool:
    return not _ONE_PRICE_EVERYWHERE.fullmatch(plain_id(model_id))


def is_claude(model_id: str) -> bool:
    """Whether an id names a Claude model. A gateway may serve any other through this API.

    A Bedrock or Vertex body names no model, so its model is "unknown".
    """
    return bool(
        re.search("claude|opus|sonnet|haiku|fable|mythos|^unknown$", model_id, re.IGNORECASE)
    )
