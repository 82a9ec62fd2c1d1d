"""Write resources/typical.json from the transcripts of two new sessions of the real client.

    python packaging/measure_typical.py CURRENT_MODEL.jsonl OLDER_MODEL.jsonl

Record each in a folder that holds only a CLAUDE.md, with no settings: one on the default model,
one on a model with the older vocabulary. Only names and sizes are kept, and none of the text.
"""

import json
import sys

import msgspec

from inspector.clients.claude_code.own_layers import TypicalLayer, is_reusable
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.model.layers import layers_of
from inspector.providers.catalogue import find_model
from inspector.tokens.counter import TokenCounter, scale_name
from inspector.util.resources import resource


def measure(request):
    layers = [
        layer
        for layer in layers_of(request)
        if (is_reusable(layer) or layer.label.kind == "framing")
        and layer.text
        and not layer.deferred
    ]
    _overhead, *sizes = TokenCounter().own_sizes(layers, request, "precise")
    scale = scale_name("precise", find_model(request.model))
    return [
        TypicalLayer(layer.tier, layer.part, layer.label, {scale: size}, layer.role)
        for layer, (size, _guessed) in zip(layers, sizes, strict=True)
    ]


def main(transcripts):
    requests = [TranscriptSource(path).read().turn(1) for path in transcripts]
    tables = (
        json.dumps(find_model(request.model).vocabulary)
        + ": [\n"
        + ",\n".join(msgspec.json.encode(row).decode() for row in measure(request))
        + "\n]"
        for request in requests
    )
    head = f'{{"client_version": {json.dumps(requests[0].client_version)}, "by_vocabulary": {{\n'
    resource("typical.json").write_text(head + ",\n".join(tables) + "\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
