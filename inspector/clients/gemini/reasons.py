"""Why Gemini CLI does not send a file, and what to do about it."""

import json
import re

from msgspec.structs import replace

from inspector.clients.common.reasons import (
    Explain,
    advice_from,
    by_detail,
    misplaced,
    ordinary_file,
    reason_table,
    says,
    start_there,
)
from inspector.clients.common.tool_files import OTHER_TOOL
from inspector.clients.gemini import names
from inspector.clients.gemini.names import TERMS
from inspector.clients.reasons import Advice, PathFormatter, Reason, file_fix
from inspector.model.fixes import Append, FileSent, FindingGone, Fix, ReplaceText
from inspector.model.load_result import LoadResult, SentFile, SkippedFile

PUNCTUATION = ".,;:!?)"
_FILE_ENDING = re.compile(r"\.[A-Za-z]{1,8}\W*\Z")
_SENT = {
    "user": "Your own instructions are sent at the start of every session, in any project.",
    "memory": "It is sent at the start, as the memory of this working directory.",
    "extension": "It is sent at the start, as part of an extension that is on.",
    "ancestor": (
        "It is sent at the start, because it is between the project root and the working directory."
    ),
}
_OWN_FILE = f"the {names.MAIN_NAME} in Gemini CLI's own folder"
_REPLACED = "The model sees an error message in its place."
_COPY_IT = "Copy the file into {folder}, and import the copy."


def _when_sent(file: SentFile, paths: PathFormatter) -> Advice:
    when = f"once Gemini reads {paths.name(file.read)}" if file.read else "at the start"
    if file.importer:
        importer = f"{paths.name(file.importer)}, which imports it on line {file.line}"
        return Advice(f"It is sent {when}, inside {importer}.")
    return Advice(_SENT.get(file.kind, f"It is sent {when}."))


def _import_it(file: SkippedFile, paths: PathFormatter) -> Fix | None:
    """An import ends at white space, and cannot leave the project."""
    importer = paths.os_path.join(paths.cwd, names.MAIN_NAME)
    relative = paths.relative(file.path, paths.cwd)
    if not paths.is_below(file.path) or re.search(r"[\s`]", relative):
        return None
    title = f"Import {paths.name(file.path)} from {names.MAIN_NAME}"
    fix = file_fix(file, paths, "import", title, Append(importer, f"@./{relative}"))
    return replace(fix, goal=FileSent(file.path))


def _needed_too(cause: str) -> Explain:
    def explain(file: SkippedFile, paths: PathFormatter) -> Advice:
        fix = _import_it(file, paths)
        how = "import it from" if fix else "copy its text into"
        remedy = f"If Gemini needs it in every session, {how} {names.MAIN_NAME}."
        return Advice(says(cause)(file, paths).explanation, remedy, fix)

    return explain


def _trailing_text(file: SkippedFile, paths: PathFormatter) -> Advice:
    word = f"@{file.written}"
    edit = ReplaceText(file.importer or "", word, f"{word} ", file.line or 1)
    fix = replace(file_fix(file, paths, "space", f"Put a space after {word}", edit), safe=True)
    cause = says(
        f"An import's path runs up to the next space, so {{mention}} includes the text after it "
        f"and matches no file. {_REPLACED}"
    )(file, paths)
    return Advice(cause.explanation, "Put a space after the path.", alternatives=(fix,))


def _punctuated(file: SkippedFile, paths: PathFormatter) -> Advice:
    """A file such as package.json may be named with no wish to import it, so no fix is safe."""
    written, importer = f"@{file.written}", file.importer or ""
    word = written.rstrip(PUNCTUATION)
    edit = ReplaceText(importer, written, f"{word} {written[len(word) :]}", file.line or 1)
    fix = file_fix(file, paths, "space", f"Put a space after {word}", edit)
    return Advice(
        _trailing_text(file, paths).explanation,
        f"To import it, put a space after {word}; otherwise put it in backticks.",
        alternatives=(replace(fix, goal=FindingGone(file.reason, importer)),),
    )


