"""What the API counts of each layer: which texts, and how many tokens around them.

The constants were fitted to the totals that the API billed for public recordings.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from msgspec.structs import replace

from inspector.model.blocks import THINKING, Json, as_object, block_text, formatted, inner_blocks
from inspector.model.layers import Layer
from inspector.model.model_info import ModelInfo, TokenCost, Vocabulary
from inspector.model.parts import Label, Span
from inspector.model.request import Request
from inspector.providers.anthropic import media

VOCABULARIES = {
    "3.0": Vocabulary("3", 1.14, 3.7),
    "4.7": Vocabulary("4", 1.54, 2.8),
    "4.8": Vocabulary("4", 1.54, 2.8),
}
# What ctok adds to every text, as the API does once to a request.
REQUEST_FRAME = {"3.0": 7, "4.7": 11, "4.8": 6}
_TOOL_PREAMBLE = Span(
    Label("Tool preamble", "framing", detail="added by the API", changes="never"), withheld=True
)


class _Frame(NamedTuple):
    role_change: int
    tool: int
    any_deferred_tool: int
    named_tool_choice: int
    call_and_result: int
    argument: int
    several_calls: int
    structured_output: int
    any_system: int = 1
    error_result: int = 8
    thinking_enabled: int = 29
    thinking_block: int = 8
    task_budget: int = 35
    opening_reply: int = 12  # The API puts a user turn before a first message of the assistant.
    citations: int = 675  # the middle of the 550 to 800 that were seen


_FRAMES = {
    "3.0": _Frame(3, 6, 5, 2, 41, 13, 26, 81),
    "4.7": _Frame(5, 7, 94, 4, 44, 17, 0, 120),
    "4.8": _Frame(2, 7, 94, 4, 26, 17, 0, 120),
}
# With `disable_parallel_tool_use`, the tool preambles of these sizes give way to shorter ones.
_SINGLE_CALL_PREAMBLES = {313: 289, 315: 272, 496: 289}


def added_layers(layers: Sequence[Layer]) -> list[Layer]:
    if not layers or layers[0].tier != "tools":
        return []
    return [replace(layers[0], span=_TOOL_PREAMBLE, part=-1, block={}, text=None)]


def layer_cost(layer: Layer, request: Request, model: ModelInfo) -> TokenCost:
    """What a layer's content costs wherever it stands."""
    block, frame = layer.block, _FRAMES[model.vocabulary]
    if layer.text is None:
        return TokenCost(guessed=layer.part >= 0)
    if layer.tier == "tools":
        # The API defines its own tools, such as web search, with text that we cannot see.
        return TokenCost((_tool_text(block),), frame.tool, guessed="input_schema" not in block)
    if block.get("type") == "tool_result" and not _is_plain(block):
        whole = layer.span.start == 0 and layer.span.end is None
        costs = [_block_cost(inner, request, model) for inner in inner_blocks(block)]
        texts = tuple(text for cost in costs for text in cost.texts) if whole else (layer.text,)
        if layer.span.start:
            return TokenCost(texts)
        return TokenCost(texts, sum(c.fixed for c in costs), any(c.guessed for c in costs))
    if block.get("type") in ("text", "tool_result"):
        return TokenCost((layer.text,))
    return _block_cost(block, request, model)


def _is_plain(result: Json) -> bool:
    return [block.get("type") for block in inner_blocks(result)] in ([], ["text"])


def _block_cost(block: Json, request: Request, model: ModelInfo) -> TokenCost:
    frame = _FRAMES[model.vocabulary]
    source = block.get("source") or {}
    match block.get("type"):
        case "text":
            return TokenCost((block_text(block),))
        case "thinking" if block.get("thinking"):
            return TokenCost((block_text(block),), frame.thinking_block)
        case "thinking" | "redacted_thinking":
            hidden = media.hidden_thinking_tokens(str(block.get("signature") or block.get("data")))
            return TokenCost((), frame.thinking_block + hidden, guessed=True)
        case "tool_use":
            given = block.get("input")
            arguments = given if isinstance(given, dict) else {}
            texts = (str(block.get("name")), *arguments, *map(_value_text, arguments.values()))
            return TokenCost(texts, frame.call_and_result + frame.argument * len(arguments))
        case "tool_reference":
            return TokenCost(_definitions(block.get("tool_name"), request), frame.tool)
        case "tool_addition":
            # No recording shows its size, so it is taken to be that of a reference.
            tool = as_object(block.get("tool"))
            inline = [_tool_text(as_object(tool["definition"]))] if "definition" in tool else []
            return TokenCost((*inline, *_definitions(tool.get("name"), request)), frame.tool, True)
        case "compaction":
            return TokenCost((_value_text(block.get("content") or ""),), guessed=True)
        case "image":
            return TokenCost((), media.image_tokens(source, model), guessed=True)
        case "document" if source.get("type") not in ("text", "content"):
            return TokenCost((), media.pdf_tokens(source), guessed=True)
    return TokenCost((block_text(block),), guessed=True)


