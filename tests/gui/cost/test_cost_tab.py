import json
from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QPushButton

from inspector.features.cost.forecast import Scenario
from inspector.gui.cost.controls import Controls
from inspector.gui.cost.summary import PriceSummary
from inspector.gui.cost.tab import CostTab
from inspector.model.usage import Usage
from tests.support.caching import LONG, SONNET, request
from tests.support.prices import own_prices
from tests.support.sessions import SEARCH, chat, new_session
from tests.support.window import save_as


@pytest.fixture
def session(env, project):
    """Three turns that ended a moment ago: a write, an expiry and a hit of 15,000 tokens."""
    (project / "CLAUDE.md").write_text("<!-- never sent -->\nUse tabs.\n")
    start = datetime.now(UTC) - timedelta(minutes=11)
    tools = [SEARCH, SEARCH | {"name": "mcp__tracker__find"}]
    writer, path = new_session(
        env, project, model=SONNET, start=start, tools=tools, system=("You are Claude Code.", LONG)
    )
    writer.instructions([(str(project / "CLAUDE.md"), "project", "Use tabs.")])
    for pause, usage in (
        (0, Usage(write=14_000)),
        (600, Usage(write=14_500)),
        (0, Usage(read=14_500, write=500)),
    ):
        writer.wait(pause)
        writer.prompt("Go on.")
        writer.reply(usage=usage)
    return writer, path


@pytest.fixture
def press(qtbot, settle):
    def press(widget, caption):
        (found,) = [one for one in widget.findChildren(QPushButton) if one.text() == caption]
        qtbot.mouseClick(found, Qt.MouseButton.LeftButton)
        settle()

    return press


@pytest.fixture
def tab(session, open_state, show):
    return show(CostTab(open_state(session[1])))


def select(tab, name):
    layers = tab.request.layers
    layers.view.setCurrentIndex(layers.model.findItems(name)[0].index())


def test_the_card_leads_to_the_tab_and_a_miss_to_its_turn(session, open_window, shown_text, press):
    window = open_window(session[1])
    card = shown_text(window.findChild(PriceSummary))
    for said in ("$0.0062", "what happened", "$0.0562", "9.0× as much", "The cache expires in"):
        assert said in card
    press(window, "All costs →")
    tab = window.tab("cost")
    assert tab.session.isVisible()
    press(tab, "This request")
    assert "$0.0045 as a full hit, $0.0562 as a miss" in shown_text(tab)
    assert "Prices as of 20" in shown_text(tab)
    press(tab, "This session")
    for said in ("$0.113 for 3 turns", "lost $0.0483", "Turn 2: Cache expired", "After that"):
        assert said in shown_text(tab)
    press(tab, "See the turn →")
    assert (window.state.selection.view, window.state.selection.turn) == ("turns", 2)


def test_the_controls_follow_the_session_until_they_are_set(tab, session, press, settle, qtbot):
    page = tab.request
    QAbstractItemModelTester(page.layers.model, page)
    assert page.controls.numbers["growth"].value() == 500
    pause = page.controls.numbers["gap"]
    pause.selectAll()
    qtbot.keyClicks(pause, "10\r")
    assert "every turn misses" in page.answer.text()
    assert page.ahead.break_even is None
    press(tab, "1 h")
    assert page.ahead.break_even == 3
    select(tab, "MCP server: tracker")
    chat(session[0], 1)
    tab.state.source.refresh()
    settle()
    assert (page.scenario.gap, page.scenario.ttl, tab.state.selection.turn) == (600, "1h", 4)
    assert page.layers.current.name == "MCP server: tracker"
    press(tab, "Reset")
    assert (page.scenario.gap, page.scenario.ttl) == (0, "5m")


def test_another_model_is_counted_with_its_own_tokenizer(tab, settle):
    def tokens():
        return {layer.name: layer.tokens for layer in tab._costs[0].layers}["MCP server: tracker"]

    tab.scope.set_value("request")
    before, box = tokens(), tab.request.controls.model
    box.setCurrentText("Opus 5.6")
    box.activated.emit(box.currentIndex())
    settle()
    assert "Opus 5.6" in tab.detail.text()
    assert tokens() > before


