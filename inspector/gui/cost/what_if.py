"""The question that the chart's third line answers."""

from typing import cast

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QListView, QWidget

from inspector.features.cost import forecast_text as wording
from inspector.features.cost.forecast import Scenario
from inspector.features.cost.layer_costs import LayerCost
from inspector.features.cost.request_cost import RequestCost
from inspector.features.cost.what_if import VARIATIONS, CostWhatIf
from inspector.gui.cost.controls import MOST_TURNS, combo_box, spin_box
from inspector.gui.widgets.cards import row
from inspector.gui.widgets.labels import TextLabel, tooltip

_FIRST_TURN_OFFERED = 10


class WhatIfRow(QWidget):
    """The controls that choose the chart's third line."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choice = combo_box("What if")
        self.choice.addItems([""] * (len(VARIATIONS) + 1))
        self.choice.setToolTip(tooltip("Applies to the layer that is selected in the table"))
        self.turn = spin_box("Turn at which the layer changes", 2, MOST_TURNS)
        self.turn.setPrefix("at turn ")
        self.turn.setValue(_FIRST_TURN_OFFERED)
        self.choice.currentIndexChanged.connect(self.changed)
        self.turn.valueChanged.connect(self.changed)
        self.setLayout(row(TextLabel("What if", "strong"), (self.choice, 1), self.turn))

    def question(
        self, cost: RequestCost, scenario: Scenario, layer: LayerCost | None
    ) -> CostWhatIf | None:
        """Words the choices for this scenario and layer, and gives the one that is chosen."""
        for number, text in enumerate(wording.what_if_choices(scenario, layer)):
            self.choice.setItemText(number, text)
        # An implicit cache has no TTL to vary.
        of_ttl = VARIATIONS.index("ttl") + 1
        cast(QListView, self.choice.view()).setRowHidden(of_ttl, scenario.is_implicit)
        if scenario.is_implicit and self.choice.currentIndex() == of_ttl:
            with QSignalBlocker(self.choice):
                self.choice.setCurrentIndex(0)
        kind = (None, *VARIATIONS)[self.choice.currentIndex()]
        self.turn.setVisible(kind == "change")
        self.turn.setMaximum(max(scenario.turns, 2))
        if kind is None or (kind != "ttl" and layer is None):
            return None
        effect = cost.edit_effect(layer.layer) if layer else "rewritten"
        return CostWhatIf(kind, layer, self.turn.value(), effect)
