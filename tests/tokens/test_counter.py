import base64
import json
import struct

import pytest
from msgspec.structs import replace

from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.tokens import counter as counter_module
from inspector.tokens.counter import TokenCounter
from inspector.tokens.tokenizers import O200K, count_here, precise_available
from tests.support.shared import SHARED, needs_shared

needs_ctok = pytest.mark.skipif(not precise_available(), reason="ctok is not installed")
MARK = {"cache_control": {"type": "ephemeral"}}
TOOL = {"name": "find", "description": "Find text. " * 40, "input_schema": {"type": "object"}}
SAMPLES = [
    "Hello, world!",
    "def total(lines):\n    return sum(lines)\n",
    "请用中文回答。",
    "🫠 <|endoftext|>",
]


def request_of(content, **more):
    body = {"model": "claude-sonnet-4-5", "messages": [{"role": "user", "content": content}]}
    return MessagesBuilder(ClaudeCodeSegmenter()).request(body | more)


@pytest.mark.parametrize(
    ("vocabulary", "counts"),
    [
        (O200K, [4, 9, 5, 10]),
        pytest.param("3.0", [4, 12, 8, 12], marks=needs_ctok),
        pytest.param("4.8", [6, 15, 7, 12], marks=needs_ctok),
    ],
)
def test_known_counts(vocabulary, counts):
    assert count_here(vocabulary, SAMPLES) == counts


@needs_shared
@needs_ctok
def test_precise_totals_agree_with_the_api():
    rows = [json.loads(line) for line in (SHARED / "api/requests.jsonl").read_bytes().splitlines()]
    counter, close = TokenCounter("precise"), 0
    for row in rows:
        body = row["request"] | {"model": row["model"]}
        total = counter.measure(MessagesBuilder(ClaudeCodeSegmenter()).request(body)).total
        close += abs(total - row["input_tokens"]) <= max(10, 0.02 * row["input_tokens"])
    assert close / len(rows) >= 0.98


def test_a_breakpoint_has_its_prefix_and_says_when_that_is_too_short():
    system = [{"type": "text", "text": "Be kind.", **MARK}]
    long = [{"type": "text", "text": "word " * 2000, **MARK}]
    counted = TokenCounter("quick").measure(request_of(long, system=system))
    assert [(c.after, c.prefix_tokens, c.too_short) for c in counted.breakpoints] == [
        (0, counted.tokens[0], True),
        (1, counted.total, False),
    ]


@pytest.mark.parametrize(
    "block",
    [
        {"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "find"}]},
        {"type": "tool_addition", "tool": {"type": "tool_reference", "name": "find"}},
    ],
)
def test_a_deferred_tool_is_free_until_a_block_brings_it_in(block):
    counted = TokenCounter("quick").measure(
        request_of([block], tools=[TOOL | {"defer_loading": True}])
    )
    _preamble, tool, reference = counted.tokens
    assert tool == 0
    assert reference > 120


def test_an_image_is_estimated_from_its_size():
    png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 280, 57)
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png).decode()}
    content = [{"type": "text", "text": "Look."}, {"type": "image", "source": source}]
    counted = TokenCounter("quick").measure(request_of(content))
    assert (counted.tokens[1], counted.estimated) == (10 * 3, {1})


def test_an_estimate_tokenizes_nothing_and_a_count_is_kept_on_disk():
    asked = []

    def tokenizer(vocabulary, texts):
        asked.extend(texts)
        return [1000] * len(texts)

    request = request_of("a text that no other test counts")
    guess = TokenCounter("quick", tokenizer).estimate(request)
    assert (guess.settled, guess.estimated, asked) == (False, {0}, [])
    total = TokenCounter("quick", tokenizer).measure(request).total
    later = TokenCounter("quick", tokenizer).estimate(request)
    assert (later.settled, later.total, len(asked)) == (True, total, 1)


@needs_ctok
@pytest.mark.parametrize(("length", "counter"), [(250_000, "precise"), (250_001, "quick")])
def test_the_default_counter_goes_by_size(length, counter):
    assert TokenCounter().estimate(request_of("a" * length)).count_method == counter


def test_without_ctok_counts_are_quick_ones(monkeypatch):
    monkeypatch.setattr(counter_module, "precise_available", lambda: False)
    assert TokenCounter("precise").measure(request_of("Hello")).count_method == "quick"


@needs_ctok
def test_requests_on_either_side_of_the_size_limit_are_counted_alike(monkeypatch):
    monkeypatch.setattr(counter_module, "PRECISE_UP_TO", 100)
    short, long = request_of("A word. "), request_of("A word. " * 50)
    counter = TokenCounter()
    assert [counter.measure(one).count_method for one in (short, long)] == ["precise", "quick"]
    assert {one.count_method for one in counter.count_alike((short, long))} == {"quick"}
    in_background = TokenCounter(workers=2).count_alike((short, long))
    assert {one.count_method for one in in_background} == {"precise"}


def test_the_apis_counts_are_compared_only_with_each_other():
    known, other = request_of("Counted by the API."), request_of("Edited since.")

    def api(counted, _):
        return replace(counted, count_method="api") if counted.request is known else counted

    counter = TokenCounter("api", api=api)
    assert [one.count_method for one in counter.count_alike((known, known))] == ["api", "api"]
    assert "api" not in [one.count_method for one in counter.count_alike((known, other))]


def test_a_long_text_is_shared_out_with_progress_and_counted_once():
    text, asked, steps = "".join(f"Line {n} of many.\n" for n in range(12_000)), [], []

    def tokenizer(vocabulary, texts):
        asked.extend(texts)
        return count_here(vocabulary, texts)

    counter = TokenCounter("quick", tokenizer, workers=3)
    counts = counter.count([text], "claude-sonnet-4-5", lambda *step: steps.append(step))
    assert counts == [round(count_here(O200K, [text])[0] * 1.14)]
    assert steps == [(done, 5) for done in range(6)]
    counter.count([text, "New."], "claude-sonnet-4-5")
    assert sum(map(len, asked)) == len(text) + len("New.")
