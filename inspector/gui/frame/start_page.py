"""What the window shows while nothing is open."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QHideEvent, QIcon, QStandardItemModel
from PySide6.QtWidgets import QLabel, QWidget

from inspector.clients import all_clients
from inspector.features.usage.period import Period
from inspector.features.usage.reader import SpendingReader
from inspector.features.usage.text import amount
from inspector.gui import text as wording
from inspector.gui.frame.menus import filled_on_demand
from inspector.gui.frame.opener import Opener
from inspector.gui.frame.sidebar import describe_item, entry_item, entry_list
from inspector.gui.frame.sidebar_items import SidebarItem, project_entries
from inspector.gui.jobs import Job
from inspector.gui.widgets.cards import Card, column, row, wrap_layout
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel
from inspector.model.environment import Environment
from inspector.model.timeline import Progress
from inspector.util.resources import resource

_RECENT_DAYS = 7
_SECONDS_PER_STEP = 0.5


class StartPage(QWidget):
    """The page that is shown while nothing is open."""

    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self._opener = opener
        self._job = Job(self, "Looking for projects")
        self._pricing = Job(self)
        self._entries: Sequence[SidebarItem] = ()
        self._items = QStandardItemModel(self)
        self.list = entry_list("Projects", self._items)
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)
        self._none = TextLabel(wording.NO_PROJECTS, "muted", wrap=True)
        self._none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        logo = QLabel()
        logo.setPixmap(QIcon(str(resource("icons", "app.svg"))).pixmap(56, 56))
        words = column(
            TextLabel("Prompt Inspector", "figure"),
            TextLabel(wording.TAGLINE, "muted", True),
            spacing=2,
        )
        self.demo = button("Try the demo", opener.open_demo)
        examples = button("Example registries", kind="menu")
        examples.setMenu(filled_on_demand("", opener.fill_examples, examples))
        actions = row(
            button("Open a project…", opener.choose_project, "primary"),
            button("Open a file…", opener.choose_file),
            self.demo,
            examples,
            None,
        )
        card = Card()
        card.body.setContentsMargins(0, 8, 0, 8)
        card.body.addWidget(self.list)
        card.body.addWidget(self._none)
        card.setMinimumHeight(140)
        projects = column(TextLabel("Projects with recorded sessions", "strong"), (card, 1))
        parts = (row(logo, (words, 1), spacing=16), actions, (projects, 1))
        middle = wrap_layout(
            column(*parts, TextLabel(wording.DROP_HINT, "small", True), spacing=20)
        )
        middle.setMaximumSize(660, 580)
        self.setLayout(column(None, (row(None, (middle, 8), None), 8), None, margins=20))
        self._none.hide()

    def look_for_projects(self) -> None:
        env = self._opener.own_env()
        self._pricing.cancel()
        self._job.start(lambda _: project_entries(env), partial(self._show, env))

    def hideEvent(self, event: QHideEvent) -> None:
        self._pricing.cancel()

    def _show(self, env: Environment, found: Sequence[SidebarItem]) -> None:
        self._entries = found
        self._items.clear()
        self._items.invisibleRootItem().appendRows([entry_item(entry) for entry in found])
        self.list.setVisible(bool(found))
        self._none.setVisible(not found)
        (self.list if found else self.demo).setFocus()
        self.list.setCurrentIndex(self._items.index(0, 0))
        if found:
            self._add_spending(SpendingReader(all_clients(), env, None))

    def _add_spending(self, reader: SpendingReader) -> None:
        """Show each project's recent spending, a step at a time."""

        def read(progress: Progress) -> tuple[dict[str, str], int]:
            spending = reader.read(period, progress, losses=False, seconds=_SECONDS_PER_STEP)
            parts = spending.by("project").items()
            return {
                key: amount(one.total, one.subscription) for key, one in parts
            }, spending.pending

        def show(result: tuple[dict[str, str], int]) -> None:
            for number, entry in enumerate(self._entries):
                if spent := result[0].get(entry.path or ""):
                    priced = replace(entry, total=f"{spent} in {_RECENT_DAYS} days")
                    describe_item(self._items.item(number), priced)
            if result[1]:
                self._add_spending(reader)

        period = Period.last_days(_RECENT_DAYS)
        self._pricing.start(read, show)

    def _open(self, index: QModelIndex) -> None:
        if path := self._entries[index.row()].path:
            self._opener.open(path)
