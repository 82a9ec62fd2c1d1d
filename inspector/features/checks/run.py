"""Run the checks that suit a source."""

import os
from collections.abc import Iterable, Iterator

from inspector.clients import client_by_id
from inspector.clients.base import LoadedProject, ProjectChecks
from inspector.clients.reasons import PathFormatter
from inspector.features.checks.duplicates import duplicate_findings
from inspector.features.checks.passages import Passage
from inspector.features.checks.requests import request_findings
from inspector.features.checks.rule_wording import rule_notes
from inspector.formats.registry.types import FILE_NAME
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.findings import SEVERITIES, Finding
from inspector.model.load_result import SentFile
from inspector.providers.catalogue import first_model
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter


def check(
    path: str, env: Environment, options: Options, counter: TokenCounter, turn: int | None = None
) -> list[Finding]:
    """The findings on any source, errors first."""
    if os.path.isdir(path) and not options.requests:
        found = project_findings(
            client_by_id(options.client).load(path, env, options), counter, options.model
        )
        return _in_order((*found, *_on_own_registry(path, env, options, counter)))

    timeline = OpenSource(path, env, options).read()
    if timeline.kind.has_variables:
        return _in_order(_on_registry(path, env, options, counter))
    return _in_order(request_findings(timeline, counter.measure(timeline.turn(turn))))


def _on_own_registry(
    folder: str, env: Environment, options: Options, counter: TokenCounter
) -> list[Finding]:
    """A registry that cannot be read is one more of the project's faults."""
    path = os.path.join(folder, FILE_NAME)
    if not os.path.lexists(path):
        return []

    try:
        return _on_registry(path, env, options, counter)
    except InputError as error:
        from inspector.features.checks.registry_turns import unreadable_registry

        return [unreadable_registry(error, path)]


def _on_registry(
    path: str, env: Environment, options: Options, counter: TokenCounter
) -> list[Finding]:
    from inspector.features.checks.registry_turns import registry_findings
    from inspector.sources.registry.source import RegistrySource

    return registry_findings(RegistrySource(path, env, options).render_session(), counter.measure)


def project_findings(
    loaded: LoadedProject, counter: TokenCounter, model: str | None = None
) -> list[Finding]:
    checks = loaded.checks()
    return _in_order((*checks.findings(), *_on_wording(checks, loaded, counter, model)))


def _on_wording(
    checks: ProjectChecks, loaded: LoadedProject, counter: TokenCounter, model: str | None
) -> Iterator[Finding]:
    paths = PathFormatter.of(loaded.load_result)
    sent: list[Passage] = []
    waiting: list[Passage] = []
    for file, text in checks.prose():
        passage = Passage(paths.name(file.path), text, file.path)
        (sent if isinstance(file, SentFile) else waiting).append(passage)

    def tokens(text: str) -> int | None:
        counts = counter.count([text], first_model(model, loaded.load_result.model))
        return counts[0] if counts else None

    yield from duplicate_findings(sent, waiting, tokens)
    yield from rule_notes(sent, waiting)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    def place(one: Finding) -> tuple[int, str, int]:
        return SEVERITIES.index(one.severity), one.file or "", one.line or 0

    return sorted(dict.fromkeys(findings), key=place)
