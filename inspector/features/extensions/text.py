"""The sentences about an extension that are the same for all clients."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.extensions import ExtensionSupport
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.extensions import Extension, ExtensionKind, ExtensionState
from inspector.model.verdicts import Subject, VerdictStatus
from inspector.util.formatting import one_line, pluralize

HEADINGS: dict[ExtensionKind, str] = {
    "skill": "Skills",
    "command": "Commands",
    "agent": "Subagents",
    "hook": "Hooks",
    "output-style": "Output styles",
    "mcp-server": "MCP servers",
}
_STATES: dict[ExtensionState, str] = {
    "listed": "Listed",
    "listed-cut": "Listed, but cut",
    "name-only": "Name only",
    "on-demand": "Listed after a read",
    "user-only": "Only when typed",
    "absent": "Not used",
    "active": "In use",
    "fires": "Fires",
    "waiting": "Waiting",
    "never": "Never runs",
    "enabled": "On",
    "failed": "Failed",
}
_MOST_TURNS = 8
_SCRIPT = re.compile(r"""(?:\S+ )?\S*/[\w-]+\.\w+["']?""")  # with any interpreter before it


def _support(subject: Subject) -> ExtensionSupport:
    support = client_by_id(subject.client).extensions
    assert support, "only a client that has extensions gives any"
    return support


def _has_no_run(extension: Extension, subject: Subject) -> bool:
    """Whether it is a hook of which a session records no run, so that it may not have run."""
    return extension.kind == "hook" and subject.turn is not None and not extension.used_in


def shown_status(extension: Extension, subject: Subject) -> VerdictStatus:
    """The status that its row's colour and icon give."""
    is_unknown = extension.available and _has_no_run(extension, subject)
    return "waiting" if is_unknown else status(extension)


def status(extension: Extension) -> VerdictStatus:
    if not extension.available:
        return "never"
    return "waiting" if extension.state in ("absent", "waiting", "user-only") else "sent"


def needs_attention(extension: Extension, subject: Subject) -> bool:
    return _support(subject).severity(extension) in ("error", "warning")


def is_idle(extension: Extension) -> bool:
    """Whether it belongs to a plugin that the user does not use, and so is not worth a row."""
    return extension.reason == "plugin-disabled"


def is_notable(extension: Extension) -> bool:
    """Whether its cause is worth a sentence, unlike a hook's wait for its event."""
    return extension.cause is not None and not (
        extension.kind == "hook" and extension.cause.waiting
    )


def idle_plugins(extensions: Sequence[Extension]) -> str:
    names = list(dict.fromkeys(one.plugin or "" for one in extensions if is_idle(one)))
    listed = one_line(", ".join(names), 200)
    return (
        f"Not shown: {pluralize(len(names), 'plugin')} not turned on ({listed})." if names else ""
    )


def headline(extensions: Sequence[Extension], subject: Subject) -> str:
    if not extensions:
        return "no skills, commands, subagents, hooks, output styles or MCP servers"
    flawed = sum(needs_attention(one, subject) for one in extensions)
    problems = f"{flawed:,} with a problem" if flawed else "none with a problem"
    return f"{pluralize(len(extensions), 'extension')}, {problems}"


def what_if_effects(changed: Sequence[Extension], call: str) -> str:
    """What other conditions do to extensions. `call` is the tool call that they suppose."""
    groups: dict[str, list[str]] = {}
    for one in changed:
        if lead := _what_if_lead(one):
            groups.setdefault(lead, []).append(label(one))
    sentences = [f"{lead}: {one_line(', '.join(names), 200)}." for lead, names in groups.items()]
    if call and not any(one.kind == "hook" and one.trigger for one in changed):
        sentences.insert(0, f"No hook would fire on {one_line(call, 80)}.")
    return " ".join(sentences)


def _what_if_lead(extension: Extension) -> str | None:
    if extension.kind == "hook" and extension.trigger:
        return "Would fire" if extension.state == "fires" else "Would fire and fail"
    if status(extension) == "sent":
        return "Now in use"
    return None if extension.state == "waiting" else "No longer in use"


def label(extension: Extension) -> str:
    """Its name, and for a hook what tells it from the others of its event."""
    if extension.kind != "hook":
        return one_line(extension.name, 80)
    if not (extension.command or extension.path):
        return f"{one_line(extension.name, 40)} (not identified)"
    words = extension.command or ""
    is_script = _SCRIPT.fullmatch(words)
    program = words.rpartition("/")[2].strip("\"'") if is_script else words
    return one_line(f"{extension.name}: {program}" if program else extension.name, 60)


def title(extension: Extension, subject: Subject) -> str:
    """The outcome in a few words."""
    if extension.reason:
        return _support(subject).reason_title(extension.reason)
    if extension.used_in:
        # A hook's quiet runs are not recorded.
        verb = "Ran at least" if extension.kind == "hook" else "Used"
        return f"{verb} {_times(len(extension.used_in))}"
    if _has_no_run(extension, subject):
        return "No run recorded"
    return _STATES[extension.state]


def advice(extension: Extension, subject: Subject) -> Advice:
    if subject.redacted and extension.cause:
        return Advice(f"{title(extension, subject)}; the details were redacted.")
    given = _support(subject).advise(extension, PathFormatter(subject.cwd, subject.home))
    if subject.turn is None:
        return given
    sentences = [given.explanation, _use(extension)]
    if extension.provenance == "predicted":
        sentences.insert(0, "Based on the current files:")
    return replace(given, explanation=" ".join(filter(None, sentences)))


def facts(extension: Extension, subject: Subject) -> list[tuple[str, str]]:
    return _support(subject).facts(extension, PathFormatter(subject.cwd, subject.home))


def _times(count: int) -> str:
    return "once" if count == 1 else pluralize(count, "time")


def _use(extension: Extension) -> str:
    if not extension.used_in:
        if extension.kind == "hook":
            quiet = (
                "The transcript does not show whether it ran, since a hook with no output is not "
                "recorded."
            )
            return quiet if extension.available else ""
        # A file in a skill's folder has no record of its own uses.
        is_part = extension.reason == "not-imported"
        is_offered = extension.available and extension.kind != "output-style" and not is_part
        return "It was not used in this conversation." if is_offered else ""
    turns = [f"{turn:,}" for turn in dict.fromkeys(extension.used_in)]
    listed = ", ".join(turns[:_MOST_TURNS]) + (" and later" if turns[_MOST_TURNS:] else "")
    where = f"{_times(len(extension.used_in))}, in turn{'s' * (len(turns) > 1)} {listed}."
    if extension.kind != "hook":
        return f"It was used {where}"
    # Claude Code does not record every failure of a hook.
    lead = "It failed at least" if extension.state == "failed" else "It is recorded"
    return f"{lead} {where}"
