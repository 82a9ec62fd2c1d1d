"""Requests for the cache simulator, and its report on them."""

from datetime import UTC, datetime, timedelta

from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.model.timeline import REQUEST_LOG, Timeline
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.tokens.counter import TokenCounter

SONNET = "claude-sonnet-4-5"
LONG = "Count the crates. " * 400
START = datetime(2026, 12, 1, 9, tzinfo=UTC)
TOOL = {"name": "count", "input_schema": {"type": "object"}}


def text(words, ttl=None):
    mark = {"cache_control": {"type": "ephemeral", "ttl": ttl}} if ttl else {}
    return {"type": "text", "text": words, **mark}


def request(*said, ttl="5m", rules=LONG, **fields):
    """Messages alternate from the user's. The system prompt and the last block are marked."""
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": [text(m)] if isinstance(m, str) else m}
        for n, m in enumerate(said)
    ]
    if ttl:
        *blocks, last = messages[-1]["content"]
        mark = {"cache_control": {"type": "ephemeral", "ttl": ttl}}
        messages[-1]["content"] = [*blocks, last | mark]
    body = {"model": SONNET, "tools": [TOOL], "system": [text(rules, ttl)], "messages": messages}
    return body | fields


def timeline_of(*steps):
    """Each is a request, or (request, minute) or (request, minute, usage)."""
    builder, requests = MessagesBuilder(ClaudeCodeSegmenter()), []
    for step in steps:
        body, minute, usage = (*step, None)[:3] if isinstance(step, tuple) else (step, None, None)
        time = None if minute is None else START + timedelta(minutes=minute)
        requests.append(builder.request(body, usage, time))
    return Timeline(kind=REQUEST_LOG, path="calls.jsonl", title="calls", requests=tuple(requests))


def turns_of(*steps, count_method="quick"):
    return CacheAnalyzer(TokenCounter(count_method)).update(timeline_of(*steps)).turns


def causes(turns):
    return [turn.miss and turn.miss.cause for turn in turns]
