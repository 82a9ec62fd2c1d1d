"""Small requests, and comparisons of them."""

from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.features.compare.comparison import Side
from inspector.features.compare.sides import compare
from inspector.model.timeline import REQUEST_LOG, Timeline
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.tokens.counter import TokenCounter

MARK = {"cache_control": {"type": "ephemeral"}}
LONG = "Keep the harbour's berths in order. " * 200  # over every model's cache minimum


def tool(name, description="Does a thing.", **more):
    schema = {"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "number"}}}
    return {"name": name, "description": description, "input_schema": schema, **more}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def dialogue(*contents):
    return [{"role": ("user", "assistant")[n % 2], "content": c} for n, c in enumerate(contents)]


def request(**fields):
    return {"model": "claude-sonnet-4-5", "messages": dialogue("Hello."), **fields}


def timeline(*bodies):
    builder = MessagesBuilder(ClaudeCodeSegmenter())
    requests = tuple(map(builder.request, bodies))
    return Timeline(kind=REQUEST_LOG, path="/requests.jsonl", title="Requests", requests=requests)


def compared(before, after, count_method="quick"):
    both = timeline(before, after)
    return compare(Side(both, 1), Side(both, 2), TokenCounter(count_method))


def statuses(shown):
    return [(c.layer.name, c.status) for c in shown.changes if c.status != "same"]


def write_session(path, cwd="/app", turns=6):
    """Turn 3 changes the system prompt, and turn 5 comes after the cache has expired."""
    with path.open("wb") as file:
        writer = TranscriptWriter(file.write, str(cwd), tools=[tool("Read", LONG * 2)])
        filler = "".join(f"Rule {n}.\n" for n in range(20))
        for turn in range(1, turns + 1):
            manner = "parrot" if turn < 3 else "pilot"
            writer.system[1] = f"# Harness\n{filler}Speak like a {manner}.\n{LONG}"
            writer.wait(900 if turn == 5 else 5)
            writer.prompt(f"Question {turn}?")
            writer.reply(f"Answer {turn}.")
    return path
