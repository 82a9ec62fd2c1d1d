"""Keys for the prefixes of requests. Two are equal when the cache treats them as one."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import accumulate

from inspector.diff.first_difference import same_model
from inspector.model.blocks import content_digest, text_digest
from inspector.model.difference import BlockPlace
from inspector.model.parts import History, Part
from inspector.model.request import Request
from inspector.providers.anthropic.cache.settings import CacheSettings, is_web_search, settings_of

PrefixKey = Hashable


class PrefixKeys:
    """Names the prefixes of one timeline. It loads a message only where two histories branch."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, Hashable], int] = {}
        self._models: dict[str, str] = {}
        self._first_after: dict[str, Part] = {}
        self._chains: dict[str, list[str]] = {}
        self._marked_blocks: dict[str, tuple[int, ...]] = {}  # by the messages before
        self._latest: tuple[Request, CacheSettings, dict[BlockPlace, int], int] | None = None

    def prefixes(self, request: Request) -> "RequestPrefixes":
        latest = self._latest
        if latest and _same_head(latest[0], request):
            return RequestPrefixes(self, request, *latest[1:])
        settings = settings_of(request)
        number = self._number(-1, self._model(request.model))
        head: dict[BlockPlace, int] = {}
        for index, tool in enumerate(request.tools):
            if not tool.body().get("defer_loading") and not is_web_search(tool.body()):
                number = self._number(number, tool.digest)
            head[0, index, 0] = number
        number = self._number(number, settings.system)
        for index, block in enumerate(request.system):
            head[1, index, 0] = number = self._number(number, block.digest)
        root = self._number(number, settings.messages)
        self._latest = request, settings, head, root
        return RequestPrefixes(self, *self._latest)

    def _number(self, before: int, addition: Hashable) -> int:
        return self._numbers.setdefault((before, addition), len(self._numbers))

    def _model(self, model_id: str) -> str:
        if model_id not in self._models:
            same = (known for known in self._models.values() if same_model(known, model_id))
            self._models[model_id] = next(same, model_id)
        return self._models[model_id]

    def message_key(self, root: int, history: History, block: int) -> PrefixKey:
        """The key of the prefix up to a block of the history's last message."""
        assert history.before
        assert history.last
        before, message = history.before.digest, history.last
        if block not in (marked := self._marked_blocks.get(before, ())):
            self._marked_blocks[before] = _with_block(marked, block)
        first = self._first_after.setdefault(before, message)
        if first.digest != message.digest:
            mine = self._chain(message)[block : block + 1]
            if not mine or mine != self._chain(first)[block : block + 1]:
                return root, before, mine[0] if mine else message.digest, block
        return root, before, first.digest, block

    def marked_blocks(self, before: History) -> tuple[int, ...]:
        """Where a message that follows these has ever had a breakpoint, last first."""
        return self._marked_blocks.get(before.digest, ())

    def _chain(self, message: Part) -> list[str]:
        if message.digest not in self._chains:
            body = message.body()
            chain = accumulate(
                map(content_digest, body["content"]),
                lambda so_far, block: text_digest(so_far + block),
                initial=content_digest({**body, "content": None}),
            )
            self._chains[message.digest] = list(chain)[1:]
        return self._chains[message.digest]


@lru_cache(maxsize=256)  # Most turns then share one tuple.
def _with_block(marked: tuple[int, ...], block: int) -> tuple[int, ...]:
    return tuple(sorted((*marked, block), reverse=True))


def _same_head(one: Request, other: Request) -> bool:
    return (
        one.tools == other.tools
        and one.system == other.system
        and one.model == other.model
        and one.params == other.params
    )


class RequestPrefixes:
    """The prefixes of one request."""

    __slots__ = ("_keys", "head", "request", "root", "settings")

    def __init__(
        self,
        keys: PrefixKeys,
        request: Request,
        settings: CacheSettings,
        head: dict[BlockPlace, int],
        root: int,
    ) -> None:
        self._keys = keys
        self.request = request
        self.settings = settings
        self.head = head  # tools and system blocks
        self.root = root  # all that comes before the first message

    def key(self, place: BlockPlace) -> PrefixKey | None:
        """The key of the prefix that ends at a place. None if the request has no such place."""
        tier, part, block = place
        if tier < 2:
            return self.head.get(place)
        if not 0 <= part < self.request.messages.length:
            return None
        return self._keys.message_key(self.root, self.request.messages.prefix(part + 1), block)

    def back_from(self, place: BlockPlace, messages: int) -> Iterator[tuple[BlockPlace, PrefixKey]]:
        """The prefixes that could have an entry, longest first, through so many messages."""
        if place[0] == 2:
            history = self.request.messages.prefix(place[1] + 1)
            while history.before:
                if place[1] - history.length >= messages:
                    return
                for block in self._keys.marked_blocks(history.before):
                    if (at := (2, history.length - 1, block)) <= place:
                        yield at, self._keys.message_key(self.root, history, block)
                history = history.before
        yield from ((at, key) for at, key in reversed(self.head.items()) if at <= place)
