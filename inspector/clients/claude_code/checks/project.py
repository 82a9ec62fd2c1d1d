"""Where a project's instruction files do not reach the model as their author meant."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from inspector.clients.claude_code.checks.fixes import has_remedy, problem_fixes
from inspector.clients.claude_code.checks.problems import Mistake, finding
from inspector.clients.claude_code.loader import globs, near_misses
from inspector.clients.claude_code.loader.document import Document
from inspector.clients.claude_code.loader.front_matter import swallowed
from inspector.clients.claude_code.names_and_limits import (
    ABSENT_SUBMODULE,
    GIT_IGNORED,
    INIT_OPENING,
)
from inspector.clients.claude_code.reasons.imports import MENTIONS
from inspector.clients.claude_code.reasons.table import REASONS
from inspector.clients.common.hidden_text import hidden_text_findings
from inspector.clients.common.tool_files import is_in_codex_folder
from inspector.clients.reasons import PathFormatter
from inspector.model.extensions import Extension
from inspector.model.findings import Finding, Severity
from inspector.model.fixes import Fix
from inspector.model.load_result import MarkedSource, SentFile, SkippedFile
from inspector.util.filesystem import forward_slashes, is_inside
from inspector.util.secrets import is_secret_file

if TYPE_CHECKING:
    from inspector.clients.claude_code.loader.project import ClaudeCodeProject

File = SentFile | SkippedFile

_LONGEST_POINTER = 500
_SAMPLES = re.compile(r"/_*(?:fixtures|testdata|examples?|templates?)_*/")
_INSTALLED = re.compile(r"/(?:vendor|third[_-]party|\.(?:claude|agents)/skills)/")


_INIT_LINE = re.compile(f"^{INIT_OPENING}[^\n]*?\\.(?=\\s|$)", re.MULTILINE)


class ClaudeCodeChecks:
    """Finds the mistakes in one project's instruction files and settings."""

    def __init__(self, loaded: "ClaudeCodeProject") -> None:
        self._loaded = loaded
        self._load_result = load_result = loaded.load_result
        self._waiting = {file.path: file for file in load_result.skipped if file.waiting}

    def _is_installed(self, path: str) -> bool:
        """What came with a dependency or a skill is not the user's to fix, unless it is sent."""
        return self._is_unsent_below(_INSTALLED, path)

    def _is_sample(self, path: str) -> bool:
        """A template or a test's input names files that exist only where it is used."""
        return self._is_unsent_below(_SAMPLES, path)

    def _is_unsent_below(self, folders: re.Pattern[str], path: str) -> bool:
        cwd = self._load_result.cwd
        below = forward_slashes(path[len(cwd) :]) if is_inside(path, cwd) else ""
        return bool(folders.search(below)) and not self._loaded.is_sent(path)

    @cached_property
    def loaded(self) -> list[tuple[File, MarkedSource]]:
        """The files that are sent, then those that a read would send."""
        waiting = (file for path, file in self._waiting.items() if not self._is_installed(path))
        files: list[File] = [*self._load_result.start, *self._load_result.after_reads, *waiting]
        return [(file, marked) for file in files if (marked := self._loaded.marked(file.path))]

    def prose(self) -> Iterator[tuple[File, str]]:
        """What the user wrote in each file that loads, for the checks on wording."""
        for file, marked in self.loaded:
            # Claude writes its memory itself, and `<managed-settings>` has no lines to point at.
            if file.kind != "memory" and os.path.isabs(file.path):
                yield file, _INIT_LINE.sub("", received(marked))

    def findings(self) -> list[Finding]:
        from inspector.clients.claude_code.extensions.checks import extension_findings

        loaded, result = self._loaded, self._load_result
        items, user_folder = loaded.extensions.items, loaded.configuration.user_folder
        found = [*extension_findings(items, result, user_folder), *self._hidden_text()]
        # An extension's finding says more than one on its file's name, or on its settings file.
        told = {(one.rule, one.file) for one in found}
        told |= {("settings-ignored", one.path) for one in items if _voids_its_file(one)}
        problems = (one for one in self._problems() if (one.rule, one.file) not in told)
        return [*(finding(one, result, self._fixes(one)) for one in problems), *found]

    def _fixes(self, problem: Mistake) -> tuple[Fix, ...]:
        document = (
            self._loaded.document(problem.file) if has_remedy(problem) and problem.file else None
        )
        paths = PathFormatter.of(self._load_result)
        return problem_fixes(problem, document.source, paths) if document else ()

    def _problems(self) -> Iterator[Mistake]:
        yield from self._settings()
        yield from self._imports()
        for skipped in self._load_result.skipped:
            if self._is_installed(skipped.path):
                continue
            if not skipped.importer and (severity := self._severity(skipped)):
                yield Mistake(skipped.reason, severity, skipped.path, subject=skipped)
            yield from self._patterns(skipped)
        for file, marked in self.loaded:
            if document := self._loaded.document(file.path):
                yield from self._front_matter(file, document)
                yield from self._content(file, marked)

    def _settings(self) -> Iterator[Mistake]:
        configuration = self._loaded.configuration
        for one in self._load_result.ignored_settings:
            file = one.path if os.path.isabs(one.path) else None
            yield Mistake("settings-ignored", "error", file, one.line, detail=one.cause)
        slow = {fault.detail for fault in configuration.filters.too_slow.values()}
        for pattern, path, line in configuration.filters.excludes():
            if not globs.can_exclude(pattern):
                yield Mistake("exclude-matches-nothing", "warning", path, line, detail=pattern)
            elif pattern in slow:
                yield Mistake("exclude-too-slow", "warning", path, line, detail=pattern)
        if off := configuration.on_demand_disabled:
            subject = SkippedFile(
                path="", kind="project", reason=off.reason, detail=off.detail, settings=off.settings
            )
            yield Mistake(off.reason, "warning", off.settings, subject=subject)

    def _imports(self) -> Iterator[Mistake]:
        loaded = self._loaded
        failed = [
            one for one in loaded.failed_imports() if not self._is_installed(one.importer or "")
        ]
        mentions = [
            mention
            for file, _ in self.loaded
            if file.kind != "memory"
            for mention in loaded.mentions(file.path)
            if not loaded.is_sent(mention.path) and mention.path not in self._waiting
        ]
        # One slip is both a mention and a failed import; the import's finding says more.
        said = {(one.importer, one.line, one.other) for one in failed if one.missing}
        for one in (*failed, *mentions):
            place = (one.importer, one.line, one.path)
            if place not in said and (severity := self._severity(one)):
                said.add(place)
                yield Mistake(one.reason, severity, one.importer, one.line, subject=one)

    def _severity(self, file: SkippedFile) -> Severity | None:
        severity = REASONS[file.reason].severity
        if not severity or file.prose or file.waiting:
            return None
        if file.reason in MENTIONS and is_secret_file(file.path):
            return None
        name = os.path.basename(file.path)
        if file.reason == "rule-not-markdown" and not near_misses.is_prose(name):
            return None
        if file.copied_in:
            texts = map(self._loaded.trimmed_text, (file.path, file.copied_in))
            return "note" if len(set(texts)) > 1 else None
        if self._may_be_meant(file):
            return "note"
        is_lacking_in_ci = file.detail in (GIT_IGNORED, ABSENT_SUBMODULE) and not file.other
        return "warning" if is_lacking_in_ci else severity

    def _may_be_meant(self, file: SkippedFile) -> bool:
        if file.missing:
            if not file.other and self._is_sample(file.importer or ""):
                return True
            # The documented way to let each member of a team add instructions of their own.
            return (file.written or "").startswith("~/") or self._is_module_name(file)
        if file.reason == "agents-md-shadowed":
            if is_in_codex_folder(file.path):
                return True
            # A few lines that send other tools on to CLAUDE.md.
            text = self._loaded.text(file.path) or ""
            return len(text) < _LONGEST_POINTER and "CLAUDE.md" in text
        if file.reason == "not-a-file":
            # `@src/` is a common way to point the model at a folder.
            return bool(file.importer and file.detail == "folder" and not self._has_prose(file))
        if file.reason in ("wrong-name", "wrong-location"):
            return not self._is_slip(file)
        return False

    def _is_module_name(self, file: SkippedFile) -> bool:
        """`@components/Button.tsx` and `@tsconfig/node20/tsconfig.json` name no folder here."""
        scope, slash, _ = (file.written or "").partition("/")
        if not (slash and scope[:1].isalpha()) or near_misses.is_prose(file.path):
            return False
        folder = os.path.join(os.path.dirname(file.importer or ""), scope)
        at_top = os.path.join(self._load_result.cwd, scope)
        return all(self._loaded.files.state(path) == "absent" for path in (folder, at_top))

    def _has_prose(self, folder: SkippedFile) -> bool:
        return any(map(near_misses.is_prose, self._loaded.files.names(folder.path)))

    def _is_slip(self, file: SkippedFile) -> bool:
        """`docs/agents.md` is mostly a page on agents, and `~/CLAUDE.md` not this project's."""
        folder, name = os.path.split(file.path)
        configuration = self._loaded.configuration
        if folder == configuration.user_folder:
            return not name.lower().startswith("agent")
        if not is_inside(folder, configuration.key) and not is_inside(folder, configuration.cwd):
            return False
        if file.reason == "wrong-location":
            return not file.taken
        at_top = near_misses.owner(file.other or "") in (configuration.cwd, configuration.key)
        is_meant = at_top or name[:5].isupper() or name.lower() in ("claude.md", "claude.local.md")
        return "override" not in name and is_meant and not file.taken

    def _patterns(self, rule: SkippedFile) -> Iterator[Mistake]:
        document = self._loaded.document(rule.path) if rule.patterns else None
        if not document or not rule.folder:
            return

        def problem(severity: Severity, variant: str, patterns: tuple[str, ...]) -> Mistake:
            place = (rule.path, document.scoping.line, None)
            return Mistake("paths-match-nothing", severity, *place, variant, ", ".join(patterns))

        # A personal rule serves many projects, so it need not match in this one.
        certain = rule.searched and is_inside(rule.path, os.path.join(rule.folder, ".claude"))
        if not any(map(globs.can_match, rule.patterns)):
            yield problem("warning", "never", rule.patterns)
            return
        if certain and not rule.trigger:
            has_class = re.search(r"(?<!\\)\[\.*\w+\]+(?:/|$)", "/".join(rule.patterns))
            yield problem("warning", "brackets" if has_class else "all", rule.patterns)
            return
        for choices in document.scoping.written:
            if all(pattern.startswith("!") for pattern in choices):
                continue
            if not any(map(globs.can_match, choices)):
                yield problem("warning", "never", choices)
            elif certain and not self._loaded.tree.first_match(rule.folder, choices):
                yield problem("note", "one", choices)

    def _front_matter(self, file: File, document: Document) -> Iterator[Mistake]:
        if lost := swallowed(document.source, file.path):
            variant, last_line = lost
            yield Mistake("front-matter-eats-text", "warning", file.path, 1, last_line, variant)
        scoping, rule = document.scoping, "front-matter-ignored"
        if file.kind == "rule" and scoping.fault:
            yield Mistake(
                rule, "warning", file.path, scoping.line, None, scoping.fault, scoping.key
            )
        elif file.kind not in ("rule", "import") and scoping.patterns:
            yield Mistake(rule, "warning", file.path, scoping.line, None, "no-rule")
        if not isinstance(file, SentFile) or file.read or not file.importer:
            return
        if scoping.patterns:
            yield Mistake(rule, "warning", file.importer, file.line, None, "imported", file.path)
        elif file.importer in self._waiting:
            yield Mistake(
                "import-not-scoped", "warning", file.importer, file.line, detail=file.path
            )

    def _content(self, file: File, marked: MarkedSource) -> Iterator[Mistake]:
        stored = self._loaded.files.spelled(file.path, self._load_result.cwd)
        if stored != file.path:
            place = (file.importer, file.line) if file.importer else (stored, None)
            yield Mistake("letter-case", "warning", *place, detail=file.path)
        if garbled := [one for one in marked.dropped if one.reason == "garbled"]:
            yield from _lost("garbled", file.path, garbled[0].first_line, garbled[-1].last_line)
            return
        for one in marked.dropped:
            yield from _lost(one.reason, file.path, one.first_line, one.last_line)

    def _hidden_text(self) -> Iterator[Finding]:
        paths = PathFormatter.of(self._load_result)
        for file, marked in self.loaded:
            is_garbled = any(one.reason == "garbled" for one in marked.dropped)
            if self._loaded.document(file.path) and not is_garbled:
                yield from hidden_text_findings(file, received(marked), paths)


def _voids_its_file(extension: Extension) -> bool:
    return extension.cause is not None and extension.cause.variant == "guard"


def _lost(reason: str, path: str, first_line: int, last_line: int) -> Iterator[Mistake]:
    if severity := REASONS[reason].severity:
        yield Mistake(reason, severity, path, first_line, last_line)


def received(marked: MarkedSource) -> str:
    """The source without what is lost of it, each line still at its own number."""
    pieces, end = [], 0
    for lost in marked.dropped:
        if lost.reason != "garbled" and lost.end > end:
            start = max(lost.start, end)
            pieces += [marked.source[end:start], "\n" * marked.source.count("\n", start, lost.end)]
            end = lost.end
    return "".join((*pieces, marked.source[end:]))
