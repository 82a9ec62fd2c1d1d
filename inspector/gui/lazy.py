"""The tabs, panels and dialogs that are imported on first use, so that the window opens quickly."""

from importlib import import_module
from typing import Any

_PARTS = {
    "overview": "overview.page:OverviewPage",
    "layers": "layers.tab:LayersTab",
    "instructions": "instructions.tab:InstructionsTab",
    "turns": "turns.tab:TurnsTab",
    "cost": "cost.tab:CostTab",
    "registry": "registry.panel:RegistryPanel",
    "search": "search.page:SearchPage",
    "start": "frame.start_page:StartPage",
    "settings": "frame.settings:SettingsDialog",
    "export": "export.actions:export_dialog",
    "copy markdown": "export.actions:copy_markdown",
    "dry run": "probe.dialog:dry_run",
    "count with api": "api_counts.dialog:count_with_api",
}


def call(part: str, *arguments: object) -> Any:
    """Build a widget, or open a dialog, importing it first."""
    module, _, name = _PARTS[part].partition(":")
    return getattr(import_module(f"inspector.gui.{module}"), name)(*arguments)
