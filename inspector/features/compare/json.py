"""The JSON of `diff`."""

from inspector.diff import text as differences
from inspector.diff.layer_diff import text_diff
from inspector.features.compare import text as wording
from inspector.features.compare.comparison import Comparison
from inspector.model.blocks import Json
from inspector.model.difference import LayerChange


def comparison_json(shown: Comparison, home: str) -> Json:
    first, lead = shown.difference, wording.lead(shown, home)
    return {
        "from": shown.before.turn,
        "to": shown.after.turn,
        "first_difference": first
        and {"tier": first.tier, "layer": first.layer, "file": first.file, "offset": first.offset},
        "explanation": f"{lead.title}. {lead.sentence}",
        "layers": [_layer(change) for change in shown.changes],
        "kept_tokens": shown.loss.kept,
        "lost_tokens": shown.loss.tokens,
        "lost_usd": shown.loss.usd,
        "notices": list(wording.notices(shown)),
    }


def _layer(change: LayerChange) -> Json:
    lines = None if change.status in ("same", "moved") else text_diff(change)
    return {
        "name": change.layer.name,
        "tier": change.layer.tier,
        "file": change.layer.file,
        "status": change.status,
        "token_delta": change.token_delta,
        "diff": lines and lines.unified(),
        "notes": differences.remarks(change),
    }
