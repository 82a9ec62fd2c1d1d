"""Messages from any part of the window to the status line, the banners and the tabs' badges."""

from PySide6.QtCore import QObject, Signal

from inspector.model.errors import AppError


class Notifications(QObject):
    """Carries messages, and keeps none."""

    notified = Signal(str)
    reported = Signal(object)  # an AppError
    badge_changed = Signal(str, int)

    def notify(self, message: str) -> None:
        self.notified.emit(message)

    def report(self, error: AppError) -> None:
        self.reported.emit(error)

    def set_badge(self, view: str, count: int) -> None:
        self.badge_changed.emit(view, count)
