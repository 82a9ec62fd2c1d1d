"""A project's instruction files, each with its cause and its tokens."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import LoadedProject
from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.layers import CountMethod
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.model.timeline import Progress, no_progress
from inspector.providers.catalogue import first_model
from inspector.tokens.counter import TokenCounter


class ListedFile(Struct, frozen=True):
    """A file with its advice and its tokens."""

    file: SentFile | SkippedFile
    advice: Advice
    tokens: int | None  # of its text alone; None if not counted, or if it is never sent


class FileListing(Struct, frozen=True, kw_only=True):
    """The answer of `files`."""

    load_result: LoadResult
    count_method: CountMethod
    start: tuple[ListedFile, ...]
    after_reads: tuple[ListedFile, ...]
    skipped: tuple[ListedFile, ...]
    notices: tuple[str, ...]


def list_files(
    loaded: LoadedProject,
    counter: TokenCounter | None,
    model: str | None = None,
    progress: Progress = no_progress,
) -> FileListing:
    """List a project's files. With no counter, nothing is counted."""
    load_result = loaded.load_result
    client = client_by_id(load_result.client)
    texts = {file.path: file.text for file in (*load_result.start, *load_result.after_reads)}
    for file in load_result.skipped:
        if file.waiting:
            texts[file.path] = loaded.trimmed_text(file.path)
    counts = counter and counter.count(
        [*texts.values()], first_model(model, loaded.load_result.model), progress
    )
    tokens = dict(zip(texts, counts, strict=True)) if counts else {}

    paths = PathFormatter.of(load_result)

    def advice(file: SentFile | SkippedFile) -> Advice:
        usual = client.advise(file, load_result)
        if not (isinstance(file, SentFile) and _is_garbled(file, loaded)):
            return usual
        garbled = client.reasons["garbled"].for_lines(file.path, paths, None)
        return replace(garbled, explanation=f"{usual.explanation} {garbled.explanation}")

    def rows(files: tuple[SentFile | SkippedFile, ...]) -> tuple[ListedFile, ...]:
        return tuple(ListedFile(file, advice(file), tokens.get(file.path)) for file in files)

    ignored = (
        f"{client.terms.name} ignores all of {paths.name(one.path)}, as {one.cause}."
        for one in load_result.ignored_settings
    )
    return FileListing(
        load_result=load_result,
        count_method=counter.method_for(sum(map(len, texts.values()))) if counter else "none",
        start=rows(load_result.start),
        after_reads=rows(load_result.after_reads),
        skipped=rows(load_result.skipped),
        notices=(*ignored, *load_result.notices),
    )


def _is_garbled(file: SentFile, loaded: LoadedProject) -> bool:
    marked = loaded.marked(file.path) if "\ufffd" in file.text or "\0" in file.text else None
    return bool(marked and any(one.reason == "garbled" for one in marked.dropped))
