"""The clipboard, file dialogs and the user's editor."""

import os

from PySide6.QtCore import QBuffer, QStandardPaths
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.gui.state.state import State
from inspector.gui.ui_settings import ui_settings
from inspector.model.errors import InputError
from inspector.util.editor import editor_command
from inspector.util.storage import write_atomically

_PICTURE_SCALE = 2


def copy_text(text: str) -> None:
    QGuiApplication.clipboard().setText(text)


def open_in_editor(path: str, line: int | None = None) -> None:
    from PySide6.QtCore import QProcess

    program, *arguments = editor_command(path, line, str(ui_settings().value("editor", "")))
    started, _pid = QProcess.startDetached(program, arguments, os.path.expanduser("~"))
    if not started:
        raise InputError(f"the editor {program} did not start; choose another in Settings")


def choose_save_path(parent: QWidget, title: str, name: str, file_filter: str) -> str | None:
    """Starts in the user's documents, since nothing belongs in the inspected project."""
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder = folder if os.path.isdir(folder) else os.path.expanduser("~")
    dialog = QFileDialog(parent, title, os.path.join(folder, name), file_filter)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(os.path.splitext(name)[1])
    path = os.path.normpath(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def save_png(source: QWidget | QImage, path: str) -> None:
    buffer = QBuffer()
    image = source if isinstance(source, QImage) else _sharp_image(source)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, [bytes(buffer.data().data())])


def save_picture(state: State, widget: QWidget, name: str) -> None:
    """Ask where to save the widget as a PNG file, and say how that went."""
    if path := choose_save_path(widget.window(), "Save picture", name, "PNG image (*.png)"):
        try:
            save_png(widget, path)
        except InputError as error:
            state.notifications.report(error)
        else:
            state.notifications.notify(f"Saved {path}")


def _sharp_image(widget: QWidget) -> QImage:
    image = QImage(widget.size() * _PICTURE_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PICTURE_SCALE)
    image.fill(widget.palette().base().color())
    widget.render(image, renderFlags=QWidget.RenderFlag.DrawChildren)
    return image
