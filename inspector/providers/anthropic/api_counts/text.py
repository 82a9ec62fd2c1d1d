"""The sentences on how `count_tokens` is used, and why it failed."""

from inspector.providers.anthropic.api_counts.endpoint import TIMEOUT
from inspector.providers.anthropic.api_counts.prefixes import MOST_CALLS
from inspector.providers.base import ApiError, Failure
from inspector.util.formatting import one_line

HOW = (
    f"It takes at most {MOST_CALLS} calls to count_tokens for a request, which Anthropic does not "
    "charge for. No model is run."
)
KEY = "It uses the Anthropic SDK's own credentials. No key is stored."
KEPT = "The offline counts are kept."

_FAILURES: dict[Failure, str] = {
    "no-key": (
        "There is no API key. Set ANTHROPIC_API_KEY before you start Prompt Inspector; a Claude "
        "Code login cannot be used for this."
    ),
    "set-up": "The Anthropic SDK cannot use its credentials or settings.",
    "network": "There is no connection to {address}. Check the network, any proxy and "
    "ANTHROPIC_BASE_URL.",
    "timeout": f"No answer came from {{address}} within {TIMEOUT} s.",
    "status": "The API at {address} failed ({status}). Try again later.",
    "reply": "The answer from {address} contains no token count. Check ANTHROPIC_BASE_URL.",
    "no-text": "This request has no text to count, only the sizes of its layers.",
    "other-api": "Only requests to Anthropic can be counted by the API, so nothing was sent.",
    "not-allowed": "Nothing was sent.",
}
_STATUSES = {
    400: "The API refused this request (400).",
    401: "The API did not accept the key (401). Check ANTHROPIC_API_KEY.",
    402: "The API reports a billing problem with the key's account (402).",
    403: "The key is not permitted to count tokens (403).",
    404: "{address} does not know this model, or cannot count tokens (404). Choose another model.",
    413: "The request is larger than the 32 MB that the API counts (413).",
    429: "The API's rate limit was reached (429). Try again in a minute.",
    529: "The API is overloaded (529). Try again shortly.",
}


def failure(error: ApiError, address: str = "") -> str:
    template = _STATUSES.get(error.status or 0, _FAILURES[error.failure])
    said = f" Details: “{one_line(error.detail, 300)}”." if error.detail else ""
    return f"{template.format(address=one_line(address), status=error.status)}{said} {KEPT}"
