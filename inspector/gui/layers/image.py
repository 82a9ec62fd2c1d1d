"""The sandwich as a file to share: the picture and the unfolded rows, but none of the text."""

from itertools import islice

from PySide6.QtCore import QBuffer, QRect
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from inspector.features.layers import text as wording
from inspector.features.layers.rows import slabs_and_lines
from inspector.gui import theme
from inspector.gui.layers.picture_painter import PicturePainter
from inspector.gui.layers.summary import HEADINGS_HEIGHT
from inspector.gui.layers.tree import SandwichTree
from inspector.gui.widgets.painting import draw_text
from inspector.model.errors import InputError

MOST_ROWS = 400
_WIDTH = 900
_PICTURE_WIDTH = 340
_LEAST_HEIGHT = 480
_ROW_HEIGHT = 26
_MARGIN = 20
_TOP = 72
_SCALE = 2


def sandwich_image(tree: SandwichTree) -> QImage:
    page = _page(tree)
    image = QImage(page.size() * _SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SCALE)
    with QPainter(image) as painter:
        _paint(painter, tree, page)
    return image


def sandwich_svg(tree: SandwichTree) -> bytes:
    page, buffer, generator = _page(tree), QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setViewBox(page)
    generator.setTitle("The layers of a prompt")
    generator.setDescription("")
    with QPainter(generator) as painter:
        _paint(painter, tree, page)
    return bytes(buffer.data().data())


def _page(tree: SandwichTree) -> QRect:
    count = len(list(islice(tree.shown_rows(), MOST_ROWS + 1)))
    if count > MOST_ROWS:
        raise InputError(f"a picture can show up to {MOST_ROWS} rows; collapse some first")
    body = max(HEADINGS_HEIGHT + count * _ROW_HEIGHT, _LEAST_HEIGHT)
    return QRect(0, 0, _WIDTH, _TOP + body + _MARGIN)


def _paint(painter: QPainter, tree: SandwichTree, page: QRect) -> None:
    assert tree.outline
    shown, now = tree.outline.turn_view, theme.colors()
    painter.fillRect(page, now.surface)
    line = QRect(_MARGIN, 14, _WIDTH - 2 * _MARGIN, 28)
    draw_text(painter, line, wording.headline(shown.counted), theme.prose_font(20, 600), now.text)
    draw_text(painter, line, shown.model.name, theme.prose_font(), now.muted, right=True)
    sentence = wording.summary(shown.counted, shown.model)
    sentence = wording.UNVERIFIED if shown.verified is False else sentence
    draw_text(painter, line.translated(0, 24), sentence, theme.prose_font(12), now.muted)
    table = QRect(_PICTURE_WIDTH, _TOP, _WIDTH - _PICTURE_WIDTH - 8, HEADINGS_HEIGHT)
    tree.paint_headings(painter, table)
    for count, index in enumerate(tree.shown_rows()):
        top = table.bottom() + 1 + count * _ROW_HEIGHT
        rect = QRect(table.left(), top, table.width(), _ROW_HEIGHT)
        tree.paint_row(painter, rect, index, previews=False)
    rows = [row.without_text() for row in slabs_and_lines(tree.outline.rows)]
    rect = QRect(2, _TOP + 4, _PICTURE_WIDTH - 6, page.height() - _TOP - 4 - _MARGIN)
    PicturePainter(tree.outline, rows, rect, whole=True).paint(painter)
