"""Where a text sits in a request, and what else there resembles it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from inspector.model.layers import CONVERSATION, CountedRequest, Layer
from inspector.model.parts import FILE_KINDS
from inspector.model.verdicts import Placement, PromptRole, SimilarPassage
from inspector.util.text.similarity import Similarity

_MOST_SIMILAR = 3
_LEAST_SIMILARITY = 0.4
_LEAST_IN_LONG_TEXT = 0.6  # chance likenesses abound in the conversation and in the lists
_LISTS = ("skills", "agents")
_MODELS_OWN = ("thinking", "tool-call")
# Two words, or a script that may have no spaces.
_PHRASE = re.compile(r"[^\W\d]{2}\S{0,9}\s+\W{0,9}\w|(?![\0-\u024f])\w")


def role_of(layer: Layer) -> PromptRole:
    if layer.label.kind in FILE_KINDS:
        return "instruction file"
    if layer.tier == "messages":
        return "conversation"
    return "system prompt" if layer.tier == "system" else "tool definition"


def place(
    counted: CountedRequest, index: int, within: tuple[int, int] | None = None, sentence: str = ""
) -> Placement:
    """The placement of a whole layer, or of a range of it, whose tokens are then taken pro rata."""
    layer, tokens = counted.layers[index], counted.tokens
    own = before = after = instructions = None
    if tokens is not None:
        length = len(layer.text or "") or 1
        start, end = (round(tokens[index] * at / length) for at in within or (0, length))
        own = max(end - start, 1)
        before, after = sum(tokens[:index]) + start, sum(tokens[index:]) - end
        sized = zip(counted.layers, tokens, strict=True)
        instructions = sum(size for one, size in sized if one.label.kind in FILE_KINDS)
    ranked = sorted(
        _similar_passages(counted, index, sentence),
        key=lambda pair: (not pair[1].is_phrase, -pair[0]),
    )
    distinct = {found.text: found for _, found in reversed(ranked)}
    best = [found for _, found in ranked if distinct[found.text] is found]
    return Placement(
        layer=layer.name,
        kind=layer.label.kind,
        role=role_of(layer),
        position=index + 1,
        layers=len(counted.layers),
        tokens=own,
        tokens_before=before,
        tokens_after=after,
        instruction_tokens=instructions,
        similar_passages=tuple(best[:_MOST_SIMILAR]),
    )


def place_file(counted: CountedRequest, last: int) -> Placement:
    """The placement of the copy of a file that ends in layer `last`.

    Imports may split a file into several layers. They count as coming after it.
    """
    pieces = [n for n in range(last) if counted.layers[last].continues(counted.layers[n])]
    pieces.append(last)
    placement, tokens = place(counted, pieces[0]), counted.tokens
    if tokens is None or len(pieces) == 1:
        return placement
    own = sum(tokens[n] for n in pieces)
    return replace(placement, tokens=own, tokens_after=sum(tokens[pieces[0] :]) - own)


def _similar_passages(
    counted: CountedRequest, own: int, sentence: str
) -> Iterator[tuple[float, SimilarPassage]]:
    similarity, holder = Similarity(sentence), counted.layers[own]
    for index, layer in enumerate(counted.layers if sentence else ()):
        if index == own or layer.label.kind in _MODELS_OWN or layer.role == "assistant":
            continue
        if layer.file and (layer.file, layer.span.content) == (holder.file, holder.span.content):
            continue  # An import splits a file into layers, and each has the whole file's content.
        text = layer.span.content or layer.text or ""
        chatter = layer.group == CONVERSATION and layer.label.kind not in FILE_KINDS
        least = _LEAST_IN_LONG_TEXT if chatter or layer.label.kind in _LISTS else _LEAST_SIMILARITY
        if found := similarity.best_in(text, least):
            passage = text[found.start : found.end]
            yield (
                found.score,
                SimilarPassage(
                    text=passage,
                    file=layer.file,
                    layer=layer.name,
                    later=index > own,
                    is_phrase=bool(_PHRASE.search(passage)),
                ),
            )
