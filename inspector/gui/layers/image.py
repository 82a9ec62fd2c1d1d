"""The sandwich as a picture to share: the rows that are unfolded, and none of the layers' text."""

from itertools import islice

from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter

from inspector.features.layers.text import UNVERIFIED, summary
from inspector.gui import theme
from inspector.gui.layers.row_painter import MARGIN, ROW_HEIGHT
from inspector.gui.layers.summary import headline
from inspector.gui.layers.tree import SandwichTree
from inspector.gui.widgets.painting import draw_text
from inspector.model.errors import InputError

MOST_ROWS = 400
_WIDTH = 900
_TOP = 92
_SCALE = 2


def sandwich_image(tree: SandwichTree) -> QImage:
    assert tree.outline
    shown, rows = tree.outline.turn_view, list(islice(tree.shown_rows(), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise InputError(f"a picture holds up to {MOST_ROWS} rows; fold some away first")
    height = _TOP + len(rows) * ROW_HEIGHT + MARGIN
    image = QImage(_WIDTH * _SCALE, height * _SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SCALE)
    now = theme.colors()
    image.fill(now.surface)
    with QPainter(image) as painter:
        line = QRect(MARGIN, 14, _WIDTH - 2 * MARGIN, 28)
        draw_text(painter, line, headline(shown), theme.prose_font(20, 600), now.text)
        draw_text(painter, line, shown.model.name, theme.prose_font(), now.muted, right=True)
        sentence = UNVERIFIED if shown.verified is False else summary(shown.counted, shown.model)
        draw_text(painter, line.translated(0, 24), sentence, theme.prose_font(12), now.muted)
        tree.paint_headings(painter, QRect(0, _TOP - 26, _WIDTH, 26))
        for count, index in enumerate(rows):
            rect = QRect(0, _TOP + count * ROW_HEIGHT, _WIDTH, ROW_HEIGHT)
            tree.paint_row(painter, rect, index, previews=False)
    return image
