"""The list of a search's matches: the instructions, then what happened."""

from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from inspector.features.search import text as wording
from inspector.features.search.matches import Match
from inspector.features.search.story import Story
from inspector.features.why.sentence_text import is_doubtful
from inspector.gui import theme
from inspector.gui.instructions.rows import RowList, draw_status, status_tone
from inspector.gui.widgets.painting import draw_text, fill_rounded
from inspector.util.formatting import one_line
from inspector.util.secrets import mask_secrets

_MOST_IN_A_BAND = 500


class MatchRow(NamedTuple):
    """A match with the words to show for it."""

    match: Match
    title: str
    quote: str
    outcome: str
    tone: str


class MatchList(RowList):
    """The matches, under a heading for each kind."""

    def __init__(self) -> None:
        super().__init__("Matches", _paint)
        self.setObjectName("matches")

    def show_matches(self, story: Story, matches: list[Match]) -> None:
        for heading, tone, of_files in (
            ("Instructions", "teal", True),
            ("What happened", "violet", False),
        ):
            band = [one for one in matches if bool(one.verdict) == of_files]
            if len(band) > _MOST_IN_A_BAND:
                heading += f" (the first {_MOST_IN_A_BAND} of {len(band):,})"
            if band:
                self.add((heading, tone), 34, heading, selectable=False)
            for match in band[:_MOST_IN_A_BAND]:
                title, outcome = (
                    one_line(wording.title(match, story)),
                    wording.outcome(match, story),
                )
                quote = one_line(mask_secrets(match.quote[:2000]), 300)
                shown = MatchRow(match, title, quote, one_line(outcome), _tone(match, story))
                self.add(shown, 50, f"{title}: {outcome}\n{quote}")
        self.commit()


def _tone(match: Match, story: Story) -> str:
    if match.verdict:
        doubtful = is_doubtful(match.verdict) or story.conflicts(match)
        return status_tone(match.verdict.status, doubtful)
    if breach := story.breach(match):
        return "danger" if breach[1].rule_held and breach[1].call.outcome == "done" else "warning"
    return "neutral"


def _paint(painter: QPainter, rect: QRect, value: MatchRow | tuple[str, str]) -> None:
    colors, strong = theme.colors(), theme.prose_font(13, 600)
    if not isinstance(value, MatchRow):
        band, tone = rect.adjusted(0, 7, 0, -3), theme.tone(value[1])
        fill_rounded(painter, band, tone.fill)
        draw_text(painter, band.adjusted(9, 0, -9, 0), value[0], strong, tone.text)
        return
    line = QRect(rect.x() + 32, rect.y() + 3, rect.width() - 41, 24)
    below = line.translated(0, 20)
    draw_status(painter, rect.x() + 9, line.center().y(), value.tone)
    right, ink = line.adjusted(line.width() // 3, 0, 0, 0), theme.tone(value.tone).text
    used = draw_text(painter, right, value.outcome, theme.prose_font(12, 600), ink, True)
    draw_text(painter, line.adjusted(0, 0, -12 - used, 0), value.title, strong, colors.text)
    draw_text(painter, below, value.quote, theme.mono(), colors.text)
