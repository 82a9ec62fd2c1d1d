import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QScrollArea, QWidget

from inspector.gui.registry import panel as panel_module
from inspector.gui.registry.panel import RegistryPanel
from inspector.util.resources import resource
from tests.support.registries import CORE, NAME, section, tool, write


class User:
    """Works the real window by what can be seen in it."""

    def __init__(self, window, qtbot, settle, shown_text):
        self.window, self.state = window, window.state
        self.panel = window.findChild(RegistryPanel)
        self._qtbot, self._settle, self._shown_text = qtbot, settle, shown_text

    @property
    def text(self):
        return self._shown_text(self.panel).replace("\u200b", "")

    @property
    def window_text(self):
        return self._shown_text(self.window)

    @property
    def layers(self):
        return {layer.name: layer for layer in self.state.results.turn_view.counted.layers}

    def control(self, name):
        def names(widget):
            return widget.accessibleName(), isinstance(widget, QAbstractButton) and widget.text()

        return next(
            w for w in self.panel.findChildren(QWidget) if w.isVisible() and name in names(w)
        )

    def press(self, name):
        self._qtbot.keyClick(self.control(name), Qt.Key.Key_Space)
        self._settle()

    def type(self, name, text, enter=True):
        field = self.control(name)
        field = field.lineEdit() if isinstance(field, QComboBox) else field
        field.selectAll()
        self._qtbot.keyClicks(field, text)
        if enter:
            self._qtbot.keyClick(field, Qt.Key.Key_Return)
        self._settle()

    def until(self, holds):
        self._qtbot.waitUntil(holds, timeout=20_000)
        self._settle()


@pytest.fixture
def user(open_window, project, qtbot, settle, shown_text):
    def user(example=None, **options):
        if example:
            shutil.copytree(resource("examples", example), project, dirs_exist_ok=True)
        return User(open_window(project / NAME, **options), qtbot, settle, shown_text)

    return user


def test_a_role_switch_redraws_the_prompt_and_what_is_left_out(user, qtbot, settle):
    me = user("four-tier")
    assert 'role is "main", not "coordinator"' in me.text
    assert 'it conflicts with "skill: lowest fare"' in me.text
    me.control("role").setCurrentIndex(1)
    qtbot.keyClick(me.control("role"), Qt.Key.Key_Down)
    settle()
    assert "delegate" in me.layers
    assert 'role is "coordinator", not "main"' in me.text
    me.press("Reset")
    assert "delegate" not in me.layers
    assert me.control("role").currentText() == "main"


def test_typing_takes_effect_at_a_pause_and_keeps_its_field(user):
    me = user("four-tier")
    field = me.control("traveller")
    me.type("traveller", "<b>Bo</b>", enter=False)
    me.until(lambda: "<b>Bo</b>" in me.layers["traveller"].text)
    assert me.control("traveller") is field
    assert field.cursorPosition() == len("<b>Bo</b>")


def test_switches(user):
    me = user("six-layer")
    me.press("boundary")
    assert [
        placed.breakpoint.scope for placed in me.state.results.turn_view.counted.breakpoints
    ] == ["org"]
    assert "its breakpoint goes with it" in me.text
    me.press("dynamic_to_user")
    assert me.layers["token budget"].tier == "messages"
    me.press("dynamic_to_user")
    assert me.layers["token budget"].tier == "system"


def test_two_sets_side_by_side(user):
    me = user("fragments")
    me.press("Compare")
    assert "A and B send the same prompt" in me.text
    me.type("cwd in set B", "/home/bo")
    assert "A and B share a cache" in me.text
    full, (prefix, _) = me.state.results.turn_view.counted.hashes()
    assert (me.text.count(prefix[:12]), me.text.count(full[:12])) == (2, 1)
    assert "/home/bo" not in me.layers["environment"].text
    for name in "AB":
        me.type(f"environment in set {name}", "first")
    assert "A and B share no cache" in me.text


def test_a_second_set_that_cannot_be_rendered_says_why(user, project):
    write(project, tool("t"), tool("t", when={"v": "b"}), variables={"v": "a"})
    me = user()
    me.press("Compare")
    me.type("v in set B", "b")
    assert 'two tools named "t"' in me.text


def test_problems_and_the_suggested_order(user, project, monkeypatch):
    opened = []
    monkeypatch.setattr(panel_module, "open_in_editor", lambda *place: opened.append(place))
    me = user("four-tier")
    assert "No problems" in me.text
    me.type("time_at", "top")
    me.press("Checks")
    for words in (
        "1 error",
        "changes each turn and sits",
        "Suggested order",
        "more tokens",
        "Saves $",
    ):
        assert words in me.text
    line = (project / NAME).read_text().split("\n").index('name = "time on top"')
    me.press(f"line {line}")
    assert opened == [(str(project / NAME), line)]


def test_a_frozen_section_is_stale_only_from_its_turn(user, settle):
    me = user("fragments")
    assert "Stale since turn 3. Rendered now, it would be “Git branch: fix/rounding”" in me.text
    me.state.selection.select_turn(2)
    settle()
    assert "Stale" not in me.text


@pytest.mark.usefixtures("threads")
def test_a_broken_file_keeps_the_last_picture_until_it_is_mended(user, project):
    (project / "a.md").write_text("One")
    entries = CORE, section("a", file="a.md")
    write(project, *entries, variables={"who": "Ada"})
    me = user()
    (project / "a.md").write_text("Two")
    me.until(lambda: me.layers["a"].text == "Two")

    write(project, *entries, "frieze = true\n", variables={"who": "Ada"})
    me.until(lambda: 'did you mean "freeze"' in me.window_text)
    assert "11" in me.window_text.partition(NAME)[2]
    assert (me.layers["a"].text, me.control("who").text()) == ("Two", "Ada")

    write(project, *entries, variables={"who": "Bo"})
    me.until(lambda: me.control("who").text() == "Bo")
    assert "did you mean" not in me.window_text


def test_files_outside_are_read_only_once_the_user_allows_it(user, project):
    (project.parent / "private.md").write_text("From above.")
    (project / "CLAUDE.md").symlink_to("../private.md")
    write(project, CORE, section("rules", provider="minimal-instructions"))
    me = user()
    assert "its files are outside" in me.text
    me.press("Allow files outside its folder")
    assert "From above." in me.layers["rules"].text


def test_another_registry_starts_afresh(user, project, settle):
    me = user("fragments")
    me.press("Compare")
    me.type("cwd in set B", "/home/bo")
    me.state.source.open(str(resource("examples", "six-layer", NAME)))
    settle()
    assert me.control("cwd in set B").text() == "/home/ada/orchard"


@pytest.mark.parametrize("page", ["Variables", "Compare", "Checks"])
def test_long_names_fit_and_every_control_is_named(user, project, page):
    long = "x" * 300
    entries = (
        section(long, "A", changes="turn", locked="sha256:"),
        section(long, "B", when={long: long}),
        CORE,
    )
    write(project, *entries, variables={long: "a", "on": True})
    me = user()
    me.press(page)
    (area,) = [area for area in me.panel.findChildren(QScrollArea) if area.isVisible()]
    assert me.panel.width() < 400
    assert me.window.height() == 720
    assert area.widget().width() <= area.viewport().width()
    for kind in (QLineEdit, QComboBox, QAbstractButton):
        for control in me.panel.findChildren(kind):
            inner = isinstance(control.parent(), QComboBox)
            assert control.accessibleName() or inner or control.text()
