"""What a transcript's attachments say of the text that the client added to its requests."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.transcript.index import TranscriptIndex
from inspector.clients.claude_code.transcript.lines import Lines
from inspector.clients.claude_code.versions import version_number
from inspector.model.blocks import Json, as_list, as_object, block_text, well_formed

_RENDERED_SINCE = (2, 1, 268)
_KEY_LENGTH = 24
_FIRST_ROWS = 32


def rendered_texts(row: Json) -> list[str]:
    """The texts that an attachment row put into the request, each in its wrapper."""
    if "rendered" not in row:
        attachment = as_object(row.get("attachment"))
        # From that version on, a row without `rendered` was not sent.
        is_old = version_number(str(row.get("version"))) < _RENDERED_SINCE
        sent = is_old or attachment.get("type") == "nested_memory"
        text = _unrendered_text(attachment) if sent else ""
        return [f"{framing.OPEN}{text}{framing.CLOSE}"] if text else []
    texts: list[Any] = []
    for piece in as_list(row.get("rendered")):
        content = as_object(piece).get("content")
        texts += [content, *(as_object(block).get("text") for block in as_list(content))]
    return [text for text in texts if isinstance(text, str) and text]


def _unrendered_text(attachment: Json) -> str:
    """What an older version sent for an attachment. It recorded the content, but no framing."""
    match attachment:
        case {"type": "nested_memory", "content": {"content": str(text)}} if text:
            return framing.file_header(str(attachment.get("path")), None) + text
        case {"type": "hook_additional_context", "content": content} if text := _joined(content):
            return f"{attachment.get('hookName')} hook additional context: {text}"
        case {
            "type": "hook_success",
            "hookEvent": "SessionStart" | "UserPromptSubmit",
            "content": str(text),
        } if text:
            return f"{attachment.get('hookName')} hook success: {text}"
        case (
            {"type": "queued_command", "prompt": content}
            | {"type": "file", "content": {"file": {"content": content}}}
            | {"type": "edited_text_file", "snippet": content}
            | {"type": "directory" | "skill_listing" | "selected_lines_in_ide", "content": content}
            | {"type": "invoked_skills", "skills": content}
            | {"type": "mcp_instructions_delta", "addedBlocks": content}
        ):
            return _joined(content)
    return ""


def _joined(content: Any) -> str:
    """The text of a string, or of a list of strings or blocks."""
    pieces = (
        piece.get("text") or piece.get("content") if isinstance(piece, dict) else piece
        for piece in as_list(content) or [content]
    )
    return "\n".join(piece for piece in pieces if isinstance(piece, str))


def system_parts(request: Json) -> list[list[str]]:
    """A `prompt_snapshot`'s parts, as one list for each system block that they make."""
    parts = [part for part in as_list(request.get("systemPrompt")) if isinstance(part, str)]
    if framing.DYNAMIC_BOUNDARY not in parts:
        return [parts] if parts else []
    boundary = parts.index(framing.DYNAMIC_BOUNDARY)
    return [side for side in (parts[:boundary], parts[boundary + 1 :]) if side]


class KnownTexts:
    """Finds rendered texts by their start, length and hash, so that none is kept in memory."""

    def __init__(self, index: TranscriptIndex, lines: Lines) -> None:
        self._index = index
        self._lines = lines
        self._rows_seen = 0
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._meanings: dict[int, framing.Attachment] = {}
        self._lock = threading.Lock()

    def at(self, text: str, start: int) -> tuple[int, framing.Attachment] | None:
        # A wrapper shows where its text ends, so no later row can hold a longer one that fits.
        wrapped = text.startswith(framing.OPEN, start)
        with self._lock:
            while not (wrapped and self._longest(text, start)) and self._take_more():
                pass
            return self._longest(text, start)

    def _longest(self, text: str, start: int) -> tuple[int, framing.Attachment] | None:
        for length in sorted(
            self._lengths.get(text[start : start + _KEY_LENGTH], ()), reverse=True
        ):
            end = start + length
            ends_a_line = end == len(text) or (end < len(text) and "\n" in text[end - 1 : end + 1])
            if ends_a_line and (meaning := self._meanings.get(hash(text[start:end]))):
                return length, meaning
        return None

    def _take_more(self) -> bool:
        """Read as many rows again as have been read. False if there are none left."""
        rows = self._index.rows[self._rows_seen : 2 * self._rows_seen + _FIRST_ROWS]
        for row in rows:
            if row.type == "attachment" and row.subject != "prompt_snapshot":
                entry = self._lines.entry(row.extent)
                meaning = _meaning(as_object(entry.get("attachment")))
                for wrapped in map(well_formed, rendered_texts(entry)):
                    for text in (wrapped, framing.unwrapped(wrapped)):
                        self._lengths[text[:_KEY_LENGTH]].add(len(text))
                        self._meanings[hash(text)] = meaning
            self._rows_seen += 1
        return bool(rows)

    def parts_of(self, block: Json) -> Sequence[str]:
        """The pieces that were joined into this system block; none if no snapshot fits."""
        text = block_text(block)
        for row in self._index.prompt_rows:
            request = self._lines.entry(self._index.rows[row].extent).get("attachment")
            for parts in system_parts(as_object(request)):
                if well_formed("\n\n".join(parts)) == text:
                    return parts
        return ()


def _meaning(attachment: Json) -> framing.Attachment:
    paths = [as_object(file).get("path") for file in as_list(attachment.get("files"))]
    paths += [attachment.get("path"), attachment.get("filename")]
    servers = attachment.get("addedNames") if attachment.get("addedBlocks") else None
    return framing.Attachment(
        well_formed(str(attachment.get("type"))), _texts(paths), _texts(as_list(servers))
    )


def _texts(values: list[Any]) -> tuple[str, ...]:
    return tuple(well_formed(value) for value in values if isinstance(value, str))
