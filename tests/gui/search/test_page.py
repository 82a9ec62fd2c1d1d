import json
from datetime import UTC, datetime

from PySide6.QtCore import Qt

from inspector.gui.search.match_list import MatchRow
from inspector.gui.search.page import SearchPage
from tests.support.proving import put
from tests.support.sessions import new_session

RULE = "Use pnpm, never `npm`."


def test_a_broken_rule_is_found_and_blocked(open_window, env, project, qtbot, settle):
    put(project, {"CLAUDE.md": RULE})
    writer, path = new_session(env, project, start=datetime.now(UTC))
    writer.instructions([(str(project / "CLAUDE.md"), "project", RULE)])
    writer.prompt("Add a date library.")
    writer.call("Bash", {"command": "npm install dayjs"}, "Added.")
    writer.reply()
    window = open_window(path)
    box = window.top_bar.search
    qtbot.keyClicks(box, "npm\r")
    settle()
    page = window.findChild(SearchPage)
    assert window.state.selection.view == "instructions"
    assert page.headline.text() == "The rule was sent, and Claude broke it once"
    rows = [(one.title, one.outcome) for one in page.matches.values if isinstance(one, MatchRow)]
    assert rows == [("CLAUDE.md:1", "Sent since turn 1"), ("Turn 1 · Bash", "Breaks CLAUDE.md:1")]
    assert page.block.entry.text() == "Bash(npm *)"

    page.block.entry.selectAll()
    qtbot.keyClicks(page.block.entry, "Bash(npm ci *)")
    assert not page.block.apply.isEnabled()
    qtbot.waitUntil(page.block.apply.isEnabled)
    assert "let through “npm install dayjs”" in page.block.outcome.text()
    page.block.apply.click()
    settle()
    settings = json.loads((project / ".claude" / "settings.json").read_text())
    assert settings["permissions"]["deny"] == ["Bash(npm ci *)"]

    qtbot.keyClick(box, Qt.Key.Key_Escape)
    settle()
    assert not page.isVisible()
    assert window.tab("instructions").isVisible()
