"""Each transcript's charges, kept in the cache and brought up to date when the file changes."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inspector import __version__
from inspector.clients.base import Client
from inspector.features.usage.charges import Charge, charges_of
from inspector.model.blocks import text_digest
from inspector.model.errors import InputError
from inspector.model.request import Request
from inspector.model.sessions import Reply
from inspector.model.timeline import Progress
from inspector.model.transcript_summary import TranscriptFacts, TranscriptSummary
from inspector.providers import provider_by_id
from inspector.providers.catalogue import catalogue
from inspector.util.cache_database import CacheDatabase
from inspector.util.storage import Stamp, cache_folder, settled_stamp, stamp

_FORMAT = 2  # Raise it when a reader or a price rule changes what a summary would hold.
_SCHEMA = """CREATE TABLE IF NOT EXISTS transcripts
    (path BLOB PRIMARY KEY, version TEXT, entry BLOB, summary BLOB)"""
# Endpoints that report no writes cache in blocks, so a hit may read this much less than was sent.
_BLOCK_TOKENS = 128
_SAVE_EVERY = 100  # transcripts

T = TypeVar("T")


class TranscriptEntry(Struct, kw_only=True):
    """The figures of one transcript."""

    stamp: Stamp  # of the file when it was read; None if it must be looked at again
    facts: TranscriptFacts
    charges: list[Charge]
    unchecked: list[int]  # the turns that may have missed the cache, and whose loss is not known
    checked: int = 0  # the losses of the turns up to this one are known


class Summaries:
    """The entries of transcripts. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._database = CacheDatabase(cache_folder() / "usage.sqlite3", _SCHEMA)
        self._version = ""
        self._entries: dict[str, TranscriptEntry] = {}
        self._unsaved: dict[str, bytes | None] = {}  # with the summary, where that is new too

    def load(self, paths: Iterable[str]) -> None:
        """Fetch these from the cache. Entries that were made with other prices are not used."""
        prices = msgspec.json.encode((catalogue().models, catalogue().short_names)).decode()
        version = text_digest(f"{__version__} {_FORMAT} {prices}")
        if version != self._version:
            self._version, self._entries, self._unsaved = version, {}, {}
        wanted = [path for path in paths if path not in self._entries]
        self._entries |= self._fetch("entry", wanted, TranscriptEntry)

    def is_current(self, path: str) -> bool:
        entry = self._entries.get(path)
        return entry is not None and entry.stamp is not None and entry.stamp == stamp(path)

    def entry(self, path: str) -> TranscriptEntry:
        return self._entries[path]

    def update(self, client: Client, path: str, progress: Progress) -> None:
        """Read what is new in a transcript. Raises InputError if it cannot be read at all."""
        before, earlier = self._entries.get(path), None
        if before:
            self.save()
            earlier = self._fetch("summary", [path], TranscriptSummary).get(path)
        settled, now = settled_stamp(path), stamp(path)
        summary = client.summaries.summarize(path, earlier, progress)
        written = summary.facts.created or (now[0] / 1e9 if now else 0)
        charges = list(charges_of(summary.replies, written, numbered=True))
        checked = before.checked if before and summary.extends_earlier else 0
        if before and checked:
            known = (charge for charge in before.charges if charge.lost_tokens)
            _set_losses(charges, {one.turn: (one.lost_tokens, one.lost_usd) for one in known})
        self._entries[path] = TranscriptEntry(
            stamp=settled,
            facts=summary.facts,
            charges=[*charges, *charges_of(summary.inline_replies, written, numbered=False)],
            unchecked=[turn for turn in _possible_misses(summary.replies) if turn > checked],
            checked=checked,
        )
        self._changed(path, msgspec.msgpack.encode(summary))

    def find_losses(self, client: Client, path: str, progress: Progress) -> None:
        """Work out what the misses lost, exactly as `turns` does."""
        entry = self._entries[path]
        try:
            requests = client.open_transcript(path).read(progress).requests
            _set_losses(entry.charges, _losses(requests[: entry.unchecked[-1]], progress))
            entry.checked = entry.unchecked[-1]
        except InputError as error:
            entry.facts = replace(entry.facts, stopped=entry.facts.stopped or error.cause)
        entry.unchecked = []
        self._changed(path, None)

    def save(self) -> None:
        def store(database: sqlite3.Connection) -> None:
            for path, summary in self._unsaved.items():
                key, entry = _key(path), msgspec.msgpack.encode(self._entries[path])
                if summary is None:
                    update = "UPDATE transcripts SET entry = ? WHERE path = ? AND version = ?"
                    database.execute(update, (entry, key, self._version))
                else:
                    row = (key, self._version, entry, summary)
                    database.execute("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?)", row)

        if self._unsaved:
            self._database.use(store)
            self._unsaved = {}

    def forget_deleted(self, existing: Iterable[str]) -> None:
        """Drop the entries of files that are gone. Those in `existing` need not be looked for."""
        kept = set(map(_key, existing))

        def prune(database: sqlite3.Connection) -> None:
            stored = [key for (key,) in database.execute("SELECT path FROM transcripts")]
            gone = [(key,) for key in stored if key not in kept and not os.path.exists(key)]
            database.executemany("DELETE FROM transcripts WHERE path = ?", gone)

        self._database.use(prune)

    def _changed(self, path: str, summary: bytes | None) -> None:
        self._unsaved[path] = summary or self._unsaved.get(path)
        if len(self._unsaved) >= _SAVE_EVERY:
            self.save()

    def _fetch(self, column: str, paths: Sequence[str], kind: type[T]) -> dict[str, T]:
        found, decoder = {}, msgspec.msgpack.Decoder(kind)
        select = f"SELECT {column} FROM transcripts WHERE path = ? AND version = ?"

        def look_up(database: sqlite3.Connection) -> None:
            for path in paths:
                for (value,) in database.execute(select, (_key(path), self._version)):
                    with suppress(msgspec.DecodeError, TypeError):
                        found[path] = decoder.decode(value)

        if paths:
            self._database.use(look_up)
        return found


def _key(path: str) -> bytes:
    return os.fsencode(path)


def _possible_misses(replies: Sequence[Reply]) -> list[int]:
    """The turns that read less than the turn before them had left in the cache."""
    turns = []
    for turn, (before, reply) in enumerate(pairwise(replies), 2):
        was, now = before.usage, reply.usage
        left = was.read + was.write if was.write else was.total - _BLOCK_TOKENS
        if now.read < min(left, now.total):
            turns.append(turn)
    return turns


def _losses(requests: Sequence[Request], progress: Progress) -> dict[int, tuple[int, float]]:
    """The tokens and dollars that each turn lost to a miss."""
    losses, cache = {}, None
    for turn, request in enumerate(requests, 1):
        progress(turn, len(requests))
        cache = cache or provider_by_id(request.provider).cache.model(None)
        if miss := cache.send(request)[0].miss:
            losses[turn] = miss.lost_tokens or 0, float(miss.lost_usd or 0)
    return losses


def _set_losses(charges: Iterable[Charge], losses: dict[int, tuple[int, float]]) -> None:
    for charge in charges:
        if charge.turns and charge.turn in losses:
            charge.lost_tokens, charge.lost_usd = losses[charge.turn]
