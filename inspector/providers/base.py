"""The `Provider` interface: all that the app needs to know of one API.

A module can implement each of the protocols here.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal, Protocol

from msgspec import Struct

from inspector.model.blocks import Json
from inspector.model.cache_report import TurnReport
from inspector.model.findings import Finding
from inspector.model.layers import CountedRequest, Layer, Locate, Measure
from inspector.model.model_info import ModelInfo, TokenCost, Vocabulary
from inspector.model.parts import Part, Span
from inspector.model.request import Request
from inspector.model.timeline import Progress
from inspector.model.usage import Spend, Usage


class Segmenter(Protocol):
    """Cuts tools, system blocks and messages into named spans. Each client has one."""

    @property
    def problems(self) -> list[str]:
        """Why a registry of the user's could not be used to name layers."""

    def client_of(self, system: Sequence[Json]) -> str | None:
        """The client's id, if this system prompt is its own."""

    def is_unsent(self, block: Json) -> bool:
        """Whether this system block is a header that is neither billed nor cached."""

    def tool(self, tool: Json, built_in: bool) -> list[Span]: ...

    def system(
        self, block: Json, client: bool, parts: Sequence[str] = (), last: bool = False
    ) -> list[Span]: ...

    def message(self, message: Json) -> list[Span]: ...


class RequestBuilder(Protocol):
    """Turns the bodies of one conversation, in order, into requests that share their parts."""

    def request(
        self, body: Any, usage: Usage | None = None, time: datetime | None = None
    ) -> Request:
        """Parse a body. Raises BadJson if this is no request body."""


class ThreadJoiner(Protocol):
    """Completes requests that hold only the new messages of a conversation kept on the server."""

    def hold(self, request: Request, reply: Json) -> None: ...

    def joined(self, new: Request, reply_id: str) -> Request | None: ...

    def recognised(self, messages: Sequence[Part]) -> Sequence[Part]: ...


class WireFormat(Protocol):
    """How requests, replies and usage look on the wire."""

    def request_builder(self, segmenter: Segmenter) -> RequestBuilder: ...

    def thread_joiner(self, segmenter: Segmenter) -> ThreadJoiner: ...

    def continued_reply(self, request: Request) -> str | None: ...

    def parse_reply(self, content: bytes) -> Json: ...

    def parse_usage(self, usage: Json, model: object = None) -> Usage:
        """Raises BadJson for an impossible count. `model` is the one that the reply names."""

    def cleared_results(self, context_management: Any) -> bool:
        """Whether this field of a reply says that old tool results were taken out."""

    def is_model_call(self, method: str, url: str) -> bool: ...


class ModelRules(Protocol):
    """Which models there are, how their ids are spelled, and what changes their prices."""

    TABLE: str  # the file in `resources/` that lists them
    PUBLIC_ID: re.Pattern[str]  # the ids that give no account away
    USUAL_CACHE_PRICES: dict[str, Decimal]  # in multiples of the input price
    WEB_SEARCH_USD: Decimal

    def plain_id(self, model_id: str) -> str: ...

    def price_factor(self, model_id: str, terms: Usage) -> Decimal: ...

    def endpoint_factor(self, model_id: str) -> Decimal:
        """What the endpoint that this id names multiplies the list prices by."""

    def price_notice(self, model_id: str, reply_id: str | None) -> str | None:
        """A sentence, if the endpoint that answered may charge other than the price shown."""


class TokenRules(Protocol):
    """What the API counts of a request, and the tokenizer that counts it."""

    VOCABULARIES: dict[str, Vocabulary]

    def has_tokenizer(self) -> bool: ...

    def tokenizer(self, vocabulary: str) -> Callable[[str], int]: ...

    def added_layers(self, layers: Sequence[Layer]) -> list[Layer]:
        """The layers that the API itself puts before these."""

    def request_overhead(self, request: Request, model: ModelInfo) -> TokenCost: ...

    def layer_cost(self, layer: Layer, request: Request, model: ModelInfo) -> TokenCost: ...

    def position_costs(
        self, layers: Sequence[Layer], request: Request, model: ModelInfo
    ) -> list[int | None]: ...


class CacheModel(Protocol):
    """The prompt cache as one conversation meets it."""

    def send(self, request: Request) -> tuple[TurnReport, Spend]:
        """The next turn's use of the cache, and its price."""

    def keep_turns(self, count: int) -> None:
        """Take back the turns after these."""


class MissText(Protocol):
    """The sentences about a turn that missed the cache."""

    def in_brief(self, turn: TurnReport) -> str: ...

    def explanation(
        self, turn: TurnReport, client_name: str, home: str | None, cwd: str | None
    ) -> str: ...

    def fix(self, turn: TurnReport) -> str: ...


class CacheRules(Struct, frozen=True, kw_only=True):
    """How the prompt cache works. A model without a `Measure` counts nothing."""

    model: Callable[[Measure | None], CacheModel]
    text: MissText
    findings: Callable[[CountedRequest, Locate], list[Finding]]
    most_breakpoints: int
    refuses: Callable[[Request], bool] = lambda _: False  # because of its breakpoints

    @property
    def is_implicit(self) -> bool:
        """Whether it reuses any common prefix, so that a request has no breakpoint and no TTL."""
        return not self.most_breakpoints


class ApiCounter(Protocol):
    """Has the API count a request. Its methods raise ApiError."""

    @property
    def address(self) -> str: ...

    def known(self, counted: CountedRequest, progress: Progress = ...) -> CountedRequest:
        """The API's figures if they are all cached. Sends nothing."""

    def count(
        self, counted: CountedRequest, may_send: Callable[[], bool], progress: Progress = ...
    ) -> CountedRequest:
        """The API's figures. `may_send` is asked only if something has to be sent."""


Failure = Literal[
    "no-key",
    "set-up",
    "network",
    "timeout",
    "status",
    "reply",
    "no-text",
    "not-allowed",
    "other-api",
]


class ApiError(Exception):
    """Why there are no counts from the API."""

    def __init__(self, failure: Failure, detail: str = "", status: int | None = None) -> None:
        super().__init__(failure)
        self.failure = failure
        self.detail = detail  # in the API's or the SDK's words
        self.status = status


class ApiCounting(Struct, frozen=True, kw_only=True):
    """Counting with the API, and what the user is told before it and when it fails."""

    connect: Callable[[], ApiCounter]
    terms: tuple[str, ...]
    explain: Callable[[ApiError, str], str]  # given the address


class Provider(Struct, frozen=True, kw_only=True):
    """One API: its models, token costs and cache rules."""

    id: str
    models: ModelRules
    tokens: TokenRules
    cache: CacheRules


class WireProvider(Provider, frozen=True, kw_only=True):
    """A provider whose request bodies the app can also read, write and have counted."""

    wire: WireFormat
    api_counting: ApiCounting
