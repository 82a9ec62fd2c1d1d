"""Where fixes come from, so that any id can be worked out afresh."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module

from inspector.clients.reasons import PathFormatter
from inspector.features.fixes.project import Project
from inspector.model.extensions import Extension
from inspector.model.fixes import FindingGone, Fix

# Gives the fixes for one subject. It may give others too, since they are told apart by their ids.
FixSource = Callable[[Project, str], Iterable[Fix]]

# By `Fix.source`. Each is imported on first use, as most belong to features that build on this one.
_SOURCES = {
    "file": "inspector.features.fixes.sources:file_and_finding_fixes",
    "saving": "inspector.features.savings.fixes:saving_fixes",
    "share": "inspector.features.files.who_reads.sharing:sharing_fixes",
    "extension": "inspector.features.fixes.sources:extension_fixes",
    "check": "inspector.features.fixes.sources:finding_fixes",
    "deny": "inspector.features.audit.blocking:deny_fixes",
}


def find_fix(project: Project, fix_id: str) -> Fix | None:
    """The fix that has this id in the project as it is now."""
    name, _, rest = fix_id.partition(":")
    if name not in _SOURCES:
        return None
    module, _, function = _SOURCES[name].partition(":")
    source: FixSource = getattr(import_module(module), function)
    return next((fix for fix in source(project, rest.partition(":")[2]) if fix.id == fix_id), None)


def file_fixes(project: Project, path: str) -> list[Fix]:
    """The ways to have a file's text sent: its own mistakes first, then the client's advice."""
    file = project.loaded.explain(project.absolute(path))
    advice = project.client.advise(file, project.loaded.load_result)
    defined = _extensions_at(project, file.path)
    return [*_own_fixes(project, file.path), *(_advised(project, defined) or advice.fixes)]


def _own_fixes(project: Project, path: str) -> list[Fix]:
    return [
        fix
        for fix in finding_fixes(project)
        if fix.goal == FindingGone(fix.reason, path) and not fix.stops_sending
    ]


def file_and_finding_fixes(project: Project, path: str) -> Iterable[Fix]:
    """A file's advice names only its first failed import, while `check` finds them all."""
    yield from file_fixes(project, path)
    yield from finding_fixes(project)


def finding_fixes(project: Project, _subject: str = "") -> list[Fix]:
    return [fix for finding in project.findings for fix in finding.fixes]


def extension_fixes(project: Project, subject: str) -> list[Fix]:
    """The subject is an extension's id, which starts with its path."""
    found = project.loaded.extensions
    named = _extensions_at(project, project.absolute(subject.partition("#")[0]))
    return _advised(project, (*named, *(found.items if found else ())))


def _extensions_at(project: Project, path: str) -> Sequence[Extension]:
    return found.at(path) if (found := project.loaded.extensions) else ()


def _advised(project: Project, extensions: Sequence[Extension]) -> list[Fix]:
    support, paths = project.client.extensions, PathFormatter.of(project.loaded.load_result)
    return [fix for one in extensions if support for fix in support.advise(one, paths).fixes]