def _failed_import(cause: str, remedy: str) -> Explain:
    """A word such as @param or @scope/package is no slip in a path, and needs other advice."""

    def explain(file: SkippedFile, paths: PathFormatter) -> Advice:
        if not file.missing or _FILE_ENDING.search(file.written or ""):
            return says(f"{cause} {_REPLACED}", remedy)(file, paths)
        word, importer = f"@{file.written}".rstrip(PUNCTUATION), file.importer or ""
        fix = Fix(
            source="check",
            action="quote",
            subject=file.path,
            title=f"Put {word} in backticks",
            reason=file.reason,
            edits=(ReplaceText(importer, word, f"`{word}`", file.line or 1),),
            goal=FindingGone(file.reason, importer),
        )
        said = says(f"Gemini CLI treats {{mention}} as an import, which fails. {_REPLACED}")
        remedy_for_word = "If it is not meant as an import, put it in backticks."
        return Advice(said(file, paths).explanation, remedy_for_word, alternatives=(fix,))

    return explain


def _missing(file: SkippedFile, paths: PathFormatter) -> Advice:
    if not (file.other and file.importer):
        remedy = "Correct the path, which is relative to the importing file's folder."
        return _failed_import("{mention} names no file.", remedy)(file, paths)
    if file.detail == "punctuation":
        return _punctuated(file, paths)
    word = f"@./{paths.relative(file.other, paths.os_path.dirname(file.importer))}"
    edit = ReplaceText(file.importer, f"@{file.written}", word, file.line or 1)
    fix = file_fix(file, paths, "correct", f"Change @{file.written} to {word}", edit)
    cause = says(f"{{mention}} names no file: {{other}} differs in letter case. {_REPLACED}")
    return Advice(
        cause(file, paths).explanation,
        f"If you meant that file, write {word}.",
        alternatives=(replace(fix, goal=FileSent(file.other, or_waiting=True)),),
    )


def _mention(explain: Explain) -> Explain:
    """No other way of writing an import helps if its file lies outside the project."""
    outside = says(
        "{mention} is not imported, and Gemini CLI allows no import from outside {folder}.",
        _COPY_IT,
    )
    return by_detail({"outside": outside}, explain)


def _trust_entry(file: SkippedFile, paths: PathFormatter) -> str:
    return f'{json.dumps(file.folder, ensure_ascii=False)}: "TRUST_FOLDER"'


_IGNORED = by_detail(
    {
        "parent": says(
            "{settings} names it, but Gemini CLI reads only the settings of the working "
            "directory itself.",
            "Start Gemini CLI in the folder of those settings, or copy them here.",
        ),
        "untrusted": says(
            "{settings} names it, but Gemini CLI reads a project's settings only in a "
            "trusted folder. --skip-trust is not enough.",
            "Trust the folder when Gemini CLI asks.",
        ),
        "overridden": says(
            "{settings} names it, but a settings file with higher precedence replaces that list.",
            "Add the name to context.fileName in the project's settings too.",
        ),
    },
    says(
        "{settings} names it under {detail}, a key that Gemini CLI ignores.",
        "Use the key fileName, inside the object context.",
    ),
)


def _setting_ignored(file: SkippedFile, paths: PathFormatter) -> Advice:
    advice = _IGNORED(file, paths)
    if not file.folder:
        return advice
    then = f"Even then, it loads only once Gemini reads something in {paths.name(file.folder)}."
    return replace(advice, remedy=f"{advice.remedy} {then}")