@pytest.mark.parametrize(
    ("layer", "choice", "said"),
    [
        ("Project CLAUDE.md", 1, "A TTL of 1 h adds"),
        ("Project CLAUDE.md", 2, "tokens shorter. That saves"),
        ("Project CLAUDE.md", 3, "is appended and does not break the cache"),
        (
            "MCP server: tracker",
            3,
            "at turn 10 writes 19,000 tokens to the cache again. That adds $0.0656",
        ),
    ],
)
def test_what_if(tab, layer, choice, said):
    select(tab, layer)
    tab.request.what_if.choice.setCurrentIndex(choice)
    assert said in tab.request.answer.text()
    assert tab.request.chart.varied.cached != tab.request.chart.forecast.cached


def test_the_chart_reads_by_keyboard_and_saves(tab, qtbot, tmp_path, monkeypatch):
    chart = tab.request.chart
    qtbot.keyClick(chart, Qt.Key.Key_Home)
    assert chart.accessibleDescription() == "Cached $0.0562, No caching $0.0450"
    save_as(monkeypatch, tmp_path / "chart.png")
    tab.request.save.click()
    image = QImage(str(tmp_path / "chart.png"))
    middle = {image.pixel(image.width() // 2, y) for y in range(image.height())}
    assert image.width() >= chart.width()
    assert len(middle) > 4


def test_an_edit_under_a_running_session_is_no_miss(tab, project, settle):
    assert not tab.edit.isVisible()
    (project / "CLAUDE.md").write_text("Use spaces.\n")
    tab.state.source.refresh()
    settle()
    assert "CLAUDE.md changed after the last turn" in tab.edit.detail.text()
    assert "keeps the old text and its cache" in tab.edit.detail.text()


def test_an_edit_to_a_project_is_priced_for_the_next_session(project, open_state, show, settle):
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    tab = show(CostTab(open_state(project)))
    assert not tab.scope.isVisible()
    (project / "CLAUDE.md").write_text("Use tabs.\n" + LONG)
    tab.state.source.refresh()
    settle()
    assert "keeps the old text and its cache" in tab.edit.detail.text()
    assert "The next session: +2," in tab.edit.detail.text()


def test_an_edit_to_a_registry_is_a_miss(project, open_state, show, settle):
    registry = project / "agent.toml"
    section = '[[section]]\nname = "rules"\ntext = "{}"\nbreakpoint = true\n'
    registry.write_text(section.format(LONG))
    tab = show(CostTab(open_state(registry)))
    registry.write_text(section.format(f"First. {LONG}"))
    tab.state.source.refresh()
    settle()
    assert "A running session misses once" in tab.edit.detail.text()


def test_an_unknown_model_gets_a_price_from_the_users_file(
    project, open_state, show, shown_text, settle
):
    (project / "call.json").write_text(json.dumps(request("a", model="<b>glm")))
    tab = show(CostTab(open_state(project / "call.json")))
    assert "No price is known for <b>glm" in shown_text(tab)
    assert "$" not in shown_text(tab)
    for prices, said in (
        ({"<b>glm": {"input": 1, "output": 2}}, "as a full hit"),
        (b"{", "not in use"),
    ):
        with own_prices(prices):
            tab.state.source.refresh()
            settle()
            assert said in shown_text(tab)


def test_with_no_size_there_is_nothing_to_price(project, open_state, show, shown_text):
    assert "Counting is off" in shown_text(show(CostTab(open_state(project, count_method="none"))))


def test_mixed_ttls_check_neither_choice_until_one_is_made(show, press):
    controls = show(Controls())
    mixed = Scenario(model=SONNET, tokens=9000, hour_tokens=5000)

    def checked():
        return [one.text() for one in controls.ttl.findChildren(QPushButton) if one.isChecked()]

    assert (controls.applied_to(mixed).hour_tokens, checked()) == (5000, [])
    press(controls, "5 min")
    assert (controls.applied_to(mixed).hour_tokens, checked()) == (0, ["5 min"])
