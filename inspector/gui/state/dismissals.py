"""The problems that the user has dismissed, for every view that would raise them."""

from PySide6.QtCore import QObject, Signal

from inspector.formats.dismissed import ProblemKey, load_dismissed, set_dismissed
from inspector.gui.state.notifications import Notifications
from inspector.model.errors import InputError


class Dismissals(QObject):
    """The keys of the dismissed problems, which are saved as they change."""

    changed = Signal()

    def __init__(self, parent: QObject, notifications: Notifications) -> None:
        super().__init__(parent)
        self._notifications = notifications
        try:
            self.keys = load_dismissed()
        except InputError:
            self.keys = frozenset()  # The next change reports it, and leaves the file as it is.

    def set(self, key: ProblemKey, dismissed: bool) -> None:
        try:
            self.keys = set_dismissed([key], dismissed)
        except InputError as error:
            self._notifications.report(error)
        else:
            self.changed.emit()
