"""The entries of a list of skills or subagents, each with its share of the layer's tokens."""

from inspector.clients import client_by_id
from inspector.model.extensions import ListEntry
from inspector.model.layers import CountedRequest


def sized_entries(counted: CountedRequest, index: int) -> list[tuple[ListEntry, int | None]]:
    """Empty for any other layer. The layer is counted whole, so the shares go by length."""
    layer, client = counted.layers[index], counted.request.client
    if not (client and layer.text and layer.label.kind in ("skills", "agents")):
        return []
    support = client_by_id(client).extensions
    rate = counted.tokens[index] / len(layer.text.encode(errors="replace")) if counted.tokens else 0
    return [
        (entry, round(rate * len(entry.text.encode(errors="replace"))) if counted.tokens else None)
        for entry in (support.entries(layer) if support else ())
    ]
