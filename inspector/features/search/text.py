"""The sentences about a search's matches."""

from inspector.clients.reasons import PathFormatter
from inspector.features.audit import text as audit_text
from inspector.features.search.matches import Match
from inspector.features.search.story import Story
from inspector.features.why.file_text import terms
from inspector.features.why.sentence_text import location, sentence_title


def _paths(story: Story) -> PathFormatter:
    return PathFormatter(story.subject.cwd, story.subject.home)


def headline(story: Story) -> str:
    """What became of the most broken rule; empty if no call went against one."""
    worst = story.rules[0] if story.rules else None
    return audit_text.verdict(worst, terms(story.subject)) if worst and worst.violations else ""


def warnings(story: Story) -> str:
    """What may explain a breach: a rule that came late, or an instruction to the contrary."""
    said = []
    for audited in story.rules[:1]:
        early = sum(one.rule_held is False for one in audited.violations)
        if early and audited.broken:
            more = "One more call was" if early == 1 else f"{early:,} more calls were"
            said.append(f"{more} made while the rule was not in the prompt.")
    conflicts = (audit_text.conflict(one.rule, _paths(story)) for one in story.rules)
    return " ".join([*said, *list(filter(None, conflicts))[:1]])


def title(match: Match, story: Story) -> str:
    if match.verdict:
        return location(match.file, match.line, story.subject) if match.file else match.name
    speakers = {
        "user": "You",
        "assistant": terms(story.subject).agent,
        "tool": f"Definition of {match.name}",
    }
    return f"Turn {match.turn:,} · {speakers.get(match.where, match.name)}"


def outcome(match: Match, story: Story) -> str:
    """A file's verdict, or how a call or a message stands to the rule."""
    if match.verdict:
        verdict = sentence_title(match.verdict)
        return f"May conflict · {verdict}" if story.conflicts(match) else verdict
    if breach := story.breach(match):
        audited, violation = breach
        place, remarks = (
            audit_text.place(audited.rule, _paths(story)),
            audit_text.remarks(violation),
        )
        return f"Against {place} ({remarks})" if remarks else f"Breaks {place}"
    rules = [one for one in story.matches if one.where == "instruction" and one.verdict]
    first = min((one.turn for one in rules if one.turn), default=None)
    is_early = first and match.turn and match.turn < first
    return "Before the instruction arrived" if is_early else ""
