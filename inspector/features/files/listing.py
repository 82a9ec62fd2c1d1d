"""A project's instruction files, each with its cause and its tokens."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from msgspec import Struct

from inspector.clients.claude_code.loader.document import trim
from inspector.clients.claude_code.loader.load import Inspection
from inspector.clients.claude_code.locations import projects_folder
from inspector.clients.claude_code.reasons.lost_text import Advice, advise, version_notice
from inspector.clients.reasons import Scene
from inspector.model.load_result import SentFile, SkippedFile, Trace

if TYPE_CHECKING:
    from inspector.model.layers import Counter
    from inspector.model.timeline import Progress
    from inspector.tokens.counter import Meter


class Row(Struct, frozen=True):
    file: SentFile | SkippedFile
    advice: Advice
    tokens: int | None  # of its text alone; None if not counted, or if it is never sent


class Listing(Struct, frozen=True, kw_only=True):
    trace: Trace
    counter: Counter
    start: tuple[Row, ...]
    after_reads: tuple[Row, ...]
    skipped: tuple[Row, ...]
    notices: tuple[str, ...]


def counting_model(inspection: Inspection, model: str | None) -> str:
    from inspector.providers.catalogue import catalogue, full_id

    return full_id(model or inspection.trace.model or catalogue().default)


def list_files(
    inspection: Inspection,
    meter: Meter | None,
    model: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Listing:
    """With no meter nothing is counted, and nothing that counts is imported."""
    trace = inspection.trace
    texts = {file.path: file.text for file in (*trace.start, *trace.after_reads)}
    for file in trace.skipped:
        if file.waiting:
            texts[file.path] = trim(inspection.text(file.path) or "")
    counts = meter and meter.count([*texts.values()], counting_model(inspection, model), progress)
    tokens = dict(zip(texts, counts, strict=True)) if counts else {}

    def rows(files: tuple[SentFile | SkippedFile, ...]) -> tuple[Row, ...]:
        return tuple(Row(file, advise(file, trace), tokens.get(file.path)) for file in files)

    ignored = (
        f"Claude Code ignores all of {Scene(trace).name(one.path)}, as {one.cause}."
        for one in trace.ignored_settings
    )
    return Listing(
        trace=trace,
        counter=meter.counter_for(sum(map(len, texts.values()))) if meter else "none",
        start=rows(trace.start),
        after_reads=rows(trace.after_reads),
        skipped=rows(trace.skipped),
        notices=(*ignored, *filter(None, [version_notice(_latest_version(inspection))])),
    )


def _latest_version(inspection: Inspection) -> str | None:
    """Of the client that last ran in this project."""
    host = inspection.configuration.host
    if not os.path.isdir(projects_folder(host)):
        return None
    from inspector.clients.claude_code.sessions import SessionFinder

    latest = next(SessionFinder(inspection.trace.cwd, host).beginnings(), None)
    return latest.turns[0].version if latest else None
