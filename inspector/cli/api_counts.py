"""`--count api`: the API's figures where it gives them, else a warning and the offline ones."""

from argparse import Namespace

from inspector.cli.consent import agrees, announce, can_ask
from inspector.cli.output import warn
from inspector.features.api_counts.consent import has_consent, remember_consent
from inspector.model.layers import Sandwich
from inspector.model.timeline import Progress
from inspector.providers.anthropic.api_counts import text as wording
from inspector.providers.anthropic.api_counts.counter import ApiCounter
from inspector.providers.anthropic.api_counts.endpoint import ApiError, Endpoint
from inspector.tokens.counter import Meter


def api_meter(args: Namespace) -> Meter:
    return Meter("api", api=_Counting(keeps_trying=getattr(args, "watch", False)))


class _Counting:
    """After a failure it sends no more, unless the command goes on for ever."""

    def __init__(self, keeps_trying: bool) -> None:
        self._keeps_trying = keeps_trying
        self._counter: ApiCounter | None = None
        self._allowed: bool | None = None
        self._complaint: str | None = None

    def __call__(self, sandwich: Sandwich, progress: Progress) -> Sandwich:
        if self._complaint and not self._keeps_trying:
            return sandwich
        try:
            self._counter = self._counter or ApiCounter(Endpoint())
            counted = self._counter.count(sandwich, self._may_send, progress)
        except ApiError as error:
            if (complaint := wording.failure(error, self._address)) != self._complaint:
                warn(complaint)
            self._complaint = complaint
            return sandwich
        self._complaint = None
        return counted

    @property
    def _address(self) -> str:
        return self._counter.endpoint.address if self._counter else ""

    def _may_send(self) -> bool:
        if self._allowed is None:
            self._allowed = has_consent(self._address) or _consents(self._address)
        return self._allowed


def _consents(address: str) -> bool:
    if not can_ask():
        # In a script, the flag itself is the consent, for this run only.
        announce(f"{wording.sending(address)}.")
        return True
    announce("\n".join((wording.WHAT_IS_SENT, wording.HOW, wording.KEY, wording.ASKED_ONCE)))
    if agreed := agrees(wording.question(address)):
        remember_consent(address)
    return agreed
