import pytest
from PySide6.QtWidgets import QWidget

from inspector.gui.widgets.desktop import choose_save_path
from tests.support.window import save_as


@pytest.mark.parametrize(("typed", "saved"), [("report", "report.json"), ("a.txt", "a.txt")])
def test_a_name_without_an_ending_gets_the_usual_one(qtbot, monkeypatch, tmp_path, typed, saved):
    qtbot.addWidget(parent := QWidget())
    save_as(monkeypatch, tmp_path / typed)
    chosen = choose_save_path(parent, "Export", "snapshot.json", "JSON (*.json)")
    assert chosen == str(tmp_path / saved)
