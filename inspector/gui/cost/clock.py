"""Keeps a countdown of the cache's warmth true, and is idle once it has run out."""

from collections.abc import Callable
from datetime import UTC, datetime

from PySide6.QtCore import QObject, QTimer

from inspector.features.cost.session_text import is_warm
from inspector.model.cache_report import TurnReport

_TICK_MS = 15_000


class WarmthClock(QTimer):
    """A timer that keeps the countdown of a cache entry current."""

    def __init__(self, parent: QObject, tick: Callable[[], object]) -> None:
        super().__init__(parent, singleShot=True, interval=_TICK_MS)
        self.timeout.connect(tick)

    def now_for(self, last: TurnReport) -> datetime:
        """The time. While this turn's entry lives, a tick will follow."""
        now = datetime.now(UTC)
        if is_warm(last, now):
            self.start()
        return now