REASONS = reason_table(
    TERMS,
    Reason(
        "untrusted-folder",
        "Folder not trusted",
        by_detail(
            {
                "undecided": says(
                    "Gemini CLI sends project files only once you have trusted the folder. It "
                    "asks when it starts here, and with -p it refuses to run. This file's text "
                    f"and imports were not checked; in CI, set {names.TRUST_VARIABLE}=true.",
                    "Trust the folder when it asks, or add this entry to {settings}.",
                    _trust_entry,
                ),
                names.TRUST_VARIABLE: says(
                    "{detail} is false, so Gemini CLI sends no project file.", "Unset {detail}."
                ),
            },
            says(
                "{settings} marks this folder DO_NOT_TRUST, so Gemini CLI sends no project file.",
                "If you trust the folder, put this entry there.",
                _trust_entry,
            ),
        ),
        "warning",
    ),
    Reason(
        "extension-disabled",
        "Extension is off",
        says(
            "It belongs to the extension {detail}, which is off in this session.",
            "Turn it on with gemini extensions enable, and list it if you use --extensions.",
        ),
        usual=True,
    ),
    Reason(
        "import-too-deep",
        "Import too deep",
        says(
            f"Gemini CLI follows imports {names.MOST_HOPS} levels deep, and {{mention}} is deeper.",
            f"Import it from {names.MAIN_NAME} itself.",
        ),
        "error",
    ),
    Reason(
        "import-external",
        "Import from outside",
        _failed_import(
            "{mention} leads outside {folder}, which Gemini CLI does not allow.",
            _COPY_IT,
        ),
        "error",
    ),
    Reason("import-missing", "Import not found", _missing, "error"),
    Reason(
        "nested-not-read",
        "Loads after a read",
        by_detail(
            {
                "refused": says(
                    "Gemini CLI refuses to read files in {folder}, as that folder is ignored. This "
                    "file loads only if Gemini lists the folder or writes a file there.",
                    "Remove the folder from .gitignore or .geminiignore, or import the file.",
                    _import_it,
                )
            },
            says(
                "It loads once Gemini reads, lists or edits something in {folder} or below. "
                "Searches and shell commands do not count.",
                f"To have it sent from the start, import it from {names.MAIN_NAME}.",
                _import_it,
            ),
        ),
        usual=True,
        titles={"refused": "In an ignored folder"},
    ),
    Reason(
        "importer-skipped",
        "Its importer is not sent",
        says("Only {importer} imports it, and that file is not sent yet.", "See {importer}."),
    ),
    Reason(
        "import-in-code",
        "Import in code",
        _mention(
            says(
                "{mention} is between backticks, where Gemini CLI finds no imports. One stray "
                "backtick hides all imports up to the next.",
                "Take it out of the code, or remove the stray backtick above it.",
            )
        ),
    ),
    Reason("import-trailing-text", "Text after the import", _mention(_trailing_text), "error"),
    Reason(
        "import-syntax",
        "Not an import",
        _mention(
            says(
                "{mention} is not an import. The @ must follow an ordinary space or a line break, "
                "and the path must begin with an ASCII letter, a dot or a slash.",
                "Write it as @./ and the path from the importing file's folder, on a line of its "
                "own that is not the file's first.",
            )
        ),
        "warning",
    ),
    Reason(
        "config-dir-moved",
        "Gemini CLI's folder is elsewhere",
        misplaced(f"{names.HOME_VARIABLE} points elsewhere, so Gemini CLI reads nothing here."),
        "note",
    ),
    Reason(
        "memory-topic-file",
        "Not the memory index",
        says("Of this memory folder, only {other} is sent.", "Import it from {other}."),
    ),
    Reason(
        "memory-other-project",
        "Another folder's memory",
        misplaced(
            "Each working directory has its own memory, and this file belongs to a different one."
        ),
    ),
    Reason(
        "extension-not-listed",
        "Not in the manifest",
        says(
            "An extension sends only the files that its gemini-extension.json names.",
            "Name it under contextFileName there.",
        ),
    ),
    Reason(
        "setting-ignored",
        "Its setting is ignored",
        _setting_ignored,
        "warning",
    ),
    Reason(
        OTHER_TOOL,
        "Another tool's file",
        _needed_too("It is {detail}'s instruction file, which Gemini CLI does not read."),
        usual=True,
    ),
    Reason(
        "wrong-name",
        "Wrong name",
        misplaced(f"Gemini CLI reads only the exact name {names.MAIN_NAME}."),
        "warning",
    ),
    Reason(
        "above-root",
        "Above the project root",
        says(
            "Gemini CLI looks no higher than the project root, which is {other}. That is the "
            "nearest folder with .git, or else the working directory.",
            "Copy its text into the project, or start Gemini CLI in {folder}.",
            start_there(TERMS),
        ),
        "note",
    ),
    Reason(
        "wrong-location",
        "Wrong folder",
        misplaced("Gemini CLI does not look for this name in {folder}."),
        "warning",
    ),
    Reason(
        "not-imported",
        "Not imported",
        ordinary_file(
            TERMS, _needed_too("It is not an instruction file, and no loaded file imports it.")
        ),
    ),
)


def advise(file: SentFile | SkippedFile, result: LoadResult) -> Advice:
    return advice_from(REASONS, _when_sent, file, result, _OWN_FILE)