def _definitions(name: object, request: Request) -> tuple[str, ...]:
    tools = (part.body() for part in request.tools)
    return tuple(_tool_text(tool) for tool in tools if name and tool.get("name") == name)


def _tool_text(tool: Json) -> str:
    shown = {
        "description": tool.get("description"),
        "name": tool.get("name"),
        "parameters": tool.get("input_schema"),
    }
    return json.dumps({k: v for k, v in shown.items() if v is not None}, ensure_ascii=False)


def _value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def request_overhead(request: Request, model: ModelInfo) -> TokenCost:
    """What the request as a whole costs. It is booked to the first layer."""
    frame, params = _FRAMES[model.vocabulary], request.params
    texts, fixed = [], REQUEST_FRAME[model.vocabulary]
    if request.tools:
        choice = as_object(params.get("tool_choice"))
        forced = model.tool_preamble.forced if choice.get("type") in ("any", "tool") else None
        preamble = forced or model.tool_preamble.auto
        if choice.get("disable_parallel_tool_use"):
            preamble = _SINGLE_CALL_PREAMBLES.get(preamble, preamble)
        fixed += preamble
        if choice.get("type") == "tool":
            texts.append(str(choice.get("name")))
            fixed += frame.named_tool_choice
        if any(part.body().get("defer_loading") for part in request.tools):
            fixed += frame.any_deferred_tool
    if as_object(params.get("thinking")).get("type") == "enabled":
        fixed += frame.thinking_enabled
    config = as_object(params.get("output_config"))
    fixed += frame.task_budget * bool(config.get("task_budget"))
    if output := as_object(config.get("format") or params.get("output_format")):
        texts.append(formatted(output.get("schema")))
        fixed += frame.structured_output
    return TokenCost(tuple(texts), fixed)


def position_costs(layers: Sequence[Layer], request: Request, model: ModelInfo) -> list[int | None]:
    """What each layer costs for standing where it does; None for one that is not billed."""
    frame = _FRAMES[model.vocabulary]
    calls: Counter[int] = Counter()
    is_dropped = dropped_layers(layers, request, model)
    costs: list[int | None] = []
    role, has_system, has_citations = None, False, False
    for layer in layers:
        kind, extra = layer.block.get("type"), 0
        if layer.deferred or is_dropped(layer):
            costs.append(None)
            continue
        if layer.tier == "system" and not has_system:
            has_system, extra = True, frame.any_system
        if layer.tier == "messages":
            extra += frame.role_change * (role not in (None, layer.role))
            if role is None and layer.role == "assistant":
                extra += frame.opening_reply
            if not has_citations and cites(layer.block):
                has_citations, extra = True, extra + frame.citations
            role = layer.role
            calls[layer.part] += kind == "tool_use"
            extra += frame.several_calls * (kind == "tool_use" and calls[layer.part] == 2)
            extra += frame.error_result * bool(layer.block.get("is_error") and not layer.span.start)
        costs.append(extra)
    return costs


def keeps_thinking(request: Request, model: ModelInfo) -> bool:
    """Whether thinking from before the last prompt stays in the request."""
    edits = as_object(request.params.get("context_management")).get("edits")
    return model.keeps_thinking or any(
        str(as_object(edit).get("type")).startswith("clear_thinking") and edit.get("keep") == "all"
        for edit in (edits if isinstance(edits, list) else ())
    )


def cites(block: Json) -> bool:
    """Whether a block, or one inside it, switches citations on."""
    blocks = (block, *inner_blocks(block))
    return any(as_object(each.get("citations")).get("enabled") for each in blocks)


def dropped_layers(
    layers: Sequence[Layer], request: Request, model: ModelInfo
) -> Callable[[Layer], bool]:
    """A test for what the API removes: old thinking, and the messages before a compaction."""
    thinking_from = _first_kept_thinking(layers, request, model)
    # A compaction that failed has null for its content, and removes nothing.
    summaries = (
        layer.place
        for layer in layers
        if layer.block.get("type") == "compaction" and layer.block.get("content", "") is not None
    )
    start = max(summaries, default=(2, 0, 0))
    return lambda layer: (
        layer.tier == "messages"
        and (
            layer.place < start
            or (layer.block.get("type") in THINKING and layer.part < thinking_from)
        )
    )


def _first_kept_thinking(layers: Sequence[Layer], request: Request, model: ModelInfo) -> int:
    """The index of the message before which the API removes thinking blocks."""
    if keeps_thinking(request, model):
        return 0
    results = {layer.part for layer in layers if layer.block.get("type") == "tool_result"}
    return max(
        (la.part for la in layers if la.role == "user" and la.part not in results), default=0
    )


def has_tokenizer() -> bool:
    return find_spec("ctok") is not None


def tokenizer(vocabulary: str) -> Callable[[str], int]:
    import ctok

    return lambda text: int(ctok.token_count(text, vocabulary)) - REQUEST_FRAME[vocabulary]
