"""The JSON of `sessions`."""

from inspector.clients import client_by_id
from inspector.model.blocks import Json
from inspector.model.sessions import RecordedSession
from inspector.model.usage import Spend
from inspector.providers.pricing import SessionCost


def session_json(session: RecordedSession, cost: SessionCost) -> Json:
    subagents = [conversation_json(*pair) for pair in cost.subagents]
    return conversation_json(session, cost.total) | {"subagents": subagents}


def conversation_json(session: RecordedSession, spend: Spend) -> Json:
    return {
        "id": session.id,
        "client": client_by_id(session.client).id,
        "transcript": session.transcript,
        "title": session.title,
        "started": session.started,
        "updated": session.updated,
        "turns": session.turns,
        "tokens": spend.tokens,
        "usd": spend.usd,
        "unpriced_models": sorted(spend.unpriced),
        "subagents": [],
    }
