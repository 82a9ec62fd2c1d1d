"""Edit JSON text in place, so that its layout and its other keys stay as they are."""

import json
import re
from typing import NamedTuple

from inspector.model.fixes import (
    AddToJsonList,
    JsonEdit,
    JsonKeys,
    RemoveFromJsonList,
    RemoveJson,
    RenameJsonKey,
    SetJson,
)

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)


class _Member(NamedTuple):
    key: str | int
    value: object
    start: int  # of the key, or of the value in a list
    value_start: int
    end: int


def edit_json(text: str, edit: JsonEdit, newline: str) -> str:
    """The edited text. Raises ValueError if it is not JSON or the edit does not fit it."""
    is_blank = not text.strip()
    document = _Document(f"{{}}{newline}" if is_blank else text, newline)
    match edit:
        case SetJson(_, keys, value):
            return document.set(keys, value)
        case AddToJsonList(_, keys, value):
            return document.append(keys, value)
        case RenameJsonKey(_, keys, name):
            return document.rename(keys, name)
        case RemoveJson(_, keys):
            return document.remove(keys)
        case RemoveFromJsonList(_, keys, value):
            for item in reversed(document.items(keys)):
                if item.value == value:
                    document = _Document(document.remove((*keys, item.key)), newline)
            return document.text


class _Document:
    """A JSON text. Each method that edits it returns the new text."""

    def __init__(self, text: str, newline: str) -> None:
        self.text, self._newline = text, newline
        start = self._skip(0)
        self._top = _Member("", json.loads(text), start, start, len(text.rstrip()))

    def set(self, keys: JsonKeys, value: object) -> str:
        found, missing = self._find(keys)
        if not missing:
            return self._splice(found.value_start, found.end, _one_line(value))
        if not isinstance(found.value, dict) or not all(isinstance(key, str) for key in missing):
            raise ValueError(f"it has no object in which to set {missing[0]}")
        for key in reversed(missing[1:]):
            value = {key: value}
        return self._insert(found, f"{_one_line(missing[0])}: ", value)

    def append(self, keys: JsonKeys, value: object) -> str:
        found, missing = self._find(keys)
        if missing:
            return self.set(keys, [value])
        is_there = any(item.value == value for item in self.items(keys))
        return self.text if is_there else self._insert(found, "", value)

    def rename(self, keys: JsonKeys, name: str) -> str:
        member, parent = self._get(keys), self._get(keys[:-1])
        if not isinstance(parent.value, dict) or name in parent.value:
            raise ValueError(f"{keys[-1]} cannot be renamed to {name}")
        key_end = _DECODER.raw_decode(self.text, member.start)[1]
        return self._splice(member.start, key_end, _one_line(name))

    def remove(self, keys: JsonKeys) -> str:
        member, parent = self._get(keys), self._get(keys[:-1])
        members = self._members(parent)
        index = members.index(member)
        if index:
            return self._splice(members[index - 1].end, member.end, "")
        if len(members) > 1:
            return self._splice(member.start, members[1].start, "")
        return self._splice(parent.value_start + 1, parent.end - 1, "")

    def items(self, keys: JsonKeys) -> list[_Member]:
        found = self._get(keys)
        if not isinstance(found.value, list):
            raise ValueError(f"{found.key} is not a list")
        return self._members(found)

    def _get(self, keys: JsonKeys) -> _Member:
        found, missing = self._find(keys)
        if missing:
            raise ValueError(f"it has no {missing[0]}")
        return found

    def _find(self, keys: JsonKeys) -> tuple[_Member, JsonKeys]:
        """The deepest existing member, and the keys left over. Of equal keys the last wins."""
        found = self._top
        for depth, key in enumerate(keys):
            inner = {member.key: member for member in self._members(found)}
            if key not in inner:
                return found, keys[depth:]
            found = inner[key]
        return found, ()

    def _members(self, parent: _Member) -> list[_Member]:
        members: list[_Member] = []
        if not isinstance(parent.value, dict | list):
            return members
        at = parent.value_start + 1
        while (start := self._skip(at)) < parent.end - 1:
            key, at = len(members), start
            if isinstance(parent.value, dict):
                key, at = _DECODER.raw_decode(self.text, start)
            value_start = self._skip(at)
            value, at = _DECODER.raw_decode(self.text, value_start)
            members.append(_Member(key, value, start, value_start, at))
        return members

    def _insert(self, parent: _Member, label: str, value: object) -> str:
        """Add a last member, on its own line unless the others share theirs."""
        indent = found[0] if (found := _INDENT.search(self.text)) else "  "
        entry = label + json.dumps(value, ensure_ascii=False, indent=indent)
        if not (members := self._members(parent)):
            margin = self._newline + self._margin(parent.start)
            lines = f"\n{entry}".replace("\n", margin + indent)
            return self._splice(parent.value_start + 1, parent.end - 1, lines + margin)
        last = members[-1]
        if "\n" not in self.text[parent.value_start : members[0].start]:
            return self._splice(last.end, last.end, f", {label}{_one_line(value)}")
        lines = f",\n{entry}".replace("\n", self._newline + self._margin(last.start))
        return self._splice(last.end, last.end, lines)

    def _margin(self, at: int) -> str:
        found = _INDENT.match(self.text, self.text.rfind("\n", 0, at) + 1)
        return found[0] if found else ""

    def _skip(self, at: int) -> int:
        found = _SEPARATORS.match(self.text, at)
        return found.end() if found else at

    def _splice(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]


def _one_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
