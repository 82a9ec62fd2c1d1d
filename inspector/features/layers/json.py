"""The JSON of `layers`."""

from inspector.features.layers.entries import sized_entries
from inspector.features.layers.titles import titles
from inspector.features.layers.turn_view import TurnView
from inspector.model.blocks import Json


def layers_json(shown: TurnView) -> Json:
    counted, request = shown.counted, shown.counted.request
    whole, prefixes = counted.hashes()
    # The table says this in its heading.
    quick = ["These are quick counts, within about 10%."] * (counted.count_method == "quick")
    return {
        "model": request.model,
        "turn": shown.turn,
        "counter": counted.count_method,
        "total_tokens": counted.total,
        "reported_tokens": request.usage.total if request.usage else None,
        "context_window": shown.model.context_window,
        "hash": whole,
        "verified": shown.verified,
        "notices": (*shown.notices, *quick),
        "layers": [
            {
                "name": layer.name,
                "title": str(title),
                "group": layer.group,
                "tier": layer.tier,
                "kind": layer.label.kind,
                "file": layer.file,
                "tokens": counted.tokens[index] if counted.tokens else None,
                "estimated": index in counted.estimated,
                "changes": layer.label.changes,
                "provenance": layer.provenance,
                "text": layer.text,
                "entries": [
                    {
                        "name": one.name,
                        "tokens": tokens,
                        "described": one.described,
                        "text": one.text,
                    }
                    for one, tokens in sized_entries(counted, index)
                ]
                or None,
            }
            for index, (layer, title) in enumerate(zip(counted.layers, titles(shown), strict=True))
        ],
        "breakpoints": [
            {
                "after": placed.after,
                "ttl": placed.breakpoint.ttl,
                "scope": placed.breakpoint.scope,
                "prefix_tokens": placed.prefix_tokens,
                "prefix_hash": prefix,
                "too_short": placed.too_short,
                "inferred": request.markers_inferred,
            }
            for placed, prefix in zip(counted.breakpoints, prefixes, strict=True)
        ],
    }
