"""The sentences about a fix."""

from collections.abc import Sequence

from inspector.clients.base import Terms
from inspector.clients.reasons import PathFormatter
from inspector.model.extensions import KIND_NAMES, Extension
from inspector.model.fixes import (
    Denied,
    ExtensionOff,
    ExtensionWorks,
    FileSent,
    FindingGone,
    Goal,
    SettingsRead,
)
from inspector.util.formatting import one_line, pluralize
from inspector.util.secrets import mask_secrets

_MOST_NAMED = 5


def result(goal: Goal, waits: bool, paths: PathFormatter, terms: Terms) -> str:
    """What holds once a fix is applied."""
    match goal:
        case FileSent(path) if waits:
            return f"{paths.name(path)} loads once {terms.agent} reads a file that it covers."
        case FileSent(path):
            return f"{paths.name(path)} is sent at the start of every new session."
        case FindingGone(_, path):
            return f"{paths.name(path)} no longer has this problem."
        case ExtensionWorks(kind, path, name):
            what = f"{_kind(kind)} {name}" if name else f"{_kind(kind)} in {paths.name(path)}"
            return f"{terms.name} loads the {what} in new sessions."
        case ExtensionOff(names):
            (kind, name), *others = names
            what = "They are" if others else f"The {_kind(kind)} {name} is"
            return f"{what} left out of what new sessions are sent."
        case Denied(entries):
            return f"{terms.name} refuses the calls that match {' or '.join(entries)}."
        case SettingsRead(path):
            return f"{terms.name} applies the settings in {paths.name(path)}."


def _kind(kind: str) -> str:
    return next((name for key, name in KIND_NAMES.items() if key == kind), kind)


def would_run(extension: Extension) -> str:
    what = f"{_kind(extension.kind)} {one_line(extension.name)}"
    if extension.command:
        return f"The {what} would then run: {one_line(extension.command)}"
    return f"The {what} would then take effect with: {one_line(extension.grants or '')}"


def is_named(extension: Extension, consequence: str) -> bool:
    """Whether a fix's own sentence already quotes all that an extension would run."""
    return consequence.endswith(f": {one_line(extension.command or extension.grants or '')}")


def token_change(delta: int | None) -> str:
    if delta is None:
        return ""
    if not delta:
        return "It adds no tokens at the start."
    return (
        f"It {'adds' if delta > 0 else 'saves'} {pluralize(abs(delta), 'token')} in each request."
    )


def token_change_for(client: str, delta: int | None) -> str:
    return f"{token_change(delta).removesuffix('.')} of {client}." if delta else ""


def failing_imports(client: str, words: Sequence[str]) -> str:
    if not words:
        return ""
    imports, first = pluralize(len(words), "import"), one_line(", ".join(words[:_MOST_NAMED]))
    return f"{client} would then find no file for {imports}: {first}"


def also_sent(files: Sequence[str], paths: PathFormatter) -> str:
    return f"It also sends {_named(files, paths)}." if files else ""


def outdated_paths(files: Sequence[str], paths: PathFormatter) -> str:
    return f"The move may break paths that are written in {_named(files, paths)}." if files else ""


def sent_from_outside(files: Sequence[str], paths: PathFormatter) -> str:
    return f"It sends text from outside the project: {_named(files, paths)}." if files else ""


def written_outside(files: Sequence[str], paths: PathFormatter) -> str:
    return f"It changes your own configuration: {_named(files, paths)}." if files else ""


def _named(files: Sequence[str], paths: PathFormatter) -> str:
    names, more = ", ".join(map(paths.name, files[:_MOST_NAMED])), len(files) - _MOST_NAMED
    return f"{names} and {pluralize(more, 'more file')}" if more > 0 else names


def shown_diff(diff: str) -> str:
    """A patch for reading: without repeated headers, carriage returns or credentials."""
    lines = diff.replace("\r\n", "\n").replace("\ufeff", "").removesuffix("\n").split("\n")
    kept = (
        line
        for line, following in zip(lines, [*lines[1:], ""], strict=True)
        if not line.startswith("diff --git ") or not following.startswith(("---", "rename", "new"))
    )
    return mask_secrets("\n".join(kept))
