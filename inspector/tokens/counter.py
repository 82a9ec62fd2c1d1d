"""Count a request's layers, with the cache and the chosen tokenizer."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from msgspec.structs import replace

from inspector.model.blocks import text_digest
from inspector.model.layers import Counter, Cutoff, Layer, Sandwich, layers_of
from inspector.model.request import Snapshot
from inspector.model.timeline import Progress, no_progress
from inspector.providers.anthropic.token_costs import (
    Charge,
    own_charge,
    placement_charges,
    request_charge,
)
from inspector.providers.catalogue import Model, find_model
from inspector.tokens.tokenizers import O200K, Engine, count_here, precise_available
from inspector.util.storage import cache_folder

if TYPE_CHECKING:
    from inspector.util.count_cache import CountCache

PRECISE_UP_TO = 250_000  # characters
_BATCH = 100_000
# Claude's tokens for each o200k token, and bytes for each of Claude's, by vocabulary.
_QUICK_SCALE = {"3.0": 1.14, "4.7": 1.54, "4.8": 1.54}
BYTES_PER_TOKEN = {"3.0": 3.7, "4.7": 2.8, "4.8": 2.8}

# Gives the API's figures for a sandwich that was counted offline.
ApiCounts = Callable[[Sandwich, Progress], Sandwich]


def scale_name(counter: Counter, model: Model) -> str:
    """The key of `Span.sizes` and `Snapshot.overhead`."""
    return f"{counter}/{model.ctok_version}"


def default_counter(characters: int) -> Counter:
    return "precise" if characters <= PRECISE_UP_TO and precise_available() else "quick"


class Meter:
    """`counter=None` chooses by the request's size. Safe to use from several threads."""

    def __init__(
        self,
        counter: Counter | None = None,
        engine: Engine = count_here,
        api: ApiCounts | None = None,
    ) -> None:
        self.counter = counter
        self._engine = engine
        self._api = api

    @cached_property
    def cache(self) -> "CountCache":
        from inspector.util.count_cache import CountCache

        return CountCache(cache_folder() / "counts.sqlite3")

    def measure(self, snapshot: Snapshot, progress: Progress = no_progress) -> Sandwich:
        sandwich = self._sandwich(snapshot, progress)
        return self._api(sandwich, progress) if self._api and self.counter == "api" else sandwich

    def estimate(self, snapshot: Snapshot) -> Sandwich:
        """At once: cached counts where there are any, else a guess from the length."""
        return self._sandwich(snapshot, None)

    def count(
        self, texts: Sequence[str], model_id: str, progress: Progress = no_progress
    ) -> list[int] | None:
        """Bare texts, with no framing; None if the counter is "none"."""
        counter = self.counter_for(sum(map(len, texts)))
        if counter == "none":
            return None
        counts = self._counts(texts, counter, find_model(model_id), progress)
        return [counts.get(text, 0) for text in texts]

    def counter_for(self, characters: int, snapshot: Snapshot | None = None) -> Counter:
        """The offline counter for a request whose layers have this many characters."""
        saved = snapshot.counter if snapshot else None
        if self.counter in (None, "api"):
            return saved or default_counter(characters)
        if self.counter == "precise" and saved != "precise" and not precise_available():
            return "quick"
        return self.counter

    def own_sizes(
        self,
        layers: Sequence[Layer],
        snapshot: Snapshot,
        counter: Counter,
        progress: Progress | None = no_progress,
    ) -> list[tuple[int, bool]]:
        """(tokens, guessed) of the request's overhead and then of each layer's own content.

        These hold in any turn, so they are what a saved snapshot states. With no `progress`,
        nothing is tokenized.
        """
        return [
            (size, guessed) for size, guessed, _ in self._sizes(layers, snapshot, counter, progress)
        ]

    def _sizes(
        self,
        layers: Sequence[Layer],
        snapshot: Snapshot,
        counter: Counter,
        progress: Progress | None,
    ) -> list[tuple[int, bool, bool]]:
        """As `own_sizes`, each with whether counting would still improve it."""
        model = find_model(snapshot.model)
        scale = scale_name(counter, model)
        charges = [_stated(request_charge(snapshot, model), snapshot.overhead, scale, False)]
        for layer in layers:
            charge = own_charge(layer, snapshot, model)
            if layer.span.sizes and layer.text is None:
                charge = Charge(
                    guessed=layer.provenance == "typical" or layer.label.kind == "media"
                )
            charges.append(_stated(charge, layer.span.sizes, scale, layer.text is None))
        counts = self._counts([t for c in charges for t in c.texts], counter, model, progress)
        sizes = []
        for charge in charges:
            unknown = [text for text in charge.texts if text and text not in counts]
            guess = sum(len(text.encode(errors="replace")) for text in unknown)
            size = charge.fixed + sum(counts.get(text, 0) for text in charge.texts)
            size += round(guess / BYTES_PER_TOKEN[model.ctok_version])
            sizes.append((size, charge.guessed or bool(unknown), bool(unknown)))
        return sizes

    def _sandwich(self, snapshot: Snapshot, progress: Progress | None) -> Sandwich:
        layers = tuple(layers_of(snapshot))
        counter = self.counter_for(sum(len(layer.text or "") for layer in layers), snapshot)
        if counter == "none":
            return with_tokens(Sandwich(snapshot=snapshot, layers=layers, tokens=None), None)
        (overhead, _, waiting), *sizes = self._sizes(layers, snapshot, counter, progress)
        extras = placement_charges(layers, snapshot, find_model(snapshot.model))
        tokens = [
            0 if extra is None else size[0] + extra
            for size, extra in zip(sizes, extras, strict=True)
        ]
        if tokens:
            tokens[0] += overhead
        sandwich = Sandwich(
            snapshot=snapshot,
            layers=layers,
            tokens=None,
            estimated=frozenset(
                n for n, size in enumerate(sizes) if size[1] and extras[n] is not None
            ),
            counter=counter,
            settled=not waiting and not any(size[2] for size in sizes),
        )
        return with_tokens(sandwich, tokens)

    def _counts(
        self, texts: Iterable[str], counter: Counter, model: Model, progress: Progress | None
    ) -> dict[str, int]:
        vocabulary = model.ctok_version if counter == "precise" and precise_available() else O200K
        keys = {text: f"{vocabulary} {text_digest(text)[:32]}" for text in set(texts) if text}
        counts = self.cache.get(keys.values()) if keys else {}
        missing = [text for text, key in keys.items() if key not in counts]
        if progress is not None:
            done, total = 0, sum(map(len, missing))
            for batch in _batches(missing):
                progress(done, total)
                fresh = dict(
                    zip(
                        (keys[text] for text in batch), self._engine(vocabulary, batch), strict=True
                    )
                )
                self.cache.put(fresh)
                counts |= fresh
                done += sum(map(len, batch))
        factor = _QUICK_SCALE[model.ctok_version] if vocabulary == O200K else 1
        return {text: round(counts[key] * factor) for text, key in keys.items() if key in counts}


