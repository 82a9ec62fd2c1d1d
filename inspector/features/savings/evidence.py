"""What a project's sessions were sent and used, and what some tokens in their prompt cost."""

from collections import Counter
from decimal import Decimal

from inspector.clients.base import Client
from inspector.clients.trimming import Feature, RecordedUse
from inspector.features.usage.period import Period
from inspector.features.usage.spending import Conversation, Spending, dollars
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, no_progress
from inspector.util.storage import Stamp, settled_stamp

FEWEST_SESSIONS = 3  # No advice rests on fewer.
EVIDENCE_DAYS = 30

# What was read of each transcript, for a caller that asks again.
KnownUses = dict[str, tuple[Stamp, RecordedUse]]


class Evidence:
    """The use that one client's sessions made of their prompts."""

    def __init__(
        self, client: Client, spending: Spending, known: KnownUses, progress: Progress
    ) -> None:
        self._charges = {c: one for c, one in spending.charges().items() if c.client == client.id}
        self._uses: dict[Conversation, RecordedUse] = {}
        for done, conversation in enumerate(self._charges):
            if not client.trimming:
                break
            progress(done, len(self._charges))
            path, now = conversation.path, settled_stamp(conversation.path)
            try:
                if now is None or path not in known or known[path][0] != now:
                    known[path] = now, client.trimming.recorded_use(path, no_progress)
            except InputError:
                continue
            self._uses[conversation] = known[path][1]
        self.used = sum((one.used for one in self._uses.values()), Counter[Feature]())

    @property
    def session_count(self) -> int:
        return len({conversation.session_id for conversation in self._charges})

    def sessions_with(self, feature: Feature) -> int:
        return len({one.session_id for one, use in self._uses.items() if feature in use.sent})

    def latest_with(self, feature: Feature) -> tuple[str, int] | None:
        """The transcript and the turn in which it last reached a main conversation."""
        holding = (c for c, use in self._uses.items() if feature in use.sent and not c.facts.parent)
        latest = max(holding, key=lambda one: one.facts.created or 0, default=None)
        return (latest.path, self._uses[latest].sent[feature]) if latest else None

    def cost(self, feature: Feature, tokens: int, period: Period) -> Decimal | None:
        """What that many tokens cost in the requests that held a feature. None without a price.

        They lie at the start of the prompt, so a request reads them from the cache if it reads as
        much as the first request that held them, and else that share of them.
        """
        total, priced, start, end = 0.0, None, period.start, period.end
        for conversation, use in self._uses.items():
            first = use.sent.get(feature)
            held = [c for c in self._charges[conversation] if first and c.turns and c.turn >= first]
            opening = min((c.read + c.write + c.uncached for c in held), default=0)
            for charge in held:
                if start <= charge.time < end:
                    priced = priced or charge.priced
                    new = charge.write + charge.uncached
                    read = min(charge.read / (opening or 1), 1)
                    # A request cannot have been billed for more tokens than it reported.
                    count = min(tokens, charge.read + new)
                    total += count * read * charge.read_usd / (charge.read or 1)
                    new_usd = charge.write_usd + charge.uncached_usd
                    total += count * (1 - read) * new_usd / (new or 1)
        return None if priced is False else dollars(total)
