"""The sentences that ask for consent before a prompt is sent to be counted."""

from inspector.providers.base import ApiCounting
from inspector.util.formatting import one_line

WHAT_IS_SENT = (
    "The whole prompt is sent: tools, system prompt, instruction files and messages, with any "
    "secrets in them."
)
ASKED_ONCE = "You are asked once for each address."
FAILED = "No counts came from the API"
DONE = "Counted by the API"


def question(address: str) -> str:
    return f"Send this prompt to {one_line(address)}?"


def sending(address: str) -> str:
    return f"Sending the prompt to {one_line(address)} to be counted"


def terms(counting: ApiCounting) -> tuple[str, ...]:
    """What the user agrees to."""
    return (WHAT_IS_SENT, *counting.terms, ASKED_ONCE)
