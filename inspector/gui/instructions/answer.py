"""The answer to the search box: did this sentence reach the model, and will it?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from inspector.features.export.markdown_verdict import sentence_markdown
from inspector.features.why import sentence_text as wording
from inspector.features.why.file_text import caveats, subject_title
from inspector.features.why.search import SearchRequest, SearchResult, SentenceSearch
from inspector.gui.fixes.button import with_ids
from inspector.gui.instructions.rows import status_tone
from inspector.gui.instructions.verdict_cards import facts_grid, fix_button, fix_card, open_file
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import clear, column, divider, row
from inspector.gui.widgets.controls import CopyButton, button
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel
from inspector.model.errors import AppError
from inspector.model.verdicts import SentenceVerdict


class SearchAnswer(QWidget):
    """Shows whether a sentence reached the model."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.answer: SearchResult | None = None
        self._state = state
        self._sentence = ""
        self._search = SentenceSearch()
        self._job = Job(self, "Searching")
        self.headline = TextLabel(role="heading", wrap=True, selectable=True)
        self._body = column()
        self.setLayout(column(self.headline, self._body, None, margins=(16, 14, 16, 12)))
        state.source.opened.connect(self._forget)
        for signal in (
            state.source.disk_changed,
            state.source.changed,
            state.selection.turn_changed,
        ):
            signal.connect(self._ask_again)
        state.listing.changed.connect(self._ask_again)

    def ask(self, sentence: str) -> None:
        state = self._state
        if sentence != self._sentence:
            self._say("Searching…")
        self._sentence = sentence
        if not (state.source.timeline and state.selection.turn):
            self._job.cancel()
            self._say("Open a project or a session first.")
            return
        question = SearchRequest(
            sentence=sentence,
            timeline=state.source.timeline,
            turn=state.selection.turn,
            env=state.source.env,
            options=state.source.options,
            project=state.listing.project,
            latest=next((one.transcript for one in state.listing.own_sessions), None),
        )
        self._job.start(
            partial(self._search.answer, question, state.results.counter), self._show, self._fail
        )

    def _ask_again(self) -> None:
        if self._sentence and self.isVisible():
            self.ask(self._sentence)

    def _forget(self) -> None:
        self._job.cancel()
        self._say("Searching…")

    def _fail(self, error: AppError) -> None:
        self._say(f"Nothing was searched: {error}.")

    def _say(self, headline: str) -> None:
        self.answer = None
        self.headline.setText(headline)
        clear(self._body)

    def _show(self, answer: SearchResult) -> None:
        if answer == self.answer:
            return
        self._say(answer.headline)
        self.answer = answer
        if quote := next((verdict.quote for verdict in answer.verdicts if verdict.quote), None):
            self._body.addWidget(
                TextLabel(wording.quoted(quote), "muted", wrap=True, selectable=True)
            )
        advice = [wording.sentence_advice(verdict) for verdict in answer.verdicts]
        for verdict, said in zip(answer.verdicts, advice, strict=True):
            tone = status_tone(verdict.status, wording.is_doubtful(verdict))
            title = ElidedLabel(subject_title(verdict.subject), "strong")
            outcome = Pill(wording.sentence_title(verdict), tone)
            self._body.addWidget(divider())
            self._body.addLayout(row((title, 1), TextLabel(verdict.provenance, "small"), outcome))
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
