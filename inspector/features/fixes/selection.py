"""Which fixes `fix` lists and applies."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.features.fixes import journal
from inspector.features.fixes.preview import Preview, confirmed, preview, try_fix
from inspector.features.fixes.project import Project
from inspector.features.fixes.sources import file_fixes, find_fix
from inspector.model.errors import InputError
from inspector.tokens.counter import TokenCounter


def for_findings(project: Project, counter: TokenCounter | None) -> list[Preview]:
    """The best fix for each of `check`'s findings that has one."""
    best = (next(confirmed(project, one.fixes, counter), None) for one in project.findings)
    return list({one.steps: one for one in best if one}.values())


def for_file(project: Project, path: str, counter: TokenCounter | None) -> list[Preview]:
    """The ways to have a file sent, best first. Those that send it from the start come first."""
    return sorted(confirmed(project, file_fixes(project, path), counter), key=lambda one: one.waits)


def refusals(project: Project, path: str) -> Iterator[str]:
    """Why each way to have a file sent is not offered."""
    for fix in file_fixes(project, path):
        try:
            preview(project, fix)
        except InputError as error:
            yield f"{fix.title}. Not offered: {error}."


def in_sequence(
    project: Project, ids: Sequence[str], counter: TokenCounter | None, safe_only: bool = False
) -> list[Preview]:
    """Work out each fix afresh, on the files as the ones before it leave them.

    With `safe_only`, one that is gone or no longer safe is skipped. Otherwise that is an error.
    """
    previews = []
    for fix_id in dict.fromkeys(ids):
        try:
            if not (fix := find_fix(project, fix_id)):
                raise InputError("the project has no such fix; it may have been applied already")
            found, after = try_fix(project, fix, counter)
        except InputError as error:
            if safe_only:
                continue
            raise InputError(f"{fix_id} cannot be applied: {error}") from error
        if found.safe or not safe_only:
            previews.append(found)
            project = after
    return previews


def combined(previews: Sequence[Preview]) -> Preview:
    """Fixes that were worked out in sequence, as one that is applied and undone as a whole."""
    first, deltas = previews[0], [one.token_delta for one in previews]
    title = f"Apply {len(previews):,} fixes" if previews[1:] else first.fix.title
    return replace(
        first,
        fix=replace(first.fix, title=title),
        steps=tuple(step for one in previews for step in one.steps),
        diff="".join(one.diff for one in previews),
        result=" ".join(dict.fromkeys(one.result for one in previews)),
        consequences=tuple(said for one in previews for said in one.consequences),
        token_delta=None if None in deltas else sum(filter(None, deltas)),
    )


def apply(cwd: str, previews: Sequence[Preview]) -> int:
    """Write fixes as one entry of the journal, and return its number."""
    steps = tuple(step for one in previews for step in one.steps)
    return journal.apply(cwd, journal.Entry({one.fix.id: one.fix.title for one in previews}, steps))
