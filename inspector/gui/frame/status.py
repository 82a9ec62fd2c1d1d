"""The line at the bottom: work under way, the last message, and how fresh the answer is."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from inspector.gui import lazy, theme
from inspector.gui.jobs import activity
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.text import count_origin
from inspector.gui.widgets.cards import row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.providers import provider_by_id
from inspector.providers.base import WireProvider
from inspector.util.formatting import pluralize

_MESSAGE_MS = 6000
_PATIENCE_MS = 150  # Shorter work would only make the bar flicker.


class StatusLine(Panel):
    """The line at the bottom of the window."""

    def __init__(self, state: State) -> None:
        super().__init__(state, state.results.turn_view_changed, state.watching.status_changed)
        self.message = ElidedLabel(role="small")
        self.work = ElidedLabel(role="small")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.progress.setAccessibleName("Progress")
        self.facts = TextLabel(role="small")
        self.count = button(
            "Count with the API…", lambda: lazy.call("count with api", state, self.window()), "link"
        )
        self.count.setFont(theme.prose_font(12))
        line = self.progress, self.work, (self.message, 1), self.facts, self.count
        self.setLayout(row(*line, margins=(16, 3, 12, 3)))
        self._forgetter = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._forgetter.timeout.connect(self.message.clear)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._show_work)
        self._show_work()
        state.notifications.notified.connect(self._say)
        activity().changed.connect(self._work_changed)

    def refresh(self) -> None:
        folders, shown = self.state.watching.folders, self.state.results.turn_view
        facts = [f"Watching {pluralize(folders, 'folder')}"] if folders else []
        facts += [count_origin(shown.counted)] if shown else []
        counted = shown.counted if shown else None
        can_ask = counted and isinstance(provider_by_id(counted.request.provider), WireProvider)
        self.count.setVisible(bool(counted and can_ask and counted.count_method != "api"))
        self.facts.setText("  ·  ".join(facts))

    def _say(self, message: str) -> None:
        self.message.setText(message)
        self._forgetter.start()

    def _work_changed(self) -> None:
        if activity().current() is None:
            self._patience.stop()
            self._show_work()
        elif not self._patience.isActive():
            self._patience.start()

    def _show_work(self) -> None:
        label, fraction = activity().current() or ("", None)
        self.work.setText(f"{label}…")
        self.work.setVisible(bool(label))
        self.progress.setVisible(bool(label))
        self.progress.setMaximum(0 if label and fraction is None else 100)
        self.progress.setValue(round((fraction or 0) * 100))
