"""Run the checks that suit a source."""

import os
import re
from collections.abc import Iterable, Iterator

from inspector.clients.claude_code.checks.project import InstructionChecks, received
from inspector.clients.claude_code.checks.text import finding
from inspector.clients.claude_code.instruction_files import INIT_OPENING
from inspector.clients.claude_code.loader.load import load_project
from inspector.clients.claude_code.loader.project import ClaudeCodeProject
from inspector.clients.reasons import PathFormatter
from inspector.features.checks.duplicates import duplicate_findings
from inspector.features.checks.passages import Passage
from inspector.features.checks.rule_wording import rule_notes
from inspector.features.files.listing import counting_model
from inspector.formats.registry.types import FILE_NAME
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.findings import Finding
from inspector.model.load_result import SentFile
from inspector.tokens.counter import TokenCounter

_SEVERITIES = ("error", "warning", "note")
_INIT_LINE = re.compile(f"^{INIT_OPENING}[^\n]*?\\.(?=\\s|$)", re.MULTILINE)


def check(
    path: str, env: Environment, options: Options, counter: TokenCounter, turn: int | None = None
) -> list[Finding]:
    """Errors first. The other sources' readers are imported late, to keep a project's quick."""
    if os.path.isdir(path) and not options.requests:
        found = project_findings(load_project(path, env, options), counter, options.model)
        return _in_order((*found, *_on_own_registry(path, env, options, counter)))
    from inspector.features.checks.requests import request_findings
    from inspector.features.registry.design import registry_findings
    from inspector.sources.open_source import OpenSource

    timeline = OpenSource(path, env, options).read()
    if timeline.kind == "registry":
        return _in_order(registry_findings(path, env, options, counter.measure))
    return _in_order(request_findings(timeline, counter.measure(timeline.turn(turn))))


def _on_own_registry(
    folder: str, env: Environment, options: Options, counter: TokenCounter
) -> list[Finding]:
    """A registry that cannot be read is one more of the project's faults."""
    path = os.path.join(folder, FILE_NAME)
    if not os.path.lexists(path):
        return []
    from inspector.features.registry.design import registry_findings
    from inspector.features.registry.text import unreadable_registry

    try:
        return registry_findings(path, env, options, counter.measure)
    except InputError as error:
        return [unreadable_registry(error, path)]


def project_findings(
    loaded: ClaudeCodeProject, counter: TokenCounter, model: str | None = None
) -> list[Finding]:
    checks = InstructionChecks(loaded)
    found = [finding(problem, loaded.load_result) for problem in checks.problems()]
    return _in_order((*found, *_on_wording(checks, loaded, counter, model)))


def _on_wording(
    checks: InstructionChecks, loaded: ClaudeCodeProject, counter: TokenCounter, model: str | None
) -> Iterator[Finding]:
    paths = PathFormatter(loaded.load_result)
    sent: list[Passage] = []
    waiting: list[Passage] = []
    for file, marked in checks.loaded:
        # Claude writes its memory itself, and `<managed-settings>` has no lines to point at.
        if file.kind != "memory" and os.path.isabs(file.path):
            text = _INIT_LINE.sub("", received(marked))
            passage = Passage(paths.name(file.path), text, file.path)
            (sent if isinstance(file, SentFile) else waiting).append(passage)

    def tokens(text: str) -> int | None:
        counts = counter.count([text], counting_model(loaded, model))
        return counts[0] if counts else None

    yield from duplicate_findings(sent, waiting, tokens)
    yield from rule_notes(sent, waiting)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    def place(one: Finding) -> tuple[int, str, int]:
        return _SEVERITIES.index(one.severity), one.file or "", one.line or 0

    return sorted(dict.fromkeys(findings), key=place)
