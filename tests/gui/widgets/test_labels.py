from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument

from inspector.gui.widgets.labels import ElidedLabel, TextLabel, literal, tooltip

HOSTILE = '<img src="missing.png"> &amp; <b>bold</b>'


def test_a_label_shows_markup_and_escapes_as_text():
    label = TextLabel(HOSTILE + "\x1b[2J")
    assert label.textFormat() == Qt.TextFormat.PlainText
    assert label.text() == HOSTILE + "\\x1b[2J"


def test_a_tooltip_reads_back_as_its_text():
    document = QTextDocument()
    document.setHtml(ElidedLabel(HOSTILE).toolTip())
    assert document.toPlainText() == HOSTILE
    assert tooltip("") == ""


def test_a_caption_keeps_its_ampersand():
    assert literal("R&D\nnotes") == "R&&D notes"
