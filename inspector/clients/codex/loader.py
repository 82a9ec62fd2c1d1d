"""The instruction files that Codex sends at the start of a session. It loads none later."""

import os

from msgspec.structs import replace

from inspector.clients.codex import names
from inspector.clients.codex.configuration import Configuration, will_not_start
from inspector.clients.common.load_log import LoadLog
from inspector.model.load_result import SentFile, SkippedFile
from inspector.model.parts import FileKind


def load_files(configuration: Configuration, log: LoadLog) -> None:
    """Log every file that Codex sends or skips, in the order in which it is sent."""
    log.skipped |= {file.path: file for file in configuration.unused}
    _load_settings_texts(configuration, log)
    _load_user_file(configuration.home, log)
    _ProjectFiles(configuration, log).load()


def _load_settings_texts(configuration: Configuration, log: LoadLog) -> None:
    texts = {names.BASE_TEXT: configuration.value("instructions", "")}
    if named := configuration.value("model_instructions_file", ""):
        settings = configuration.source("model_instructions_file")
        folder = os.path.dirname(settings) if settings else configuration.cwd
        spelled = configuration.user_home + named[1:] if named.startswith("~/") else named
        path = os.path.normpath(os.path.join(folder, spelled))
        texts = {path: (log.text(path) or "").strip(names.SPACES)}
        if not texts[path]:
            raise will_not_start("this model_instructions_file is missing or blank", path)
    texts[names.DEVELOPER_TEXT] = configuration.value("developer_instructions", "")
    for path, text in texts.items():
        if text:
            log.send(SentFile(path=path, kind="user", scope="user", text=text), configuration.home)


def _load_user_file(home: str, log: LoadLog) -> None:
    chosen = None
    for path in (os.path.join(home, name) for name in names.OWN_NAMES):
        if not log.exists(path):
            log.step(path, "user", home)
        elif not chosen and (text := (log.text(path) or "").strip(names.SPACES)):
            log.send(SentFile(path=path, kind="user", scope="user", text=text), home)
            chosen = path
        else:
            reason = "overridden" if chosen else log.fault(path) or "empty"
            log.skip(SkippedFile(path=path, kind="user", reason=reason, other=chosen), "user", home)


class _ProjectFiles:
    """One file for each folder from the project root down, within one budget."""

    def __init__(self, configuration: Configuration, log: LoadLog) -> None:
        self._configuration, self._log = configuration, log
        self._left = configuration.budget
        self._chosen: dict[str, str] = {}
        self._failure: str | None = None  # the file that makes Codex drop them all

    def load(self) -> None:
        configuration, log = self._configuration, self._log
        self._choose()
        for folder in configuration.folders:
            for path in self._places(folder):
                kind: FileKind = "project" if folder == configuration.cwd else "ancestor"
                if not log.exists(path):
                    log.step(path, "project", folder)
                    continue
                skipped = SkippedFile(path=path, kind=kind, reason="")
                outcome = self._switched_off(skipped) or self._outcome(skipped, folder)
                if isinstance(outcome, SentFile):
                    log.send(outcome, folder)
                else:
                    log.skip(outcome, "project", folder)

    def _places(self, folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in self._configuration.names]

    def _choose(self) -> None:
        """Each folder's file is the first that exists, even if it is blank."""
        files, left = self._log.files, self._left
        for folder in self._configuration.folders:
            for path in self._places(folder):
                state = files.state(path)
                # A link that leads nowhere is skipped, but one that loops is an error.
                if state == "broken-link" and files.link_target(files.real(path)) is not None:
                    self._failure = self._failure or path
                if state in ("file", "unreadable"):
                    self._chosen[folder] = path
                    break
        for path in self._chosen.values():
            if left and self._log.content(path) is None:
                self._failure = self._failure or path
            left = self._take(path, left)[1]

    def _take(self, path: str, left: int) -> tuple[str, int]:
        """What is sent of a file, and how much of the budget remains. Blank text is free."""
        taken = (self._log.content(path) or b"")[:left]
        text = taken.decode(errors="replace")
        return (text, left - len(taken)) if text.strip(names.SPACES) else ("", left)

    def _switched_off(self, file: SkippedFile) -> SkippedFile | None:
        configuration = self._configuration
        level, folder, settings = configuration.trust(configuration.cwd)
        if level == "untrusted":
            return replace(file, reason="project-untrusted", folder=folder, settings=settings)
        if not configuration.budget:
            settings = configuration.source("project_doc_max_bytes")
            return replace(file, reason="instructions-disabled", settings=settings)
        return None

    def _outcome(self, file: SkippedFile, folder: str) -> SentFile | SkippedFile:
        log, path, chosen = self._log, file.path, self._chosen.get(folder)
        fault = log.fault(path)
        if chosen and path != chosen and fault in (None, "unreadable"):
            is_main = os.path.basename(path) == names.MAIN_NAME
            blank = log.text(chosen) is not None and not (log.text(chosen) or "").strip()
            reason = "overridden" if is_main else "fallback-shadowed"
            return replace(file, reason=reason, other=chosen, detail="blank" if blank else None)
        if fault:
            return replace(file, reason=fault)
        if self._failure:
            return replace(file, reason="chain-failed", other=self._failure)
        whole = log.text(path) or ""
        if not whole.strip(names.SPACES):
            return replace(file, reason="empty")
        size, had = len(log.content(path) or b""), self._left
        text, self._left = self._take(path, had)
        if text:
            return SentFile(path=path, kind=file.kind, scope="project", text=text, cut=size > had)
        configuration = self._configuration
        settings = configuration.source("project_doc_max_bytes") or configuration.user_file
        needed = sum(len(log.content(one) or b"") for one in self._chosen.values())
        return replace(
            file,
            reason="over-budget",
            detail=f"{configuration.budget:,}",
            instead=str(needed),
            settings=settings,
        )
