import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QImage

from inspector.gui import theme
from inspector.gui.turns.strip import TurnStrip
from inspector.gui.turns.strip_geometry import EVENTS, TurnBar
from inspector.gui.turns.strip_painter import StripPainter
from tests.support.comparisons import write_session
from tests.support.window import save_as


@pytest.fixture
def strip(tmp_path, open_state, show, settle):
    strip = show(TurnStrip(open_state(write_session(tmp_path / "session.jsonl"))))
    strip.resize(700, 132)
    settle()
    return strip


def over(strip, turn):
    geometry = strip.chart.drawing.geometry
    return QPoint(round(geometry.middle(geometry.column_of(turn))), 95)


def test_a_click_selects_a_turn(strip, qtbot):
    qtbot.mouseClick(strip.chart, Qt.MouseButton.LeftButton, pos=over(strip, 2))
    assert strip.state.selection.turn == 2


def test_the_keys_step_through_turns_and_misses(strip, qtbot, settle):
    keys, plain, shift = Qt.Key, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
    for key, modifier, turn in (
        (keys.Key_Right, plain, 6),
        (keys.Key_Home, plain, 1),
        (keys.Key_Right, plain, 2),
        (keys.Key_Right, shift, 3),
        (keys.Key_Right, shift, 5),
        (keys.Key_Right, shift, 5),
        (keys.Key_Left, shift, 3),
    ):
        qtbot.keyClick(strip.chart, key, modifier)
        assert strip.state.selection.turn == turn
    settle()
    assert strip.chart.accessibleDescription().startswith("Turn 3 · Miss")
    qtbot.keyClick(strip.chart, keys.Key_Return)
    assert strip.state.selection.view == "turns"


def test_a_hit_is_drawn_as_read_and_a_miss_as_written(strip):
    image = strip.chart.grab().toImage()
    assert image.pixelColor(over(strip, 4)) == theme.colors().read
    assert image.pixelColor(over(strip, 5)) == theme.colors().write


def test_it_follows_a_session_that_is_cut_short(strip, tmp_path, settle):
    write_session(tmp_path / "session.jsonl", turns=2)
    strip.state.source.refresh()
    settle()
    assert strip.chart.drawing.geometry.turns == 2


def test_it_saves_as_png(strip, tmp_path, monkeypatch):
    path = str(tmp_path / "turns.png")
    save_as(monkeypatch, path)
    strip.save_button.click()
    assert QImage(path).size() == strip.chart.size() * 2


@pytest.mark.parametrize("width", [440, 630, 1200])
def test_every_mark_is_in_the_legend_at_any_width(strip, width):
    keys = StripPainter([TurnBar(1, 1, 1, EVENTS)], QSize(width, 132)).keys
    assert {"Uncached", "Compaction", "Model switch", "Resume"} <= {name for _, name, _ in keys}
    assert max(box.right() for _, _, box in keys) < width
