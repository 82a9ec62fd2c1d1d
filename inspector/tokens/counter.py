"""Count a request's layers, with the cache and the chosen tokenizer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from inspector.model.blocks import text_digest
from inspector.model.layers import CountedRequest, CountMethod, Layer, layers_of
from inspector.model.model_info import ModelInfo, TokenCost
from inspector.model.request import Request
from inspector.model.timeline import Progress, no_progress
from inspector.providers import provider_by_id
from inspector.providers.catalogue import find_model, vocabulary_of
from inspector.tokens.tokenizers import O200K, Tokenizer, count_here, precise_available
from inspector.util.count_cache import CountCache
from inspector.util.storage import cache_folder

PRECISE_UP_TO = 250_000  # characters
_BATCH = 100_000

# Gives the API's figures for a request that was counted offline.
ApiCounts = Callable[[CountedRequest, Progress], CountedRequest]


def scale_name(count_method: CountMethod, model: ModelInfo) -> str:
    """The key of `Span.sizes` and `Request.overhead`."""
    return f"{count_method}/{model.vocabulary}"


def default_method(characters: int) -> CountMethod:
    return "precise" if characters <= PRECISE_UP_TO and precise_available() else "quick"


class TokenCounter:
    """Counts the tokens of requests and texts.

    With no `count_method`, it chooses one by the size. It is safe to use from several threads.
    """

    def __init__(
        self,
        count_method: CountMethod | None = None,
        tokenizer: Tokenizer = count_here,
        api: ApiCounts | None = None,
    ) -> None:
        self.count_method = count_method
        self._tokenizer = tokenizer
        self._api = api

    @cached_property
    def cache(self) -> "CountCache":

        return CountCache(cache_folder() / "counts.sqlite3")

    def measure(self, request: Request, progress: Progress = no_progress) -> CountedRequest:
        counted = self._count_request(request, progress)
        return self._api(counted, progress) if self._api and self.count_method == "api" else counted

    def estimate(self, request: Request) -> CountedRequest:
        """A request with its cached counts, or else guesses from the length. It returns at once."""
        return self._count_request(request, None)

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
        if self.count_method in (None, "api"):
            return saved or default_method(characters)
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
        model = find_model(request.model)
        scale, rules = scale_name(count_method, model), provider_by_id(request.provider).tokens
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
        layers, model = tuple(layers_of(request)), find_model(request.model)
        count_method = self.method_for(sum(len(layer.text or "") for layer in layers), request)
        if count_method == "none":
            uncounted = CountedRequest(request=request, layers=layers, tokens=None)
            return uncounted.with_tokens(None, model.min_cacheable)
        (overhead, _, waiting), *sizes = self._sizes(layers, request, count_method, progress)
        extras = provider_by_id(request.provider).tokens.position_costs(layers, request, model)
        tokens = [
            0 if extra is None else size[0] + extra
            for size, extra in zip(sizes, extras, strict=True)
        ]
        if tokens:
            tokens[0] += overhead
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
        vocabulary = (
            model.vocabulary if count_method == "precise" and precise_available() else O200K
        )
        keys = {text: f"{vocabulary} {text_digest(text)[:32]}" for text in set(texts) if text}
        counts = self.cache.get(keys.values()) if keys else {}
        missing = [text for text, key in keys.items() if key not in counts]
        if progress is not None:
            done, total = 0, sum(map(len, missing))
            for batch in _batches(missing):
                progress(done, total)
                fresh = dict(
                    zip(
                        (keys[text] for text in batch),
                        self._tokenizer(vocabulary, batch),
                        strict=True,
                    )
                )
                self.cache.put(fresh)
                counts |= fresh
                done += sum(map(len, batch))
        factor = vocabulary_of(model).quick_scale if vocabulary == O200K else 1
        return {text: round(counts[key] * factor) for text, key in keys.items() if key in counts}


def _stated(cost: TokenCost, sizes: Mapping[str, int], scale: str, textless: bool) -> TokenCost:
    """A size stated in advance wins. One on another scale serves only where there is no text."""
    if scale in sizes:
        return TokenCost((), sizes[scale], cost.guessed)
    if textless and sizes:
        version = scale.partition("/")[2]
        nearest = min(sizes, key=lambda name: name.partition("/")[2][:1] != version[:1])
        return TokenCost((), sizes[nearest], guessed=True)
    return cost


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
