"""The JSON of `fix`."""

from collections.abc import Sequence

from inspector.features.fixes.preview import Preview
from inspector.model.blocks import Json
from inspector.util.secrets import mask_secrets


def fixes_json(
    listed: Sequence[Preview], applied: Sequence[Preview], undone: Sequence[str]
) -> Json:
    return {
        "fixes": [_fix(one) for one in listed],
        "applied": [one.fix.id for one in applied],
        "undone": list(undone),
    }


def _fix(preview: Preview) -> Json:
    return {
        "id": preview.fix.id,
        "title": preview.fix.title,
        "reason": preview.fix.reason,
        "safe": preview.safe,
        "token_delta": preview.token_delta,
        "diff": mask_secrets(preview.diff),
        "result": preview.result,
        "consequences": list(preview.consequences),
    }
