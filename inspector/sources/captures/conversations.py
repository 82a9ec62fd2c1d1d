"""Tell a capture's interleaved conversations apart."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from inspector.model.exchange import Origin
from inspector.model.layers import part_layers
from inspector.model.parts import USER_MESSAGE, History, Part
from inspector.model.request import Request

# From the likeliest to be what the user came for.
ConversationKind = Literal["main", "single", "partial", "subagent", "side", "failed"]
KINDS: tuple[ConversationKind, ...] = ("main", "single", "partial", "subagent", "side", "failed")
_POOLS = {"single": "Single requests", "side": "Side requests", "failed": "Failed requests"}
_RIVALS = 32  # how many of the latest conversations with one first message a request may join
_TITLE = 60


@dataclass(eq=False)
class CapturedConversation:
    """The requests of one conversation in a capture."""

    kind: ConversationKind
    origin: Origin | None = None
    requests: list[Request] = field(default_factory=list)
    joined: int = 0  # how many of its requests held only their new messages

    @property
    def history(self) -> History:
        return self.requests[-1].messages if self.requests else History()

    @property
    def title(self) -> str:
        if self.kind in _POOLS:
            return _POOLS[self.kind]
        agent = self.origin.agent if self.origin else None
        lead = "Partial" if self.kind == "partial" else agent
        prompt = _first_prompt(self.requests[0]) or "Conversation"
        return f"{lead}: {prompt}" if lead else prompt


class Conversations:
    """Sorts a capture's requests into conversations."""

    def __init__(self) -> None:
        self._all: list[CapturedConversation] = []
        self._mains: dict[str, CapturedConversation] = {}
        self._pools: dict[tuple[ConversationKind, str | None], CapturedConversation] = {}
        self._by_start: dict[tuple[object, ...], list[CapturedConversation]] = defaultdict(list)

    def new(self, kind: ConversationKind, origin: Origin | None) -> CapturedConversation:
        self._all.append(CapturedConversation(kind, origin))
        return self._all[-1]

    def pool(self, kind: ConversationKind, origin: Origin | None) -> CapturedConversation:
        key = (kind, origin.session if origin else None)
        if key not in self._pools:
            self._pools[key] = self.new(kind, origin)
        return self._pools[key]

    def home_of(self, request: Request, origin: Origin | None) -> CapturedConversation:
        """The conversation that a whole request belongs to; a new one if need be."""
        if origin and origin.role == "side":
            return self.pool("side", origin)
        if origin and origin.role == "main":
            if origin.session not in self._mains:
                self._mains[origin.session] = self.new("main", origin)
            if not _is_unmarked_subagent(request, self._mains[origin.session]):
                return self._mains[origin.session]
        rivals = self._by_start[origin and origin.session, request.messages.prefix(1).digest]
        # Another client may send one request again, but the same task twice is two subagents.
        afresh = origin is not None and not _has_reply(request)
        if afresh or not rivals:
            rivals.append(self.new("subagent" if origin else "main", origin))
            return rivals[-1]
        return max(reversed(rivals[-_RIVALS:]), key=lambda rival: _fit(rival, request.messages))

    def listed(self) -> list[CapturedConversation]:
        """The conversations, in the order begun.

        Lone requests go together, as they may share a cache.
        """
        listed: list[CapturedConversation] = []
        singles = CapturedConversation("single")
        for conversation in self._all:
            if conversation.kind != "main" or conversation.origin or conversation.requests[1:]:
                listed.append(conversation)
                continue
            listed += [] if singles.requests else [singles]
            singles.requests += conversation.requests
        return listed


def _fit(conversation: CapturedConversation, messages: History) -> tuple[int, bool]:
    shared = conversation.history.shared_length(messages)
    return shared, shared == conversation.history.length


def _has_reply(request: Request) -> bool:
    return any(part.body()["role"] == "assistant" for part in request.messages.parts())


def _is_unmarked_subagent(request: Request, main: CapturedConversation) -> bool:
    """Older clients mark none: it has another start and another system prompt."""
    if not main.requests or main.history.shared_length(request.messages):
        return False
    return request.system != main.requests[-1].system and not opens_with_summary(request)


def opens_with_summary(request: Request) -> bool:
    first: list[Part] = request.messages.prefix(1).parts()
    return any(span.label.kind == "summary" for part in first for span in part.spans())


def _first_prompt(request: Request) -> str:
    layers = (
        layer
        for part in request.messages.parts()
        for layer in part_layers(part, "messages", 0, request.provenance)
    )
    text = next((layer.text for layer in layers if layer.label.id == USER_MESSAGE), None)
    words = " ".join((text or "")[: 4 * _TITLE].split())
    return words if len(words) <= _TITLE else words[: _TITLE - 1] + "…"
