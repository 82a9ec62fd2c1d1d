"""The sentences on why a recorded cost may differ from the bill."""

from collections.abc import Iterable

from inspector.model.timeline import Timeline
from inspector.model.usage import Spend
from inspector.providers import provider_by_id
from inspector.providers.catalogue import find_model
from inspector.util.formatting import pluralize


def unfinished_output(spend: Spend, noun: str = "turn") -> list[str]:
    if not spend.unfinished:
        return []
    return [
        f"The cost may be too low: for {pluralize(spend.unfinished, noun)} of "
        f"{spend.requests:,}, the output tokens were recorded before the reply had ended."
    ]


def extra_charges(timeline: Timeline) -> list[str]:
    """What turns paid for that their token counts do not show."""
    usages = [request.usage for request in timeline.requests if request.usage]
    searches = sum(usage.web_searches for usage in usages)
    passes = sum(len(usage.passes) for usage in usages)
    said = []
    if searches:
        said.append(f"The cost includes {pluralize(searches, 'web search', 'web searches')}.")
    if passes:
        said.append(
            f"The cost includes {pluralize(passes, 'extra run')} of a model within a turn, such "
            "as for an advisor or a compaction. A turn's token count covers only the prompt as "
            "sent."
        )
    return said


def missing_subagents(timeline: Timeline) -> list[str]:
    if not (timeline.kind.is_saved and timeline.client) or timeline.agent:
        return []
    return ["A snapshot contains one conversation, so the cost of any subagents is not included."]


def subagents_left_out(count: int) -> list[str]:
    if not count:
        return []
    return [f"These figures leave out {pluralize(count, 'subagent')}; `cost` gives the total."]


def endpoint_notices(replies: Iterable[tuple[str, str | None]]) -> list[str]:
    """What there is to say of the endpoints that answered, given each reply's model and id."""
    said = []
    for model_id, reply_id in dict(replies).items():
        model = find_model(model_id)
        if model.usd_per_mtok and not model.priced_by_user:
            said.append(provider_by_id(model.provider).models.price_notice(model_id, reply_id))
    return list(dict.fromkeys(filter(None, said)))
