"""The title, severity, explanation and remedy for each reason that an extension falls short.

The texts may name {kind}, {name}, {matcher} and {condition} of the extension, and {detail},
{other} and {instead} of its cause. {where} is " in FILE" if the cause has another file, and
{selection} says which calls a hook is for.
"""

from typing import NamedTuple

from inspector.clients.claude_code.reasons.common import GET_SUBMODULES
from inspector.model.findings import Severity


class Wording(NamedTuple):
    """What is said for one variant of a reason."""

    explanation: str
    remedy: str = ""
    severity: Severity | None = None  # in `check`; None for the user's choice or the usual course
    safe: bool = False  # the author's intent is plain


class ExtensionReason(NamedTuple):
    """A reason's title, and its wording for each variant of the cause. "" is the usual one."""

    title: str
    variants: dict[str, Wording]


def _reason(title: str, usual: Wording, **variants: Wording) -> ExtensionReason:
    named = {name.replace("_", "-"): wording for name, wording in variants.items()}
    return ExtensionReason(title, {"": usual, **named})


_MOVE = "Move it to {other}."
_SKILL_PLACE = "Claude Code reads a skill only from skills/NAME/SKILL.md in a .claude folder"
_FIELDS_LOST = "so Claude Code reads none of its fields."
_CHOOSE = 'Set "outputStyle" to "{name}".'
_ENABLE = 'Set "{detail}" to true under enabledPlugins.'
_DESCRIBE = "Add a description: line to its front matter that says when to use it."
_NOT_TEXT = "YAML reads its description as a list or a mapping"
_AS_TEXT = "Write the description as one line of text, in quotes."
_OUTSIDE = "It runs {other}, which is outside the project and does not exist on this machine."
_BRING_IN = 'Install it, or keep it in the project and start its path with "$CLAUDE_PROJECT_DIR".'
_CAN_BLOCK = "That can end with exit status 2, which blocks everything that the hook matches."
_REMOVE_BOM = "Save the script as UTF-8 without a byte order mark."
_CORRECT_HOOK = (
    'Correct the entry. For example: "hooks": {{"PreToolUse": [{{"matcher": "Bash", "hooks": '
    '[{{"type": "command", "command": "./check.sh", "timeout": 30}}]}}]}}'
)
_KEY_IGNORED = (
    "Claude Code ignores {detail} in a {kind}'s front matter, where it expects {instead}."
)
_RENAME_KEY = "Rename {detail} to {instead}."
_MISSPELT = Wording(_KEY_IGNORED, _RENAME_KEY, "warning")
_MISSPELT_AGENT = Wording(f"{_KEY_IGNORED} It then skips the subagent.", _RENAME_KEY, "error")
_CUT_AT_HASH = 'Its description ends at " #", which begins a comment in YAML.'
_OVER_BUDGET = (
    "Only its name is listed, so Claude cannot tell when to use it. By our estimate, the list of "
    "skills needs {detail}. The skills used least lose their descriptions."
)
_RELATIVE = "The path {detail} is relative, and a hook runs in the folder of Claude's last cd."
_ANCHOR = 'Start the path with "$CLAUDE_PROJECT_DIR"/, and check that the script is there.'
_USE_BASH = "Have bash run it: use bash -c '…', or a script whose first line is #!/bin/bash."
_ARGUMENTS = Wording(
    'The matcher "{matcher}" never matches, because a matcher sees only the name of the tool.',
    'Set the matcher to "{instead}", and put the pattern in the hook\'s "if".',
    "error",
)

