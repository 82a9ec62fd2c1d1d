from datetime import UTC, datetime, timedelta

from inspector.clients.claude_code.sessions import ClaudeCodeSessions
from inspector.gui.frame import sidebar_items
from inspector.gui.frame.sidebar_items import SidebarItems
from inspector.providers import pricing
from inspector.sources.open_source import OpenSource
from tests.support.sessions import chat, new_session


def test_sessions_are_grouped_by_day_filtered_and_marked_while_they_run(env, project):
    now = datetime.now(UTC)
    starts = {
        "current": now - timedelta(minutes=1),
        "ancient": datetime(2020, 3, 4, 12).astimezone(UTC),
    }
    for name, start in starts.items():
        writer, _ = new_session(env, project, name, start=start)
        writer.title(f"The {name} one")
        writer.prompt("Hello")
        writer.reply()
    timeline, finder = OpenSource(str(project), env).read(), ClaudeCodeSessions(str(project), env)

    def listed(wanted):
        found = SidebarItems().entries(timeline, str(project), finder.sessions(), None, wanted)
        return found[-4:] if not wanted else found[-2:]

    _, current, day, ancient = listed("")
    assert (current.running, ancient.running) == (True, False)
    assert current.detail.startswith("recent ·")
    assert (day.title, day.figure) == ("Wed 4 Mar 2020", "")
    assert listed("ONE anci") == [day, ancient]
    assert listed("neither")[-1].title == "No session matches"


def test_only_the_session_that_grew_is_priced_again(env, project, monkeypatch):
    (quiet, _), (running, _) = (new_session(env, project, name) for name in ("quiet", "running"))
    chat(quiet, 2)
    chat(running, 3)
    timeline, finder = OpenSource(str(project), env).read(), ClaudeCodeSessions(str(project), env)
    neighbours, priced, price = SidebarItems(), [], pricing.session_cost

    def newest():
        return neighbours.entries(timeline, str(project), finder.sessions(), None)[3]

    before = newest()
    monkeypatch.setattr(
        sidebar_items, "session_cost", lambda one: priced.append(one.id) or price(one)
    )
    chat(running, 30)
    after = newest()
    assert priced == ["running"]
    assert (before.detail[-7:], after.detail[-8:]) == ("3 turns", "33 turns")
    assert after.figure != before.figure
