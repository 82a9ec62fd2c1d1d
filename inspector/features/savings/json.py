"""The JSON of `savings`."""

from inspector.features.savings.saving import Saving, Savings
from inspector.features.savings.text import explanation
from inspector.model.blocks import Json


def savings_json(savings: Savings) -> Json:
    """Each skill and subagent is a saving of its own, and `groups` has them taken together."""
    each = (one for item in savings.items for one in (item.members if item.is_group else [item]))
    return {
        "savings": [_saving_json(one) for one in sorted(each, key=lambda one: -one.tokens)],
        "groups": [_saving_json(item) for item in savings.items if item.is_group],
        "start_tokens": savings.start_tokens,
        "total_tokens": savings.total_tokens,
        "sessions": savings.sessions,
    }


def _saving_json(saving: Saving) -> Json:
    return {
        "kind": saving.kind,
        "name": saving.name,
        "file": saving.file,
        "tokens": saving.tokens,
        "uses": saving.uses,
        "sessions": saving.sessions,
        "usd": saving.usd,
        "explanation": explanation(saving),
        "fix_id": saving.fixes[0].id if saving.fixes else None,
    }
