"""What each layer of a conversation is about: its tool, its file or command, and its turn."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from inspector.clients import client_by_id
from inspector.features.layers.turn_view import TurnView
from inspector.model.blocks import Json, as_object
from inspector.model.layers import CONVERSATION, Layer, part_layers
from inspector.model.parts import DIALOGUE_KINDS, USER_MESSAGE, ToolKind
from inspector.model.request import Request
from inspector.model.timeline import Timeline
from inspector.util.formatting import one_line, short_path
from inspector.util.secrets import mask_secrets

# The arguments that say best what a call is about. Failing these, the first text is taken.
_PATH_ARGUMENTS = ("file_path", "notebook_path", "absolute_path")
_ARGUMENTS = (*_PATH_ARGUMENTS, "command", "cmd", "pattern", "url", "query", "description", "path")
_LONGEST = 100
_LAST_MESSAGES = 6
_SEARCHED = 1000  # characters, so that a secret which begins in the part shown is found whole


class Title(Struct, frozen=True, gc=False):
    """A layer's name for a reader, such as "Read src/invoices.py", with its turn."""

    name: str  # may quote the conversation; secrets are masked
    turn: int | None = None  # for the model's own words, the turn that replied with them
    added: int | None = None  # the first turn whose request held it
    tool: str | None = None  # the one that it calls, or is the result of
    tool_kind: ToolKind | None = None
    subject: str = ""  # the file or command of that call

    def __str__(self) -> str:
        return f"{self.name}, turn {self.turn}" if self.turn else self.name


def titles(shown: TurnView) -> list[Title]:
    """One title for each layer. A turn is None where the source does not show it."""
    layers, client = shown.counted.layers, shown.counted.request.client
    kinds: Mapping[str, ToolKind] = client_by_id(client).tool_kinds if client else {}
    turns = _first_turns(shown.timeline.requests[: shown.turn], layers)
    numbered = len(shown.timeline.requests) > 1
    calls: dict[str, tuple[str, str]] = {}
    found = []
    for layer in layers:
        name, kind, block = layer.name, layer.label.kind, layer.block
        turn = added = turns.get(layer.part) if numbered and layer.tier == "messages" else None
        if added and layer.role == "assistant":
            turn = added - 1
        elif layer.group != CONVERSATION and kind not in DIALOGUE_KINDS:
            turn = None
        tool, subject = None, ""
        if kind == "tool-call" and block.get("name"):
            subject = "" if layer.text is None else call_subject(block, shown.timeline.cwd)
            tool = str(block["name"])
            calls[str(block.get("id"))] = tool, subject
            name = f"{name} {subject}"
        elif kind == "tool-result" and (call := calls.get(str(block.get("tool_use_id")))):
            tool, subject = call
            name = f"{tool} {subject}"
        elif kind == "other":
            name = preview(name)  # It is named by its first words.
        found.append(
            Title(one_line(name[:200]), turn or None, added, tool, kinds.get(tool or ""), subject)
        )
    return found


def what_started(timeline: Timeline, turn: int) -> tuple[str, bool]:
    """The user's prompt that a turn answers, else the tool call whose result it sends.

    The second value says whether it is a prompt. Only the turn's last messages are loaded.
    """
    request = timeline.turn(turn)
    known = timeline.turn(turn - 1).messages.length if turn > 1 else 0
    length = request.messages.length
    start = max(known if known < length else 0, length - _LAST_MESSAGES, 0)
    parts = enumerate(request.messages.parts(start), start)
    call = ""
    for n, part in reversed(list(parts)):
        for layer in reversed(list(part_layers(part, "messages", n, request.provenance))):
            if layer.label.id == USER_MESSAGE and layer.text and not call:
                return preview(layer.text), True
            if layer.label.kind == "tool-call" and layer.text:
                call = one_line(
                    f"{layer.block.get('name')} {call_subject(layer.block, timeline.cwd)}"
                )
            elif layer.role == "assistant":
                return call, False
    return call, False


def preview(text: str) -> str:
    """The start of a text on one line, with secrets masked."""
    return _masked(text[:_SEARCHED])


@lru_cache(maxsize=8192)
def _masked(text: str) -> str:
    return one_line(mask_secrets(text), _LONGEST)


def call_subject(call: Json, cwd: str | None) -> str:
    """The file or command that a tool call is about, with secrets masked."""
    if isinstance(script := call.get("input"), str):  # A tool may take free text.
        return preview(script)
    given = as_object(script)
    for key in (*_ARGUMENTS, *given):
        value = given.get(key)
        if key in _ARGUMENTS and isinstance(value, list):
            value = " ".join(map(str, value))
        if value and isinstance(value, str):
            return preview(short_path(value, cwd=cwd) if key in _PATH_ARGUMENTS else value)
    return ""


def _first_turns(requests: Sequence[Request], layers: Sequence[Layer]) -> dict[int, int]:
    """For each message of the last request, the turn that added it, where that is known."""
    replies = {layer.part for layer in layers if layer.role == "assistant"}
    found: dict[int, int] = {}
    end = requests[-1].messages.length
    for turn in range(len(requests), 0, -1):
        request = requests[turn - 1]
        before = requests[turn - 2].messages if turn > 1 and not request.compacted else None
        if before and before.length < request.messages.length:
            kept = first = before.length
        else:
            # The history began or was rewritten here, so only what follows its last reply is new.
            kept = request.messages.shared_length(before) if before else 0
            last_reply = (n for n in range(request.messages.length - 1, -1, -1) if n in replies)
            first = max(kept, next(last_reply, -1) + 1)
        found |= dict.fromkeys(range(first, end), turn)
        if not (end := min(end, kept)):
            break
    return found
