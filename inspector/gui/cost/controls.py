"""The forecast's controls. Each follows the session until the user sets it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QSizePolicy, QSpinBox, QWidget

from inspector.features.cost.forecast import Scenario
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import TextLabel, tooltip
from inspector.providers.catalogue import find_model, models_like
from inspector.providers.pricing import TTLS
from inspector.util.formatting import one_line

MOST_TURNS = 2000  # few enough to work out between two keystrokes
_FIELD_HEIGHT = 28
_MINUTE = 60
_MOST_PER_TURN = 1_000_000
# Name, caption, meaning, least, most and step.
_NUMBERS = (
    ("turns", "Turns", "Turns to forecast", 1, MOST_TURNS, 5),
    ("gap", "Pause", "Minutes from one turn to the next", 0, 7 * 24 * 60, 1),
    (
        "growth",
        "Growth",
        "Input tokens added per turn, including the reply",
        0,
        _MOST_PER_TURN,
        500,
    ),
    ("output", "Output", "Output tokens per turn", 0, _MOST_PER_TURN, 100),
)


def spin_box(name: str, least: int, most: int, step: int = 1) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, singleStep=step)
    box.setAccessibleName(name)
    box.setFixedHeight(_FIELD_HEIGHT)
    box.setToolTip(tooltip(name))
    box.setGroupSeparatorShown(True)
    box.setKeyboardTracking(False)
    return box


def combo_box(name: str) -> QComboBox:
    """One that a long entry does not widen."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setFixedHeight(_FIELD_HEIGHT)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(3)
    return box


class Controls(QWidget):
    """The fields that set a forecast's assumptions."""

    changed = Signal()
    model_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen: dict[str, int | str] = {}
        self.model = combo_box("Model to forecast for")
        self.model.setMinimumContentsLength(7)
        self.model.activated.connect(self._choose_model)
        self.ttl = Segmented("Lifetime of the cache", TTLS)
        self.ttl.changed.connect(partial(self._choose, "ttl"))
        self.numbers: dict[str, QSpinBox] = {}
        fields: list[tuple[str, QWidget, int]] = [("Model", self.model, 11), ("TTL", self.ttl, 0)]
        for name, caption, meaning, *limits in _NUMBERS:
            box = self.numbers[name] = spin_box(meaning, *limits)
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.setMinimumWidth(44 if name == "turns" else 58)
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)  # They would crowd out digits.
            box.valueChanged.connect(partial(self._choose_number, name))
            fields.append((caption, box, 6 if name == "turns" else 8))
        self.numbers["gap"].setSuffix(" min")
        self._captions: dict[QWidget, TextLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(2)
        for number, (caption, field, stretch) in enumerate(fields):
            self._captions[field] = TextLabel(caption, "caption")
            grid.addWidget(self._captions[field], 0, number)
            grid.addWidget(field, 1, number, Qt.AlignmentFlag.AlignVCenter)
            grid.setColumnStretch(number, stretch)

    @property
    def chosen_model(self) -> str | None:
        return str(self.chosen["model"]) if "model" in self.chosen else None

    def applied_to(self, own: Scenario) -> Scenario:
        """The session's own scenario with the user's choices, which the controls then show."""
        choices = {name: value for name, value in self.chosen.items() if name != "model"}
        scenario = own.with_choices(choices)
        self.ttl.set_value(scenario.ttl)
        if scenario.hour_tokens:
            self.ttl.clear()
        self._captions[self.ttl].setText("TTL (mixed)" if scenario.hour_tokens else "TTL")
        for widget in (self.ttl, self._captions[self.ttl]):
            widget.setVisible(not scenario.is_implicit)
        for name, box in self.numbers.items():
            value = getattr(scenario, name) // (_MINUTE if name == "gap" else 1)
            if box.value() != value:
                with QSignalBlocker(box):
                    box.setValue(value)
        self._show_model(scenario.model)
        return scenario

    def _show_model(self, model_id: str) -> None:
        own = find_model(model_id).name
        ids = {model.name: key for key, model in models_like(model_id).items()} | {own: model_id}
        if list(ids.values()) != [self.model.itemData(n) for n in range(self.model.count())]:
            self.model.clear()
            for name, key in ids.items():
                self.model.addItem(one_line(name, 40), key)
        self.model.setCurrentIndex(list(ids).index(own))

    def _choose_number(self, name: str, value: int) -> None:
        self._choose(name, value * (_MINUTE if name == "gap" else 1))

    def _choose(self, name: str, value: int | str) -> None:
        self.chosen[name] = value
        self.changed.emit()

    def _choose_model(self) -> None:
        self.chosen["model"] = self.model.currentData()
        self.model_changed.emit()