def with_tokens(sandwich: Sandwich, tokens: Sequence[int] | None) -> Sandwich:
    """The sandwich with these counts, and its breakpoints placed and sized by them."""
    minimum = find_model(sandwich.snapshot.model).min_cacheable
    places = [layer.place for layer in sandwich.layers]
    sums = None if tokens is None else list(accumulate(tokens))
    cutoffs = []
    for mark in sandwich.snapshot.breakpoints():
        if (after := bisect_right(places, mark.place) - 1) >= 0:
            prefix = sums[after] if sums else None
            short = prefix is not None and prefix < minimum and not sandwich.snapshot.partial
            cutoffs.append(Cutoff(mark, after, prefix, short))
    return replace(
        sandwich, tokens=None if tokens is None else tuple(tokens), cutoffs=tuple(cutoffs)
    )


def _stated(charge: Charge, sizes: Mapping[str, int], scale: str, textless: bool) -> Charge:
    """A size stated in advance wins. One on another scale serves only where there is no text."""
    if scale in sizes:
        return Charge((), sizes[scale], charge.guessed)
    if textless and sizes:
        version = scale.partition("/")[2]
        nearest = min(sizes, key=lambda name: name.partition("/")[2][:1] != version[:1])
        return Charge((), sizes[nearest], guessed=True)
    return charge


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
