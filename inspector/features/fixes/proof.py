"""Prove a fix, by running the client's loader over the files before and after its edits."""

from collections.abc import Iterable

from inspector.features.fixes import extension_effects
from inspector.features.fixes.links import broken_link
from inspector.features.fixes.planning import decode
from inspector.features.fixes.project import Project
from inspector.features.fixes.steps import Rename, Step, Write
from inspector.model.errors import InputError
from inspector.model.fixes import (
    Denied,
    ExtensionOff,
    ExtensionWorks,
    FileSent,
    FindingGone,
    Fix,
    SettingsRead,
)
from inspector.model.load_result import SentFile, SkippedFile
from inspector.util.secrets import find_secrets, is_secret_file


def prove(fix: Fix, steps: tuple[Step, ...], before: Project, after: Project) -> None:
    """Raises InputError unless the fix reaches its goal and does no harm."""
    if not steps or not _is_reached(fix, before, after):
        raise InputError("the edits would not have the intended effect")
    if link := broken_link(steps, before, after):
        raise InputError("it is a link that the move would break", link)
    _check_harmless(fix, steps, before, after)
    for client_id in fix.affected_clients:
        if client_id != before.client.id:
            _check_harmless(fix, steps, before.for_client(client_id), after.for_client(client_id))


def _check_harmless(fix: Fix, steps: tuple[Step, ...], before: Project, after: Project) -> None:
    if lost := _lost_text(fix, steps, before, after) or _lost_waiting(fix, steps, before, after):
        raise InputError("its text would no longer be sent", lost)
    is_removal = isinstance(fix.goal, ExtensionOff)
    if not is_removal and (extension := extension_effects.lost(steps, before, after)):
        raise InputError(f"{extension.name} would no longer load as it does now", extension.path)
    ignored = {one.path for one in before.at_start.load_result.ignored_settings}
    for settings in after.at_start.load_result.ignored_settings:
        if settings.path not in ignored:
            raise InputError(f"it would be ignored, as {settings.cause}", settings.path)
    _check_secrets(fix, steps, before, after)


def newly_sent(fix: Fix, before: Project, after: Project) -> list[str]:
    """The files that are sent after the edits and were not before.

    If the cured file waits for a read, those that would come with it count too.
    """
    known = {before.files.real(file.path) for file in before.sent}
    paths = [file.path for file in after.sent]
    if cured_file_waits(fix, after):
        known_waiting = set(map(before.files.real, _waiting(before)))
        paths += (path for path in _waiting(after) if after.files.real(path) not in known_waiting)
    return [path for path in paths if after.files.real(path) not in known]


def cured_file(fix: Fix) -> str | None:
    return fix.goal.path if isinstance(fix.goal, FileSent | FindingGone) else None


def cured_file_waits(fix: Fix, after: Project) -> bool:
    path = cured_file(fix)
    return path is not None and not is_sent(after, path)


def _waiting(project: Project) -> list[str]:
    return [file.path for file in project.loaded.load_result.skipped if file.waiting]


def is_sent(project: Project, path: str) -> bool:
    """Whether a file is sent from the start, under this name or another."""
    real = project.files.real
    return any(real(file.path) == real(path) for file in project.sent)


def _is_reached(fix: Fix, before: Project, after: Project) -> bool:
    match goal := fix.goal:
        case FileSent(path, or_waiting):
            return _loads(after, path) if or_waiting else is_sent(after, path)
        case FindingGone(rule, path):
            was, left = (
                sum((one.rule, one.file) == (rule, path) for one in project.findings)
                for project in (before, after)
            )
            return left < was
        case ExtensionWorks():
            return extension_effects.works(goal, fix, before, after)
        case ExtensionOff():
            return extension_effects.is_off(goal, after)
        case Denied(entries):
            support = after.client.enforcement
            return bool(support and support.deny_list(after.at_start).entries.issuperset(entries))
        case SettingsRead(path):
            return all(one.path != path for one in after.at_start.load_result.ignored_settings)


def _loads(project: Project, path: str) -> bool:
    """Whether a file is sent, or would be after some read."""

    def loads(file: SentFile | SkippedFile) -> bool:
        return isinstance(file, SentFile) or file.waiting

    if loads(project.at_start.explain(path)) or is_sent(project, path):
        return True
    # Only the slow search finds the nested file that imports it from another folder.
    return loads(project.loaded.explain(path))


def _lines(texts: Iterable[str]) -> set[str]:
    return {line.strip("\ufeff \t") for text in texts for line in text.splitlines()} - {""}


def _lost_text(fix: Fix, steps: tuple[Step, ...], before: Project, after: Project) -> str | None:
    """A file with a line that would stop being sent, other than those that the diff replaces."""
    kept = _lines(file.text for file in after.sent)
    edited = {step.path: step for step in steps if isinstance(step, Write)}
    for file in before.sent:
        if file.path in fix.stops_sending:
            continue
        lost = _lines([file.text]) - kept
        if (
            lost
            and (step := edited.get(before.files.real(file.path)))
            and is_sent(after, file.path)
        ):
            lost &= _lines([decode(step.after or b"")])
        if lost:
            return file.path
    return None


def _lost_waiting(fix: Fix, steps: tuple[Step, ...], before: Project, after: Project) -> str | None:
    """A file that some read would load now, and none would after the edits."""
    meant = {*fix.stops_sending, *(step.path for step in steps if isinstance(step, Rename))}
    others = (path for path in _waiting(before) if path not in meant)
    return next((path for path in others if not _loads(after, path)), None)


def _check_secrets(fix: Fix, steps: tuple[Step, ...], before: Project, after: Project) -> None:
    goal = [fix.goal.path] if isinstance(fix.goal, FileSent) else []
    sent = (*newly_sent(fix, before, after), *goal)
    texts = {path: after.at_start.trimmed_text(path) for path in sent}
    moved = [step.path for step in steps if isinstance(step, Rename)]
    for path in (*texts, *moved):
        has_key = any(one.is_key and not one.is_sample for one in find_secrets(texts.get(path, "")))
        if has_key or is_secret_file(path) or is_secret_file(after.files.real(path)):
            raise InputError("it seems to contain a secret, which would be sent", path)
