"""What the window keeps between runs: layout, theme, editor and recent sources."""

from PySide6.QtCore import QSettings

from inspector.storage import config_folder


def remembered() -> QSettings:
    return QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)
