from inspector.features.sessions.project_sessions import SessionList
from inspector.gui.frame.sidebar_items import Neighbours
from inspector.model.timeline import no_progress
from inspector.providers import pricing
from inspector.sources.open_source import Workspace
from tests.support.sessions import chat, new_session


def test_only_the_session_that_grew_is_priced_again(host, project, monkeypatch):
    (quiet, _), (running, _) = (new_session(host, project, name) for name in ("quiet", "running"))
    chat(quiet, 2)
    chat(running, 3)
    timeline, finder = Workspace(str(project), host).read(), SessionList(str(project), host)
    neighbours, priced, price = Neighbours(), [], pricing.session_cost

    def newest():
        return neighbours.entries(timeline, str(project), finder.read(no_progress)[0], None)[2]

    before = newest()
    monkeypatch.setattr(pricing, "session_cost", lambda one: priced.append(one.id) or price(one))
    chat(running, 30)
    after = newest()
    assert priced == ["running"]
    assert (before.detail[-7:], after.detail[-8:]) == ("3 turns", "33 turns")
    assert after.figure != before.figure
