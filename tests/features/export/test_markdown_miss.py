from markdown_it import MarkdownIt

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.compare.comparison import Side
from inspector.features.compare.sides import compare
from inspector.features.export.markdown_miss import miss_markdown
from inspector.tokens.counter import TokenCounter
from tests.support.comparisons import compared, request, tool, write_session


def test_a_miss_has_its_cause_usage_layers_and_lines(tmp_path):
    timeline = TranscriptSource(str(write_session(tmp_path / "session.jsonl"))).read()
    report = CacheAnalyzer(counter := TokenCounter("quick")).update(timeline).turns[2]
    written = miss_markdown(compare(Side(timeline, 2), Side(timeline, 3), counter, report), "/home")
    assert written.startswith("### Cache miss")
    assert f"| Recorded | {report.usage.read:,} | {report.usage.write:,} |" in written
    assert "| changed | Harness |" in written
    assert "-Speak like a parrot.\n+Speak like a pilot." in written
    assert "Question 3" not in written


def test_the_prompt_stays_text():
    name = "<img src=x> [a](b) | c"
    pair = (request(tools=[tool(name, words)]) for words in ("One", "<script> ``` ![i](j)"))
    page = MarkdownIt("commonmark").enable("table").render(miss_markdown(compared(*pair), "/home"))
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<img", "<script", "<a "))
