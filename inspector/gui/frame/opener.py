"""The ways of opening a source, and the list of recent ones."""

import os
from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from inspector.clients import configured_environment
from inspector.formats.settings import load_settings
from inspector.gui.frame.last_places import LastPlaces
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.ui_settings import ui_settings
from inspector.gui.widgets.labels import literal, tooltip
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.util.formatting import short_path

_RECENT = 10
_LONGEST_NAME = 80
_FILTERS = (
    "Transcripts, requests, registries and snapshots (*.jsonl *.json *.har *.toml);;All files (*)"
)


class Opener(QObject):
    """Opens projects, files, the demo and examples, and remembers the recent ones."""

    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._window = state, window
        self._job = Job(self, "Preparing")
        self._asked: str | None = None
        self.places = LastPlaces(state, self)
        state.source.opened.connect(self._remember)

    def own_env(self) -> Environment:
        """The environment of this machine, even while the demo's made-up one is open."""
        try:
            return configured_environment(load_settings())
        except InputError as error:
            self._state.notifications.report(error)
            return Environment.current()

    def open(self, path: str, options: Options | None = None) -> None:
        self._job.cancel()
        self.expect(path)
        self.places.open(path, self.own_env(), options or Options())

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
            lambda _: prepare_demo(),
            lambda demo: self._state.source.open(demo.transcript, demo.env),
        )

    def fill_recent(self, menu: QMenu) -> None:
        home = self.own_env().home
        for path in self._recent():
            name = short_path(path, home)
            if len(name) > _LONGEST_NAME:
                name = "…" + name[1 - _LONGEST_NAME :]  # The end tells one source from another.
            menu.addAction(literal(name, _LONGEST_NAME), self._opening(path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def fill_examples(self, menu: QMenu) -> None:
        from inspector.features.registry.examples import example_copy, examples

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
        return os.path.dirname(recent[0]) if recent else self.own_env().home

    def _recent(self) -> list[str]:
        paths = ui_settings().value("recent", [], list)
        assert isinstance(paths, list)
        return [path for path in map(str, paths) if os.path.exists(path)]

    def _remember(self) -> None:
        open_source, asked, self._asked = self._state.source.current, self._asked, None
        if open_source and open_source.path == asked and not open_source.options.requests:
            others = [path for path in self._recent() if path != asked]
            ui_settings().setValue("recent", [asked, *others][:_RECENT])
