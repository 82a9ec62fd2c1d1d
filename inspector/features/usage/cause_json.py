"""The JSON of `usage --causes`."""

from inspector.features.usage.cause_text import describe
from inspector.features.usage.causes import CostCause
from inspector.model.blocks import Json


def cause_json(cause: CostCause) -> Json:
    return {
        "kind": cause.kind,
        "title": describe(cause, with_session=False),
        "usd": cause.usd,
        "miss": cause.miss,
        "session": cause.session_id or None,
        "session_title": cause.session or None,
        "transcript": cause.transcript,
        "turn": cause.turn,
    }
