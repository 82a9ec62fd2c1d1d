"""What the checks found in the instruction files."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from inspector.features.why.sentence_text import location
from inspector.gui import theme
from inspector.gui.instructions.rows import RowList, draw_status
from inspector.gui.widgets.painting import draw_text
from inspector.model.findings import Finding
from inspector.model.verdicts import Subject
from inspector.util.formatting import one_line

SEVERITY_TONES = {"error": "danger", "warning": "warning", "note": "neutral"}
_LINE = 25
_HEIGHT = 43


class ProblemRow(NamedTuple):
    """A finding with the place to show for it."""

    finding: Finding
    place: str


class ProblemList(RowList):
    """The list of findings."""

    def __init__(self) -> None:
        super().__init__("Problems", _paint)

    def show_findings(self, findings: Sequence[Finding], subject: Subject) -> None:
        for finding in findings:
            place = location(finding.file, finding.line, subject) if finding.file else "Project"
            words = f"{place}: {finding.severity}\n{finding.message}"
            self.add(ProblemRow(finding, place), _HEIGHT, words)
        self.commit()


def _paint(painter: QPainter, rect: QRect, problem: ProblemRow) -> None:
    colors, finding, small = theme.colors(), problem.finding, theme.prose_font(12)
    tone = SEVERITY_TONES[finding.severity]
    line = QRect(rect.x() + 32, rect.y() + 1, rect.width() - 41, _LINE)
    below = QRect(line.x(), line.y() + _LINE - 4, line.width(), 16)
    draw_status(painter, rect.x() + 9, line.center().y(), tone)
    label = f"{finding.rule} · {finding.severity}"
    line.adjust(0, 0, -12 - draw_text(painter, line, label, small, theme.tone(tone).text, True), 0)
    draw_text(painter, line, one_line(problem.place), theme.prose_font(13, 500), colors.text)
    draw_text(painter, below, one_line(finding.message, 300), small, colors.muted)
