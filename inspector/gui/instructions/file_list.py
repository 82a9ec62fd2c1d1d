"""The files in three lists: sent, waiting and never sent."""

from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from inspector.features.files.review import FileReport, FileRow
from inspector.features.why.file_text import STATUSES
from inspector.gui import theme
from inspector.gui.instructions.rows import RowList, draw_status, status_tone
from inspector.gui.widgets.painting import draw_text, fill_rounded
from inspector.model.verdicts import VerdictStatus
from inspector.util.formatting import number, one_line, pluralize

_LINE = 25
_CAUSE = 16
_BAND = 32
_TOKENS = 62
_LISTS: tuple[VerdictStatus, ...] = ("sent", "waiting", "never")


class _Band(NamedTuple):
    status: VerdictStatus
    files: int
    tokens: int | None


class FileList(RowList):
    """The list of instruction files by verdict."""

    def __init__(self) -> None:
        super().__init__("Instruction files", _paint)

    def show_report(self, report: FileReport) -> None:
        for status in _LISTS:
            rows = [row for row in report.rows if _list_of(row) == status]
            if not rows:
                continue
            counts = [row.verdict.tokens for row in rows if row.verdict.tokens is not None]
            band = _Band(status, len(rows), sum(counts) if counts else None)
            self.add(band, _BAND, f"{STATUSES[status]}: {pluralize(len(rows), 'file')}", False)
            for row in rows:
                words = f"{row.name} ({row.verdict.kind}): {row.title}\n{row.cause}"
                if row.verdict.tokens is not None:
                    tokens = pluralize(row.verdict.tokens, "token")
                    words += f"\n{tokens} of text. Layers adds its header and framing."
                self.add(row, _LINE + _CAUSE * _needs_cause(row), words)
        self.commit()

    def select_path(self, path: str | None, reveal: bool = True) -> None:
        self.select(lambda row: isinstance(row, FileRow) and row.verdict.path == path, reveal)


def _list_of(row: FileRow) -> VerdictStatus:
    return "never" if row.verdict.status == "not-found" else row.verdict.status


def _needs_cause(row: FileRow) -> bool:
    """For a file that is simply sent, the few words beside its name say it all."""
    return row.attention or row.verdict.status != "sent" or bool(row.verdict.reason)


def _paint(painter: QPainter, rect: QRect, value: FileRow | _Band) -> None:
    if isinstance(value, _Band):
        _paint_band(painter, rect.adjusted(0, 5, 0, -2), value)
    else:
        _paint_file(painter, rect, value)


def _paint_band(painter: QPainter, rect: QRect, band: _Band) -> None:
    tone = theme.tone(status_tone(band.status))
    fill_rounded(painter, rect, tone.fill)
    inner = rect.adjusted(9, 0, -9, 0)
    used = draw_text(painter, inner, STATUSES[band.status], theme.prose_font(13, 600), tone.text)
    files = pluralize(band.files, "file")
    draw_text(painter, inner.adjusted(used + 8, 1, 0, 0), files, theme.prose_font(12), tone.text)
    if band.tokens is not None:
        tokens = f"{pluralize(band.tokens, 'token')} of text"
        draw_text(painter, inner, tokens, theme.font(12, 600), tone.text, right=True)


def _paint_file(painter: QPainter, rect: QRect, row: FileRow) -> None:
    colors, file = theme.colors(), row.verdict
    tone = "neutral" if row.dismissed else status_tone(file.status, row.attention or file.unproven)
    line = QRect(rect.x() + 32, rect.y(), rect.width() - 41, _LINE)
    draw_status(painter, rect.x() + 9, line.center().y(), tone)
    if file.tokens is not None:
        draw_text(painter, line, number(file.tokens), theme.font(13), colors.text, right=True)
    line.adjust(0, 0, -_TOKENS, 0)
    ink = theme.tone(tone).text if _needs_cause(row) else colors.muted
    half = line.adjusted(line.width() // 2, 1, 0, 0)
    line.adjust(0, 0, -12 - draw_text(painter, half, row.title, theme.prose_font(12), ink, True), 0)
    font, small = theme.prose_font(13, 500), theme.prose_font(12)
    room = line.width() - QFontMetrics(small).horizontalAdvance(file.kind) - 9
    name = QFontMetrics(font).elidedText(one_line(row.name), Qt.TextElideMode.ElideMiddle, room)
    used = draw_text(painter, line, name, font, colors.text)
    draw_text(painter, line.adjusted(used + 8, 1, 0, 0), file.kind, small, colors.muted)
    if _needs_cause(row):
        below = QRect(line.x(), rect.y() + _LINE - 4, rect.width() - 41, _CAUSE)
        draw_text(painter, below, one_line(row.cause, 300), small, colors.muted)
