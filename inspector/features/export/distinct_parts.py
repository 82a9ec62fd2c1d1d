"""Number the distinct parts of some turns, so that each is handled and written once."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from inspector.formats.snapshot.types import Messages, Prompt
from inspector.model.parts import History, Part, Tier
from inspector.model.request import Request


def steps_since(history: History, known: Container[History]) -> list[tuple[History, History, Part]]:
    """(before, after, message) for each message behind the longest known prefix, in order."""
    steps = []
    while history not in known and history.before and history.last:
        steps.append((history.before, history, history.last))
        history = history.before
    return steps[::-1]


class NumberedPart(NamedTuple):
    """A distinct part of the exported turns."""

    tier: Tier
    part: Part
    turn: int  # the index of the first to hold it


class _Prefix(NamedTuple):
    """A list of messages, named by the first turn that began with it."""

    turn: int | None = None
    length: int = 0


class DistinctParts:
    """The distinct parts of some turns, numbered."""

    def __init__(self, requests: Iterable[Request]) -> None:
        self.requests = list(requests)
        self.entries: list[NumberedPart] = []
        self.prompts: dict[Prompt, int] = {}
        self.turns: list[tuple[int, Messages]] = []
        self.numbers: dict[Part, int] = {}
        self._alike: dict[tuple[Tier, str], list[int]] = {}
        self._prefixes: dict[History, _Prefix] = {}
        self._longer: dict[tuple[_Prefix, int], _Prefix] = {}
        for request in self.requests:
            prompt = Prompt(
                tools=tuple(self._number("tools", part) for part in request.tools),
                system=tuple(self._number("system", part) for part in request.system),
            )
            index = self.prompts.setdefault(prompt, len(self.prompts))
            self.turns.append((index, self._messages(request.messages)))

    def _number(self, tier: Tier, part: Part) -> int:
        if part not in self.numbers:
            # The same content may be labelled otherwise in another turn.
            alike = self._alike.setdefault((tier, part.digest), [])
            same = (n for n in alike if list(self.entries[n].part.spans()) == list(part.spans()))
            self.numbers[part] = next(same, len(self.entries))
            if self.numbers[part] == len(self.entries):
                alike.append(len(self.entries))
                self.entries.append(NumberedPart(tier, part, len(self.turns)))
        return self.numbers[part]

    def _messages(self, history: History) -> Messages:
        turn, added = len(self.turns), []
        steps = steps_since(history, self._prefixes)
        kept = prefix = self._prefixes.get(steps[0][0] if steps else history, _Prefix())
        for _, after, part in steps:
            number = self._number("messages", part)
            prefix = self._longer.setdefault((prefix, number), _Prefix(turn, after.length))
            self._prefixes[after] = prefix
            if prefix.turn == turn:
                added.append(number)
            else:
                kept = prefix
        return Messages(base=kept.turn, keep=kept.length, add=tuple(added))
