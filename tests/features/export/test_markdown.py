import json

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inspector.features.export import markdown
from inspector.features.export.markdown_sandwich import sandwich_markdown
from inspector.features.layers.turn_view import turn_view
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from inspector.util.formatting import one_line
from tests.support.exports import varied_session

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~&#!-+=.1a \n", "<img src=x>", "&amp;", "@me", "http://x", "```", "---"]
tricky = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def shown(source):
    """The text of each paragraph, heading or cell, which must hold nothing but text and code."""
    inlines = [token.children for token in PARSER.parse(source) if token.type == "inline"]
    assert {token.type for line in inlines for token in line} <= {"text", "code_inline"}
    return ["".join(token.content for token in line) for line in inlines]


@given(tricky.filter(str.strip))
@example("@me\\|a")
@example("1. one")
def test_text_stays_text_wherever_it_stands(words):
    escaped, line = markdown.text(words), one_line(words)
    assert shown(escaped) == shown(f"### {escaped}") == [line]
    assert shown(markdown.table(["A", "B"], [[escaped, "b"]])) == ["A", "B", line, "b"]


def test_what_a_forge_would_link_is_code():
    assert markdown.text("ask @me on #12") == "ask `@me` on `#12`"


@given(tricky)
def test_nothing_closes_a_block(lines):
    [fence] = PARSER.parse(markdown.block(lines))
    assert fence.content == lines.removesuffix("\n") + "\n"


def _count_request(path, env):
    timeline = OpenSource(str(path), env).read()
    counted = turn_view(timeline, None, TokenCounter("quick"))
    return sandwich_markdown(timeline, counted, env.home), counted.counted


def test_the_sandwich_has_its_figures_and_breakpoints_but_no_text(env, tmp_path):
    source, counted = _count_request(varied_session(env, tmp_path)[1], env)
    assert f"**{counted.total:,} tokens**" in source
    assert source.index("Identity") < source.index("Cache breakpoint 1") < source.index("Harness")
    assert "Be brief" not in source


def test_a_long_conversation_is_summed_and_adds_up(env, tmp_path):
    messages = [{"role": role, "content": "hi"} for role in ("user", "assistant") * 100]
    body = {"model": "m", "system": "<script>x</script> | y", "messages": messages}
    (path := tmp_path / "body.json").write_text(json.dumps(body))
    source, counted = _count_request(path, env)
    cells = [token.content for token in PARSER.parse(source) if token.type == "inline"]
    assert "Assistant message (100 layers)" in cells
    assert sum(int(cell) for cell in cells if cell.isdigit()) == counted.total
    assert "<script>" not in PARSER.render(source)
