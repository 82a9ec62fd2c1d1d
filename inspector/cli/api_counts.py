"""`--count api`: the API's figures where it gives them, else a warning and the offline ones."""

from argparse import Namespace

from inspector.cli.consent import agrees, announce, can_ask
from inspector.cli.output import warn
from inspector.features.api_counts import text as wording
from inspector.features.api_counts.consent import has_consent, remember_consent
from inspector.model.layers import CountedRequest
from inspector.model.timeline import Progress
from inspector.providers import default_provider
from inspector.providers.base import ApiCounter, ApiError
from inspector.tokens.counter import TokenCounter


def api_token_counter(args: Namespace) -> TokenCounter:
    return TokenCounter("api", api=_Counting(keeps_trying=getattr(args, "watch", False)))


class _Counting:
    """Counts requests with the API for a command.

    After a failure it sends no more, unless the command goes on for ever.
    """

    def __init__(self, keeps_trying: bool) -> None:
        self._keeps_trying = keeps_trying
        self._api_counter: ApiCounter | None = None
        self._allowed: bool | None = None
        self._complaint: str | None = None

    def __call__(self, counted: CountedRequest, progress: Progress) -> CountedRequest:
        if self._complaint and not self._keeps_trying:
            return counted
        try:
            self._api_counter = self._api_counter or default_provider().api_counting.connect()
            by_api = self._api_counter.count(counted, self._may_send, progress)
        except ApiError as error:
            if (
                complaint := default_provider().api_counting.explain(error, self._address)
            ) != self._complaint:
                warn(complaint)
            self._complaint = complaint
            return counted
        self._complaint = None
        return by_api

    @property
    def _address(self) -> str:
        return self._api_counter.address if self._api_counter else ""

    def _may_send(self) -> bool:
        if self._allowed is None:
            self._allowed = has_consent(self._address) or _consents(self._address)
        return self._allowed


def _consents(address: str) -> bool:
    if not can_ask():
        # In a script, the flag itself is the consent, for this run only.
        announce(f"{wording.sending(address)}.")
        return True
    announce("\n".join(wording.terms(default_provider().api_counting)))
    if agreed := agrees(wording.question(address)):
        remember_consent(address)
    return agreed
