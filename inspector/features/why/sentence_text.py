"""The sentences about a sentence's verdict, and of where a text sits in the prompt."""

import re

from msgspec.structs import replace

from inspector.clients.reasons import Advice
from inspector.features.extensions import text as extension_text
from inspector.features.why.file_text import (
    STATUSES,
    check_start,
    file_advice,
    held_since,
    joined,
    layer_kind_name,
    lost_text_advice,
    name,
    presence_sentence,
    reload,
    reload_advice,
    terms,
)
from inspector.model.extensions import KIND_NAMES, Extension
from inspector.model.parts import FILE_KINDS
from inspector.model.verdicts import Placement, Presence, SentenceVerdict, SimilarPassage, Subject
from inspector.util.formatting import number, one_line, share
from inspector.util.secrets import mask_secrets

SIMILARITY_NOTE = "They use similar words, and may conflict."
_OPENING_IT = re.compile(r"\AIt ")
_LONGEST_QUOTE = 200
_TEXT_LOSSES = ("in-comment", "in-frontmatter", "memory-cut", "file-cut", "garbled")
_ONLY_SEEN = ("tool-result", "tool-call", "thinking", "summary", "file-change")


def quoted(text: str) -> str:
    return f"“{one_line(mask_secrets(text), _LONGEST_QUOTE)}”"


def location(file: str, line: int | None, subject: Subject) -> str:
    return name(file, subject) + (f":{line}" if line else "")


def _only_seen(verdict: SentenceVerdict) -> bool:
    """It passed by in the conversation, while any file that holds it was not sent."""
    return verdict.found_in in _ONLY_SEEN or bool(verdict.presence and verdict.reason)


def is_doubtful(verdict: SentenceVerdict) -> bool:
    """Sent, but not as the user would hope."""
    lost = verdict.presence is not None and not verdict.presence.held
    return lost or verdict.outdated or verdict.unproven or _only_seen(verdict)


def sentence_title(verdict: SentenceVerdict) -> str:
    presence = verdict.presence
    if verdict.unproven:
        return "Not recorded"
    if verdict.status != "sent":
        return STATUSES[verdict.status]
    if not presence or verdict.subject.turn is None:
        return "Will be sent"
    if not presence.held:
        return "Lost at compaction" if presence.compacted else "No longer in the prompt"
    if _only_seen(verdict):
        is_result = verdict.found_in == "tool-result"
        return "Only as a tool result" if is_result else "Only in the conversation"
    return held_since(presence)


def sentence_advice(verdict: SentenceVerdict) -> Advice:
    if verdict.status == "not-found":
        advice = _not_found(verdict)
    else:
        advice = _recorded(verdict, verdict.presence) if verdict.presence else _from_file(verdict)
    misquote = verdict.corrected and f"The exact words are {quoted(verdict.corrected)}."
    similar = _offer(verdict.similar, verdict.subject) if verdict.similar else None
    return replace(advice, explanation=joined(misquote, advice.explanation, similar))


def _offer(similar: SimilarPassage, subject: Subject) -> str:
    where = similar_place(similar, subject)
    lead = f"What was sent in {where}" if similar.layer else f"The closest, in {where},"
    return f"{lead} is another sentence: {quoted(similar.text)}"


def _not_found(verdict: SentenceVerdict) -> Advice:
    subject = verdict.subject
    if subject.redacted:
        return Advice("The text of this snapshot was redacted, so it cannot be searched.")
    files = "instruction file, skill, command, agent or other Markdown file of the project"
    host = name(subject.import_host, subject) if subject.import_host else terms(subject).main_file
    add = f"Check the wording{f', or add it to {host}' * subject.on_disk}."
    if subject.turn is None and subject.on_disk:
        return Advice(f"No {files} contains this text.", add)
    nor = f", nor does any {files}" if subject.on_disk else ""
    if verdict.unproven:
        gaps = "The transcript is incomplete, so it cannot prove that it was never sent."
        return Advice(f"No recorded part of a request contains this text{nor}. {gaps}", add)
    return Advice(f"No request here contains this text{nor}.", add)


def _when(verdict: SentenceVerdict, lasting: bool) -> str:
    if verdict.subject.turn is None or not verdict.layer_turn:
        return ""
    return f" {'since' if lasting else 'in'} turn {verdict.layer_turn:,}"


def _in_a_file(verdict: SentenceVerdict, file: str, presence: Presence) -> Advice:
    subject, source = verdict.subject, verdict.source
    where = location(file, verdict.line, subject)
    earlier = presence.first_turn != verdict.layer_turn
    story = joined(
        f"Sent{_when(verdict, not presence.lost_turn)}, in {where}.",
        f"It was in the conversation from turn {presence.first_turn:,}." if earlier else None,
        presence_sentence(presence),
        verdict.remains_in and f"Its words remain only in {layer_kind_name(verdict.remains_in)}.",
    )
    if verdict.outdated and presence.held:
        stale = "It has been removed from the file, but the model still has it."
        return Advice(f"{story} {stale}", reload(source, subject))
    if verdict.outdated:
        return Advice(f"{story} It has been removed from the file.")
    return Advice(story, reload_advice(source, subject) if source and not presence.held else "")


def _recorded(verdict: SentenceVerdict, presence: Presence) -> Advice:
    if verdict.found_in in FILE_KINDS and verdict.file:
        return _in_a_file(verdict, verdict.file, presence)
    if _only_seen(verdict):
        # The words may be in other kinds of layer too, so this one is not called the only one.
        where = f"in {layer_kind_name(verdict.found_in)}, not in a loaded instruction file"
        sent = f"The model got it{_when(verdict, False)}, but {where}."
    else:
        layer = one_line(verdict.layer or "", 60)
        sent = f"Sent{_when(verdict, not presence.lost_turn)}, in the layer “{layer}”."
    story = joined(sent, presence_sentence(presence))
    if not (verdict.source and verdict.reason):
        return Advice(story)
    cause = _from_file(verdict)
    return replace(cause, explanation=joined(story, cause.explanation))