PLACES = {
    "config-dir-moved": _reason(
        "In the old configuration folder",
        Wording("CLAUDE_CONFIG_DIR points to {other}, so ~/.claude is not read.", _MOVE),
    ),
    "wrong-name": _reason(
        "Wrong file name",
        Wording(
            "Claude Code does not read a {kind} from a file of this name, and letter case counts.",
            "Rename it to {other}.",
            "error",
            safe=True,
        ),
        plain=Wording(
            "Claude Code reads a {kind} only from a file whose name ends in .md.",
            "If it is meant as one, rename it to {other}.",
            "note",
        ),
        ending=Wording("Claude Code reads a {kind} only from a file whose name ends in .md."),
    ),
    "wrong-location": _reason(
        "Wrong location",
        Wording("Claude Code does not read a {kind} from this folder.", _MOVE, "error", safe=True),
        flat=Wording(f"{_SKILL_PLACE}, and this file has no folder of its own.", _MOVE, "error"),
        # It is not safe to move, since a skill is often turned off by putting it in `archive/`.
        deep=Wording(f"{_SKILL_PLACE}, and this one is nested deeper.", _MOVE, "error"),
        set_aside=Wording(
            f"{_SKILL_PLACE}, and this one seems to have been set aside in {{detail}}.",
            "To use it again, move it to {other}.",
            "note",
        ),
        plain=Wording(
            "Claude Code does not read a {kind} from this place.",
            "If it is meant as one, move it to {other}.",
            "note",
        ),
        elsewhere=Wording(f"{_SKILL_PLACE}.", "Copy or link its folder, so that it is {other}."),
        hook=Wording("Claude Code does not read hooks from this file.", _MOVE, "warning"),
        server=Wording("Claude Code does not read MCP servers from this file.", _MOVE, "warning"),
        plugin_agent=Wording(
            "Claude Code ignores the hooks in the front matter of a plugin's subagent.",
            "Move it to the plugin's hooks/hooks.json.",
            "warning",
        ),
    ),
    "parent-settings": _reason(
        "In a parent folder's settings",
        Wording(
            "Claude Code reads the settings of the working directory, not those of {other}.",
            "Start Claude Code in {other}, or copy the hook into this folder's settings.",
            "note",
        ),
    ),
    "below-start-folder": _reason(
        "Below the working directory",
        Wording(
            "It belongs to {other}. Of the folders below the working directory, Claude Code "
            "reads only the skills.",
            "Start Claude Code in {other}, or move it up to the working directory.",
        ),
    ),
    "outside-project": _reason(
        "Outside the project",
        Wording(
            "Claude Code does not look for a {kind} in this folder when it starts here.",
            "Move it into this project, or into your own configuration folder.",
        ),
        added=Wording(
            "Claude Code does not read output styles from an --add-dir folder.",
            "Move it into this project.",
        ),
    ),
    "git-ignored": _reason(
        "Ignored by git",
        Wording(
            "Git ignores {other}, so Claude Code does not look for skills in it.",
            "Move the skill to the project's .claude/skills.",
        ),
    ),
    "broken-link": _reason(
        "Broken link",
        Wording(
            "{other} is a link to {detail}, which does not exist.", "Repair the link.", "error"
        ),
        submodule=Wording(
            "{other} is a link into a git submodule that is not checked out.",
            GET_SUBMODULES,
            "warning",
        ),
    ),
    "unreadable": _reason(
        "Cannot be read",
        Wording("It is not a file that can be read.", "Check its permissions.", "error"),
    ),
    "too-large": _reason(
        "Too large",
        Wording(
            "Claude Code skips a {kind} whose file is over about 1 MB.",
            "Move most of its text into files that it refers to.",
            "error",
        ),
    ),
    "duplicate": _reason(
        "Same file as another",
        Wording("It is the same file as {other}, which is used instead."),
    ),
    "not-imported": _reason(
        "Part of a skill",
        Wording("It is in the folder of the skill {name}, and is sent only if Claude opens it."),
    ),
}

SWITCHES = {
    "turned-off": _reason(
        "Turned off",
        Wording("{detail}{where} turns it off.", "Start Claude Code without {detail}."),
    ),
    "source-disabled": _reason(
        "Source turned off",
        Wording("{detail} leaves out the place where it is defined.", "Start without {detail}."),
    ),
    "managed-only": _reason(
        "Blocked by policy",
        Wording(
            "Your organization's {detail} setting{where} blocks it.", "Ask your administrator."
        ),
    ),
    "untrusted": _reason(
        "Folder not trusted",
        Wording(
            "It is used only once you have trusted this project's folder.",
            "Start Claude Code here, and accept its trust prompt if you trust the folder.",
        ),
    ),
    "plugin-disabled": _reason(
        "Plugin turned off",
        Wording("The plugin {detail} is turned off{where}.", _ENABLE),
        unnamed=Wording("No settings file turns the plugin {detail} on.", _ENABLE),
        not_installed=Wording(
            "The plugin {detail} is not installed for this project.",
            "Run /plugin install {detail}.",
        ),
    ),
    "plugin-not-installed": _reason(
        "Plugin not installed",
        Wording(
            "The plugin {detail} is turned on, but it is not installed for this project.",
            "Run /plugin install {detail}.",
            "warning",
        ),
        folder=Wording(
            "It is part of the plugin in {other}, which is not installed.",
            "Install the plugin, or start Claude Code with --plugin-dir and that folder.",
        ),
    ),
    "plugin-other-copy": _reason(
        "Another copy of the plugin is used",
        Wording(
            "Claude Code uses the copy of this plugin in {other}.",
            "Update the plugin with /plugin, or start with --plugin-dir and this copy's folder.",
        ),
    ),
    "plugin-invalid": _reason(
        "Plugin's manifest is invalid",
        Wording(
            "Claude Code skips the whole plugin, because of {other}: {detail}.",
            "Correct {other}.",
            "error",
        ),
    ),
    "plugin-path-replaced": _reason(
        "Not in the plugin's manifest",
        Wording(
            "{other} names other paths for this kind of file, and they replace the usual folder.",
            "Add its path to {other}.",
            "warning",
        ),
    ),
    "settings-invalid": _reason(
        "File is ignored",
        Wording("Claude Code ignores all of {other}, as {detail}.", "Correct that file.", "error"),
    ),
    "server-disabled": _reason(
        "Server turned off",
        Wording("{detail}{where} names this server.", "Remove {name} from {detail}."),
        menu=Wording("It was turned off for this project.", "Turn it on with /mcp."),
        hook=Wording(
            "It calls the MCP server {detail}, which is turned off, so it fails each time.",
            "Turn that server on, or remove the hook.",
            "warning",
        ),
    ),
}

