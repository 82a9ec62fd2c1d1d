"""Following a session file's changes to its messages, to rebuild the request behind each reply."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from inspector.clients.common.layers import unrecorded_part
from inspector.clients.gemini import CLIENT_ID
from inspector.clients.gemini.chats import messages
from inspector.model.blocks import Json, as_object
from inspector.model.parts import History, Part
from inspector.model.request import Request
from inspector.model.usage import Usage
from inspector.providers.google import PROVIDER_ID
from inspector.util.json_input import BadJson, timestamp

_SYSTEM = (unrecorded_part("system", messages.UNRECORDED),)
_TOOLS = (unrecorded_part("tools", messages.UNRECORDED_WITH_FILES),)
_LOADING_TOOLS = ("read_file", "list_directory", "write_file", "replace")
_PATH_ARGUMENTS = ("file_path", "dir_path", "absolute_path", "path")
_MOST_TOKENS = 10**12


class Replay:
    """The requests of one session. Each is built from the messages as they stood at its time."""

    def __init__(self, cwd: str | None) -> None:
        self.requests: list[Request] = []
        self.header: Json = {}
        self.first_prompt: str | None = None
        self._cwd = cwd
        self._has_context = False
        self._messages: dict[str, Json] = {}
        self._parts: dict[str, list[Part]] = {}  # of the messages that a request has held
        self._history = History()
        self._rewritten = False  # a message that was sent has since changed, moved or gone
        self._unsent: dict[str, None] = {}
        self._turns: dict[str, int] = {}
        self._restart: list[str] | None = None  # the messages since a resume or a compression
        self._summary: str | None = None
        self._compacted = False

    def follow(self, row: Json) -> None:
        """Raises BadJson for a row that cannot be used."""
        if isinstance(row.get("id"), str):
            self._add(row)
        elif "$patch" in row:
            self._patch(as_object(row["$patch"]))
        elif isinstance(target := row.get("$rewindTo"), str) and target in self._messages:
            order = list(self._messages)
            self._remove(order[order.index(target) :])
        elif "$set" in row:
            changed = as_object(row["$set"])
            self._restart = [] if "sessionId" in changed else self._restart
            self._set(changed)
        else:
            self._set(row)

    def _set(self, fields: Json) -> None:
        self.header |= {key: value for key, value in fields.items() if key != "messages"}
        if "messages" in fields:
            self._remove(list(self._messages))
            for message in messages.objects(fields["messages"]):
                if isinstance(message.get("id"), str):
                    self._add(message)

    def _add(self, message: Json) -> None:
        key, kind = message["id"], message.get("type")
        if kind == "gemini" and as_object(message.get("tokens")) and key not in self._turns:
            self.requests.append(self._request(message))
            self._turns[key] = len(self.requests) - 1
            self._restart, self._compacted = None, False
        if key in self._turns and (reads := tuple(self._reads(message))):
            number = self._turns[key]
            self.requests[number] = replace(self.requests[number], reads=reads)
        if kind == "user" and self.first_prompt is None:
            self.first_prompt = messages.typed_text(message)
            self._has_context |= not self.requests and messages.is_context(message)
        if self._restart is not None and key not in self._messages:
            self._restart.append(key)
        self._store(key, message)

    def _store(self, key: str, message: Json) -> None:
        self._messages[key] = message
        self._unsent[key] = None
        self._rewritten |= self._parts.pop(key, None) is not None

    def _patch(self, patch: Json) -> None:
        for update in messages.objects(patch.get("updates")):
            if "content" in update and (key := str(update.get("id"))) in self._messages:
                self._store(key, {**self._messages[key], "content": update["content"]})
        if removed := self._known(patch.get("removeIds")):
            if self._restart:
                self._summary, self._compacted = self._restart[0], True
            self._remove(removed)
        for key in self._known(patch.get("orderIds")):
            self._messages[key], self._rewritten = self._messages.pop(key), True

    def _known(self, keys: object) -> list[str]:
        listed = keys if isinstance(keys, list) else []
        return [key for key in dict.fromkeys(map(str, listed)) if key in self._messages]

    def _remove(self, keys: list[str]) -> None:
        for key in keys:
            del self._messages[key]
            self._parts.pop(key, None)
            self._rewritten = True

    def _request(self, reply: Json) -> Request:
        usage = _usage(reply["tokens"])
        # A reply may be stored first without its tokens, and is no part of its own request.
        keys = [
            key
            for key in (self._messages if self._rewritten else self._unsent)
            if key != reply["id"] and self._messages[key].get("type") in ("user", "gemini")
        ]
        for key, following in zip(keys, [*keys[1:], None], strict=False):
            if key not in self._parts:
                self._parts[key] = list(self._parts_of(key, following))
        parts = [part for key in keys for part in self._parts[key]]
        history = self._history
        self._history = history.continued_as(parts) if self._rewritten else history.extended(parts)
        self._rewritten, self._unsent = False, {}
        last = self._messages[keys[-1]] if keys else reply
        return Request(
            model=str(reply.get("model") or "unknown"),
            provenance="reconstructed",
            provider=PROVIDER_ID,
            client=CLIENT_ID,
            # Older versions sent the project's files in the system instruction too.
            tools=() if self._has_context else _TOOLS,
            system=_SYSTEM if self._has_context else (),
            messages=self._history,
            time=timestamp(
                last.get("timestamp") if last.get("type") == "user" else reply.get("timestamp")
            ),
            usage=usage,
            reply_id=reply["id"],
            compacted=self._compacted,
            resumed=self._restart is not None and not self._compacted,
            partial=True,
        )

    def _parts_of(self, key: str, following: str | None) -> Iterator[Part]:
        message = self._messages[key]
        role = "user" if message["type"] == "user" else "assistant"
        if parts := messages.sent_parts(message):
            yield messages.message_part(role, parts, key == self._summary)
        after = messages.api_parts(self._messages[following].get("content")) if following else []
        if not any("functionResponse" in part for part in after) and (
            results := messages.stored_results(message)
        ):
            yield messages.message_part("user", results)

    def _reads(self, reply: Json) -> Iterator[str]:
        """The paths whose use can load a nested instruction file."""
        for call in messages.objects(reply.get("toolCalls")):
            paths = (as_object(call.get("args")).get(name) for name in _PATH_ARGUMENTS)
            path = next((path for path in paths if isinstance(path, str)), None)
            if path and call.get("name") in _LOADING_TOOLS and call.get("status") == "success":
                yield os.path.normpath(os.path.join(self._cwd or "", path))


def _usage(tokens: Json) -> Usage:
    """Google's `input` includes what was read, and its `output` leaves out the thoughts."""
    counts = [tokens.get(name) or 0 for name in ("input", "cached", "output", "thoughts")]
    if not all(type(count) is int and 0 <= count <= _MOST_TOKENS for count in counts):
        raise BadJson("a token count is impossible")
    total, cached, output, thoughts = counts
    read = min(cached, total)
    return Usage(uncached=total - read, read=read, output=output + thoughts)
