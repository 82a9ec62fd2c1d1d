"""The selected row's text, and where it comes from."""

import os
from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedWidget, QWidget

from inspector.clients import client_by_id
from inspector.features.cache import text as of_cache
from inspector.features.layers.outline import Outline
from inspector.features.layers.rows import OutlineRow
from inspector.features.layers.text import PROVENANCE, provenance
from inspector.gui import lazy
from inspector.gui import text as wording
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import EmptyState, column, row
from inspector.gui.widgets.controls import button, icon_button
from inspector.gui.widgets.desktop import copy_text, open_in_editor
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel, tooltip
from inspector.gui.widgets.text_marks import Mark
from inspector.gui.widgets.text_view import TextView
from inspector.model.errors import InputError
from inspector.model.layers import Layer
from inspector.util.editor import line_in_file
from inspector.util.formatting import number, pluralize, short_path

_CHANGE_RATES = {"each session": "changes each session", "each turn": "changes each turn"}


class LayerDetail(QWidget):
    """Shows the selected row's text and origin."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._shown: tuple[OutlineRow, Outline] | None = None
        self._file: str | None = None
        self.title = ElidedLabel(role="title")
        self.provenance = Pill()
        self.path = ElidedLabel(role="mono")
        self.path.set_tone("info")
        self.facts = ElidedLabel(role="small")
        self.note = TextLabel(role="small", wrap=True, selectable=True)
        self.text = TextView("Text of the selected layer")
        self.framing = QCheckBox("Wrapper")
        self.framing.setToolTip(tooltip(wording.FRAMING))
        self.framing.toggled.connect(self._show_again)
        self._find = icon_button("search", "Find in this text", self.text.start_find)
        self.copy = icon_button("copy", "Copy this text", self._copy)
        self.open = button("Open file", self._open_file)
        self.empty = EmptyState()
        self._ask = self.empty.add_action(
            "Start a dry run…", lambda: lazy.call("dry run", state, self.window())
        )
        self._compare = self.empty.add_action(
            "See what changed", lambda: state.selection.show_view("turns")
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.text)
        self._pages.addWidget(self.empty)
        heading = row((self.title, 1), self._find, self.copy, self.open, spacing=4)
        origin = row(self.provenance, self.path, (self.facts, 1), self.framing)
        self.facts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.facts.setMinimumWidth(80)
        self.title.setMinimumHeight(28)
        self.setLayout(column(heading, origin, self.note, (self._pages, 1), spacing=6))

    def show_row(self, shown: OutlineRow, folded: Outline) -> None:
        same = self._shown is not None and self._shown[0].key == shown.key
        self._shown = shown, folded
        counted, main = folded.turn_view.counted, shown.main_layer
        layers = [counted.layers[index] for index in (shown.layers if main is None else (main,))]
        single = None if main is None else layers[0]
        self.title.setText(shown.name if main is None or shown.text else str(folded.titles[main]))
        self._show_origin(shown, single, provenance(shown, counted))
        readable = [layer for layer in layers if layer.text is not None]
        for widget in (self._find, self.copy):
            widget.setVisible(bool(readable))
        self._pages.setCurrentWidget(self.text if readable else self.empty)
        self.framing.setVisible(bool(single and readable and single.span.content is not None))
        if single and readable:
            bare = shown.text or (None if self.framing.isChecked() else single.span.content)
            text = single.text or "" if bare is None else bare
            self.text.set_text(text, syntax=_syntax(readable), keep_place=same)
        else:
            names = [str(folded.titles[index]) for index in shown.layers]
            self.text.set_text(*_joined(layers, names), syntax=_syntax(readable), keep_place=same)
        timeline = self._state.source.timeline
        assert timeline
        self._compare.setVisible(shown.kind == "miss")
        can_run = timeline.kind.is_prediction and client_by_id(timeline.client).has_dry_run
        self._ask.setVisible(shown.provenance == "typical" and can_run)
        if shown.kind == "miss" and folded.report and folded.report.miss:
            report, home = folded.report, self._state.source.env.home
            said = of_cache.explanation(report, home, timeline.cwd), of_cache.fix(report)
            loss = of_cache.loss(folded.report.miss, timeline.subscription)
            self.empty.set(loss or shown.name, "\n\nFix: ".join(filter(None, said)))
        elif shown.kind == "left-out":
            self.empty.set("This is not sent", f"It is {shown.detail}.")
        elif not layers:
            meaning = wording.SHORT_BREAKPOINT if shown.too_short else wording.BREAKPOINT
            self.empty.set(shown.detail, meaning)
        elif not readable:
            self.empty.set("No text to show", wording.no_text(layers[-1], timeline.redacted))

    def point_at(self, words: str) -> None:
        if (start := self.text.text.find(words)) >= 0:
            self.text.set_marks([Mark(start, start + len(words), "match")])
            self.text.reveal(start)

    def _show_origin(self, shown: OutlineRow, layer: Layer | None, how_known: str) -> None:
        state, timeline = self._state, self._state.source.timeline
        assert timeline
        self.provenance.set(how_known, "neutral")
        self.provenance.setVisible(bool(how_known))
        meanings: dict[str, str] = {str(name): text for name, text in PROVENANCE.items()}
        self.provenance.setToolTip(tooltip(meanings.get(shown.provenance, "")))
        self._file = file = layer.file if layer else None
        self.path.setText(short_path(file, state.source.env.home, timeline.cwd) if file else "")
        self.path.setVisible(bool(file))
        self.open.setVisible(bool(file and not timeline.kind.is_saved and os.path.isabs(file)))
        facts = [
            shown.tokens is not None and f"{number(shown.tokens, shown.estimated)} tokens",
            shown.children and (shown.detail if layer else pluralize(len(shown.layers), "layer")),
            _CHANGE_RATES.get(shown.changes) if layer else None,
            layer and layer.label.version and f"version {layer.label.version}",
            layer and layer.label.detail,
        ]
        self.facts.setText(" · ".join(fact for fact in facts if isinstance(fact, str) and fact))
        self.note.setText((layer.label.note or "")[:600] if layer else "")
        self.note.setVisible(bool(self.note.text()))

    def _copy(self) -> None:
        copy_text(self.text.text)
        self._state.notifications.notify("Copied")

    def _show_again(self) -> None:
        if self._shown:
            self.show_row(*self._shown)

    def _open_file(self) -> None:
        assert self._file
        try:
            open_in_editor(self._file, line_in_file(self._file, self.text.text, self.text.offset))
        except InputError as error:
            self._state.notifications.report(error)


def _syntax(layers: Sequence[Layer]) -> str | None:
    if all(layer.tier == "tools" or layer.label.kind == "tool-call" for layer in layers):
        return "json"
    return None if all(layer.label.kind == "tool-result" for layer in layers) else "markdown"


def _joined(layers: Sequence[Layer], names: Sequence[str]) -> tuple[str, list[Mark]]:
    """Several layers, each under a blank line that bears its name."""
    pieces, marks, at = [], [], 0
    for layer, name in zip(layers, names, strict=True):
        if layer.text is None:
            continue
        marks.append(Mark(at, at + 1, "neutral", whole_line=True, note=name))
        pieces.append(f"\n{layer.text}\n")
        at += len(pieces[-1])
    return "".join(pieces), marks
