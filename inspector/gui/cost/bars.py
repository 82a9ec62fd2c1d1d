"""Prices side by side, each with a bar of its read, written and uncached parts."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.features.cost.session_text import Caption
from inspector.gui import theme
from inspector.gui.widgets.cards import column
from inspector.gui.widgets.labels import TextLabel, restyle
from inspector.model.usage import Usage
from inspector.providers.pricing import Rates

_THINNEST = 2  # pixels, so that a part that is there can be seen


class Price(NamedTuple):
    """One price, with the parts of its bar."""

    caption: Caption
    figure: str
    parts: tuple[float, float, float]  # read, written and uncached
    faint: bool = False


def parts_of(usage: Usage, rates: Rates | None, ttl: str | None) -> tuple[float, float, float]:
    """The read, written and uncached parts of a bar, in dollars, or else in tokens."""
    if rates is None:
        return usage.read, usage.write, usage.uncached
    written = rates.of(Usage(write=usage.write, write_1h=usage.write_1h), ttl)
    return float(usage.read * rates.read), float(written), float(usage.uncached * rates.input)


class _Bar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: Sequence[float] = ()
        self.setFixedHeight(12)
        self.setMinimumWidth(40)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, room = theme.colors(), self.width() - 2 * _THINNEST
        widths = [max(round(share * room), _THINNEST) if share else 0 for share in self.shares]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline, x = QPainterPath(), 0
            outline.addRoundedRect(QRectF(0, 0, sum(widths), self.height()), 3, 3)
            for width, color in zip(
                widths, (colors.read, colors.write, colors.uncached), strict=False
            ):
                part = QPainterPath()
                part.addRect(x, 0, width, self.height())
                painter.fillPath(outline.intersected(part), color)
                x += width


class PriceBars(QWidget):
    """Prices side by side, each with a bar."""

    def __init__(self, count: int, spacing: int = 7) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(spacing)
        grid.setColumnStretch(2, 1)
        self._rows = [
            (TextLabel(role="strong"), TextLabel(role="small"), TextLabel(role="figure"), _Bar())
            for _ in range(count)
        ]
        for number, (title, detail, figure, bar) in enumerate(self._rows):
            figure.setFont(theme.font(18, 600))
            grid.addLayout(column(title, detail, spacing=0), number, 0)
            grid.addWidget(figure, number, 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(bar, number, 2)

    def show_prices(self, prices: Sequence[Price]) -> None:
        longest = max(sum(price.parts) for price in prices) or 1
        for (title, detail, figure, bar), price in zip(self._rows, prices, strict=True):
            title.setText(price.caption.title)
            detail.setText(price.caption.detail)
            figure.setText(price.figure)
            restyle(figure, "role", "muted" if price.faint else "figure")
            bar.shares = [part / longest for part in price.parts]
            bar.update()
