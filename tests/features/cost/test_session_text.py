from inspector.clients import client_by_id
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cost.session_text import (
    session_headline,
    session_summary,
    sessions_summary,
    spender_figures,
    spent,
)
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


def test_a_sum_that_leaves_out_an_unpriced_model_is_marked(home, project, env):
    writer = talk(start_session(home, project, "one"), 2)
    writer.model = "a-gateway-model"
    talk(writer, 1)
    client = client_by_id(None)
    (session,) = client.session_finder(str(project), env).sessions()
    timeline = client.open_transcript(session.transcript).read()
    report = CacheAnalyzer(TokenCounter("none")).update(timeline)
    total = session_cost(session).total
    marked = spent(total)
    assert (marked[0], marked[-1]) == ("$", "+")
    assert marked in session_summary(report, subscription=False)
    assert marked in sessions_summary([session], total)
    assert spender_figures(total)[-1] == marked
