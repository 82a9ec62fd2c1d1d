"""Codex and Gemini CLI in the window."""

from inspector.gui.frame.sidebar import Sidebar
from tests.support.loading import write
from tests.support.other_clients import Chat, Rollout
from tests.support.window import start_session


def sidebar_lines(window):
    model = window.findChild(Sidebar).list.model()
    return [model.item(row).text() for row in range(model.rowCount())]


def test_a_user_of_claude_code_alone_sees_nothing_of_the_others(
    open_window, env, project, shown_text
):
    write(project, {"CLAUDE.md": "Be brief.\n"})
    start_session(env, project)
    window = open_window(project, "instructions")
    shown = " ".join((shown_text(window), *sidebar_lines(window)))
    assert "Search order" in shown
    assert not [word for word in ("Who reads what", "Codex", "Gemini") if word in shown]


def test_sessions_of_all_clients_are_listed_and_bring_their_own_rules(
    open_window, env, home, project, settle, shown_text
):
    write(project, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Use tabs.\n"})
    start_session(env, project)
    rollout = Rollout(home, project).agents("Use tabs.\n").prompt("By Codex").reply("Ok.", 5000)
    Chat(home, project).prompt("By Gemini").reply("Ok.", 9000)
    window = open_window(project, "instructions")
    titles = [line.split(",")[0] for line in sidebar_lines(window)]
    assert {"Session first", "By Codex", "By Gemini"} <= set(titles)
    assert titles.count("Next session") == 3

    window.state.source.open(str(rollout.path))
    settle()
    assert window.state.source.options.client == "codex"
    assert [one.title for one in window.state.listing.own_sessions] == ["By Codex"]
    assert "Skills and hooks are not checked for Codex." in shown_text(window)
    assert not window.findChild(Sidebar).ask.isEnabled()


def test_the_table_offers_to_share_and_leads_to_each_verdict(
    open_window, project, settle, shown_text, qtbot
):
    write(project, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Use tabs.\n"})
    window = open_window(project, "instructions")
    tab = window.tab("instructions")
    tab.lists.set_value("readers")
    tab.lists.changed.emit("readers")
    settle()
    shown, view = shown_text(window), tab.readers.build().view
    assert "Codex does not get everything in CLAUDE.md." in shown
    assert "Share one file…" in shown

    view.activated.emit(view.model().index(1, 2))
    settle()
    assert window.state.source.timeline.client == "codex"
    assert "It is Claude Code's instruction file, which Codex does not read." in shown_text(window)
