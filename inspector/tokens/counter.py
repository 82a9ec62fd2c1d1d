"""Count a request's layers, with the cache and the chosen tokenizer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from typing import Self

from msgspec.structs import replace

from inspector.model.blocks import text_digest
from inspector.model.layers import CountedRequest, CountMethod, Layer, layers_of
from inspector.model.model_info import ModelInfo, TokenCost
from inspector.model.request import Request
from inspector.model.timeline import Progress, no_progress
from inspector.providers import provider_by_id
from inspector.providers.catalogue import find_model, model_of, vocabulary_of
from inspector.tokens.tokenizers import O200K, Tokenizer, chunks, count_here, precise_available
from inspector.util.count_cache import CountCache
from inspector.util.storage import cache_folder

PRECISE_UP_TO = 250_000  # characters
_BATCH = 40_000  # characters; small enough to share out, and to give up between two

# Gives the API's figures for a request that was counted offline.
ApiCounts = Callable[[CountedRequest, Progress], CountedRequest]


def scale_name(count_method: CountMethod, model: ModelInfo) -> str:
    """The key of `Span.sizes` and `Request.overhead`."""
    return f"{count_method}/{model.vocabulary}"


class TokenCounter:
    """Counts the tokens of requests and texts. It is safe to use from several threads.

    With no `count_method`, it counts precisely up to a size that a user can wait for, and quickly
    above that. With `workers`, it counts in the background, and so precisely at any size.
    """

    def __init__(
        self,
        count_method: CountMethod | None = None,
        tokenizer: Tokenizer = count_here,
        api: ApiCounts | None = None,
        workers: int = 0,  # how many calls the tokenizer can serve at once, in other processes
    ) -> None:
        self.count_method = count_method
        self._tokenizer = tokenizer
        self._api = api
        self._workers = workers
        self._pinned: CountMethod | None = None

    @cached_property
    def cache(self) -> CountCache:
        return CountCache(cache_folder() / "counts.sqlite3")

    @property
    def chooses_by_size(self) -> bool:
        return self.count_method in (None, "api") and not self._workers

    def using(self, count_method: CountMethod | None, api: ApiCounts | None = None) -> Self:
        """A counter with the same tokenizer and another method."""
        other = copy(self)
        other.count_method, other._api = count_method, api
        return other

    def pinned_for(self, requests: Sequence[Request]) -> Self:
        """A counter that uses one offline method for every request, chosen to suit these."""
        sized = self.chooses_by_size
        methods = {self.method_for(_characters(one) if sized else 0, one) for one in requests}
        other = copy(self)
        other.cache = self.cache
        if len(methods) == 1:
            other._pinned = methods.pop()
        else:
            # A redacted snapshot cannot be counted again, so the others follow it if they can.
            saved = {request.count_method for request in requests} - {None}
            other._pinned = "precise" if saved == {"precise"} and precise_available() else "quick"
        return other

    def measure(self, request: Request, progress: Progress = no_progress) -> CountedRequest:
        return self._by_api(self._count_request(request, progress), progress)

    def estimate(self, request: Request) -> CountedRequest:
        """A request with its cached counts, or else guesses from the length. It returns at once."""
        return self._count_request(request, None)

    def count_alike(
        self, requests: Sequence[Request], progress: Progress | None = no_progress
    ) -> list[CountedRequest]:
        """Count requests by one method, so that their counts can be subtracted.

        With no `progress`, nothing is tokenized, and none is settled unless all are.
        """
        counter = self.pinned_for(requests)
        offline = [counter._count_request(request, progress) for request in requests]
        if progress is None:
            return [replace(one, settled=all(c.settled for c in offline)) for one in offline]
        best = [self._by_api(counted, progress) for counted in offline]
        return best if len({counted.count_method for counted in best}) == 1 else offline

    def _by_api(self, counted: CountedRequest, progress: Progress) -> CountedRequest:
        return self._api(counted, progress) if self._api and self.count_method == "api" else counted

    def count(
        self, texts: Sequence[str], model_id: str, progress: Progress = no_progress
    ) -> list[int] | None:
        """Bare texts, with no framing; None if the counter is "none"."""
        count_method = self.method_for(sum(map(len, texts)))
        if count_method == "none":
            return None
        counts = self._counts(texts, count_method, find_model(model_id), progress)
        return [counts.get(text, 0) for text in texts]

    def method_for(self, characters: int, request: Request | None = None) -> CountMethod:
        """The offline counter for a request whose layers have this many characters."""
        saved = request.count_method if request else None
        if self._pinned:
            return self._pinned
        if self.count_method in (None, "api"):
            affordable = self._workers or characters <= PRECISE_UP_TO
            return saved or ("precise" if affordable and precise_available() else "quick")
        if self.count_method == "precise" and saved != "precise" and not precise_available():
            return "quick"
        return self.count_method

    def own_sizes(
        self,
        layers: Sequence[Layer],
        request: Request,
        count_method: CountMethod,
        progress: Progress | None = no_progress,
    ) -> list[tuple[int, bool]]:
        """(tokens, guessed) of the request's overhead and then of each layer's own content.

        These hold in any turn, so they are what a saved snapshot states. With no `progress`,
        nothing is tokenized.
        """
        return [
            (size, guessed)
            for size, guessed, _ in self._sizes(layers, request, count_method, progress)
        ]

    def _sizes(
        self,
        layers: Sequence[Layer],
        request: Request,
        count_method: CountMethod,
        progress: Progress | None,
    ) -> list[tuple[int, bool, bool]]:
        """As `own_sizes`, each with whether counting would still improve it."""
        model = model_of(request)
        scale, rules = scale_name(count_method, model), provider_by_id(model.provider).tokens
        costs = [_stated(rules.request_overhead(request, model), request.overhead, scale, False)]
        for layer in layers:
            cost = rules.layer_cost(layer, request, model)
            if layer.span.sizes and layer.text is None:
                cost = TokenCost(
                    guessed=layer.provenance == "typical" or layer.label.kind == "media"
                )
            costs.append(_stated(cost, layer.span.sizes, scale, layer.text is None))
        counts = self._counts([t for c in costs for t in c.texts], count_method, model, progress)
        sizes = []
        for cost in costs:
            unknown = [text for text in cost.texts if text and text not in counts]
            guess = sum(len(text.encode(errors="replace")) for text in unknown)
            size = cost.fixed + sum(counts.get(text, 0) for text in cost.texts)
            size += round(guess / vocabulary_of(model).bytes_per_token)
            sizes.append((size, cost.guessed or bool(unknown), bool(unknown)))
        return sizes

    def _count_request(self, request: Request, progress: Progress | None) -> CountedRequest:
        own, model = layers_of(request), model_of(request)
        rules = provider_by_id(model.provider).tokens
        layers = (*rules.added_layers(own), *own)
        count_method = self.method_for(sum(len(layer.text or "") for layer in layers), request)
        if count_method == "none":
            uncounted = CountedRequest(request=request, layers=layers, tokens=None)
            return uncounted.with_tokens(None, model.min_cacheable)
        (overhead, _, waiting), *sizes = self._sizes(layers, request, count_method, progress)
        extras = rules.position_costs(layers, request, model)
        tokens = [
            0 if extra is None else size[0] + extra
            for size, extra in zip(sizes, extras, strict=True)
        ]
        if tokens:
            tokens[0] += overhead
        if request.usage and (rest := [n for n, one in enumerate(layers) if one.span.remainder]):
            tokens[rest[0]] += max(request.usage.total - sum(tokens), 0)
        counted = CountedRequest(
            request=request,
            layers=layers,
            tokens=None,
            estimated=frozenset(
                n for n, size in enumerate(sizes) if size[1] and extras[n] is not None
            ),
            count_method=count_method,
            settled=not waiting and not any(size[2] for size in sizes),
        )
        return counted.with_tokens(tokens, model.min_cacheable)

    def _counts(
        self,
        texts: Iterable[str],
        count_method: CountMethod,
        model: ModelInfo,
        progress: Progress | None,
    ) -> dict[str, int]:
        has_own = (
            count_method == "precise" and provider_by_id(model.provider).tokens.has_tokenizer()
        )
        vocabulary = model.vocabulary if has_own and precise_available() else O200K
        keys = {text: f"{vocabulary} {text_digest(text)[:32]}" for text in set(texts) if text}
        counts = self.cache.get(keys.values()) if keys else {}
        missing = [text for text, key in keys.items() if key not in counts]
        if missing and progress is not None:
            for fresh in self._tokenized(missing, vocabulary, progress):
                counts |= (by_key := {keys[text]: count for text, count in fresh.items()})
                self.cache.put(by_key)
        factor = vocabulary_of(model).quick_scale if vocabulary == O200K else 1
        return {text: round(counts[key] * factor) for text, key in keys.items() if key in counts}

    def _tokenized(
        self, texts: Sequence[str], vocabulary: str, progress: Progress
    ) -> Iterator[dict[str, int]]:
        """The counts of the texts that each batch completes. A long text spans several batches."""
        batches = list(_batches(texts))
        questions = ([piece for _, piece in batch] for batch in batches)
        left, sums = {text: len(text) for text in texts}, Counter[str]()
        progress(0, len(batches))
        with self._mapper() as mapped:
            answers = mapped(partial(self._tokenizer, vocabulary), questions)
            for done, (batch, counts) in enumerate(zip(batches, answers, strict=True), 1):
                for (text, piece), count in zip(batch, counts, strict=True):
                    left[text] -= len(piece)
                    sums[text] += count
                yield {text: sums[text] for text, _ in batch if not left[text]}
                progress(done, len(batches))

    @contextmanager
    def _mapper(self) -> Iterator[Callable[..., Iterator[list[int]]]]:
        if self._workers < 2:
            yield map
            return
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(self._workers, "count")
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


def _characters(request: Request) -> int:
    return sum(len(layer.text or "") for layer in layers_of(request))


def _stated(cost: TokenCost, sizes: Mapping[str, int], scale: str, textless: bool) -> TokenCost:
    """A size stated in advance wins. One on another scale serves only where there is no text."""
    if scale in sizes:
        return TokenCost((), sizes[scale], cost.guessed)
    if textless and sizes:
        version = scale.partition("/")[2]
        nearest = min(sizes, key=lambda name: name.partition("/")[2][:1] != version[:1])
        return TokenCost((), sizes[nearest], guessed=True)
    return cost


def _batches(texts: Sequence[str]) -> Iterator[list[tuple[str, str]]]:
    """Lists of (text, piece of it)."""
    batch: list[tuple[str, str]] = []
    size = 0
    for text in texts:
        for piece in chunks(text):
            batch.append((text, piece))
            size += len(piece)
            if size >= _BATCH:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch
