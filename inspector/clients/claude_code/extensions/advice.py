"""The sentences about one extension, and the fix that is made from its cause."""

from inspector.clients.claude_code.extensions.hook_entries import IGNORE_MATCHERS, TOOL_EVENTS
from inspector.clients.claude_code.extensions.reasons import REASONS, Wording
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.extensions import KIND_NAMES, Cause, Extension
from inspector.model.findings import Severity
from inspector.model.fixes import ExtensionWorks, Fix, Move
from inspector.util.formatting import one_line

_IN_USE = {
    "skill": "Its description is listed {when}. Its text is sent only when the skill is used.",
    "command": "Its description is listed {when}. Its text is sent only when the command is run.",
    "agent": "Its description is listed {when}. Its text is sent only to the subagent itself.",
    "output-style": "It is the chosen output style, so its text is sent {when}.",
    "hook": "It fires on {call}.",
    "mcp-server": "Claude Code starts it with each session.",
}
_RECORDED = {"hook": "It ran.", "mcp-server": "It connected."}
_PLAIN, _CONTEXT = "plain output", "the additionalContext in its JSON"
_BLOCK = "standard error with exit status 2"
# The kinds of a hook's output that reach the model, for the events on which that was measured.
_PASSED_ON = {
    **dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "UserPromptExpansion"), (_PLAIN, _CONTEXT)
    ),
    **dict.fromkeys(
        ("PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop"),
        (_CONTEXT, _BLOCK),
    ),
    **dict.fromkeys(("PostToolBatch", "SubagentStart"), (_CONTEXT,)),
    **dict.fromkeys(("SessionEnd", "MessageDisplay", "InstructionsLoaded"), ()),
    "PermissionRequest": ("the message with which it denies a call",),
}
_LONGEST_FACT = 300


def reason_title(code: str) -> str:
    return REASONS[code].title if code in REASONS else code


def _wording(cause: Cause) -> Wording:
    if cause.code not in REASONS:  # from a snapshot that a later release saved
        return Wording("It has a problem for a reason that this release does not know.")
    variants = REASONS[cause.code].variants
    return variants.get(cause.variant, variants[""])


def severity(extension: Extension) -> Severity | None:
    return _wording(extension.cause).severity if extension.cause else None


def advise(extension: Extension, paths: PathFormatter) -> Advice:
    cause = extension.cause
    if not cause:
        return Advice(_in_use(extension))
    wording = _wording(cause)
    other = paths.name(cause.other) if cause.other else ""
    texts = {
        "name": extension.name,
        "matcher": extension.matcher,
        "condition": extension.condition,
        "detail": cause.detail,
        "instead": cause.instead,
    }
    words = {key: one_line(text or "", _LONGEST_FACT) for key, text in texts.items()} | {
        "kind": KIND_NAMES[extension.kind],
        "other": other or "the JSON on the command line",
        "where": other and f" in {other}",
        "selection": _selection(extension),
    }
    explanation, remedy = wording.explanation.format(**words), wording.remedy.format(**words)
    if cause.error:
        explanation += f" The error was “{one_line(cause.error, _LONGEST_FACT)}”."
    if cause.code == "bad-frontmatter" and extension.entry:
        explanation += f" It is listed as “{one_line(extension.entry[2:], 120)}”."
    return Advice(explanation, remedy, _fix(extension, cause, wording, remedy, paths))


def _in_use(extension: Extension) -> str:
    if extension.provenance == "recorded" and extension.kind in _RECORDED:
        return _RECORDED[extension.kind]
    if extension.kind == "hook" and not extension.trigger:
        return f"It runs on {extension.name}{_selection(extension)}."
    if extension.kind == "mcp-server" and extension.scope == "project":
        return "Claude Code starts it with each session, once you have approved it."
    when = f"after {extension.trigger}" if extension.trigger else "at the start"
    if extension.state == "on-demand" and not extension.trigger:
        when = "after a read"
    return _IN_USE[extension.kind].format(when=when, call=one_line(extension.trigger or "", 120))


def _selection(hook: Extension) -> str:
    """Which of its event's occasions a hook is for."""
    chosen = hook.condition or (hook.matcher if hook.matcher != "*" else None)
    if hook.name in TOOL_EVENTS:
        return f" when Claude calls {one_line(chosen or 'any tool', 120)}"
    if chosen and hook.name in IGNORE_MATCHERS:
        return " every time, as that event ignores matchers"
    return f' if that matches "{one_line(chosen, 120)}"' if chosen else ""


def _fix(
    extension: Extension, cause: Cause, wording: Wording, remedy: str, paths: PathFormatter
) -> Fix | None:
    if not (cause.edits and extension.path):
        return None
    path, name = extension.path, extension.name
    for edit in cause.edits:
        if isinstance(edit, Move):
            path = edit.target + path.removeprefix(edit.path)
    if cause.code == "unknown-event":
        name = cause.instead or name
    elif cause.code == "wrong-location" and cause.variant in ("hook", "server"):
        path = cause.other or path
    is_named = extension.kind in ("hook", "mcp-server")
    consequence = _consequence(extension, cause)
    action = remedy.partition(" For example: ")[0].removesuffix(".")
    return Fix(
        source="extension",
        action="repair",
        subject=paths.portable(extension.id),
        title=f"{action} ({KIND_NAMES[extension.kind]} {one_line(name, 60)})",
        reason=cause.code,
        edits=cause.edits,
        goal=ExtensionWorks(extension.kind, path, name if is_named else None),
        safe=wording.safe and not consequence,
        consequence=consequence,
    )


def _consequence(extension: Extension, cause: Cause) -> str:
    """What a fix would let run or be allowed."""
    if cause.code in ("plugin-disabled", "plugin-invalid"):
        return f"The whole plugin {extension.plugin} would load, with any hooks and MCP servers."
    if cause.code == "denied":
        return f"It lifts the deny rule {cause.detail}."
    if cause.code == "model-invocation-off":
        return f"Claude could then use it without asking you. {extension.grants or ''}".rstrip()
    if cause.code == "misspelt-key" and cause.instead == "disable-model-invocation":
        return "While that key is true, Claude is not told of it, and only you can start it."
    if extension.kind in ("hook", "mcp-server"):
        runs = f"Claude Code would then run: {one_line(extension.command or '', 1000)}"
        if cause.code == "hooks-disabled" or cause.variant == "guard":
            return f"Other hooks and settings would take effect too. {runs}"
        return runs
    if extension.grants and cause.code != "listing-budget":
        return f"These parts of the file would take effect: {one_line(extension.grants, 1000)}"
    return ""


def facts(extension: Extension, paths: PathFormatter) -> list[tuple[str, str]]:
    found = [
        ("Plugin", extension.plugin),
        ("Matcher", extension.matcher),
        ("If", extension.condition),
        ("Runs", extension.command),
    ]
    if extension.kind == "hook" and extension.name in _PASSED_ON:
        passed = ", and ".join(_PASSED_ON[extension.name]) or "none of its output"
        found.append(("Claude sees", passed[0].upper() + passed[1:]))
    if given := extension.receives:
        found += [
            ("Gets the files", ", ".join(map(paths.name, given.files)) or "None"),
            ("Gets in full", ", ".join(given.skills)),
            ("Does not get", ", ".join(given.missing_skills)),
            ("List of skills", "Yes" if given.skill_list else "No, since it lacks the Skill tool"),
        ]
    return [(label, text) for label, text in found if text]
