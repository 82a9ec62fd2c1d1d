from inspector.clients.claude_code.sessions import ClaudeCodeSessions
from inspector.gui.frame import sidebar_items
from inspector.gui.frame.sidebar_items import SidebarItems
from inspector.providers import pricing
from inspector.sources.open_source import OpenSource
from tests.support.sessions import chat, new_session


def test_only_the_session_that_grew_is_priced_again(env, project, monkeypatch):
    (quiet, _), (running, _) = (new_session(env, project, name) for name in ("quiet", "running"))
    chat(quiet, 2)
    chat(running, 3)
    timeline, finder = OpenSource(str(project), env).read(), ClaudeCodeSessions(str(project), env)
    neighbours, priced, price = SidebarItems(), [], pricing.session_cost

    def newest():
        return neighbours.entries(timeline, str(project), finder.sessions(), None)[2]

    before = newest()
    monkeypatch.setattr(
        sidebar_items, "session_cost", lambda one: priced.append(one.id) or price(one)
    )
    chat(running, 30)
    after = newest()
    assert priced == ["running"]
    assert (before.detail[-7:], after.detail[-8:]) == ("3 turns", "33 turns")
    assert after.figure != before.figure
