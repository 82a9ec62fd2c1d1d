"""Requests that hold only the new messages of a conversation kept on the server."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.blocks import THINKING, Json, content_digest
from inspector.model.parts import TIERS, MemoryPart, Part
from inspector.model.request import Marker, Request
from inspector.providers.base import Segmenter
from inspector.providers.blocks import checked_blocks
from inspector.util.json_input import BadJson


class _Held(Struct, frozen=True):
    """What the server holds under a reply's id."""

    request: Request
    reply: list[Json]


class ServerThreads:
    """A `ThreadJoiner` for the Messages API's server-side threads."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._held: dict[str, _Held] = {}
        self._replies: dict[str, Part] = {}  # those joined in, by their gist
        self._resent: dict[Part, Part] = {}

    def hold(self, request: Request, reply: Json) -> None:
        if request.reply_id and isinstance(reply.get("content"), list):
            try:
                blocks = checked_blocks(reply["content"], "content")
            except BadJson:
                return
            self._held[request.reply_id] = _Held(request, blocks)

    def joined(self, new: Request, reply_id: str) -> Request | None:
        """The whole request; None if the capture lacks what came before."""
        if (held := self._held.get(reply_id)) is None:
            return None
        body: Json = {"role": "assistant", "content": held.reply}
        reply = MemoryPart(body, self._segmenter.message(body))
        self._replies[_reply_identity(body)] = reply
        earlier = held.request.messages.extended([reply])
        # The server keeps the tools and the system prompt that a thread was created with.
        omitted = [tier for tier in TIERS[:2] if not new.parts(tier)]
        kept = (marker for marker in held.request.markers if marker.path[0] in omitted)
        return replace(
            new,
            params={key: value for key, value in new.params.items() if key != "thread"},
            messages=earlier.extended(new.messages.parts()),
            client=new.client or held.request.client,
            tools=new.tools or held.request.tools,
            system=new.system or held.request.system,
            markers=(*kept, *(_shifted(marker, earlier.length) for marker in new.markers)),
            partial=held.request.partial,
        )

    def recognised(self, messages: Sequence[Part]) -> Sequence[Part]:
        """The messages, with those that were joined in given their known digests.

        Where a whole request repeats a reply that was joined in, the two count as the same.
        Capturing tools drop or add fields of a reply, which must not pass for a change.
        """
        if not self._replies:
            return messages
        for part in messages:
            if part not in self._resent:
                reply = self._replies.get(_reply_identity(part.body()))
                self._resent[part] = (
                    MemoryPart(part.body(), part.spans, reply.digest) if reply else part
                )
        return [self._resent[part] for part in messages]


def _reply_identity(message: Json) -> str:
    blocks = [
        [block["type"]] if block["type"] in THINKING else [block.get("id") or block.get("text")]
        for block in message["content"]
    ]
    return content_digest({"role": message["role"], "content": blocks})


def _shifted(marker: Marker, by: int) -> Marker:
    match marker.path:
        case ("messages", int(index), *rest):
            return Marker(("messages", index + by, *rest), marker.value)
    return marker
