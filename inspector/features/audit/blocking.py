"""The fix that adds deny entries, and what they would have done to the recorded calls."""

import os
from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from inspector.clients.enforcement import DenyList
from inspector.features.audit import text as wording
from inspector.features.audit.matching import breaks, spellings, spellings_in
from inspector.features.audit.programs import FOLDER_OPTIONS
from inspector.features.audit.rules import Rule
from inspector.features.audit.violations import read_calls, recent_sessions
from inspector.features.fixes.project import Project
from inspector.model.errors import InputError
from inspector.model.fixes import Denied, Fix
from inspector.model.tool_calls import Audience, Ban, ToolCall
from inspector.util.command_line import commands
from inspector.util.filesystem import forward_slashes, is_inside


class Blocker:
    """Makes deny entries for one project, and tries them on its recorded calls."""

    def __init__(self, project: Project, calls: Sequence[ToolCall] = ()) -> None:
        if not project.client.enforcement:
            raise InputError(f"the tool calls of {project.client.terms.name} cannot be audited")
        self._project, self._calls = project, calls
        self.deny_list: DenyList = project.client.enforcement.deny_list(project.at_start)

    def entries(self, bans: Sequence[Ban], audience: Audience) -> tuple[str, ...]:
        """Empty unless entries can say all that the bans say.

        Another spelling of a command gets an entry only if a recorded call needs it.
        """
        plain = [self.deny_list.entry_for(ban, audience) for ban in bans]
        if not all(plain):
            return ()
        entries, blocks = list(filter(None, plain)), self.deny_list.blocks
        for ban in bans:
            for call in self._calls if ban.action == "run" else ():
                if breaks(call, ban, self._project.cwd) and not any(
                    blocks(entry, audience, call) for entry in entries
                ):
                    others = self._other_spellings(ban, audience, call)
                    entries += [entry for entry in others if blocks(entry, audience, call)][:1]
        return tuple(dict.fromkeys(entries))

    def _other_spellings(self, ban: Ban, audience: Audience, call: ToolCall) -> Iterator[str]:
        for pattern in (*spellings(ban.pattern), *spellings_in(call, ban)):
            spelled = replace(ban, pattern=pattern)
            if pattern != ban.pattern and (entry := self.deny_list.entry_for(spelled, audience)):
                yield entry
            option = FOLDER_OPTIONS.get(pattern.partition(" ")[0])
            yield from self.deny_list.reordered_entries(spelled, option)

    def wider_entries(self, bans: Sequence[Ban], audience: Audience) -> tuple[str, ...]:
        """The entries for these bans if new files, such as migrations, may be blocked too."""
        return self.entries([replace(ban, allows_new_files=False) for ban in bans], audience)

    def why_no_entry(self, bans: Sequence[Ban], audience: Audience) -> str:
        wider = self.wider_entries(bans, audience)
        return wording.too_wide(wider) if wider else wording.NO_ENTRY

    def is_enforced(self, rule: Rule) -> bool:
        entries = self.wider_entries(rule.bans, rule.audience)
        return bool(entries) and self.deny_list.entries.issuperset(entries)

    def in_force(self, entries: Sequence[str]) -> str:
        """What entries that are in the settings refuse, and what they still let through."""
        return wording.enforced(entries, self.deny_list.limits(entries))

    def effect(self, entries: Sequence[str], audience: Audience, meant: Sequence[ToolCall]) -> str:
        """What the entries would have done to the calls that they are meant for, and the rest."""

        def stops(call: ToolCall) -> bool:
            return any(self.deny_list.blocks(entry, audience, call) for entry in entries)

        ids = {call.id for call in meant}
        others = [call for call in self._calls if call.id not in ids]
        missed = [call for call in meant if not stops(call)]
        return wording.effect(len(meant), missed, list(filter(stops, others)), len(others))

    def fix(
        self, entries: Sequence[str], audience: Audience, meant: Sequence[ToolCall] = ()
    ) -> Fix | None:
        """None if every entry is in force already."""
        if not (new := [entry for entry in entries if entry not in self.deny_list.entries]):
            return None
        outcome = self.effect(entries, audience, meant)
        return Fix(
            source="deny",
            action=audience,
            subject=", ".join(entries),
            title=f"Block {', '.join(new)} {wording.AUDIENCES[audience].lower()}",
            reason="rule-not-enforced",
            edits=tuple(self.deny_list.edit(entry, audience) for entry in new),
            goal=Denied(tuple(new)),
            consequence=f"{outcome} {self.deny_list.limits(entries)}".strip(),
        )

    def rule_fix(self, rule: Rule, meant: Sequence[ToolCall] = ()) -> Fix | None:
        return self.fix(self.entries(rule.bans, rule.audience), rule.audience, meant)


def ban_like(call: ToolCall, word: str, cwd: str) -> Ban | None:
    """A first proposal for blocking a call: its file, or its command that holds the word."""
    if call.action in ("edit", "read"):
        folder = cwd if is_inside(call.target, cwd) else os.path.dirname(call.target)
        return Ban(call.action, forward_slashes(os.path.relpath(call.target, folder)), folder)
    found = [one.words for one in commands(call.target, call.cwd) if one.words[0] != "cd"]
    words = next((one for one in found if word.lower() in " ".join(one).lower()), None)
    if not (words := words or next(iter(found), None)):
        return None
    return Ban("run", " ".join(words[: 2 if words[1:] and words[1].isalpha() else 1]))


def deny_fixes(project: Project, subject: str) -> Iterator[Fix]:
    """The source of these fixes. An id holds its entries, so users can write their own."""
    blocker = Blocker(project, read_calls(project.client, recent_sessions(project))[0])
    entries = blocker.deny_list.parse(subject)
    for audience in get_args(Audience):
        if fix := blocker.fix(entries, audience):
            yield replace(fix, subject=subject)