DEFINITIONS = {
    "bad-frontmatter": _reason(
        "Broken front matter",
        Wording(f"Its front matter is not valid YAML, {_FIELDS_LOST}", "Correct it.", "error"),
        value=Wording(
            f"The value of {{detail}} is not valid YAML, {_FIELDS_LOST}",
            "Quote the value of {detail}.",
            "error",
            safe=True,
        ),
        dashes=Wording(
            f"Three dashes inside a value end its front matter early, {_FIELDS_LOST}",
            "Take the three dashes out of the value.",
            "error",
        ),
        blank=Wording(
            f"Blank space comes before its front matter, {_FIELDS_LOST}",
            "Remove the blank space before the first ---.",
            "error",
            safe=True,
        ),
        late=Wording(
            f"Its front matter is not at the top of the file, {_FIELDS_LOST}",
            "Move the front matter to the first line.",
            "error",
        ),
        unclosed=Wording(
            f"Its front matter is never closed, {_FIELDS_LOST}",
            "Add a line of --- after the last field.",
            "error",
        ),
        encoding=Wording(
            f"It is saved as UTF-16, {_FIELDS_LOST}", "Save it as UTF-8.", "error", safe=True
        ),
        hooks=Wording(
            "The hooks in its front matter have the wrong shape, so Claude Code skips the {kind}.",
            "Give each event a list of entries, each with a hooks list of type and command.",
            "error",
        ),
    ),
    "misspelt-key": _reason(
        "Misspelt key",
        _MISSPELT,
        matcher=Wording(
            'Claude Code ignores the key "{detail}", so the hook is not limited to those tools.',
            'Name the tools under "matcher", in one string.',
            "warning",
        ),
        matcher_place=Wording(
            'Claude Code ignores a "matcher" beside "type", so the hook is not limited to those '
            "tools.",
            'Move "matcher" one level out, beside the "hooks" list.',
            "warning",
        ),
        if_place=Wording(
            'Claude Code ignores an "if" beside the "hooks" list, so the hook is not limited to '
            "those calls.",
            'Move "if" into the hook itself, beside "type".',
            "warning",
        ),
    ),
    "no-name": _reason(
        "No name",
        Wording(
            "Claude Code skips a subagent whose front matter has no name.",
            "Add the line name: {instead}.",
            "error",
            safe=True,
        ),
        plain=Wording(
            "It has no front matter, and a subagent needs a name and a description there.",
            "If it is meant as one, add front matter with name: and description: lines.",
            "note",
        ),
        about=Wording("It has no front matter, so it is not read as a subagent."),
        misspelt_agent=_MISSPELT_AGENT,
    ),
    "bad-name": _reason(
        "Name not allowed",
        Wording(
            "Claude Code skips a subagent whose name contains a colon or begins with a dash.",
            "Change its name to {instead}.",
            "error",
        ),
        synced=Wording("The folder name synced is reserved.", "Rename the folder.", "error"),
    ),
    "no-description": _reason(
        "No description",
        Wording("It has no description, so it is listed by its first line: “{detail}”.", _DESCRIBE),
        skill=Wording(
            "It has no description, so Claude sees only its first line: “{detail}”.",
            _DESCRIBE,
            "warning",
        ),
        agent=Wording("Claude Code skips a subagent that has no description.", _DESCRIBE, "error"),
        not_text=Wording(f"{_NOT_TEXT}, so Claude Code ignores it.", _AS_TEXT, "warning"),
        not_text_agent=Wording(f"{_NOT_TEXT}, so the file is skipped.", _AS_TEXT, "error"),
        misspelt=_MISSPELT,
        misspelt_agent=_MISSPELT_AGENT,
        plugin=Wording(
            "A plugin's {kind} is listed only if it has a description. You can still type /{name}.",
            _DESCRIBE,
            "note",
        ),
        plugin_agent=Wording(
            "It has no description, so Claude cannot tell when to use it.", _DESCRIBE, "warning"
        ),
    ),
    "unknown-tools": _reason(
        "Unknown tools",
        Wording(
            "It does not get {detail}, because letter case counts in a tool's name.",
            "Write {instead} under tools:.",
            "warning",
        ),
        all=Wording(
            "Claude Code refuses to start it, because none of its tools exists: {detail}.",
            "Use exact names such as Read and Bash, or remove tools: to give it every tool.",
            "error",
        ),
    ),
    "description-stops-early": _reason(
        "Description ends early",
        Wording(_CUT_AT_HASH, "Put the description in quotes.", "warning", safe=True),
        comment=Wording(
            _CUT_AT_HASH, "If that is not meant as a comment, put the description in quotes."
        ),
        dashes=Wording(
            "Its description ends at the three dashes, which close the front matter.",
            "Replace the three dashes with one long dash.",
            "warning",
        ),
    ),
    "shadowed": _reason(
        "Name is taken",
        Wording(
            "{other} has the same name, and is used instead.", "Rename one of them.", "warning"
        ),
        intended=Wording("{other} takes precedence, and is used instead."),
        flag=Wording("--agents defines a subagent of the same name, which is used instead."),
        typed=Wording(
            "Claude is offered this one, but typing /{name} runs {other}.",
            "Rename one of them.",
            "warning",
        ),
        skill_file=Wording(
            "{other} makes its folder one command, and hides the files beside it.",
            "To use it as a command, move it out of that folder.",
        ),
    ),
    "model-invocation-off": _reason(
        "Only when typed",
        Wording(
            "It has disable-model-invocation: true, so Claude is not told of it. Its text is "
            "sent when you type /{name}.",
            "To let Claude use it, remove disable-model-invocation.",
        ),
        nobody=Wording(
            "It has disable-model-invocation: true and user-invocable: false, so neither Claude "
            "nor you can use it.",
            "Remove one of the two.",
            "warning",
        ),
    ),
    "override": _reason(
        "Limited by skillOverrides",
        Wording(
            'skillOverrides{where} sets it to "{detail}", so its description is not listed.',
            "Remove {name} from skillOverrides.",
        ),
    ),
    "tool-unavailable": _reason(
        "Tool not available",
        Wording(
            "--tools leaves out the {detail} tool, so it is not listed.", "Add {detail} to it."
        ),
        denied=Wording(
            "A rule{where} denies the {detail} tool, so it is not listed.", "Remove that rule."
        ),
    ),
    "denied": _reason(
        "Denied",
        Wording("The deny rule {detail}{where} keeps Claude from using it.", "Remove that rule."),
        server=Wording(
            "The deny rule {detail}{where} takes away its tools. Its instructions are still sent.",
            "Remove that rule, or turn the server off.",
        ),
    ),
    "nested-not-read": _reason(
        "Waiting for a read",
        Wording("It is listed only once Claude reads or writes a file in {other}."),
    ),
    "paths-no-match": _reason(
        "Waiting for a matching file",
        Wording(
            "It is listed, and can be typed, only once Claude reads or writes a file that "
            "matches its paths: {detail}.",
            "To have it listed from the start, remove paths from its front matter.",
        ),
        never=Wording(
            "It is never listed, because no file can match its paths: {detail}.",
            "Write each pattern from the working directory, without ./ in front.",
            "error",
            safe=True,
        ),
    ),
    "listing-budget": _reason(
        "Description dropped",
        Wording(
            _OVER_BUDGET,
            "Raise skillListingBudgetFraction to {instead}, or turn off unused skills.",
            "warning",
        ),
        variable=Wording(
            _OVER_BUDGET,
            "Raise SLASH_COMMAND_TOOL_CHAR_BUDGET, or turn off unused skills.",
            "warning",
        ),
        recorded=Wording(
            "Only its name was listed, so Claude could not tell when to use it. Claude Code drops "
            "descriptions when the list of skills is over its budget.",
            "Raise skillListingBudgetFraction, or turn off unused skills.",
            "warning",
        ),
    ),
    "description-cap": _reason(
        "Description cut",
        Wording(
            "Only the first {detail} characters of its description are listed.",
            "Shorten the description, and say first when to use it.",
            "warning",
        ),
    ),
    "style-name-mismatch": _reason(
        "Chosen under the wrong name",
        Wording(
            'outputStyle{where} is "{detail}", but this style\'s exact name is "{name}", so no '
            "style is sent.",
            _CHOOSE,
            "error",
            safe=True,
        ),
    ),
    "style-not-selected": _reason(
        "Not chosen",
        Wording('outputStyle{where} chooses "{detail}", so this style is not sent.', _CHOOSE),
        none=Wording("No output style is chosen, so this one is not sent.", _CHOOSE),
    ),
}

