"""The selected request: its price, its layers' prices, and the turns to come."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from inspector.features.cost import forecast_text as wording
from inspector.features.cost.forecast import Forecast, Scenario, forecast
from inspector.features.cost.request_cost import RequestCost
from inspector.features.cost.session_text import no_price
from inspector.gui.cost.bars import Price, PriceBars
from inspector.gui.cost.chart import Chart
from inspector.gui.cost.controls import Controls
from inspector.gui.cost.layer_table import LayerTable
from inspector.gui.cost.what_if import WhatIfRow
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import EmptyState, column, row, splitter, wrap_layout
from inspector.gui.widgets.controls import button, icon_button
from inspector.gui.widgets.desktop import save_picture
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.util.formatting import usd


class RequestPage(QWidget):
    """The Cost tab's page for the selected request."""

    changed = Signal()  # `scenario` and `ahead`
    recount_needed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._cost: RequestCost | None = None
        self.scenario: Scenario | None = None
        self.ahead: Forecast | None = None
        self.bars, self.layers = PriceBars(3), LayerTable()
        self.chart, self.controls, self.what_if = Chart(), Controls(), WhatIfRow()
        self.resume_prediction = ElidedLabel(role="heading")
        self.answer = TextLabel(role="small", wrap=True, selectable=True)
        self.unpriced = EmptyState("No price for this model")
        self.unpriced.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.reset = button("Reset", self._reset, "link")
        self.save = icon_button("image", "Save the chart as a picture", self._save)

        self.layers.selected.connect(self._ask)
        self.layers.activated.connect(lambda index: state.selection.show_layer(index))
        self.what_if.changed.connect(self._ask)
        self.controls.changed.connect(self._forecast)
        self.controls.model_changed.connect(self.recount_needed)

        left = column(
            wrap_layout(column(self.bars, margins=(12, 0, 12, 4))),
            (self.layers, 1),
            margins=(8, 10, 8, 0),
            spacing=4,
        )
        right = column(
            row((self.resume_prediction, 1), self.reset, self.save),
            (self.chart, 1),
            (self.unpriced, 1),
            self.controls,
            self.what_if,
            self.answer,
            margins=(16, 8, 16, 8),
            spacing=6,
        )
        self.setLayout(column(splitter("cost", wrap_layout(left), wrap_layout(right), (54, 50))))

    def show_cost(self, cost: RequestCost) -> None:
        self._cost = cost
        self._forecast()

    def _forecast(self) -> None:
        cost = self._cost
        if cost is None or cost.scenario is None:
            return
        scenario = self.scenario = self.controls.applied_to(cost.scenario)
        ahead = self.ahead = forecast(scenario)
        for widget in (self.bars, self.chart, self.what_if, self.save, self.answer):
            widget.setVisible(ahead is not None)
        self.unpriced.setVisible(ahead is None)
        self.reset.setVisible(bool(self.controls.chosen))
        self.layers.show_layers(cost.layers, ahead)
        self.resume_prediction.setText(wording.verdict(scenario, ahead) if ahead else "")
        if ahead:
            self._show_bars(scenario, ahead)
            self._ask()
        else:
            self.unpriced.detail.setText(no_price(scenario.model, self._state.source.env.home))
        self.changed.emit()

    def _show_bars(self, scenario: Scenario, ahead: Forecast) -> None:
        hit, miss, plain, _ = ahead.prices(scenario.tokens)
        captions = wording.price_captions(scenario)
        self.bars.show_prices(
            [
                Price(captions[0], usd(hit), (float(hit), 0, 0)),
                Price(captions[1], usd(miss), (0, float(miss), 0)),
                Price(captions[2], usd(plain), (0, 0, float(plain))),
            ]
        )

    def _ask(self) -> None:
        cost, scenario, ahead = self._cost, self.scenario, self.ahead
        if not (cost and scenario and ahead):
            return
        question = self.what_if.question(cost, scenario, self.layers.current)
        varied = forecast(question.applied_to(scenario)) if question else None
        self.chart.show_forecast(ahead, varied)
        if question and varied:
            self.answer.setText(wording.what_if(question, scenario, ahead, varied))
        else:
            self.answer.setText(wording.caveats(scenario) or wording.assumptions(scenario))

    def _reset(self) -> None:
        self.controls.chosen.clear()
        self.recount_needed.emit()

    def _save(self) -> None:
        save_picture(self._state, self.chart, "running-cost.png")
