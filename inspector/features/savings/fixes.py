"""The fixes that cut something. Each can be found again from its id and the files alone."""

from collections.abc import Iterator, Sequence

from inspector.clients.reasons import PathFormatter
from inspector.features.fixes.extension_effects import sent_extensions
from inspector.features.fixes.planning import plan
from inspector.features.fixes.project import Project
from inspector.features.savings import text as wording
from inspector.features.savings.duplicates import Duplicate, duplicates
from inspector.model.errors import InputError
from inspector.model.extensions import Extension
from inspector.model.fixes import ExtensionOff, FileSent, Fix, SettingsRead

_SOURCE = "saving"
_SEPARATOR = ","


def group_of(extension: Extension) -> str:
    """Commands share a list, a budget and a setting with skills."""
    return "skill" if extension.kind == "command" else extension.kind


def turn_off(project: Project, extensions: Sequence[Extension]) -> Fix | None:
    """The fix for some extensions of one group; None if any of them cannot be turned off."""
    trimming, first = project.client.trimming, extensions[0]
    edits = [trimming.turn_off(one, project.at_start) if trimming else () for one in extensions]
    if not all(edits):
        return None
    return Fix(
        source=_SOURCE,
        action="turn-off",
        subject=f"{group_of(first)}/{_SEPARATOR.join(_escaped(one.name) for one in extensions)}",
        title=wording.turn_off_title(extensions),
        reason="unused",
        edits=tuple(edit for own in edits for edit in own),
        goal=ExtensionOff(tuple((one.kind, one.name) for one in extensions)),
        consequence=wording.turn_off_consequence(extensions, project.client.terms),
    )


def turn_on_tool_search(project: Project) -> Fix | None:
    trimming = project.client.trimming
    if not (trimming and (switch := trimming.turn_on_tool_search(project.at_start))):
        return None
    edits = switch[1]
    try:
        if trimming.turn_on_tool_search(project.with_files(plan(edits, project.files)[1]).at_start):
            return None  # A stronger setting, such as a managed one, keeps it off.
    except InputError:
        return None
    return Fix(
        source=_SOURCE,
        action="turn-on",
        subject="tool-search",
        title="Turn tool search on",
        reason="tool-search-off",
        edits=edits,
        goal=SettingsRead(edits[0].path),
        consequence=wording.TOOL_SEARCH_CONSEQUENCE,
        token_delta=None,
    )


def remove_copy(project: Project, duplicate: Duplicate) -> Iterator[Fix]:
    """One fix for each of the two copies that consists of whole lines."""
    paths = PathFormatter.of(project.at_start.load_result)
    for copy, kept in (duplicate, duplicate[::-1]):
        if copy.edits and (copy is duplicate.copy or copy.file != kept.file):
            yield Fix(
                source=_SOURCE,
                action="remove-copy",
                subject=f"{paths.portable(copy.file)}={paths.portable(kept.file)}",
                title=f"Remove the repeated text from {paths.name(copy.file)}",
                reason="duplicated-text",
                edits=copy.edits,
                goal=FileSent(kept.file),
                consequence=wording.only_copy(paths.name(kept.file), copy.headings, kept.headings),
                stops_sending=(copy.file,) if copy.is_whole_file else (),
            )


def saving_fixes(project: Project, subject: str) -> Iterator[Fix]:
    """The `FixSource` of this feature."""
    group, _, names = subject.partition("/")
    sent = {_escaped(one.name): one for one in sent_extensions(project) if group_of(one) == group}
    named = [sent[name] for name in names.split(_SEPARATOR) if name in sent]
    yield from filter(None, (named and turn_off(project, named), turn_on_tool_search(project)))
    for duplicate in duplicates(project):
        yield from remove_copy(project, duplicate)


def _escaped(name: str) -> str:
    return name.replace("%", "%25").replace(_SEPARATOR, "%2C")
