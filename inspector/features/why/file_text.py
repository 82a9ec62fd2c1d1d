"""The sentences about a file's verdict."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import Terms
from inspector.clients.common.tool_files import tool_of
from inspector.clients.reasons import Advice, PathFormatter
from inspector.features.extensions import text as extension_text
from inspector.model.extensions import KIND_NAMES
from inspector.model.load_result import LoadResult
from inspector.model.parts import Label, LayerKind
from inspector.model.verdicts import (
    FileChange,
    FileVerdict,
    OutdatedSession,
    Presence,
    Subject,
    VerdictStatus,
)
from inspector.util.formatting import format_time, one_line, short_path

STATUSES: dict[VerdictStatus, str] = {
    "sent": "Sent",
    "waiting": "Waiting",
    "never": "Never sent",
    "not-found": "Not found",
}
# The outcomes that are no client's: those of the search, and those that only a session can show.
OUTCOME_TITLES = {
    "sent": "Sent",
    "absent": "Not there",
    "not-given": "Not given to this subagent",
    "not-recorded": "Predicted, but not sent",
    "not-listed": "Not in the list",
}
_UNREAD = (
    "No file read in this conversation has loaded it. A subagent's reads load files only for "
    "that subagent."
)
_PROJECT_FOLDER = re.compile(r"(?<=[/\\]projects[/\\])[\w-]{24,}(?=[/\\]memory[/\\])")
_BACKUP = re.compile(r"(?:\.(?:bak|backup|orig|old|disabled|off)|~)\Z", re.IGNORECASE)
_CARRIERS: dict[LayerKind | None, str] = {
    "tool-result": "a tool result",
    "tool-call": "one of the model's own tool calls",
    "thinking": "the model's own thinking",
    "summary": "the compaction summary",
    "file-change": "a note that a file had changed",
    "tool": "a tool's definition",
    "mcp-tool": "a tool's definition",
    "section": "the built-in prompt",
    "skills": "a skill",
    "hook": "a hook's output",
}


def name(path: str, subject: Subject) -> str:
    """Memory's folder is named after the project's whole path, which says nothing here."""
    return _PROJECT_FOLDER.sub("…", short_path(path, subject.home, subject.cwd))


def terms(subject: Subject) -> Terms:
    return client_by_id(subject.client).terms


def check_start(subject: Subject) -> str:
    dry_run = f" To see what {terms(subject).name} would send, run prompt-inspector probe."
    return (
        "Start a new session without such flags."
        + dry_run * client_by_id(subject.client).has_dry_run
    )


def lost_text_advice(
    reason: str, path: str, subject: Subject, lines: tuple[int, int] | None = None
) -> Advice:
    paths = PathFormatter(subject.cwd, subject.home)
    return client_by_id(subject.client).reasons[reason].for_lines(path, paths, lines)


def subject_title(subject: Subject) -> str:
    if subject.turn is None:
        return "Next session" if subject.title is None else one_line(subject.title, 60)
    return f"{one_line(subject.title or 'Session', 60)}, up to turn {subject.turn:,}"


def reason_title(code: str, client_id: str | None, detail: str | None = None) -> str:
    reason = client_by_id(client_id).reasons.get(code)
    return reason.titles.get(detail, reason.title) if reason else OUTCOME_TITLES.get(code, code)


def needs_attention(file: FileVerdict, subject: Subject) -> bool:
    """Whether the model lacks some of the file's present text, and is not meant to."""
    if file.status == "waiting" and file.skipped:
        return file.skipped.matches_nothing
    if file.status != "sent":
        reason = client_by_id(subject.client).reasons.get(file.reason or "")
        # A name such as AGENTS.override.md is no mistake, since another tool reads it.
        is_foreign = file.reason == "wrong-name" and tool_of(file.path)
        is_backup = _BACKUP.search(file.path) and not (file.skipped and file.skipped.importer)
        return file.status == "never" and not (is_foreign or is_backup or (reason and reason.usual))
    stale = file.change is not None and file.change.held != "new"
    lost = file.presence is not None and not file.presence.held
    return stale or lost or file.cut or file.garbled or file.unpredicted


def file_title(file: FileVerdict, subject: Subject) -> str:
    """The outcome in a few words."""
    presence, change = file.presence, file.change
    if file.status == "not-found":
        return STATUSES[file.status]
    if file.extension and not presence:
        return extension_text.title(file.extension, subject)
    if title := _cause_title(file, subject):
        return title
    if file.unproven:
        return "Not recorded"
    if presence and not presence.held:
        return "Lost at compaction" if presence.compacted else "No longer in the prompt"
    if change and change.held != "new":
        edit = "Sent with different text" if change.unsaved else "Changed since"
        return "Deleted since" if change.deleted else edit
    if file.cut or file.garbled:
        return "Cut short" if file.cut else reason_title("garbled", subject.client)
    if file.unpredicted:
        return "Sent unexpectedly"
    if change and change.new_turn and subject.turn:
        return f"New text since turn {change.new_turn:,}"
    if presence and subject.turn:
        return held_since(presence)
    if file.expected:
        return "Sent after the read" if file.read else "Sent at the start"
    return STATUSES[file.status]


