"""What the window keeps between runs: layout, theme, editor and recent sources."""

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter

from inspector.gui.theme import Scheme
from inspector.util.storage import config_folder

_group = "window"


def use_defaults(defaults: bool) -> None:
    """A screenshot looks the same whoever takes it, so it reads a group that nothing writes."""
    global _group
    _group = "defaults" if defaults else "window"


def ui_settings() -> QSettings:
    settings = QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)
    settings.beginGroup(_group)
    return settings


def scheme() -> Scheme | None:
    schemes: dict[str, Scheme] = {"light": "light", "dark": "dark"}
    return schemes.get(str(ui_settings().value("theme")))


def remember_splitter(splitter: QSplitter) -> None:
    """Put it where the user last dragged it, and keep track of that."""
    key = f"splitters/{splitter.objectName()}"
    if isinstance(saved := ui_settings().value(key), QByteArray):
        splitter.restoreState(saved)
    splitter.splitterMoved.connect(lambda: ui_settings().setValue(key, splitter.saveState()))
