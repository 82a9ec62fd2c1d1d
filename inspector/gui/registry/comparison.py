"""Whether two sets of variables share a cache: the verdict, then the hashes."""

from itertools import zip_longest

from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.features.registry import text as wording
from inspector.features.registry.results import PrefixSharing
from inspector.gui.widgets.cards import Banner, clear, column, row
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel, tooltip
from inspector.model.errors import AppError
from inspector.providers import default_provider

_DIGITS = 12
_TONES = {True: "success", False: "warning", None: "info"}


class ComparisonView(QWidget):
    """Shows whether two sets of variables share a cache."""

    def __init__(self) -> None:
        super().__init__()
        self._verdict = Banner()
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(8)
        self._grid.setVerticalSpacing(2)
        for index in (0, 1):
            self._grid.setColumnStretch(index, 1)
        self.setLayout(column(self._verdict, self._grid, spacing=6))

    def show_sharing(self, sharing: PrefixSharing) -> None:
        verdict = wording.sharing_verdict(sharing)
        self._verdict.show_message(verdict.title, verdict.detail, _TONES[verdict.shared])
        clear(self._grid)
        pairs = list(zip_longest(sharing.first.prefixes, sharing.second.prefixes))[
            : default_provider().cache.most_breakpoints
        ]
        for number, pair in enumerate(pairs):
            names = " / ".join(dict.fromkeys(prefix.after for prefix in pair if prefix))
            first, second = (prefix.hash if prefix else None for prefix in pair)
            self._add(number, f"Prefix to {names}", first, second)
        self._add(len(pairs), "Full request", sharing.first.full, sharing.second.full)

    def show_error(self, error: AppError) -> None:
        clear(self._grid)
        self._verdict.show_message("B cannot be rendered", error.cause, "danger")

    def _add(self, number: int, title: str, first: str | None, second: str | None) -> None:
        mark = Pill("same", "success") if first == second else Pill("differs", "warning")
        top = row((ElidedLabel(title), 1), mark, margins=(0, 6, 0, 0))
        self._grid.addLayout(top, 2 * number, 0, 1, 2)
        for index, (name, digest) in enumerate((("A", first), ("B", second))):
            label = TextLabel(digest[:_DIGITS] if digest else "none", "mono", selectable=True)
            label.setToolTip(tooltip(digest or ""))
            self._grid.addLayout(row(TextLabel(name, "small"), label, None), 2 * number + 1, index)
