"""The first request of a Gemini CLI session that has not begun."""

from collections.abc import Sequence

from inspector.clients.common import layers
from inspector.clients.common.next_session import FirstRequest
from inspector.clients.gemini import context_text
from inspector.model.layers import CONVERSATION
from inspector.model.load_result import LoadResult, Scope
from inspector.model.parts import Label, MemoryPart, Span
from inspector.providers.google import VOCABULARY

SYSTEM = "System instruction"
# Measured in a terminal, with no skills or MCP servers of the user's.
_TOOLS_TOKENS, _SYSTEM_TOKENS, _CONTEXT_TOKENS = 3700, 6600, 300
_FRAMING = Label("Instructions heading", "framing", changes="session")


def first_prompt(result: LoadResult) -> FirstRequest:
    def loaded(*scopes: Scope) -> str:
        by_scope = ((scope, [f for f in result.start if f.scope == scope]) for scope in scopes)
        sections = "".join(context_text.section(scope, files) for scope, files in by_scope)
        return sections and f"<loaded_context>\n{sections}</loaded_context>"

    system = [layers.typical_part("system", SYSTEM, _SYSTEM_TOKENS, VOCABULARY)]
    if text := loaded("user", "memory"):
        system.append(MemoryPart(layers.text_block(text), _spans(text)))
    context = context_text.SESSION_CONTEXT.name
    messages = [layers.typical_part("messages", context, _CONTEXT_TOKENS, VOCABULARY)]
    if text := loaded("extension", "project"):
        messages.append(layers.user_message(text, _spans(text)))
    if text := context_text.framed(result.after_reads):
        messages.append(layers.user_message(text, _spans(text, CONVERSATION)))
    tools = layers.typical_part("tools", layers.BUILT_IN_TOOLS, _TOOLS_TOKENS, VOCABULARY)
    return FirstRequest([tools], system, messages)


def _spans(text: str, group: str | None = None) -> Sequence[Span]:
    return list(layers.tiled(context_text.context_cuts(text, _FRAMING, group=group)))
