"""Where the client's request is not what the loader predicted."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from inspector.clients.claude_code import framing
from inspector.model.blocks import block_text
from inspector.model.dry_run import Disagreement
from inspector.model.layers import Layer, layers_of
from inspector.model.load_result import SentFile
from inspector.model.request import Request


def file_disagreements(predicted: Sequence[SentFile], request: Request) -> Iterator[Disagreement]:
    layers = layers_of(request)
    sent = {layer.file: layer for layer in layers if layer.file and layer.span.content is not None}
    # A client that frames files in a new way leaves their text in layers of other kinds.
    rest = "".join(layer.text or "" for layer in layers if layer.span.content is None)
    for file in predicted:
        if file.path in sent:
            yield from _text_disagreement(file, sent[file.path])
        elif file.text not in rest and framing.quoted(file.text) not in rest:
            yield Disagreement(kind="not-sent", file=file.path)
    expected = [file.path for file in predicted]
    for path in sent:
        quoted_header = any(f"Contents of {path}" in file.text for file in predicted)
        if path not in expected and not quoted_header:
            yield Disagreement(kind="not-predicted", file=path)
    ours, theirs = (p for p in expected if p in sent), (p for p in sent if p in expected)
    for mine, real in zip(ours, theirs, strict=False):
        if mine != real:
            yield Disagreement(kind="order", file=real, predicted=mine)
            break


def _text_disagreement(file: SentFile, layer: Layer) -> Iterator[Disagreement]:
    ours, theirs = file.text, layer.span.content or ""
    # Text that looks like the client's own framing makes a layer end early.
    if ours == theirs or (ours.startswith(theirs) and ours in block_text(layer.block)):
        return
    if file.scope == "memory" and framing.quoted(ours) == framing.quoted(theirs):
        return
    for line, (mine, real) in enumerate(zip_longest(ours.split("\n"), theirs.split("\n")), 1):
        if mine != real:
            yield Disagreement(kind="text", file=file.path, line=line, predicted=mine, sent=real)
            return