def _in_extension(verdict: SentenceVerdict, extension: Extension) -> Advice:
    subject, kind = verdict.subject, KIND_NAMES[extension.kind]
    place = f"A {one_line(extension.name, 60)} hook printed it."
    if verdict.file:
        where = location(verdict.file, verdict.line, subject)
        place = f"It is at {where}, in the {kind} {one_line(extension.name, 60)}."
    if verdict.reason == "in-frontmatter":
        return Advice(
            f"{place} Of the front matter, only the description reaches the model.",
            f"To have it sent when the {kind} is used, write it below the front matter.",
        )
    if verdict.reason == "not-listed":
        return Advice(
            f"{place} It is not in the list of skills, commands or subagents that this session "
            "was sent.",
            "Start a new session.",
        )
    if verdict.status == "sent" and not verdict.presence and extension.kind != "output-style":
        return Advice(f"{place} It is in the description, which is listed for the model.")
    cause = extension_text.advice(extension, subject)
    return replace(cause, explanation=f"{place} {cause.explanation}")


def _from_file(verdict: SentenceVerdict) -> Advice:
    subject, source, reason = verdict.subject, verdict.source, verdict.reason
    if verdict.extension:
        return _in_extension(verdict, verdict.extension)
    if not source:
        return Advice(
            f"It is in the built-in layer “{one_line(verdict.layer or '', 60)}” of the latest "
            "session, so the next session is likely to have it too."
        )
    where = location(source.path, verdict.line, subject)
    line = (verdict.line, verdict.line) if verdict.line else None
    if reason in _TEXT_LOSSES or (reason == "added-later" and not source.absence):
        # The line of the sentence is not the first that a cut loses.
        advice = lost_text_advice(
            reason, source.path, subject, line if "-cut" not in reason else None
        )
        lead = f"It is at {where}." if "-cut" in reason else None
        remedy = reload(source, subject) if reason == "added-later" else advice.remedy
        return Advice(joined(lead, advice.explanation), remedy)
    if reason == "not-recorded" and not source.absence:
        lacks = "The file was sent, but the transcript shows that this text was not."
        return Advice(f"It is at {where}. {lacks}", check_start(subject))
    cause = file_advice(replace(source, presence=None) if source.found_in else source, subject)
    return replace(
        cause, explanation=f"It is at {where}. {_OPENING_IT.sub('That file ', cause.explanation)}"
    )


def combined_headline(session: SentenceVerdict, upcoming: SentenceVerdict, label: str) -> str:
    """One sentence on a recorded session, which `label` names, and on the next."""
    if session.status == upcoming.status == "not-found" and not session.unproven:
        return "This text is not in any file, and was not sent."
    lost = session.presence is not None and not session.presence.held
    if session.unproven:
        past = "left no record of this"
    elif session.status != "sent":
        past = "never got this"
    elif lost:
        past = "got this, then lost it"
    elif _only_seen(session):
        past = f"saw this in {layer_kind_name(session.found_in)}"
    else:
        past = "has this"
    has_it = past == "has this"
    if upcoming.status == "sent":
        future = "so will the next one" if has_it else "the next one will get it"
    elif upcoming.status == "waiting":
        extension = upcoming.extension
        use = extension and extension.state != "absent" and KIND_NAMES[extension.kind]
        when = f"if the {use} is used" if use else "after a read or write"
        future = f"the next one gets it only {when}"
    else:
        future = (
            "nor will the next one" if past == "never got this" else "the next one will not get it"
        )
    return f"{label} {past}; {future}."


def headline(verdict: SentenceVerdict) -> str:
    """One sentence where there is only one thing to ask."""
    if verdict.subject.turn is not None or verdict.unproven:
        return f"{sentence_title(verdict)}."
    return {
        "sent": "The next session will get this.",
        "waiting": "The next session will not get this at its start.",
        "never": "The next session will not get this.",
        "not-found": "This text was not found.",
    }[verdict.status]


def placement_heading(subject: Subject) -> str:
    return (
        "Where it will sit" if subject.turn is None else f"Where it sits in turn {subject.turn:,}"
    )


def placement_facts(placement: Placement, whole_file: bool = False) -> list[tuple[str, str]]:
    """The facts to show for "it was sent, and the model ignored it".

    They are facts of position and size only.
    """
    role = placement.role.capitalize()
    if placement.role == "instruction file":
        role += ", sent in a message and not in the system prompt"
    facts = [
        ("Role", role),
        ("Position", f"Layer {placement.position:,} of {placement.layers:,}: {placement.layer}"),
    ]
    tokens, before, after = placement.tokens, placement.tokens_before, placement.tokens_after
    if tokens is None or before is None or after is None:
        return facts
    part = share(after, before + tokens + after)
    facts.append(("After it", f"{number(after, not whole_file)} tokens, {part} of the prompt"))
    if placement.role == "instruction file" and (total := placement.instruction_tokens):
        facts.append(
            (
                "Share",
                f"{share(tokens, total)} of the {total:,} tokens of instructions, including "
                "wrappers",
            )
        )
    return facts


def similar_place(found: SimilarPassage, subject: Subject) -> str:
    if found.file:
        return location(found.file, found.line, subject)
    return one_line(found.layer or "", 60)


def similar_heading(found: SimilarPassage, subject: Subject) -> str:
    return f"{'Later' if found.later else 'Earlier'}, in {similar_place(found, subject)}"
