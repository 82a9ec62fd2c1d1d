"""How a client's transcripts are summarized for spending, with a way that suits any client."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.sessions import Reply
from inspector.model.timeline import Progress, Timeline
from inspector.model.transcript_summary import TranscriptFacts, TranscriptSummary
from inspector.model.usage import Usage
from inspector.providers.pricing import priced_model, ttl_of

if TYPE_CHECKING:
    from inspector.clients.base import Client


class Summarizer(Protocol):
    """Lists a client's transcripts, those of subagents included, and summarizes each."""

    def transcripts(self, env: Environment, project: str | None) -> list[str]:
        """Those of a project, or of all for None. It may list more: each summary has its `cwd`."""

    def summarize(
        self, path: str, earlier: TranscriptSummary | None, progress: Progress
    ) -> TranscriptSummary:
        """Raises InputError if nothing can be read. `earlier` may spare reading the start again."""

    def title(self, path: str, facts: TranscriptFacts | None) -> str | None: ...


def replies_of(timeline: Timeline) -> tuple[Reply, ...]:
    return tuple(
        Reply(
            request.reply_id or f"{timeline.path} {turn}",
            priced_model(request),
            request.usage or Usage(),
            request.time,
            ttl_of(request),
        )
        for turn, request in enumerate(timeline.requests)
    )


class TimelineSummarizer:
    """A `Summarizer` that opens a changed transcript in full."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def transcripts(self, env: Environment, project: str | None) -> list[str]:
        return [str(path) for path in Path(self._client.sessions_folder(env)).rglob("*.jsonl")]

    def summarize(
        self, path: str, earlier: TranscriptSummary | None, progress: Progress
    ) -> TranscriptSummary:
        timeline = self._client.open_transcript(path).read(progress)
        replies = replies_of(timeline)
        started = replies[0].time if replies else None
        facts = TranscriptFacts(
            cwd=timeline.cwd,
            created=started.timestamp() if started else None,
            subscription=timeline.subscription,
        )
        return TranscriptSummary(facts=facts, replies=replies)

    def title(self, path: str, facts: TranscriptFacts | None) -> str | None:
        with suppress(InputError):
            return self._client.open_transcript(path).read().title
        return None
