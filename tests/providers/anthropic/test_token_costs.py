"""The rules for what the API counts beside plain text."""

import base64
import struct
import zlib

import pytest

from inspector.providers.anthropic import media
from inspector.providers.catalogue import find_model
from inspector.tokens.counter import TokenCounter
from tests.support.caching import LONG, SONNET, TOOL, causes, request, text, timeline_of, turns_of


def total(body):
    return TokenCounter("quick").measure(timeline_of(body).requests[0]).total


def source(data):
    return {"type": "base64", "data": base64.b64encode(data).decode()}


def test_messages_before_a_compaction_block_are_not_counted():
    def after(earlier, summary):
        return total(request(earlier, [{"type": "compaction", "content": summary}], "Go on."))

    assert after(LONG, "Crates.") == after("Hello.", "Crates.")
    assert after(LONG, None) > after("Hello.", None) + 1000


@pytest.mark.parametrize(
    ("model", "size", "tokens"),
    [
        ("claude-opus-5", (1280, 8000), 1380),
        ("claude-opus-5", (8000, 1280), 1380),
        ("claude-opus-5", (3840, 2160), 4784),
        ("claude-opus-5", (1000, 1000), 1296),
        (SONNET, (1920, 1080), 1560),
        (SONNET, (100_000, 1), 56),
        (SONNET, (0, 0), 1568),
    ],
)
def test_an_image_is_shrunk_until_its_long_edge_and_its_area_fit(model, size, tokens):
    png = b"\x89PNG".ljust(16) + struct.pack(">II", *size)
    assert media.image_tokens(source(png), find_model(model)) == tokens


def test_the_pages_of_a_compressed_pdf_are_counted():
    pages = b"<</Type/Pages/Count 7>>" + b"<</Type/Page/Parent 1 0 R>>" * 7
    head = b"%PDF-1.5\n2 0 obj<</Type/ObjStm/Filter/FlateDecode>>stream\r\n"
    one_page = media.pdf_tokens(source(head + b"damaged"))
    assert media.pdf_tokens(source(head + zlib.compress(pages) + b"\nendstream")) == 7 * one_page
    assert media.pdf_tokens(source(pages)) == 7 * one_page


def test_citations_add_their_instructions_once():
    def with_documents(cited):
        document = {"type": "document", "source": {"type": "text", "data": "Tides."}}
        return total(request([document | {"citations": {"enabled": cited}}] * 2 + [text("When?")]))

    assert 550 <= with_documents(True) - with_documents(False) <= 800


@pytest.mark.parametrize(
    ("model", "choice", "shorter"),
    [("claude-haiku-4-5", "auto", 207), ("claude-sonnet-4", "any", 43), (SONNET, "any", 0)],
)
def test_one_call_at_a_time_shortens_some_tool_preambles(model, choice, shorter):
    sizes = [
        total(request("a", model=model, tools=[TOOL], tool_choice={"type": choice, **single}))
        for single in ({}, {"disable_parallel_tool_use": True})
    ]
    assert sizes[0] - sizes[1] == shorter


@pytest.mark.parametrize(
    ("model", "stated", "cause"),
    [
        ("claude-opus-5", {"output_config": {"effort": "high"}}, None),
        ("claude-opus-5", {"thinking": {"type": "adaptive"}}, None),
        ("claude-opus-5", {"thinking": {"type": "disabled"}}, "settings"),
        ("claude-opus-5-5", {"output_config": {"effort": "medium"}}, None),
        ("claude-opus-5-5", {"output_config": {"effort": "high"}}, "settings"),
        (SONNET, {"thinking": {"type": "disabled"}}, None),
        (SONNET, {"tool_choice": {"type": "auto", "disable_parallel_tool_use": False}}, None),
    ],
)
def test_stating_a_default_keeps_the_cache(model, stated, cause):
    turns = turns_of(request("a", model=model), request("a", model=model, **stated))
    assert causes(turns) == [None, cause]
