"""The Instructions tab while there is a search: the answer, every match, and the chosen one."""

from functools import partial

from PySide6.QtWidgets import QPushButton

from inspector.features.audit.blocking import ban_like
from inspector.features.search import text as wording
from inspector.features.search.matches import Match
from inspector.features.search.search import SearchRequest, SearchResult, SentenceSearch
from inspector.features.search.story import Story
from inspector.gui.jobs import Job
from inspector.gui.panel import Panel
from inspector.gui.search.answer import SearchAnswer
from inspector.gui.search.block_pane import BlockPane
from inspector.gui.search.match_list import MatchList, MatchRow
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import column, row, scrolling, splitter, wrap_layout
from inspector.gui.widgets.controls import Segmented, button
from inspector.gui.widgets.labels import TextLabel
from inspector.tokens.counter import TokenCounter

_KINDS = {"all": "All", "files": "Instructions", "calls": "Tool calls", "other": "Messages"}


class SearchPage(Panel):
    """Shows whether some words reached the model, and every place that holds them."""

    def __init__(self, state: State) -> None:
        source, selection = state.source, state.selection
        changes = source.disk_changed, source.changed, selection.turn_changed, state.listing.changed
        super().__init__(state, selection.query_changed, *changes)
        self.result: SearchResult | None = None
        self._chosen: Match | None = None
        self._search, self._job = SentenceSearch(), Job(self, "Searching")
        self.headline = TextLabel(role="title", wrap=True, selectable=True)
        self.warning = TextLabel(role="muted", wrap=True, selectable=True)
        self.kinds, self.matches = Segmented("Which matches", _KINDS), MatchList()
        self.answer, self.block = SearchAnswer(state), BlockPane(state)
        back = button("Clear search", partial(selection.search, ""), "link")
        lines = self.headline, self.warning, row(self.kinds, None, back)
        left = column(column(*lines, margins=(20, 14, 14, 2)), (self.matches, 1), spacing=2)
        side = wrap_layout(column(self.block, self.answer, None, margins=(18, 16, 18, 12)))
        self.setLayout(column(splitter("search", wrap_layout(left), scrolling(side), (56, 44))))
        self.kinds.changed.connect(self._list)
        self.matches.chosen.connect(lambda chosen: self._choose(chosen.match))
        source.opened.connect(self._forget)
        self._forget()

    def refresh(self) -> None:
        state, sentence = self.state, self.state.selection.query
        if self.result and sentence != self.result.sentence:
            self._forget()
        if not (sentence and state.source.timeline and state.selection.turn):
            self._forget("Open a project or a session first.")
            return
        question = SearchRequest(
            sentence=sentence,
            timeline=state.source.timeline,
            turn=state.selection.turn,
            env=state.source.env,
            options=state.source.options,
            project=state.listing.project,
            latest=state.listing.sessions[0].transcript if state.listing.sessions else None,
        )
        # Counting can take seconds, so a new search is first answered without it.
        self._ask(question, counted=self.result is not None)

    def _ask(self, question: SearchRequest, counted: bool) -> None:
        def done(result: SearchResult) -> None:
            self._show(result)
            if not counted and any(verdict.placement for verdict in result.verdicts):
                self._ask(question, counted=True)

        counter = self.state.results.counter if counted else TokenCounter("none")
        self._job.start(
            partial(self._search.answer, question, counter),
            done,
            lambda error: self._forget(f"Nothing was searched: {error}."),
        )

    def _forget(self, headline: str = "Searching…") -> None:
        self._job.cancel()
        self.result = self._chosen = None
        self.headline.setText(headline)
        self.kinds.set_value("all")
        self.matches.commit()
        for widget in (self.warning, self.kinds, self.block, self.answer):
            widget.hide()

    def _show(self, result: SearchResult) -> None:
        if result == self.result:
            return
        self.result, story = result, result.story
        self.headline.setText(wording.headline(story) or result.headline)
        is_latest = story.subject != result.of_open.subject
        lead = "The matches are those of your latest session. " if is_latest else ""
        self.warning.setText(f"{lead if story.matches else ''}{wording.warnings(story)}".strip())
        self.warning.setVisible(bool(self.warning.text()))
        segments = self.kinds.findChildren(QPushButton)
        for (kind, caption), segment in zip(_KINDS.items(), segments, strict=True):
            count = len(_of_kind(story, kind))
            segment.setText(f"{caption} {count:,}")
            self.kinds.set_offered(kind, bool(count))
        self.kinds.setVisible(len(story.matches) > 1)
        self._list()

    def _list(self, *_: object) -> None:
        if not self.result:
            return
        story, before = self.result.story, self._chosen
        shown = _of_kind(story, self.kinds.value)
        self.matches.show_matches(story, shown)
        same = (one for one in shown if before and _place(one) == _place(before))
        worst = (one for one in shown if story.rules and story.rule_at(one) is story.rules[0])
        chosen = next(same, None) or next(worst, None) or next(iter(shown), None)
        self.matches.select(
            lambda one: isinstance(one, MatchRow) and one.match is chosen, not before
        )
        self._choose(chosen)

    def _choose(self, match: Match | None) -> None:
        assert self.result
        self._chosen, story = match, self.result.story
        self.answer.show_answer(self.result, match)
        self.answer.show()
        cwd = self.state.listing.project
        breach = story.breach(match) if match else None
        audited = breach[0] if breach else match and story.rule_at(match)
        call = story.calls.get(match.call_id or "") if match else None
        if cwd and audited:
            calls = [one.call for one in audited.violations]
            self.block.offer(
                "Enforce this rule", cwd, audited.rule.bans, audited.rule.audience, calls
            )
        elif cwd and call and (ban := ban_like(call, self.result.sentence, cwd)):
            self.block.offer("Block calls like this", cwd, [ban], "me", [call])
        else:
            self.block.hide()


def _place(match: Match) -> tuple[object, ...]:
    return match.file, match.line, match.turn, match.quote


def _of_kind(story: Story, kind: str) -> list[Match]:
    def kind_of(match: Match) -> str:
        return "files" if match.verdict else "calls" if match.where == "tool-call" else "other"

    return [one for one in story.matches if kind in ("all", kind_of(one))]
