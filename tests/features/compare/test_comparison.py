from decimal import Decimal

from inspector.tokens.counter import TokenCounter
from tests.support.comparisons import LONG, MARK, compared, dialogue, request, text, timeline


def cached(second="Two.", third="Hello.", **fields):
    system = [text(LONG, **MARK), text(second), text(LONG + ".", **MARK)]
    return request(system=system, messages=dialogue([text(third, **MARK)]), **fields)


def prefixes(body):
    return [
        cut.prefix_tokens
        for cut in TokenCounter("quick").measure(timeline(body).turn()).breakpoints
    ]


def test_what_is_kept_ends_at_the_last_breakpoint_before_the_difference():
    first, second, last = prefixes(cached())
    loss = compared(cached(), cached(second="Two, with more words.")).loss
    assert (loss.kept, loss.tokens) == (first, last - first)
    assert loss.usd == (last - first) * (Decimal("3.75") - Decimal("0.30")) / 10**6
    assert compared(cached(), cached(third="Goodbye.")).loss.kept == second


def test_another_model_keeps_nothing():
    loss = compared(cached(), cached(model="claude-sonnet-4-6")).loss
    assert (loss.kept, loss.tokens) == (0, prefixes(cached())[-1])


def test_the_same_request_loses_nothing():
    loss = compared(cached(), cached()).loss
    assert (loss.kept, loss.tokens, loss.usd) == (prefixes(cached())[-1], 0, 0)


def test_a_prefix_too_short_to_cache_cannot_be_lost():
    loss = compared(*(request(system=[text(words, **MARK)]) for words in "AB")).loss
    assert (loss.kept, loss.tokens) == (0, 0)


def test_an_unknown_model_gets_tokens_and_no_price():
    loss = compared(cached(model="mine"), cached("Other.", model="mine")).loss
    assert loss.tokens > 1000
    assert loss.usd is None
