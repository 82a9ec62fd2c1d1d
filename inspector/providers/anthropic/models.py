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
_FAST, _BATCH, _IN_THE_US = Decimal(2), Decimal("0.5"), Decimal("1.1")


def plain_id(model_id: str) -> str:
    """A model's id without a provider's prefix, a version, a date or `[1m]`."""
    name = re.sub(r"^.*?(?=claude-)|\[.*\]$", "", model_id.strip().lower())
    return re.sub(r"([-@]\d{8}|-latest)$", "", re.sub(r"-v\d+(:\d+)?(?=@|$)", "", name))


def price_factor(terms: Usage) -> Decimal:
    """What the speed, service tier and region multiply the list prices by."""
    factor = _FAST if terms.speed == "fast" else Decimal(1)
    factor *= _BATCH if terms.service_tier == "batch" else 1
    return factor * (_IN_THE_US if terms.inference_geo == "us" else 1)