def _cause_title(file: FileVerdict, subject: Subject) -> str | None:
    skipped, waits = file.skipped, file.status == "waiting"
    if waits and skipped and skipped.also and not file.absence:
        return reason_title("nested-not-read", subject.client)
    if waits and skipped and file.reason == skipped.reason and skipped.matches_nothing:
        return "No file matches its paths"
    detail = skipped.detail if skipped else None
    return file.reason and reason_title(file.reason, subject.client, detail)


def held_since(presence: Presence) -> str:
    if presence.back_turn:
        return f"Back since turn {presence.back_turn:,}"
    return f"Sent since turn {presence.first_turn:,}"


def reload(file: FileVerdict | None, subject: Subject) -> str:
    """How to have the present text of a file sent in place of an older one."""
    if file and (file.read or (file.skipped and file.skipped.waiting)):
        return f"{terms(subject).reload}. The new text is sent the next time a read loads the file."
    return f"{terms(subject).reload}, which reloads the instruction files."


def layer_kind_name(kind: LayerKind | None) -> str:
    return _CARRIERS.get(kind, "the conversation")


def presence_sentence(presence: Presence) -> str:
    """What became of something after it was sent; empty if it simply stayed."""
    if presence.lost_turn is None:
        return ""
    how = "Compaction dropped it before" if presence.compacted else "It was gone from"
    lost = f"{how} turn {presence.lost_turn:,}"
    if presence.back_turn is None:
        return f"{lost}, and it has not come back."
    return f"{lost}, and it came back in turn {presence.back_turn:,}."


def joined(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))


def file_advice(file: FileVerdict, subject: Subject) -> Advice:
    if file.presence and subject.turn and not file.same_as:
        advice = _carried(file, file.presence, subject) if file.found_in else _sent(file, subject)
    elif file.absence:
        advice = _absent(file, subject)
    else:
        advice = _predicted(file, subject)
    if file.unproven:
        doubt = "The transcript cannot prove whether it was sent."
        if file.expected or file.skipped:
            guess = f"Based on the current files: {advice.explanation}"
            return replace(advice, explanation=f"{doubt} {guess}")
        return Advice(doubt)
    return advice


def _predicted(file: FileVerdict, subject: Subject) -> Advice:
    if file.extension:
        advice = extension_text.advice(file.extension, subject)
        if file.extension.kind not in ("hook", "mcp-server"):
            return advice
        kind, label = KIND_NAMES[file.extension.kind], extension_text.label(file.extension)
        if file.extension.path and not file.path.endswith((".json", ".md")):
            lead = f"It is the script of a hook in {name(file.extension.path, subject)}."
            return replace(advice, explanation=joined(lead, advice.explanation))
        lead = f"It defines the {kind} {label}."
        rest = "prompt-inspector extensions lists all that the file defines."
        return replace(advice, explanation=joined(lead, advice.explanation, rest))
    known = file.skipped or file.expected
    if not known:
        return Advice("It is sent." if file.status == "sent" else "It is not in any request here.")
    if file.skipped and subject.redacted:
        return Advice(
            f"{reason_title(file.skipped.reason, subject.client)}; the details were redacted."
        )
    result = LoadResult(cwd=subject.cwd or "", home=subject.home, import_host=subject.import_host)
    advice = client_by_id(subject.client).advise(known, result)
    if file.garbled:
        advice = _adding(advice, lost_text_advice("garbled", file.path, subject))
    if file.cut_line:
        advice = _adding(advice, Advice(f"The loss begins at line {file.cut_line:,}."))
    if file.status == "waiting" and subject.turn and not file.unproven:
        return _adding(advice, Advice(_UNREAD))
    return advice


def _adding(advice: Advice, more: Advice) -> Advice:
    """Both explanations, and the first remedy."""
    explanation = joined(advice.explanation, more.explanation)
    return replace(advice if advice.remedy else more, explanation=explanation)


def _absent(file: FileVerdict, subject: Subject) -> Advice:
    if file.absence == "not-given":
        agent = one_line(subject.agent or "", 60)
        always = subject.agent in client_by_id(subject.client).agents_without_files
        return Advice(
            f"{terms(subject).name} gives the {agent} subagent no instruction files at its start."
            if always
            else f"The {agent} subagent was not given this file.",
            "Put what it must know into its task, or use a custom subagent, which gets the files."
            if always
            else "Put what it must know into its task or its definition.",
        )
    if file.absence == "added-later":
        what = "It, or its import," if file.importer else "It"
        event = "the read that would load it" if file.read else "the session loaded its files"
        again = (
            f"Have {terms(subject).agent} read {name(file.read, subject)} again."
            if file.read
            else reload(file, subject)
        )
        return Advice(f"{what} was saved after {event}, and has not been sent.", again)
    return Advice(
        "With the current files it should load, but the transcript shows that it was never sent. "
        "The session may have had other flags, variables or settings.",
        check_start(subject),
    )


