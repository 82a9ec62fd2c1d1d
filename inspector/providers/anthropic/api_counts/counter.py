"""The API's figures for a request that has been counted offline."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from msgspec.structs import replace

from inspector.model.blocks import text_digest, well_formed
from inspector.model.layers import CountedRequest
from inspector.model.timeline import Progress, no_progress
from inspector.providers.anthropic import PROVIDER_ID
from inspector.providers.anthropic.api_counts.endpoint import Endpoint
from inspector.providers.anthropic.api_counts.prefixes import PrefixBodies
from inspector.providers.base import ApiError
from inspector.providers.catalogue import find_model
from inspector.util.count_cache import CountCache
from inspector.util.storage import cache_folder

_AT_ONCE = 4
_POLL = 0.05
_REFUSED = -1  # cached for a prefix that the API does not take as a request


class _Question(NamedTuple):
    key: str
    text: str
    padding: int


class CountTokens:
    """An `ApiCounter` that asks `count_tokens` about growing prefixes of a request."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._cache = CountCache(cache_folder() / "counts.sqlite3")

    @property
    def address(self) -> str:
        return self.endpoint.address

    def known(self, counted: CountedRequest, progress: Progress = no_progress) -> CountedRequest:
        """The API's figures if they are all cached, else the request as it is. Sends nothing."""
        with suppress(ApiError):
            return self.count(counted, lambda: False, progress)
        return counted

    def count(
        self,
        counted: CountedRequest,
        may_send: Callable[[], bool],
        progress: Progress = no_progress,
    ) -> CountedRequest:
        """The API's figures.

        `may_send` is asked only if something has to be sent. Raises ApiError.
        """
        if counted.request.provider != PROVIDER_ID:
            raise ApiError("other-api")
        prefixes = PrefixBodies(counted)
        if counted.tokens is None or not prefixes.covered:
            raise ApiError("no-text")
        *parts, whole = ends = prefixes.ends()
        sizes: dict[int, int] = {}
        # The whole goes first and alone: a fault then costs one call, and a later 400 is
        # known to be about where a prefix was cut.
        for batch in ([whole], parts):
            missing = []
            for end in batch:
                progress(len(sizes), len(ends))
                question = self._question(prefixes, end)
                if cached := self._cache.get([question.key]):
                    sizes[end] = cached[question.key] - question.padding
                else:
                    missing.append(end)
            if missing and not self.endpoint.has_key:
                raise ApiError("no-key")
            if missing and not may_send():
                raise ApiError("not-allowed")
            for answer in self._answers(prefixes, missing, refusable=batch is parts):
                sizes.update(answer)
                progress(len(sizes), len(ends))
        return _apportioned(counted, prefixes.covered, sizes)

    def _question(self, prefixes: PrefixBodies, end: int) -> _Question:
        body, padding = prefixes.prefix(end)
        text = well_formed(json.dumps(body, ensure_ascii=False))
        return _Question(f"api {text_digest(self.endpoint.address + text)[:32]}", text, padding)

    def _answers(
        self, prefixes: PrefixBodies, ends: Sequence[int], refusable: bool
    ) -> Iterator[dict[int, int]]:
        """Each size as it comes, and nothing in between, so that the caller can give up."""

        answers: SimpleQueue[dict[int, int] | Exception] = SimpleQueue()

        def ask(end: int) -> None:
            try:
                answers.put({end: self._ask(self._question(prefixes, end), refusable)})
            except Exception as error:
                answers.put(error)

        waiting, under_way = list(ends), 0
        while waiting or under_way:
            while waiting and under_way < _AT_ONCE:
                # An executor's threads would hold up quitting until the API had answered.
                Thread(target=ask, args=(waiting.pop(),), daemon=True).start()
                under_way += 1
            try:
                answer = answers.get(timeout=_POLL)
            except Empty:
                yield {}
                continue
            if isinstance(answer, Exception):
                raise answer
            under_way -= 1
            yield answer

    def _ask(self, question: _Question, refusable: bool) -> int:
        try:
            tokens = self.endpoint.count(json.loads(question.text))
        except ApiError as error:
            if not (refusable and error.status == 400):
                raise
            tokens = _REFUSED
        self._cache.put({question.key: tokens})
        return tokens - question.padding


def _apportioned(
    counted: CountedRequest, covered: Sequence[int], sizes: dict[int, int]
) -> CountedRequest:
    """Layers that were counted together share their figure by their offline counts."""
    tokens = list(counted.tokens or ())
    whole = len(tokens)
    edges = [(0, max(min(sizes.get(0, 0), sizes[whole]), 0))]
    for end in sorted(sizes.keys() - {0}):
        if edges[-1][1] <= sizes[end] <= sizes[whole]:
            edges.append((end, sizes[end]))
    sent = set(covered)
    estimated = set(counted.estimated - sent)
    for (start, before), (end, after) in pairwise(edges):
        group = [index for index in range(start, end) if index in sent]
        billed = [index for index in group if tokens[index]] or group[-1:]
        sums = list(accumulate(tokens[index] or 1 for index in billed))
        marks = [0, *((after - before) * so_far // sums[-1] for so_far in sums)]
        for index, (low, high) in zip(billed, pairwise(marks), strict=True):
            tokens[index] = high - low
        if len(billed) > 1:
            estimated.update(billed)
    by_api = replace(counted, count_method="api", estimated=frozenset(estimated))
    return by_api.with_tokens(tokens, find_model(counted.request.model).min_cacheable)
