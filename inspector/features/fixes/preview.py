"""What a fix would do, worked out and proved without writing anything."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import UNSET, Struct

from inspector.clients import client_by_id
from inspector.clients.reasons import PathFormatter
from inspector.features.fixes import text as wording
from inspector.features.fixes.extension_effects import newly_running, sent_extensions
from inspector.features.fixes.limits import WriteLimits
from inspector.features.fixes.patch import patch
from inspector.features.fixes.planning import plan
from inspector.features.fixes.project import Project
from inspector.features.fixes.proof import cured_file, cured_file_waits, newly_sent, prove
from inspector.features.fixes.references import with_outdated_paths
from inspector.features.fixes.steps import Step
from inspector.model.errors import InputError
from inspector.model.fixes import Fix
from inspector.tokens.counter import TokenCounter
from inspector.util.secrets import mask_secrets


class Preview(Struct, frozen=True, kw_only=True):
    """A proved fix, with the exact steps that applying it performs."""

    fix: Fix
    steps: tuple[Step, ...]
    diff: str
    result: str  # what the proof showed, in a sentence
    consequences: tuple[str, ...]  # what else would then run, be sent or be affected
    safe: bool
    waits: bool  # the file that it cures would still load only after a read
    token_delta: int | None  # at the start of a session; None if unknown, or another client's


def preview(project: Project, fix: Fix, counter: TokenCounter | None = None) -> Preview:
    """Raises InputError, with the cause, for a fix that must not be offered."""
    return try_fix(project, fix, counter)[0]


def try_fix(project: Project, fix: Fix, counter: TokenCounter | None) -> tuple[Preview, Project]:
    """The preview, and the project as the fix would leave it."""
    steps, files = plan(fix.edits, project.files)
    limits = WriteLimits(project)
    limits.check(fix.edits, steps)
    after = project.with_files(files)
    prove(fix, steps, project, after)
    paths = PathFormatter.of(project.at_start.load_result)
    new = newly_sent(fix, project, after)
    outside = [path for path in new if not limits.in_project(files.real(path))]
    cured, waits = cured_file(fix), cured_file_waits(fix, after)
    others = [path for path in new if not cured or files.real(path) != files.real(cured)]
    running = newly_running(project, after)
    outdated = with_outdated_paths(steps, project)
    other_views = [
        (project.for_client(one), after.for_client(one))
        for one in fix.affected_clients
        if one != project.client.id
    ]
    views = [(project, after), *other_views]
    failing = {old.client.terms.name: _newly_failing_imports(old, new) for old, new in views}
    deltas = {
        old.client.terms.name: _token_delta(fix, old, new, counter) if counter else None
        for old, new in views
    }
    own_delta = deltas[project.client.terms.name]
    # One figure cannot stand for several clients, so each then gets a sentence of its own.
    is_shared = any(deltas[old.client.terms.name] for old, _ in other_views)
    consequences = (
        fix.consequence,
        *(wording.token_change_for(name, delta) for name, delta in deltas.items() if is_shared),
        *(wording.failing_imports(name, words) for name, words in failing.items()),
        *(wording.would_run(one) for one in running if not wording.is_named(one, fix.consequence)),
        wording.also_sent(others, paths),
        wording.outdated_paths(outdated, paths),
        wording.sent_from_outside([files.real(path) for path in outside], paths),
        wording.written_outside(limits.outside_project(steps), paths),
    )
    is_harmless = not (fix.consequence or running or outside or limits.outside_project(steps))
    proved = Preview(
        fix=fix,
        steps=steps,
        diff=patch(steps, paths),
        result=wording.result(fix.goal, waits, paths, project.client.terms),
        consequences=tuple(map(mask_secrets, filter(None, consequences))),
        safe=fix.safe and is_harmless and not outdated and not limits.follows_link(fix.edits),
        waits=waits,
        token_delta=None if is_shared else own_delta,
    )
    return proved, after


def confirmed(
    project: Project, fixes: Iterable[Fix], counter: TokenCounter | None = None
) -> Iterator[Preview]:
    """The previews of those fixes that the proof confirms, in order and without repeats."""
    seen = []
    for fix in fixes:
        if fix.edits not in seen:
            with suppress(InputError):
                yield preview(project, fix, counter)
                seen.append(fix.edits)


def _newly_failing_imports(before: Project, after: Project) -> list[str]:
    """The `@` words that would become errors, such as a package's name in a newly sent file."""
    old, new = (
        [
            f"@{file.written}"
            for file in project.at_start.load_result.skipped
            if (file.missing or file.reason == "import-trailing-text")
            and file.written
            and project.client.reasons[file.reason].severity == "error"
        ]
        for project in (before, after)
    )
    return [word for word in new if word not in old]


def _token_delta(fix: Fix, before: Project, after: Project, counter: TokenCounter) -> int | None:
    if fix.token_delta is not UNSET:
        return fix.token_delta
    old, new = _sent_texts(before), _sent_texts(after)
    lost, gained = (list(texts.elements()) for texts in (old - new, new - old))
    if _servers(before) != _servers(after):
        return None  # A server's tools are known only once it runs.
    counts = counter.count([*lost, *gained], before.model)
    return None if counts is None else sum(counts[len(lost) :]) - sum(counts[: len(lost)])


def _sent_texts(project: Project) -> Counter[str]:
    entries = (one.entry for one in sent_extensions(project) if one.entry)
    client = client_by_id(project.options.client)
    files = (file for file in project.sent if not file.inlined)  # Their importers hold the rest.
    return Counter((*map(client.wrapped, files), *entries))


def _servers(project: Project) -> set[str]:
    return {one.name for one in sent_extensions(project) if one.kind == "mcp-server"}
