"""The first request of a Codex session that has not begun."""

from inspector.clients.codex import labels, names
from inspector.clients.codex.agents_text import Candidates, agents_cuts, agents_text
from inspector.clients.common import layers
from inspector.clients.common.next_session import FirstRequest
from inspector.model.load_result import LoadResult, SentFile
from inspector.model.parts import Label, MemoryPart, Span
from inspector.providers.openai import VOCABULARY

# Measured on the default model, with no skills or MCP servers of the user's.
_TOOLS_TOKENS, _BASE_TOKENS, _CONTEXT_TOKENS = 5900, 3500, 1000


def base_label(file: SentFile) -> Label:
    """The label of a prompt that takes the place of Codex's own."""
    return Label(
        labels.BASE.name, "instructions", file=file.path, changes="project", file_kind="user"
    )


def first_prompt(result: LoadResult) -> FirstRequest:
    system = layers.typical_part("system", labels.BASE.name, _BASE_TOKENS, VOCABULARY)
    messages = [layers.typical_part("messages", labels.CONTEXT.name, _CONTEXT_TOKENS, VOCABULARY)]
    for file in result.start:
        block = layers.text_block(file.text)
        if names.is_base_prompt(file):
            system = MemoryPart(block, [Span(base_label(file), content=file.text)])
        elif file.path == names.DEVELOPER_TEXT:
            spans = [Span(labels.DEVELOPER, content=file.text)]
            messages.insert(0, MemoryPart({"role": "developer", "content": [block]}, spans))
    user = [f for f in result.start if f.scope == "user" and f.path.endswith(names.OWN_NAMES)]
    project = [file for file in result.start if file.scope == "project"]
    if user or project:
        text = agents_text(user, project, result.cwd)
        cuts = agents_cuts(text, Candidates(user, [[file] for file in project]))
        messages.append(layers.user_message(text, layers.tiled(cuts)))
    tools = layers.typical_part("tools", layers.BUILT_IN_TOOLS, _TOOLS_TOKENS, VOCABULARY)
    return FirstRequest([tools], [system], messages)