HOOKS = {
    "unknown-event": _reason(
        "Unknown event",
        Wording("Claude Code has no event called {name}.", "Rename it to {instead}.", "error"),
        unknown=Wording(
            "The version of Claude Code that was measured has no event called {name}.",
            "Use one of its events, such as PreToolUse, PostToolUse or Stop.",
            "warning",
        ),
    ),
    "hook-invalid": _reason(
        "Malformed hook",
        Wording("Claude Code skips this hook: {detail}.", _CORRECT_HOOK, "error"),
        guard=Wording(
            "This {name} hook is malformed: {detail}. That makes Claude Code ignore the whole "
            "file, with all its other hooks and settings.",
            _CORRECT_HOOK,
            "error",
        ),
    ),
    "guard-hook-invalid": _reason(
        "Lost with a malformed hook",
        Wording(
            "A malformed PreToolUse or PermissionRequest hook makes Claude Code ignore all of "
            "{other}.",
            "Correct that hook.",
        ),
        plugin=Wording(
            "A malformed PreToolUse or PermissionRequest hook in {other} makes Claude Code skip "
            "the whole plugin.",
            "Correct that hook.",
        ),
    ),
    "hooks-disabled": _reason(
        "Hooks turned off", Wording("disableAllHooks{where} stops it.", "Remove disableAllHooks.")
    ),
    "owner-not-run": _reason(
        "Waiting for its skill or subagent", Wording("It is active only after a call of {detail}.")
    ),
    "event-not-raised": _reason("Waiting for its event", Wording("It runs on {name}{selection}.")),
    "matcher-invalid": _reason(
        "Invalid matcher",
        Wording(
            'The matcher "{matcher}" is not a JavaScript regular expression, so it never matches.',
            'Name tools, as in "Edit|Write". A pattern for files or commands belongs in "if".',
            "error",
        ),
        arguments=_ARGUMENTS,
        slow=Wording(
            "Its matcher takes too long to try, so it is unknown whether the hook can fire.",
            "Simplify the regular expression.",
            "warning",
        ),
    ),
    "matcher-no-match": _reason(
        "Matcher does not match",
        Wording('Its matcher "{matcher}" does not match {detail}.'),
        arguments=_ARGUMENTS,
        spelling=Wording(
            'The matcher "{matcher}" never matches. It must be a tool\'s whole name, in the same '
            "letter case.",
            'Change it to "{instead}".',
            "error",
        ),
        removed=Wording(
            'The matcher "{matcher}" names a tool that the measured version of Claude Code no '
            "longer has.",
            'Change it to "{instead}".',
            "warning",
        ),
        start=Wording(
            'The matcher "{matcher}" never matches. It must name how the session starts, such as '
            "startup, resume, clear or compact.",
            'Change it to "{instead}".',
            "error",
        ),
    ),
    "if-no-match": _reason(
        "Condition does not match",
        Wording('Its condition "{condition}" does not match {detail}.'),
        no_tool=Wording(
            'It has an "if", and {name} has no tool call to try that on, so it never runs.',
            'Remove the "if".',
            "error",
        ),
        not_a_rule=Wording(
            'Its condition "{condition}" is not a valid rule, so it does not select the calls '
            "that it names.",
            "Write one rule with a tool's exact name, such as Bash(git *) or Edit(*.py).",
            "error",
        ),
        braces=Wording(
            'Its condition "{condition}" has alternatives in braces, which an "if" does not '
            "expand.",
            "Write one hook for each alternative.",
            "error",
        ),
        other_tool=Wording(
            'Its condition "{condition}" names a tool that its matcher "{matcher}" leaves out.',
            "Name the same tool in both.",
            "error",
        ),
    ),
    "script-cannot-start": _reason(
        "Script cannot start",
        Wording(
            "The first line of {other} names {detail}, which does not exist.",
            "Correct that line.",
            "error",
        ),
        crlf=Wording(
            "{other} has Windows line ends, so its first line names no program.",
            "Save it with LF line ends.",
            "error",
        ),
        crlf_syntax=Wording(
            "{other} has Windows line ends, so the shell stops with a syntax error.",
            "Save it with LF line ends.",
            "error",
        ),
        no_interpreter=Wording(
            "{other} does not start with a #! line, so it is run as a shell script.",
            "Make this its first line: #!/usr/bin/env {instead}",
            "error",
        ),
        bom=Wording(
            "{other} has a byte order mark before its #! line, so it is run as a shell script.",
            _REMOVE_BOM,
            "error",
        ),
        quoted_tilde=Wording(
            "Its command has ~ in quotes, where the shell does not fill it in.",
            'Write "$HOME" instead.',
            "error",
        ),
        unset_variable=Wording(
            "The path of its script starts with the variable {detail}, which Claude Code does not "
            "set.",
            'Use "$CLAUDE_PROJECT_DIR" instead.',
            "error",
        ),
        percent_variable=Wording(
            "Its command has %{detail}%, which the shell of this system does not fill in.",
            'Write "${detail}" instead.',
            "error",
        ),
        backslashes=Wording(
            "The path of its script has backslashes, which do not separate folders on this system.",
            "Write the path with forward slashes, which work on Windows too.",
            "warning",
        ),
        single_quotes=Wording(
            "Its command has {detail} in single quotes, where the shell does not fill it in.",
            "Use double quotes instead.",
            "error",
        ),
        plugin_root=Wording(
            "Its command uses CLAUDE_PLUGIN_ROOT, which is set only for a plugin's hooks.",
            'Use "$CLAUDE_PROJECT_DIR" instead.',
            "error",
        ),
    ),
    "script-missing": _reason(
        "Script is missing",
        Wording(
            "It runs {other}, which does not exist.",
            "Correct the path in its command, or restore the script.",
            "error",
        ),
        blocks=Wording(
            f"It runs {{other}}, which does not exist. {_CAN_BLOCK}",
            "Correct the path in its command, or restore the script.",
            "error",
        ),
        not_built=Wording(
            "It needs {other}, and this checkout has no {detail} folder yet.",
            "Install the project's dependencies, or build it, before you start Claude Code.",
            "warning",
        ),
        submodule=Wording(
            "It needs {other}, which is in a git submodule that is not checked out.",
            GET_SUBMODULES,
            "warning",
        ),
        outside=Wording(_OUTSIDE, _BRING_IN, "warning"),
        outside_blocks=Wording(f"{_OUTSIDE} {_CAN_BLOCK}", _BRING_IN, "warning"),
        printed=Wording(
            "It prints {other}, which does not exist.",
            "Correct the path in its command, or create the file.",
            "warning",
        ),
        spaces=Wording(
            "The project's path contains a space, which splits the command.",
            'Put the variable in quotes: "$CLAUDE_PROJECT_DIR".',
            "error",
        ),
    ),
    "script-not-executable": _reason(
        "Script is not executable",
        Wording("{other} is not executable, so it cannot run.", "Make it executable.", "error"),
    ),
    "needs-bash": _reason(
        "Needs bash",
        Wording(
            'Its command uses "{detail}", but Claude Code runs it with /bin/sh, which lacks that '
            "on systems such as Debian and Ubuntu.",
            _USE_BASH,
            "warning",
        ),
    ),
    "variable-unset": _reason(
        "Variable is not set",
        Wording(
            "Its command uses the variable {detail}, which Claude Code does not set.",
            "Read the call from standard input, as in: jq -r .tool_input.file_path",
            "warning",
        ),
    ),
}

RECORDS = {
    "exit-code": _reason(
        "Failed",
        Wording(
            "It ended with exit status {detail}, and Claude was not told.",
            "Run its command in the working directory, and correct what it reports.",
            "error",
        ),
        blocks=Wording(
            "Its script was not found, so it ended with exit status 2, which counts as a block.",
            "Correct the path in its command, or restore the script.",
            "error",
        ),
        relative=Wording(
            f"Its script was not found, and Claude was not told. {_RELATIVE}", _ANCHOR, "error"
        ),
        relative_blocks=Wording(
            "Its script was not found, so it ended with exit status 2, which counts as a block. "
            + _RELATIVE,
            _ANCHOR,
            "error",
        ),
        syntax=Wording(
            "The shell stopped at a syntax error, so it ended with exit status 2, which counts as "
            "a block.",
            "Correct that line, or name the right interpreter in the script's #! line.",
            "error",
        ),
        bash=Wording(
            'It uses "{detail}", which bash has, but the shell that ran it does not.',
            _USE_BASH,
            "error",
        ),
        no_program=Wording(
            "It ended with exit status 0, but a program that it calls was not found.",
            "Install that program, or call it by its full path.",
            "warning",
        ),
        bom=Wording(
            "Its script has a byte order mark before its #! line, so /bin/sh ran it, and took "
            "that line for a command.",
            _REMOVE_BOM,
            "warning",
        ),
        background=Wording(
            "One of the {name} hooks ended with exit status 2 in the background, where that "
            "blocks nothing. The transcript does not say which.",
            'Remove "async" from a hook that should block calls.',
            "error",
        ),
        no_block=Wording(
            "It ended with exit status {detail}, which does not block the call, and Claude was "
            "not told.",
            "To block a call, exit with status 2. Otherwise, correct what it reports.",
            "error",
        ),
        rejected=Wording(
            "Claude Code rejected the JSON that it printed, so that had no effect.",
            "Correct the field that the error names.",
            "error",
        ),
        timeout=Wording("It was stopped before it finished.", "Check its timeout.", "warning"),
        timeout_unnamed=Wording(
            "One of the {name} hooks was stopped before it finished, and the transcript does not "
            "say which.",
            "Check their timeouts.",
            "warning",
        ),
    ),
    "output-bad-json": _reason(
        "Output has the wrong shape",
        Wording(
            "It ran, but its JSON does not have the shape that passes text on to Claude.",
            'Print only {{"hookSpecificOutput": {{"hookEventName": "{name}", '
            '"additionalContext": "…"}}}}.',
            "warning",
        ),
        mixed=Wording(
            "It ran, but it printed other text before its JSON, so the JSON was not read.",
            "Print only the JSON, and send the rest to standard error.",
            "warning",
        ),
        decision=Wording(
            "It ran, but Claude Code ignores {detail} at the top of its JSON, so it decided "
            "nothing.",
            'To block a call, print {{"hookSpecificOutput": {{"hookEventName": "PreToolUse", '
            '"permissionDecision": "deny"}}}}.',
            "error",
        ),
    ),
    "output-not-forwarded": _reason(
        "Output not passed on",
        Wording("It ran, but Claude does not see the plain output of a {name} hook."),
        no_reason=Wording(
            "It blocked with nothing on standard error, so Claude was not told why.",
            "Print the reason to standard error, as in: echo REASON >&2",
            "warning",
        ),
    ),
    "output-cap": _reason(
        "Output cut",
        Wording(
            "The hook's output was over 10,000 characters, so Claude got only the first 2,000 "
            "and the path of a file with the rest.",
            "Keep its output under 10,000 characters.",
            "warning",
        ),
    ),
    "server-failed": _reason(
        "Failed to connect",
        Wording(
            "It failed to connect, so Claude had none of its tools.",
            "Check it with /mcp, or run its command yourself.",
            "error",
        ),
        login=Wording("It needed you to sign in.", "Sign in with /mcp.", "warning"),
    ),
    "instructions-cap": _reason(
        "Instructions cut",
        Wording("Only the first 4,096 characters of its instructions were sent.", "", "note"),
    ),
    "not-listed": _reason(
        "Not in this session",
        Wording(
            "With the current files it would be sent, but this session's transcript does not "
            "have it. It may be newer, or the session may have had other flags or settings.",
            "Start a new session.",
            "note",
        ),
    ),
}

REASONS = PLACES | SWITCHES | DEFINITIONS | HOOKS | RECORDS
