"""The ways of opening a source, and the list of recent ones."""

import os
from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from inspector.formats.settings import load_preferences, preferred_host
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.ui_settings import remembered
from inspector.gui.widgets.labels import literal, tooltip
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.util.formatting import short_path

_RECENT = 10
_FILTERS = (
    "Transcripts, requests, registries and snapshots (*.jsonl *.json *.har *.toml);;All files (*)"
)


class Opener(QObject):
    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._window = state, window
        self._job = Job(self, "Preparing")
        self._asked: str | None = None
        state.opened.connect(self._remember)

    def own_host(self) -> Host:
        """This machine, even while the demo's made-up one is open."""
        try:
            return preferred_host(load_preferences())
        except InputError as error:
            self._state.report(error)
            return Host.current()

    def open(self, path: str, options: Options | None = None) -> None:
        self._job.cancel()
        self.expect(path)
        self._state.open(path, self.own_host(), options)

    def expect(self, path: str) -> None:
        """Count it among the recent ones, if it opens."""
        self._asked = os.path.abspath(path)

    def choose_project(self) -> None:
        self._choose_folder("Open a project folder", Options())

    def choose_requests(self) -> None:
        self._choose_folder("Open a folder of request bodies", Options(requests=True))

    def choose_file(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self._window, "Open a file", self._start(), _FILTERS)
        if path:
            self.open(path)

    def open_demo(self) -> None:
        from inspector.features.demo.demo import prepare_demo

        self._job.start(
            lambda _: prepare_demo(), lambda demo: self._state.open(demo.transcript, demo.host)
        )

    def fill_recent(self, menu: QMenu) -> None:
        home = self.own_host().home
        for path in self._recent():
            menu.addAction(literal(short_path(path, home)), self._opening(path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def fill_examples(self, menu: QMenu) -> None:
        from inspector.features.registry.design import example_copy, examples

        def opening(name: str) -> Callable[[], None]:
            return lambda: self._job.start(lambda _: example_copy(name), self.open)

        menu.setToolTipsVisible(True)
        for example in examples():
            menu.addAction(example.name, opening(example.name)).setToolTip(tooltip(example.summary))

    def _opening(self, path: str) -> Callable[[], None]:
        return lambda: self.open(path)

    def _choose_folder(self, title: str, options: Options) -> None:
        if path := QFileDialog.getExistingDirectory(self._window, title, self._start()):
            self.open(path, options)

    def _start(self) -> str:
        recent = self._recent()
        return os.path.dirname(recent[0]) if recent else self.own_host().home

    def _recent(self) -> list[str]:
        paths = remembered().value("recent", [], list)
        assert isinstance(paths, list)
        return [path for path in map(str, paths) if os.path.exists(path)]

    def _remember(self) -> None:
        workspace, asked, self._asked = self._state.workspace, self._asked, None
        if workspace and workspace.path == asked and not workspace.options.requests:
            others = [path for path in self._recent() if path != asked]
            remembered().setValue("recent", [asked, *others][:_RECENT])