def _carried(file: FileVerdict, presence: Presence, subject: Subject) -> Advice:
    since = f"from turn {presence.first_turn:,}"
    if file.extension and file.extension.kind != "hook" and file.found_in != "tool-result":
        kind = KIND_NAMES[file.extension.kind]
        return Advice(
            joined(f"The {kind} was used, and sent {since}.", presence_sentence(presence))
        )
    seen = f"The model saw its text only in {layer_kind_name(file.found_in)}, {since}."
    rest = _absent(file, subject) if file.absence else _predicted(file, subject)
    return replace(rest, explanation=joined(seen, presence_sentence(presence), rest.explanation))


def _sent(file: FileVerdict, subject: Subject) -> Advice:
    presence = file.presence
    assert presence
    since = "in" if presence.lost_turn else "since"
    route = f", after {terms(subject).agent} opened {name(file.read, subject)}" if file.read else ""
    route = f", as {name(file.importer, subject)} imports it" if file.importer else route
    advice = Advice(
        joined(f"Sent {since} turn {presence.first_turn:,}{route}.", presence_sentence(presence))
    )
    for more in _faults(file, subject):
        advice = _adding(advice, more)
    return advice


def _faults(file: FileVerdict, subject: Subject) -> Iterator[Advice]:
    if file.presence and not file.presence.held and not (file.change and file.change.deleted):
        yield Advice("", reload_advice(file, subject))
    if file.change:
        yield _changed(file, file.change, subject)
    if file.cut:
        at = f" from line {file.cut_line:,}" if file.cut_line else ""
        loss = lost_text_advice(
            "memory-cut" if file.kind == "memory" else "file-cut", file.path, subject
        )
        yield Advice(f"It was cut short, so the model lacks its end{at}.", loss.remedy)
    if file.garbled:
        yield lost_text_advice("garbled", file.path, subject)
    if file.unpredicted and file.skipped:
        rule = _predicted(replace(file, garbled=False, cut_line=None), subject)
        lead = "But with the files and settings as they are now, the next session will not get it."
        yield replace(rule, explanation=joined(lead, rule.explanation))


def reload_advice(file: FileVerdict, subject: Subject) -> str:
    """How to have a file that is no longer held sent again."""
    read = file.read or (file.skipped.trigger if file.skipped else None)
    if not read:
        return reload(file, subject)
    return (
        f"Have {terms(subject).agent} read {name(read, subject)}, which loads it again; "
        "to keep it through compaction, import it from a file that loads at the start."
    )


def _changed(file: FileVerdict, change: FileChange, subject: Subject) -> Advice:
    if change.unsaved:
        return Advice(
            "The text that was sent differs from the prediction, although the file has not "
            f"changed since. That version of {terms(subject).name} may process files differently."
        )
    remedy = reload(file, subject) if change.held in ("old", "both") else ""
    if change.deleted:
        held = "the model still has its text" if change.held else "the model no longer has it"
        told = change.noted_turn and f"It was told of the removal in turn {change.noted_turn:,}."
        return Advice(joined(f"The file has since been deleted; {held}.", told or None), remedy)
    if change.new_turn:
        new = f"the new text, sent in turn {change.new_turn:,}"
    else:
        new = f"the edit, which it saw in turn {change.noted_turn or 0:,}"
    holds = {
        "old": "the model still has the old text",
        "both": f"the model has both the old text and {new}",
        "new": f"the model has only {new}",
        None: "the model has neither text",
    }[change.held]
    opened = None
    if file.opened_turn and change.held == "old":
        opened = f"It opened the file in turn {file.opened_turn:,}, so it may know of the change."
    if change.held == "old" and _appends_edits(subject):
        remedy = (
            "An interactive session that is still running is told of the edit at its next turn, "
            f"and keeps the old text too. To replace the old text: {remedy[0].lower()}{remedy[1:]}"
        )
    return Advice(joined(f"The file has changed since, and {holds}.", opened), remedy)


def _appends_edits(subject: Subject) -> bool:
    client, label = client_by_id(subject.client), Label("", "instructions")
    effect = client.edit_effect(label, "messages", subject.client_version)
    return effect == "appended" and subject.agent is None


def caveats(subject: Subject) -> Iterator[str]:
    if subject.saved:
        yield "This is a saved snapshot, so no file on this machine was read."
    elif not subject.on_disk and subject.cwd and subject.turn is not None:
        yield (
            f"The session started in {one_line(subject.cwd)}, which is not on this machine, so "
            "only its transcript was read."
        )
    if subject.partial:
        yield (
            f"{terms(subject).unrecorded_start} A file may have been sent even if it is missing "
            "here."
        )
    yield from subject.notices


def outdated_line(session: OutdatedSession) -> str:
    held = "the old text" if session.held == "old" else "the old text and the new"
    return f"{one_line(session.title, 50)} ({format_time(session.updated)}) holds {held}"
