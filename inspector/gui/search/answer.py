"""The answer to the search box: did this sentence reach the model, and will it?"""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from inspector.features.export.markdown_verdict import sentence_markdown
from inspector.features.search.matches import Match
from inspector.features.search.search import SearchResult
from inspector.features.search.text import title
from inspector.features.why import sentence_text as wording
from inspector.features.why.file_text import caveats, subject_title
from inspector.gui.fixes.button import with_ids
from inspector.gui.instructions.rows import status_tone
from inspector.gui.instructions.verdict_cards import facts_grid, fix_button, fix_card, open_file
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import clear, column, divider, row
from inspector.gui.widgets.controls import CopyButton, button
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel
from inspector.model.verdicts import SentenceVerdict
from inspector.util.formatting import one_line


class SearchAnswer(QWidget):
    """Explains the chosen match, or else the search as a whole."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._body = column()
        self.setLayout(self._body)

    def show_answer(self, answer: SearchResult, match: Match | None) -> None:
        clear(self._body)
        own = answer.verdicts[0]
        if not match or not answer.story.matches[1:]:
            self._show_verdicts(answer)
        elif not match.verdict:
            self._show_in_conversation(answer, match)
        elif (match.file, match.line) == (
            own.file,
            own.line,
        ) and own.found_in == match.verdict.found_in:
            self._show_verdicts(answer)
        else:
            self._show_verdicts(replace(answer, verdicts=(match.verdict,), of_open=match.verdict))

    def _show_in_conversation(self, answer: SearchResult, match: Match) -> None:
        selection, turn = self._state.selection, match.turn or 1
        self._body.addWidget(TextLabel(one_line(title(match, answer.story)), "strong", wrap=True))
        quote = wording.quoted(match.quote)
        self._body.addWidget(TextLabel(quote, "muted", wrap=True, selectable=True))

        def show_turn() -> None:
            selection.select_turn(turn)
            selection.show_view("turns")

        if answer.story.subject == answer.of_open.subject:
            self._body.addLayout(row(button("Go to this turn", show_turn, "link"), None))

    def _show_verdicts(self, answer: SearchResult) -> None:
        if quote := next((verdict.quote for verdict in answer.verdicts if verdict.quote), None):
            self._body.addWidget(
                TextLabel(wording.quoted(quote), "muted", wrap=True, selectable=True)
            )
        advice = [wording.sentence_advice(verdict) for verdict in answer.verdicts]
        for verdict, said in zip(answer.verdicts, advice, strict=True):
            tone = status_tone(verdict.status, wording.is_doubtful(verdict))
            name = ElidedLabel(subject_title(verdict.subject), "strong")
            outcome = Pill(wording.sentence_title(verdict), tone)
            self._body.addWidget(divider())
            self._body.addLayout(row((name, 1), TextLabel(verdict.provenance, "small"), outcome))
            self._body.addWidget(TextLabel(said.explanation, wrap=True, selectable=True))
            for note in caveats(verdict.subject):
                self._body.addWidget(TextLabel(note, "small", wrap=True))
        for remedy in {one.fix: one for one in advice if one.remedy}.values():
            find = with_ids(*(fix.id for fix in remedy.fixes))
            fix = fix_button(self._state, answer.of_open.subject, find) if remedy.fixes else None
            self._body.addWidget(fix_card(remedy, fix))
        if placed := next((verdict for verdict in answer.verdicts if verdict.placement), None):
            assert placed.placement
            self._body.addWidget(divider())
            self._body.addWidget(TextLabel(wording.placement_heading(placed.subject), "strong"))
            self._body.addLayout(facts_grid(placed.placement, placed.subject))
        copy = CopyButton(partial(_markdown, answer), "Copy as Markdown")
        self._body.addLayout(row(*self._links(answer), None, copy, margins=(0, 4, 0, 0)))

    def _links(self, answer: SearchResult) -> list[QWidget]:
        state, own, links = self._state, answer.of_open, list[QWidget]()
        if own.placement:
            show = partial(state.selection.show_layer, own.placement.position - 1, text=own.quote)
            links.append(button("Show in the prompt", show, "link"))
        if found := next(filter(_is_on_disk, answer.verdicts), None):
            links.append(
                button("Open file", partial(open_file, state, found.file or "", found.line), "link")
            )
        return links


def _is_on_disk(verdict: SentenceVerdict) -> bool:
    return bool(verdict.line and verdict.file and not verdict.file.startswith("<"))


def _markdown(answer: SearchResult) -> str:

    return sentence_markdown(answer.sentence, answer.verdicts)
