"""The mistakes in the files of a client that sends them as they are."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property

from inspector.clients.base import LoadedProject
from inspector.clients.common.hidden_text import hidden_text_findings
from inspector.clients.reasons import Advice, PathFormatter, Reason
from inspector.model.findings import Finding, Severity
from inspector.model.load_result import MarkedSource, SentFile, SkippedFile, is_virtual
from inspector.util.filesystem import is_inside


class VerbatimChecks:
    """Reports each skipped file, and each lost range, whose reason has a severity."""

    def __init__(self, loaded: LoadedProject, reasons: Mapping[str, Reason], root: str) -> None:
        self._loaded, self._reasons, self._root = loaded, reasons, root
        self._paths = PathFormatter.of(loaded.load_result)

    @cached_property
    def _loading(self) -> list[tuple[SentFile | SkippedFile, MarkedSource]]:
        result = self._loaded.load_result
        waiting = (file for file in result.skipped if file.waiting)
        every: list[SentFile | SkippedFile] = [*result.start, *result.after_reads, *waiting]
        files = {file.path: file for file in every if not is_virtual(file.path)}.values()
        return [(file, marked) for file in files if (marked := self._loaded.marked(file.path))]

    def prose(self) -> Iterator[tuple[SentFile | SkippedFile, str]]:
        for file, marked in self._loading:
            if file.kind not in ("memory", "extension"):
                yield file, _received(marked)

    def findings(self) -> list[Finding]:
        return [*self._on_skipped(), *self._on_lost_text(), *self._on_hidden_text()]

    def _on_skipped(self) -> Iterator[Finding]:
        for file in self._loaded.load_result.skipped:
            if severity := self._severity(file):
                advice = self._reasons[file.reason].explain(file, self._paths)
                yield _finding(file.reason, severity, file.importer or file.path, file.line, advice)

    def _severity(self, file: SkippedFile) -> Severity | None:
        severity = self._reasons[file.reason].severity
        if file.reason in ("wrong-name", "wrong-location", "above-root", "no-project-root"):
            # `docs/agents.md` is mostly a page about agents, and `~/AGENTS.md` not this project's.
            folder, name = os.path.split(file.path)
            is_page = not name[:5].isupper() and not is_inside(self._paths.cwd, folder)
            if is_page or file.taken or not is_inside(folder, self._root):
                return "note"
        if file.reason == "below-cwd" and file.detail in ("file-cut", "over-budget", "overridden"):
            return "warning"  # A start in its own folder would not send all of it either.
        return severity

    def _on_lost_text(self) -> Iterator[Finding]:
        for file, marked in self._loading:
            for code in dict.fromkeys(one.reason for one in marked.dropped):
                lost = [one for one in marked.dropped if one.reason == code]
                reason, lines = self._reasons[code], (lost[0].first_line, lost[-1].last_line)
                advice = reason.for_lines(file.path, self._paths, lines)
                yield _finding(code, reason.severity or "note", file.path, lines[0], advice)

    def _on_hidden_text(self) -> Iterator[Finding]:
        for file, marked in self._loading:
            if not any(one.reason == "garbled" for one in marked.dropped):
                yield from hidden_text_findings(file, _received(marked), self._paths)


def _received(marked: MarkedSource) -> str:
    cuts = (one.start for one in marked.dropped if one.reason == "file-cut")
    return marked.source[: min(cuts, default=None)]


def _finding(rule: str, severity: Severity, file: str, line: int | None, advice: Advice) -> Finding:
    return Finding(
        rule=rule,
        severity=severity,
        file=file,
        line=line,
        message=advice.explanation,
        fix=advice.fix,
        remedy=advice.remedy,
        fixes=advice.fixes,
    )
