"""The files in three lists: sent, waiting and never sent. The extensions, by kind."""

from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from inspector.features.extensions.text import HEADINGS
from inspector.features.files.review import FileReport, FileRow
from inspector.features.why.file_text import STATUSES
from inspector.gui import theme
from inspector.gui.instructions.rows import RowList, draw_status, status_tone
from inspector.gui.widgets.painting import draw_text, fill_rounded
from inspector.model.extensions import ExtensionKind
from inspector.model.load_result import is_inlined
from inspector.model.verdicts import VerdictStatus
from inspector.util.formatting import number, one_line, pluralize

_LINE = 25
_CAUSE = 16
_BAND = 32
_TOKENS = 62
_LISTS: tuple[VerdictStatus, ...] = ("sent", "waiting", "never")


class _Band(NamedTuple):
    title: str
    tone: str
    size: str
    tokens: str


class FileList(RowList):
    """A list of instruction files by verdict, or of extensions by kind."""

    def __init__(self, name: str) -> None:
        super().__init__(name, _paint)

    def show_files(self, report: FileReport) -> None:
        for status in _LISTS:
            if rows := [row for row in report.rows if _list_of(row) == status]:
                count = pluralize(len(rows), "file")
                is_calm = status == "never" and not any(row.attention for row in rows)
                tone = "neutral" if is_calm else status_tone(status)
                band = _Band(STATUSES[status], tone, count, _total(rows, "of text"))
                self._add_rows(
                    band, rows, " of text. The Layers tab also counts the wrapper around it."
                )
        self.commit()

    def show_extensions(self, report: FileReport) -> None:
        for kind, heading in HEADINGS.items():
            if rows := [row for row in report.extension_rows if _is_kind(row, kind)]:
                rows.sort(key=lambda row: not (row.attention or row.dismissed))
                band = _Band(heading, "neutral", f"{len(rows):,}", _total(rows, "in each request"))
                self._add_rows(band, rows, " in each request.")
        self.commit()

    def _add_rows(self, band: _Band, rows: list[FileRow], after_tokens: str) -> None:
        self.add(band, _BAND, f"{band.title}: {band.size}", False)
        for row in rows:
            words = f"{row.name} ({row.kind}): {row.title}\n{row.cause}"
            if row.verdict.tokens is not None:
                words += f"\n{pluralize(row.verdict.tokens, 'token')}{after_tokens}"
            self.add(row, _LINE + _CAUSE * _needs_cause(row), words)

    def select_key(self, key: str | None, reveal: bool = True) -> None:
        self.select(lambda row: isinstance(row, FileRow) and row.key == key, reveal)


def _is_kind(row: FileRow, kind: ExtensionKind) -> bool:
    return row.verdict.extension is not None and row.verdict.extension.kind == kind


def _total(rows: list[FileRow], what: str) -> str:
    own = (row.verdict for row in rows if not is_inlined(row.verdict.expected))
    counts = [file.tokens for file in own if file.tokens is not None]
    return f"{pluralize(sum(counts), 'token')} {what}" if counts else ""


def _list_of(row: FileRow) -> VerdictStatus:
    return "never" if row.verdict.status == "not-found" else row.verdict.status


def row_tone(row: FileRow) -> str:
    """Another tool's file, or an extension that its user has turned off, is no fault."""
    file = row.verdict
    if row.dismissed or (file.status == "never" and not row.attention):
        return "neutral"
    status = "sent" if row.attention and file.status == "waiting" else file.status
    return status_tone(status, row.attention or file.unproven)


def _needs_cause(row: FileRow) -> bool:
    """For a file that is simply sent, the few words beside its name say it all."""
    return row.attention or row.verdict.status != "sent" or bool(row.verdict.reason)


def _paint(painter: QPainter, rect: QRect, value: FileRow | _Band) -> None:
    if isinstance(value, _Band):
        _paint_band(painter, rect.adjusted(0, 5, 0, -2), value)
    else:
        _paint_file(painter, rect, value)


def _paint_band(painter: QPainter, rect: QRect, band: _Band) -> None:
    tone = theme.tone(band.tone)
    fill_rounded(painter, rect, tone.fill)
    inner = rect.adjusted(9, 0, -9, 0)
    used = draw_text(painter, inner, band.title, theme.prose_font(13, 600), tone.text)
    after_title = inner.adjusted(used + 8, 1, 0, 0)
    draw_text(painter, after_title, band.size, theme.prose_font(12), tone.text)
    draw_text(painter, inner, band.tokens, theme.font(12, 600), tone.text, right=True)


def _paint_file(painter: QPainter, rect: QRect, row: FileRow) -> None:
    colors, file = theme.colors(), row.verdict
    tone = row_tone(row)
    line = QRect(rect.x() + 32, rect.y(), rect.width() - 41, _LINE)
    draw_status(painter, rect.x() + 9, line.center().y(), tone)
    if file.tokens is not None:
        draw_text(painter, line, number(file.tokens), theme.font(13), colors.text, right=True)
    line.adjust(0, 0, -_TOKENS, 0)
    ink = theme.tone(tone).text if _needs_cause(row) else colors.muted
    half = line.adjusted(line.width() // 2, 1, 0, 0)
    line.adjust(0, 0, -12 - draw_text(painter, half, row.title, theme.prose_font(12), ink, True), 0)
    font, small = theme.prose_font(13, 500), theme.prose_font(12)
    room = line.width() - QFontMetrics(small).horizontalAdvance(row.kind) - 9
    name = QFontMetrics(font).elidedText(one_line(row.name), Qt.TextElideMode.ElideMiddle, room)
    used = draw_text(painter, line, name, font, colors.text)
    draw_text(painter, line.adjusted(used + 8, 1, 0, 0), row.kind, small, colors.muted)
    if _needs_cause(row):
        below = QRect(line.x(), rect.y() + _LINE - 4, rect.width() - 41, _CAUSE)
        draw_text(painter, below, one_line(row.cause, 300), small, colors.muted)
