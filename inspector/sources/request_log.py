"""A request body, or an array or JSON lines of them, followed as the file grows."""

import os
from typing import Any

from msgspec.structs import replace

from inspector.clients import segmenter_for
from inspector.clients.section_patterns import registry_files
from inspector.model.errors import InputError
from inspector.model.parts import History
from inspector.model.request import Request
from inspector.model.timeline import REQUEST_LOG, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers.base import WireProvider
from inspector.sources.other_apis import refuse_other_api
from inspector.sources.replies import logged_reply, logged_time, with_reply
from inspector.util.formatting import pluralize
from inspector.util.json_input import (
    MAX_DOCUMENT,
    BadJson,
    LineCursor,
    decode,
    is_cut_short,
    skipped_lines_notice,
)
from inspector.util.storage import open_file, read_bytes


class RequestsSource(Source):
    """A request body, or JSON lines of them, as a source."""

    def __init__(self, path: str, as_lines: bool, provider: WireProvider) -> None:
        self._path, self._provider, self._wire = path, provider, provider.wire
        self._as_lines = as_lines
        self._registries = registry_files(os.path.dirname(path))
        self._restart()

    def _restart(self) -> None:
        self._segmenter = segmenter_for(self._provider, self._registries)
        self._builder = self._wire.request_builder(self._segmenter)
        self._threads = self._wire.thread_joiner(self._segmenter)
        self._failed = 0
        self._cursor = LineCursor(self._path)
        self._requests: list[Request] = []
        self._cut_lines: list[int] = []  # left by a recorder that crashed, and was started again

    def read(self, progress: Progress = no_progress) -> Timeline:
        try:
            if self._as_lines:
                self._read_new_lines(progress)
            else:
                self._restart()
                self._add_document(decode(read_bytes(self._path, MAX_DOCUMENT)))
        except BadJson as error:
            raise InputError(str(error), self._path, self._cursor.line_number) from error
        return Timeline(
            kind=REQUEST_LOG,
            path=self._path,
            title=os.path.basename(self._path),
            requests=tuple(self._requests),
            notices=(
                *self._segmenter.problems,
                *skipped_lines_notice(self._cut_lines, "half-written"),
                *_failed_notice(self._failed),
            ),
            watched=Watched(frozenset((self._path, *self._registries))),
        )

    def _read_new_lines(self, progress: Progress) -> None:
        with open_file(self._path) as file:
            if not self._cursor.still_valid(file):
                self._restart()
            for _, line in self._cursor.lines(file, progress):
                try:
                    entry = decode(line)
                except BadJson:
                    if not (self._requests and line.startswith(b"{") and is_cut_short(line)):
                        raise
                    self._cut_lines.append(self._cursor.line_number)
                else:
                    self._add(entry)

    def _add_document(self, document: Any) -> None:
        if not isinstance(document, list):
            self._add(document)
            return
        for number, entry in enumerate(document, 1):
            try:
                self._add(entry)
            except BadJson as error:
                raise BadJson(f"item {number:,} of the array: {error}") from error

    def _add(self, entry: Any) -> None:
        if not (isinstance(entry, dict) and "request" in entry):
            entry = {"request": entry}
        refuse_other_api(entry["request"])
        usage, time = entry.get("usage"), logged_time(entry.get("timestamp"))
        if usage is not None and not isinstance(usage, dict):
            raise BadJson('"usage" must be an object')
        if entry.get("timestamp") is not None and time is None:
            raise BadJson('"timestamp" must be an ISO 8601 time, such as 2026-12-01T09:00:00Z')
        reply = logged_reply(entry, self._wire)
        request = with_reply(self._builder.request(entry["request"], time=time), reply, self._wire)
        if request.usage and not request.usage.total and "input_tokens" not in reply["usage"]:
            raise BadJson('"usage" must be that of the reply, with "input_tokens"')
        if reply.get("type") == "error":
            self._failed += 1
        else:
            self._requests.append(self._whole(request))
            self._threads.hold(self._requests[-1], reply)

    def _whole(self, request: Request) -> Request:
        """The request with what a server-side thread already held, if the log has that."""
        if (previous := self._wire.continued_reply(request)) is not None:
            return self._threads.joined(request, previous) or replace(request, partial=True)
        if "thread" not in request.params:
            return request
        known = self._threads.recognised(request.messages.parts())
        return replace(request, messages=History().extended(known))


def _failed_notice(count: int) -> list[str]:
    said = f"Left out: {pluralize(count, 'request')} that the API answered with an error."
    return [said] if count else []
