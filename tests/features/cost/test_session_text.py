from inspector.clients import client_by_id
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cost.session_text import session_headline
from inspector.providers.pricing import session_cost
from inspector.tokens.counter import TokenCounter
from tests.support.spending import start_session, start_subagent, talk


def test_the_headline_names_the_subagents_that_its_cost_includes(home, project, env):
    writer = talk(start_session(home, project, "one"), 3)
    talk(start_subagent(writer, project, "helper"), 2)
    client = client_by_id(None)
    (session,) = client.session_finder(str(project), env).sessions()
    timeline = client.open_transcript(session.transcript).read()
    report = CacheAnalyzer(TokenCounter("none")).update(timeline)
    title = session_headline(report, session_cost(session), subscription=False).title
    assert title.endswith(" for 3 turns and 1 subagent")
