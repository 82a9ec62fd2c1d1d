"""A capture as the timeline of one of its conversations, followed as it grows."""

import os
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients import client_of_provider, segmenter_for
from inspector.clients.section_patterns import registry_files
from inspector.model.blocks import Json
from inspector.model.environment import Options
from inspector.model.errors import InputError
from inspector.model.exchange import CaptureReader, Exchange, Origin, Unreadable
from inspector.model.parts import History
from inspector.model.request import Request
from inspector.model.timeline import REQUEST_LOG, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers.base import WireProvider
from inspector.sources.captures.conversations import (
    KINDS,
    CapturedConversation,
    Conversations,
    opens_with_summary,
)
from inspector.sources.captures.files import file_reader
from inspector.sources.captures.folders import folder_reader
from inspector.sources.other_apis import refuse_other_api
from inspector.sources.replies import with_reply
from inspector.util.json_input import BadJson


class CaptureSource(Source):
    """A capture as a source, showing one of its conversations."""

    def __init__(self, path: str, options: Options, provider: WireProvider) -> None:
        self._path, self._provider = path, provider
        self._wanted = options.conversation
        self._is_folder = os.path.isdir(path)
        self._registries = registry_files(path if self._is_folder else os.path.dirname(path))
        self._reading: tuple[CaptureReader, _Capture] | None = None

    @property
    def watched(self) -> Watched:
        folders = frozenset([self._path] if self._is_folder else [])
        return Watched(frozenset((self._path, *self._registries)), folders)

    def read(self, progress: Progress = no_progress) -> Timeline:
        if self._reading is None or not self._reading[0].still_valid():
            path, wire = self._path, self._provider.wire
            reader = folder_reader(path, wire) if self._is_folder else file_reader(path, wire)
            self._reading = reader, _Capture(self._provider, self._registries)
        reader, capture = self._reading
        for exchange in reader.new_exchanges(progress):
            capture.add(exchange)
        listed = capture.conversations.listed()
        if not listed and capture.unreadable:
            first = capture.unreadable[0]
            raise InputError(f"{first.where}: {first.cause}", self._path)
        if not listed:
            raise InputError("it contains no request to the Messages API", self._path)
        number = self._number(listed)
        shown, several = listed[number - 1], len(listed) > 1
        return Timeline(
            kind=REQUEST_LOG,
            path=self._path,
            title=shown.title if several else os.path.basename(self._path),
            requests=tuple(shown.requests),
            agent=shown.origin.agent if shown.origin else None,
            notices=(
                *([_choice_notice(number, len(listed))] if several else []),
                *capture.notices(shown),
                *reader.notices(),
            ),
            watched=self.watched,
            conversations=tuple(one.title for one in listed) if several else (),
        )

    def _number(self, listed: list[CapturedConversation]) -> int:
        """By default the main conversation that began last."""
        if self._wanted and self._wanted > len(listed):
            cause = f"there is no conversation {self._wanted}; the last is {len(listed)}"
            raise InputError(cause, self._path)
        ranks = [(-KINDS.index(one.kind), number) for number, one in enumerate(listed, 1)]
        return self._wanted or max(ranks)[1]


def _choice_notice(number: int, count: int) -> str:
    """It names no other conversation, since it is exported and copied with this one."""
    return (
        f"This is conversation {number} of the capture's {count:,}. "
        "The window lists them, and --conversation N opens one."
    )


class _Capture:
    def __init__(self, provider: WireProvider, registries: Sequence[str]) -> None:
        client = client_of_provider(provider)
        self._segmenter = segmenter = segmenter_for(provider, registries)
        self._captures, self._wire = client.captures, provider.wire
        self.conversations = Conversations()
        self.unreadable: list[Unreadable] = []

        self._builder = provider.wire.request_builder(segmenter)
        self._threads = provider.wire.thread_joiner(segmenter)
        self._by_reply: dict[str, CapturedConversation] = {}
        self._hides_thinking = False

    def add(self, exchange: Exchange | Unreadable) -> None:
        if isinstance(exchange, Unreadable):
            self.unreadable.append(exchange)
            return
        try:
            refuse_other_api(exchange.body)
            request = self._builder.request(exchange.body, time=exchange.time)
            request = with_reply(request, exchange.reply, self._wire)
        except BadJson as error:
            self.unreadable.append(Unreadable(exchange.where, str(error)))
            return
        origin = (
            self._captures.origin_of(exchange.body, exchange.query_source)
            if self._captures
            else None
        )
        if origin:
            request = replace(request, client=origin.client, client_version=origin.client_version)
        failed = exchange.failed or exchange.reply.get("type") == "error"
        request, home = self._placed(request, origin, failed)
        if home.requests and not home.history.shared_length(request.messages):
            request = replace(request, compacted=opens_with_summary(request))
        home.requests.append(request)
        if request.reply_id and not failed:
            self._by_reply[request.reply_id] = home
            self._threads.hold(request, exchange.reply)
        thoughts = (block.get("thinking") for block in _blocks(exchange.reply))
        self._hides_thinking |= bool(self._captures and self._captures.HIDDEN_THINKING in thoughts)

    def _placed(
        self, request: Request, origin: Origin | None, failed: bool
    ) -> tuple[Request, CapturedConversation]:
        conversations, previous = (
            self.conversations,
            self._wire.continued_reply(request),
        )
        whole = request if previous is None else self._threads.joined(request, previous)
        if failed:
            return whole or replace(request, partial=True), conversations.pool("failed", origin)
        if whole is None:
            return replace(request, partial=True), conversations.new("partial", origin)
        if previous is not None:
            aside = origin is not None and origin.role == "side"
            home = conversations.pool("side", origin) if aside else self._by_reply[previous]
            home.joined += 1
            return whole, home
        sent = request.messages.parts()
        if (known := self._threads.recognised(sent)) != sent:
            request = replace(request, messages=History().extended(known))
            return request, conversations.home_of(request, origin)
        home = conversations.home_of(request, origin)
        return replace(request, messages=home.history.continued_as(sent)), home

    def notices(self, shown: CapturedConversation) -> Iterator[str]:
        yield from self._segmenter.problems
        if shown.kind == "failed":
            yield "The API answered these requests with an error, or not at all."
        if shown.joined:
            yield (
                f"{shown.joined:,} of these requests held only the new messages of a server-side "
                "thread; each is shown joined to the request and the reply before it."
            )
        if self._hides_thinking:
            yield (
                "These files do not include the text of thinking blocks, so their token counts "
                "are too low."
            )
        if self.unreadable:
            first, more = self.unreadable[0], len(self.unreadable) - 1
            others = f", and {more:,} more" if more else ""
            yield f"Skipped: {first.where} ({first.cause}){others}."


def _blocks(reply: Json) -> list[Json]:
    content = reply.get("content")
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []
