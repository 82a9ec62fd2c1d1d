"""Why Codex does not send a file, and what to do about it."""

import json
from functools import partial

from msgspec.structs import replace

from inspector.clients.codex import names
from inspector.clients.codex.names import TERMS
from inspector.clients.common.reasons import (
    advice_from,
    by_detail,
    misplaced,
    ordinary_file,
    reason_table,
    says,
    start_there,
)
from inspector.clients.common.tool_files import OTHER_TOOL
from inspector.clients.reasons import Advice, PathFormatter, Reason
from inspector.model.fixes import FindingGone, Fix
from inspector.model.load_result import LoadResult, SentFile, SkippedFile

_RAISE_BUDGET = (
    "Shorten the files, or raise project_doc_max_bytes at the top of Codex's config.toml."
)
_OWN_FILE = f"the {names.MAIN_NAME} in Codex's own folder"
_SENT = {
    names.BASE_TEXT: "The setting instructions replaces Codex's built-in prompt",
    names.DEVELOPER_TEXT: "The setting developer_instructions is sent at the start",
    "user": "Your own instructions are sent at the start of every session, in any project",
    "project": "It is sent at the start, as the working directory's file",
    "ancestor": (
        "It is sent at the start, because it is between the project root and the working directory"
    ),
}


def _when_sent(file: SentFile, paths: PathFormatter) -> Advice:
    how = _SENT.get(file.path) or _SENT.get(file.kind, "It is sent at the start")
    if names.is_base_prompt(file) and file.path != names.BASE_TEXT:
        how = "It replaces Codex's built-in prompt, as model_instructions_file names it"
    if file.cut:
        cause = (
            "its end is cut off, since the project's files exceed the size limit that they share"
        )
        return Advice(f"{how}, but {cause}.", _RAISE_BUDGET)
    return Advice(f"{how}.")


def _trust_entry(file: SkippedFile, paths: PathFormatter) -> str:
    return f'[projects.{json.dumps(file.folder, ensure_ascii=False)}]\ntrust_level = "trusted"'


def _other_tool(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = f"It is {file.detail}'s instruction file, which Codex does not read."
    if file.other or not file.settings:
        target = paths.name(file.other) if file.other else names.MAIN_NAME
        return Advice(cause, f"If Codex needs it too, copy its text into {target}.")
    return Advice(
        cause,
        f"If Codex needs it too, copy its text into {names.MAIN_NAME}, or put this line at the "
        f"top of {paths.name(file.settings)}, above any [table].",
        f"project_doc_fallback_filenames = {json.dumps([paths.os_path.basename(file.path)])}",
    )


def _wrong_name(file: SkippedFile, paths: PathFormatter) -> Advice:
    cause = f"Codex reads only the exact names {' and '.join(names.OWN_NAMES[::-1])}."
    return _misplaced(cause, file, paths)


def _misplaced(cause: str, file: SkippedFile, paths: PathFormatter) -> Advice:
    advice, target = misplaced(cause)(file, paths), file.other or file.path
    folder = paths.os_path.dirname(target)
    # A move to Codex's own folder is no move within the project, wherever that folder lies.
    is_nested = paths.is_below(target) and file.path.startswith(folder + paths.os_path.sep)
    if file.missing or folder == paths.cwd or not is_nested:
        return advice
    if isinstance(fix := advice.action, Fix):
        # No session that starts here is sent the file, so that cannot be the goal.
        goal = FindingGone(file.reason, file.path)
        title = f"{fix.title}, for sessions that start in {paths.name(folder)}"
        advice = replace(advice, action=replace(fix, title=title, goal=goal))
    then = f"Even then, it is sent only when Codex starts in {paths.name(folder)} or below."
    return replace(advice, remedy=f"{advice.remedy} {then}")


def _disabled(file: SkippedFile, paths: PathFormatter) -> Advice:
    where = paths.name(file.settings) if file.settings else "a -c flag"
    return Advice(
        f"project_doc_max_bytes is 0 in {where}, which turns off all project files.",
        "Remove that setting.",
    )


_SHADOWED = by_detail(
    {
        "blank": says(
            "Codex reads one file from each folder, and {other} takes precedence although it is "
            "empty.",
            "Delete {other}.",
        )
    },
    says(
        "Codex reads one file from each folder, and {other} takes precedence.",
        "To send both, copy this file's text into {other}.",
    ),
)

_BELOW = (
    "Codex never loads a file from below the working directory. It sees this one only if it reads "
    "the file."
)
_BELOW_AND_SHADOWED = says(
    f"{_BELOW} Even in {{folder}}, {{other}} takes precedence.",
    "To have it sent, copy its text into {other}, and start Codex in {folder}.",
)
_BELOW_AND_LONG = says(
    f"{_BELOW} Even in {{folder}}, it does not fit in the size limit that all project files share.",
    f"{_RAISE_BUDGET} Then start Codex in {{folder}}.",
)
_BELOW_CWD = by_detail(
    {
        None: says(_BELOW, "To have it sent, start Codex in {folder}.", start_there(TERMS)),
        **dict.fromkeys(("overridden", "fallback-shadowed"), _BELOW_AND_SHADOWED),
        **dict.fromkeys(("file-cut", "over-budget"), _BELOW_AND_LONG),
        "empty": says(
            f"{_BELOW} It also contains no text.",
            "Write something in it, and start Codex in {folder}.",
        ),
    },
    says(
        f"{_BELOW} Starting Codex in {{folder}} would not send it either.",
        "Open {folder} in Prompt Inspector to see why.",
    ),
)

REASONS = reason_table(
    TERMS,
    Reason(
        "config-dir-moved",
        "Codex's folder is elsewhere",
        misplaced(f"{names.HOME_VARIABLE} points at another folder, so Codex reads nothing here."),
        "note",
    ),
    Reason(
        "source-disabled",
        "Settings switched off",
        says("--ignore-user-config makes Codex skip these settings.", "Remove that flag."),
    ),
    Reason(
        "config-not-trusted",
        "Settings not trusted",
        says(
            "Codex reads a project's settings only once you have trusted the project.",
            "Trust it when Codex asks, or put this entry in {settings}.",
            _trust_entry,
        ),
        "warning",
    ),
    Reason(
        "setting-in-table",
        "Setting under a table",
        says(
            "{written} comes after the heading [{detail}], so it belongs to that table. Codex "
            "ignores it there, or refuses to start.",
            "Move that line to the top of {file}, above any [table].",
        ),
        "warning",
    ),
    Reason(
        "project-untrusted",
        "Project not trusted",
        says(
            "Codex's settings mark {folder} as untrusted, so it sends no project file.",
            "If you trust the project, change its entry to this.",
            _trust_entry,
        ),
        "warning",
    ),
    Reason("instructions-disabled", "Project files switched off", _disabled, "warning"),
    Reason("overridden", "Overridden", _SHADOWED, "warning"),
    Reason("fallback-shadowed", "Another file takes precedence", _SHADOWED, "note"),
    Reason(
        "chain-failed",
        "Dropped with another file",
        says(
            "Codex cannot read {other}, and then sends none of the project's files.",
            "Repair or delete {other}.",
        ),
        "error",
    ),
    Reason(
        "over-budget",
        "Past the size limit",
        says(
            "All project files share a limit of {detail} bytes, which the files above it use up.",
            "Shorten them, or put this line at the top of {settings}, above any [table].",
            lambda file, paths: f"project_doc_max_bytes = {file.instead}",
        ),
        "error",
    ),
    Reason(
        "import-unsupported",
        "Codex has no imports",
        says(
            "Codex has no imports, so {mention} is sent as plain text and the file is not.",
            "Copy its text into {importer}, or tell Codex there to read the file.",
        ),
        "warning",
    ),
    Reason(
        "fallback-not-a-name",
        "Fallback is a path",
        says(
            "project_doc_fallback_filenames takes plain names, so Codex ignores {detail}.",
            "List a name without a slash, and keep the file directly in the project's folder.",
        ),
        "warning",
    ),
    Reason(
        "worktree-main-checkout",
        "In the main checkout",
        says(
            "It belongs to the main checkout, and Codex looks no higher than this worktree.",
            "Commit it, or copy it into the worktree.",
        ),
    ),
    Reason(
        "wrong-location",
        "Wrong folder",
        partial(_misplaced, "Codex does not look for this name in {folder}."),
        "warning",
    ),
    Reason(
        "above-root",
        "Above the project root",
        says(
            "Codex looks no higher than the project root, which is {other}.",
            f"Copy its text into the project, or into {_OWN_FILE}.",
        ),
        "note",
    ),
    Reason(
        "no-project-root",
        "No project root",
        says(
            "No folder here or above has a root marker such as .git, so Codex looks only in the "
            "working directory.",
            "Run git init in {folder}, or start Codex there.",
            start_there(TERMS),
        ),
        "note",
    ),
    Reason("below-cwd", "Below the working directory", _BELOW_CWD, usual=True),
    Reason(OTHER_TOOL, "Another tool's file", _other_tool, usual=True),
    Reason("wrong-name", "Wrong name", _wrong_name, "warning"),
    Reason(
        "not-imported",
        "Not an instruction file",
        ordinary_file(
            TERMS,
            says(
                "It is not an instruction file. Codex sees it only if it reads the file.",
                f"If Codex needs it in every session, copy its text into {names.MAIN_NAME}.",
            ),
        ),
    ),
    Reason(
        "file-cut",
        "Past the size limit",
        says(
            "All project files share one size limit, so the end of {file}{at} is cut off. Codex "
            "is not told of the cut.",
            _RAISE_BUDGET,
        ),
        "error",
        note="cut from here",
    ),
)


def advise(file: SentFile | SkippedFile, result: LoadResult) -> Advice:
    return advice_from(REASONS, _when_sent, file, result, _OWN_FILE)
