"""Read-only text with line numbers and marks, of any size."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
    QTextLayout,
)
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit, QToolTip, QWidget

from inspector.gui import theme
from inspector.gui.widgets.desktop import copy_text
from inspector.gui.widgets.labels import tooltip
from inspector.gui.widgets.painting import draw_text
from inspector.gui.widgets.text_marks import Mark, mark_format, syntax_formats
from inspector.gui.widgets.text_rows import TextRows, utf16_length
from inspector.util.formatting import one_line


class _Gutter(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.parent()
        assert isinstance(area, TextArea)
        with QPainter(self) as painter:
            height = area.fontMetrics().height() - 1
            for block, box in area.visible_blocks():
                if area.rows.begins_line(row := block.blockNumber()):
                    rect = QRect(0, round(box.top()), self.width() - 2, height)
                    number = str(area.rows.lines[row])
                    draw_text(painter, rect, number, theme.mono(11), theme.colors().faint, True)


class TextArea(QPlainTextEdit):
    """Colours only the rows on screen, and copies from the text itself, which Qt would alter."""

    def __init__(self, numbers: bool) -> None:
        super().__init__()
        self.rows = TextRows("")
        self.rows.take()
        self._marks: Sequence[Mark] = ()
        self._syntax: str | None = None
        self._styling = 0  # a block whose user state is this has its colours
        self._wanted: tuple[int, int | None] | None = None
        self._gutter = _Gutter(self)
        self._gutter.setVisible(numbers)
        self._numbers = numbers
        self._loader = QTimer(self, interval=0)
        self._loader.timeout.connect(self._load_more)
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFont(theme.mono())
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance("    "))
        self.document().setDocumentMargin(10)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.updateRequest.connect(self._scrolled)
        theme.changes().changed.connect(self._restyle)

    def load(self, text: str, syntax: str | None, first_line: int, keep_place: bool) -> None:
        top = self.rows.starts[self.firstVisibleBlock().blockNumber()] if keep_place else 0
        self.rows, self._syntax = TextRows(text, first_line), syntax
        self._wanted = (min(top, len(text)), None) if top else None
        digits = len(str(first_line + text.count("\n")))
        width = self.fontMetrics().horizontalAdvance("0" * max(digits, 2)) + 14
        self.setViewportMargins(width if self._numbers else 0, 0, 0, 0)
        self._place_gutter()
        self.setPlainText(self.rows.take())
        self._after_batch()

    def set_marks(self, marks: Sequence[Mark]) -> None:
        # The first call of `viewport` loads every widget class, which a start can do without.
        if marks or self._marks:
            self._marks = marks
            self._restyle()

    def select(self, start: int, end: int) -> None:
        """Scroll to this stretch, as soon as it is loaded."""
        self._wanted = start, end
        self._after_batch()

    def offset_of(self, position: int) -> int:
        block = self.document().findBlock(position)
        return self.rows.offset(block.blockNumber(), position - block.position())

    def visible_blocks(self) -> Iterator[tuple[QTextBlock, QRectF]]:
        block = self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top < self.height():
            height = self.blockBoundingRect(block).height()
            yield block, QRectF(0, top, self.width(), height)
            block, top = block.next(), top + height

    def copy(self) -> None:
        # Not by `createMimeDataFromSelection`: data made in Python and left on the clipboard
        # crashes the interpreter on its way out.
        cursor = self.textCursor()
        start, end = self.offset_of(cursor.selectionStart()), self.offset_of(cursor.selectionEnd())
        if start < end:
            copy_text(self.rows.text[start:end])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Copy", lambda: self.copy()).setEnabled(self.textCursor().hasSelection())
        menu.addAction("Select &All", self.selectAll)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            at = self.offset_of(self.cursorForPosition(event.pos()).position())
            tips = [mark.tip for mark in self._marks if mark.tip and mark.start <= at < mark.end]
            QToolTip.showText(event.globalPos(), tooltip("\n".join(tips)), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        blocks = [block for block, _ in self.visible_blocks()]
        if not blocks:
            return
        first, last = (
            self.rows.span(blocks[0].blockNumber()),
            self.rows.span(blocks[-1].blockNumber()),
        )
        near = [mark for mark in self._marks if mark.start <= last[1] and mark.end >= first[0]]
        for block in blocks:
            if block.userState() != self._styling:
                self._colour(block, near)
        if near:
            with QPainter(self.viewport()) as painter:
                for block, box in self.visible_blocks():
                    self._paint_behind(painter, block, box, near)
        super().paintEvent(event)

    def _paint_behind(
        self, painter: QPainter, block: QTextBlock, box: QRectF, marks: Sequence[Mark]
    ) -> None:
        start, end = self.rows.span(block.blockNumber())
        layout = block.layout()
        for mark in marks:
            if mark.whole_line and mark.start < end and mark.end > start:
                box.setHeight(layout.boundingRect().height())
                painter.fillRect(box, theme.tone(mark.tone).fill)
        notes = [mark for mark in marks if mark.note and start <= mark.start < end]
        if notes and layout.lineCount():
            line = layout.lineAt(layout.lineCount() - 1).naturalTextRect()
            room = line.translated(line.width() + 12, box.top()).toRect()
            room.setRight(self.viewport().width() - 6)
            words = one_line(" · ".join(mark.note for mark in notes))
            draw_text(painter, room, words, theme.prose_font(11), theme.tone(notes[0].tone).text)

    def _colour(self, block: QTextBlock, marks: Sequence[Mark]) -> None:
        start, end = self.rows.span(block.blockNumber())
        shown = block.text()
        stretches = list(syntax_formats(shown, self._syntax))
        stretches += [
            (max(mark.start - start, 0), mark.end - start, mark_format(mark))
            for mark in marks
            if mark.start < end and mark.end > start
        ]
        ranges = []
        for begin, finish, style in stretches:
            piece = QTextLayout.FormatRange()
            piece.start = utf16_length(shown[:begin])
            piece.length = utf16_length(shown[begin:finish])
            piece.format = style
            ranges.append(piece)
        block.setUserState(self._styling)
        if ranges or block.layout().formats():
            block.layout().setFormats(ranges)
            self.document().markContentsDirty(block.position(), block.length())

    def _restyle(self) -> None:
        self._styling += 1
        if self.isVisible():
            self.viewport().update()

    def _scrolled(self) -> None:
        self._gutter.update()

    def _place_gutter(self) -> None:
        self._gutter.setGeometry(0, 0, self.viewportMargins().left(), self.height())

    def _load_more(self) -> None:
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText("\n" + self.rows.take())
        self._after_batch()

    def _after_batch(self) -> None:
        (self._loader.stop if self.rows.done else self._loader.start)()
        if self._wanted and (
            self.rows.done or (self._wanted[1] or self._wanted[0]) < self.rows.reached
        ):
            (start, end), self._wanted = self._wanted, None
            if end is None:
                block = self.document().findBlockByNumber(self.rows.row_at(start))
                self.verticalScrollBar().setValue(block.firstLineNumber())
                return
            cursor = QTextCursor(self.document())
            cursor.setPosition(self._position(start))
            cursor.setPosition(self._position(end), QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)
            self.centerCursor()

    def _position(self, offset: int) -> int:
        row = self.rows.row_at(offset)
        block = self.document().findBlockByNumber(row)
        return block.position() + min(self.rows.column(row, offset), block.length() - 1)
