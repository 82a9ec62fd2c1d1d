"""Asks before the prompt leaves the machine, then has the API count the turn on show."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from inspector.features.api_counts import text as wording
from inspector.features.api_counts.consent import has_consent, remember_consent
from inspector.gui.state.state import State
from inspector.gui.widgets.action_dialog import ActionDialog, bullets
from inspector.gui.widgets.cards import wrap_layout
from inspector.model.errors import AppError, InputError
from inspector.model.request import Request
from inspector.model.timeline import Progress
from inspector.providers import default_provider
from inspector.providers.base import ApiCounter, ApiError
from inspector.tokens.counter import TokenCounter


def count_with_api(state: State, parent: QWidget) -> None:
    if state.selection.request:
        ApiCountDialog(state, state.selection.request, parent).open()


class _Attempt(NamedTuple):
    api_counter: ApiCounter
    counted: bool  # False: it waits for the user's consent


class ApiCountDialog(ActionDialog):
    """Asks for consent, and then counts a turn with the API."""

    def __init__(self, state: State, request: Request, parent: QWidget) -> None:
        super().__init__(parent, "Count with the API", 540)
        self._state, self._request = state, request
        self._asked_for: str | None = None
        self._terms = wrap_layout(bullets(wording.terms(default_provider().api_counting)))
        self.body.addWidget(self._terms)
        self.proceed()

    def proceed(self) -> None:
        self._terms.hide()
        self.go.hide()
        self.heading.setText(self.windowTitle())
        offline = self._state.results.counter.using(None)
        work = partial(_attempt, self._request, offline, self._asked_for)
        self.start("Counting", work, self._attempted, measured=True)

    def _attempted(self, attempt: _Attempt) -> None:
        if attempt.counted:
            # This counter only looks in the cache, so stepping to another turn sends nothing.
            self._state.results.set_counter(
                self._state.results.counter.using("api", attempt.api_counter.known)
            )
            self._state.notifications.notify(wording.DONE)
            self.accept()
            return
        self._asked_for = attempt.api_counter.address
        self.heading.setText(wording.question(self._asked_for))
        self._terms.show()
        self._offer("Send and count")

    def fail(self, error: AppError) -> None:
        self.outcome.show_message(wording.FAILED, str(error), "danger")
        self.cancel.setText("Close")
        self._offer("Try again")

    def _offer(self, caption: str) -> None:
        self.go.setText(caption)
        self.go.setEnabled(True)
        self.go.show()


def _attempt(
    request: Request, offline: TokenCounter, agreed: str | None, progress: Progress
) -> _Attempt:
    """`agreed` is the address that the user has just been asked about."""
    address = ""
    try:
        api_counter = default_provider().api_counting.connect()
        address = api_counter.address
        if agreed == address:
            remember_consent(address)
        counted = offline.measure(request, progress)
        api_counter.count(counted, lambda: agreed == address or has_consent(address), progress)
    except ApiError as error:
        if error.failure == "not-allowed":
            return _Attempt(api_counter, counted=False)
        raise InputError(default_provider().api_counting.explain(error, address)) from error
    return _Attempt(api_counter, counted=True)
