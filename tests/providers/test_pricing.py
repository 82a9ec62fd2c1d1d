from decimal import Decimal

import pytest

from inspector.model.sessions import RecordedSession, Reply
from inspector.model.usage import Usage
from inspector.providers.pricing import rates, session_cost, sessions_cost

SONNET = "claude-sonnet-4-5"


@pytest.mark.parametrize(
    ("model", "usage", "ttl", "dollars"),
    [
        (SONNET, Usage(read=15_000), None, "0.0045"),
        (SONNET, Usage(uncached=15_000), None, "0.045"),
        (SONNET, Usage(read=34_000), None, "0.0102"),
        (SONNET, Usage(uncached=34_000), None, "0.102"),
        (SONNET, Usage(write=1000), "1h", "0.006"),
        (SONNET, Usage(write=1000, write_1h=400, output=10), "1h", "0.0048"),
        (SONNET, Usage(uncached=1000, service_tier="batch", inference_geo="us"), None, "0.00165"),
        ("claude-opus-5-5", Usage(uncached=1000, speed="fast"), None, "0.008"),
        ("claude-haiku-5-5", Usage(uncached=100_000), None, "0.01"),
        ("claude-haiku-5-5", Usage(uncached=100_002), None, "0.050001"),
    ],
)
def test_prices_are_exact(model, usage, ttl, dollars):
    assert rates(model, usage.total, usage).of(usage, ttl) == Decimal(dollars)


def conversation(*replies, subagents=()):
    paid = tuple(Reply(name, model, Usage(uncached=1000)) for name, model in replies)
    return RecordedSession(
        id="s",
        transcript="s",
        title="s",
        cwd=None,
        started=None,
        updated=None,
        replies=paid,
        subagents=subagents,
    )


def test_a_reply_that_a_fork_repeats_counts_once():
    fork = conversation(("a", SONNET), ("b", SONNET))
    cost = session_cost(conversation(("a", SONNET), subagents=(fork,)))
    assert (cost.own.requests, cost.subagents[0][1].requests) == (1, 1)
    assert cost.total.usd == Decimal("0.006")
    assert sessions_cost([conversation(("a", SONNET)), fork]).usd == Decimal("0.006")


def test_a_model_with_no_price_adds_tokens_only():
    total = session_cost(conversation(("a", SONNET), ("b", "other"))).total
    assert (total.tokens, total.usd, total.unpriced) == (2000, Decimal("0.003"), {"other"})
    assert session_cost(conversation(("b", "other"))).total.usd is None
