"""A project's instruction files, each with its cause and its tokens."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from msgspec import Struct

from inspector.clients.claude_code.loader.document import trim
from inspector.clients.claude_code.loader.project import ClaudeCodeProject
from inspector.clients.claude_code.locations import projects_folder
from inspector.clients.claude_code.reasons.lost_text import advise, version_notice
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.load_result import LoadResult, SentFile, SkippedFile

if TYPE_CHECKING:
    from inspector.model.layers import CountMethod
    from inspector.model.timeline import Progress
    from inspector.tokens.counter import TokenCounter


class ListedFile(Struct, frozen=True):
    file: SentFile | SkippedFile
    advice: Advice
    tokens: int | None  # of its text alone; None if not counted, or if it is never sent


class FileListing(Struct, frozen=True, kw_only=True):
    load_result: LoadResult
    count_method: CountMethod
    start: tuple[ListedFile, ...]
    after_reads: tuple[ListedFile, ...]
    skipped: tuple[ListedFile, ...]
    notices: tuple[str, ...]


def counting_model(loaded: ClaudeCodeProject, model: str | None) -> str:
    from inspector.providers.catalogue import catalogue, full_id

    return full_id(model or loaded.load_result.model or catalogue().default)


def list_files(
    loaded: ClaudeCodeProject,
    counter: TokenCounter | None,
    model: str | None = None,
    progress: Progress = lambda done, total: None,
) -> FileListing:
    """With no meter nothing is counted, and nothing that counts is imported."""
    load_result = loaded.load_result
    texts = {file.path: file.text for file in (*load_result.start, *load_result.after_reads)}
    for file in load_result.skipped:
        if file.waiting:
            texts[file.path] = trim(loaded.text(file.path) or "")
    counts = counter and counter.count([*texts.values()], counting_model(loaded, model), progress)
    tokens = dict(zip(texts, counts, strict=True)) if counts else {}

    def rows(files: tuple[SentFile | SkippedFile, ...]) -> tuple[ListedFile, ...]:
        return tuple(
            ListedFile(file, advise(file, load_result), tokens.get(file.path)) for file in files
        )

    ignored = (
        f"Claude Code ignores all of {PathFormatter(load_result).name(one.path)}, as {one.cause}."
        for one in load_result.ignored_settings
    )
    return FileListing(
        load_result=load_result,
        count_method=counter.method_for(sum(map(len, texts.values()))) if counter else "none",
        start=rows(load_result.start),
        after_reads=rows(load_result.after_reads),
        skipped=rows(load_result.skipped),
        notices=(*ignored, *filter(None, [version_notice(_latest_version(loaded))])),
    )


def _latest_version(loaded: ClaudeCodeProject) -> str | None:
    """Of the client that last ran in this project."""
    env = loaded.configuration.env
    if not os.path.isdir(projects_folder(env)):
        return None
    from inspector.clients.claude_code.sessions import SessionFinder

    latest = next(SessionFinder(loaded.load_result.cwd, env).heads(), None)
    return latest.turns[0].version if latest else None
