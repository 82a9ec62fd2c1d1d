"""The tabs, panels and dialogs, each imported on first use so that the window opens quickly."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from inspector.gui.state.state import State

if TYPE_CHECKING:
    from inspector.gui.instructions.answer import SearchAnswer


def preload() -> None:
    """What the side panels import besides Qt, for a job to load while the window stays live."""


def sidebar(state: State) -> QWidget:
    from inspector.gui.frame.sidebar import Sidebar

    return Sidebar(state)


def layers_tab(state: State) -> QWidget:
    from inspector.gui.layers.tab import LayersTab

    return LayersTab(state)


def layer_detail(state: State) -> QWidget:
    from inspector.gui.layers.detail import LayerDetail

    return LayerDetail(state)


def instructions_tab(state: State) -> QWidget:
    from inspector.gui.instructions.tab import InstructionsTab

    return InstructionsTab(state)


def not_loaded_notice(state: State) -> QWidget:
    from inspector.gui.instructions.notice import NotLoadedNotice

    return NotLoadedNotice(state)


def follow_verdicts(state: State) -> None:
    """They set the Instructions tab's badge, whichever tab is showing."""
    from inspector.gui.instructions.store import VerdictStore

    VerdictStore.of(state)


def search_answer(state: State) -> SearchAnswer:
    from inspector.gui.instructions.answer import SearchAnswer

    return SearchAnswer(state)


def turns_tab(state: State) -> QWidget:
    from inspector.gui.turns.tab import TurnsTab

    return TurnsTab(state)


def turn_strip(state: State) -> QWidget:
    from inspector.gui.turns.strip import TurnStrip

    return TurnStrip(state)


def cost_tab(state: State) -> QWidget:
    from inspector.gui.cost.tab import CostTab

    return CostTab(state)


def price_summary(state: State) -> QWidget:
    from inspector.gui.cost.summary import PriceSummary

    return PriceSummary(state)


def registry_panel(state: State) -> QWidget:
    from inspector.gui.registry.panel import RegistryPanel

    return RegistryPanel(state)


def export(state: State, parent: QWidget) -> None:
    from inspector.gui.export.actions import export_dialog

    export_dialog(state, parent)


def copy_markdown(state: State) -> None:
    from inspector.gui.export.actions import copy_markdown

    copy_markdown(state)


def dry_run(state: State, parent: QWidget) -> None:
    from inspector.gui.probe.dialog import dry_run

    dry_run(state, parent.window())


def count_with_api(state: State, parent: QWidget) -> None:
    from inspector.gui.api_counts.dialog import count_with_api

    count_with_api(state, parent.window())
