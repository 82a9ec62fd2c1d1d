"""The bar across the top: what is open, the model, the search box and Export."""

import os
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from inspector.gui.frame.menus import Menus, filled_on_demand
from inspector.gui.frame.search import SearchBox
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import row
from inspector.gui.widgets.controls import button, icon_button
from inspector.gui.widgets.labels import ElidedLabel, Pill, literal, tooltip
from inspector.providers.catalogue import find_model, first_model, models_like
from inspector.util.formatting import format_time, short_path

_LONGEST_SOURCE = 32
_DEMO = "Demo: made-up data"


class TopBar(Panel):
    """The bar with the open source, the model, the search box and Export."""

    def __init__(self, state: State, menus: Menus) -> None:
        selection = state.selection
        super().__init__(
            state, state.source.changed, selection.turn_changed, selection.view_changed
        )
        self.source = button("", kind="menu", icon_name="folder")
        self.source.setAccessibleName("Open another source")
        self.source.setMenu(menus.sources)
        self.title = ElidedLabel(role="heading")
        self.when = ElidedLabel(role="muted")
        self.kind = Pill()
        self.demo = Pill(_DEMO, "warning")
        self.model = button("", kind="menu")
        self.model.setAccessibleName("Model to count and price for")
        self.model.setMenu(filled_on_demand("", self._fill_models, self))
        self.search = SearchBox(state)
        self.export = button("Export", kind="menu")
        self.export.setMenu(menus.export)
        self.title.setContentsMargins(6, 0, 0, 0)
        self.sidebar = icon_button("sidebar", "Show or hide the sidebar", menus.sidebar.trigger)
        about = (self.sidebar, self.source, self.title, self.kind, self.when, self.demo, None)
        self.setLayout(
            row(*about, self.model, (self.search, 9), self.export, margins=(12, 6, 12, 8))
        )

    def arrange(self, narrow: bool, has_sidebar: bool) -> None:
        self.sidebar.setVisible(narrow and has_sidebar)
        self.when.setVisible(not narrow)
        self.demo.setText("Demo" if narrow else _DEMO)
        self.search.setMinimumWidth(110 if narrow else 180)

    def refresh(self) -> None:
        state, timeline, request = (
            self.state,
            self.state.source.timeline,
            self.state.selection.request,
        )
        if timeline is None:
            return
        place = state.listing.project or os.path.dirname(timeline.path)
        name = short_path(place, state.source.env.home)
        self.source.setText(
            " "
            + literal(
                name if len(name) <= _LONGEST_SOURCE else os.path.basename(place), _LONGEST_SOURCE
            )
        )
        self.source.setToolTip(tooltip(place))
        # The Overview is about the project, and not about the session that is open behind it.
        overview = state.selection.overview
        request = None if overview else request
        self.title.setText("" if overview else timeline.title)
        kind = "Subagent" if timeline.agent else timeline.kind.title
        self.kind.set("Redacted" if timeline.redacted else kind, "neutral")
        self.kind.setVisible(bool(self.kind.text()) and not overview)
        self.demo.setVisible(state.source.env.root is not None)
        self.when.setText(format_time(request.time) if request and request.time else "")
        self.model.setVisible(request is not None)
        self.model.setEnabled(state.source.current is not None)
        if request:
            lead = "Priced for " if state.source.options.model else ""
            self.model.setText(literal(lead + find_model(request.model).name, 30))
            self.model.setToolTip(tooltip(f"Counted and priced for {request.model}"))

    def _fill_models(self, menu: QMenu) -> None:
        group, chosen = QActionGroup(menu), self.state.source.options.model
        request = self.state.selection.request
        offered = models_like(
            first_model(*((request.sent_model, request.model) if request else ()))
        )
        models = [(key, model.name) for key, model in offered.items()]
        for key, name in ((None, "The source's own"), *models):
            action = group.addAction(menu.addAction(name, self._choosing(key)))
            action.setCheckable(True)
            action.setChecked(name == find_model(chosen).name if chosen else key is None)
        menu.insertSeparator(menu.actions()[1])

    def _choosing(self, model: str | None) -> Callable[[], None]:
        return lambda: self.state.source.set_options(
            replace(self.state.source.options, model=model)
        )
