"""Editors for one set of a registry's variables, or for two side by side."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from inspector.features.registry import text as wording
from inspector.features.registry.results import Variable
from inspector.gui.widgets.cards import clear
from inspector.gui.widgets.labels import ElidedLabel, TextLabel

_TYPING_PAUSE_MS = 250

Edited = Callable[[str], None]


class _Typing(QObject):
    """Reports a field's text at each pause in typing, and never overwrites what is being typed."""

    def __init__(self, field: QLineEdit, edited: Edited) -> None:
        super().__init__(field)
        self._field, self._edited = field, edited
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._report)
        field.textEdited.connect(lambda: self._pause.start())
        field.editingFinished.connect(self._finish)
        field.setPlaceholderText("empty")

    def show_value(self, value: str) -> None:
        if value != self._field.text() and not self._pause.isActive():
            self._field.setText(value)
            self._field.setCursorPosition(0)

    def _finish(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self._report()

    def _report(self) -> None:
        self._edited(self._field.text())


class _Text(QLineEdit):
    def __init__(self, edited: Edited) -> None:
        super().__init__()
        self.show_value = _Typing(self, edited).show_value


class _Choice(QComboBox):
    """Offers the values that a `when` asks for, and takes any other."""

    def __init__(self, choices: Sequence[str], edited: Edited) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        field = self.lineEdit()
        assert field
        self._typing = _Typing(field, edited)
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(choices)
        self.textActivated.connect(edited)

    def show_value(self, value: str) -> None:
        self._typing.show_value(value)
        if (index := self.findText(self.currentText())) not in (-1, self.currentIndex()):
            self.setCurrentIndex(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the panel must not change a value.


class _Switch(QCheckBox):
    def __init__(self, edited: Edited) -> None:
        super().__init__()
        self.clicked.connect(lambda on: edited("true" if on else "false"))

    def show_value(self, value: str) -> None:
        self.setChecked(value.lower() == "true")
        self.setText("true" if self.isChecked() else "false")


_Editor = _Text | _Choice | _Switch


class VariableForm(QWidget):
    """The editors for a registry's variables.

    `sets` names the columns. A single one needs no name, and has room for labels beside it.
    """

    edited = Signal(int, str, str)  # the set's index, the variable, its value

    def __init__(self, *sets: str) -> None:
        super().__init__()
        self._sets = sets
        self._shape: object = None
        self._editors: dict[tuple[int, str], _Editor] = {}
        self._notes: dict[str, TextLabel] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(8)
        self._grid.setVerticalSpacing(4)
        for column, share in enumerate((1, 1) if sets[1:] else (3, 4)):
            self._grid.setColumnStretch(column, share)

    def show_values(self, variables: Sequence[Variable], *values: Mapping[str, str]) -> None:
        """The editors are kept while the variables are, so that typing is never interrupted."""
        shape = [(one.name, one.choices, one.is_switch) for one in variables]
        if shape != self._shape:
            self._shape = shape
            self._build(variables)
        for variable in variables:
            for index, overrides in enumerate(values):
                value = overrides.get(variable.name, variable.default)
                self._editors[index, variable.name].show_value(value)
            note = self._notes[variable.name]
            note.setText(wording.imposed(variable))
            note.setVisible(variable.imposed is not None)

    def _build(self, variables: Sequence[Variable]) -> None:
        clear(self._grid)
        self._editors, self._notes = {}, {}
        if not variables:
            self._grid.addWidget(TextLabel(wording.NO_VARIABLES, "small", wrap=True), 0, 0, 1, 2)
        beside = len(self._sets) == 1
        for number, variable in enumerate(variables):
            top = 3 * number
            label = ElidedLabel(variable.name, "body" if beside else "small")
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._grid.addWidget(label, top + beside, 0, 1, 2 - beside)
            for index in range(len(self._sets)):
                self._grid.addWidget(self._editor(index, variable), top + 1, index + beside)
            self._notes[variable.name] = TextLabel(role="small", wrap=True)
            self._grid.addWidget(self._notes[variable.name], top + 2, 0, 1, 2)

    def _editor(self, index: int, variable: Variable) -> _Editor:
        edited = partial(self.edited.emit, index, variable.name)
        editor: _Editor
        if variable.is_switch:
            editor = _Switch(edited)
        else:
            editor = _Choice(variable.choices, edited) if variable.choices else _Text(edited)
        editor.setAccessibleName(f"{variable.name} {self._sets[index]}".strip())
        editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._editors[index, variable.name] = editor
        return editor
