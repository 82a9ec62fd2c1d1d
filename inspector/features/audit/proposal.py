"""A deny entry as the window offers it: tried on the recorded calls, and proved."""

from msgspec import Struct

from inspector.features.audit.blocking import Blocker
from inspector.features.audit.matching import breaks
from inspector.features.audit.violations import DAYS, read_calls, recent_sessions
from inspector.features.fixes.preview import Preview, preview
from inspector.features.fixes.project import Project
from inspector.model.timeline import Progress
from inspector.model.tool_calls import Audience, Ban, ToolCall


class BlockRequest(Struct, frozen=True):
    """What to block, and for whom."""

    bans: tuple[Ban, ...]
    audience: Audience
    calls: tuple[ToolCall, ...]  # those that led to it, which may be older than the recent ones
    entries: str | None  # the user's own, in place of those that the bans give


class Proposal(Struct, frozen=True):
    """Deny entries with what they would do. There is no preview if there is nothing to write."""

    entries: str
    outcome: str
    limits: str = ""
    preview: Preview | None = None


def propose(project: Project, request: BlockRequest, progress: Progress) -> Proposal:
    """Raises InputError for entries that would do nothing, or cannot be written."""
    calls, _ = read_calls(project.client, recent_sessions(project), progress)
    blocker, audience = Blocker(project, calls), request.audience
    if request.entries is not None:
        entries = blocker.deny_list.parse(request.entries)
    elif not (entries := blocker.entries(request.bans, audience)):
        wider = blocker.wider_entries(request.bans, audience)
        if wider and blocker.deny_list.entries.issuperset(wider):
            return Proposal(", ".join(wider), blocker.in_force(wider))
        cause = blocker.why_no_entry(request.bans, audience)
        return Proposal("", f"{cause} You can write an entry below.")
    alike = (one for one in calls if any(breaks(one, ban, project.cwd) for ban in request.bans))
    meant = list({one.id: one for one in (*request.calls, *alike)}.values())
    if not (fix := blocker.fix(entries, audience, meant)):
        return Proposal(", ".join(entries), blocker.in_force(entries))
    proved = preview(project, fix)
    effect = blocker.effect(entries, audience, meant)
    notes = [said for said in proved.consequences if said != fix.consequence]
    period = f"This is based on the calls of the last {DAYS} days."
    limits = " ".join((*notes, blocker.deny_list.limits(entries), period))
    return Proposal(
        ", ".join(entries),
        f"Once this is applied, {proved.result} {effect}".strip(),
        limits,
        proved,
    )
