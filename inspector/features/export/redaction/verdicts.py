"""Verdicts with their codes, turns and counts, and no text."""

from inspector.features.export.redaction.aliases import Aliases, client_version
from inspector.formats.snapshot.verdicts import (
    Cause,
    Change,
    Extension,
    FileVerdict,
    Presence,
    SentFile,
    SkippedFile,
    Step,
    Subject,
    Verdicts,
)


def redacted_verdicts(verdicts: Verdicts, aliases: Aliases) -> Verdicts:
    subject = verdicts.subject
    return Verdicts(
        subject=Subject(
            cwd=aliases.optional_path(subject.cwd),
            home=aliases.optional_path(subject.home),
            turn=subject.turn,
            agent=aliases.agent(subject.agent),
            client_version=client_version(subject.client_version),
            partial=subject.partial,
            on_disk=subject.on_disk,
            redacted=True,
        ),
        files=tuple(_file(file, aliases) for file in verdicts.files),
        walk=tuple(_step(step, aliases) for step in verdicts.walk),
        extensions=tuple(_extension(one, aliases) for one in verdicts.extensions),
    )


def _file(file: FileVerdict, aliases: Aliases) -> FileVerdict:
    return FileVerdict(
        path=aliases.path(file.path),
        kind=file.kind,
        status=file.status,
        provenance=file.provenance,
        tokens=file.tokens,
        importer=aliases.optional_path(file.importer),
        line=file.line,
        expected=_sent(file.expected, aliases) if file.expected else None,
        same_as=aliases.optional_path(file.same_as),
        skipped=_skipped(file.skipped, aliases) if file.skipped else None,
        absence=file.absence,
        cut=file.cut,
        cut_line=file.cut_line,
        garbled=file.garbled,
        presence=_presence(file.presence) if file.presence else None,
        change=_change(file.change) if file.change else None,
        found_in=file.found_in,
        opened_turn=file.opened_turn,
        unpredicted=file.unpredicted,
        unproven=file.unproven,
    )


def _extension(one: Extension, aliases: Aliases) -> Extension:
    known, cause = aliases.extension_words, one.cause
    return Extension(
        kind=one.kind,
        name=aliases.server(one.name)
        if one.kind == "mcp-server"
        else aliases.word(one.name, known if one.kind == "hook" else (), one.kind),
        state=one.state,
        path=aliases.optional_path(one.path),
        line=one.line,
        number=one.number,
        scope=one.scope and aliases.word(one.scope, known, "scope"),
        plugin=one.plugin and aliases.word(one.plugin, (), "plugin"),
        cause=Cause(
            code=aliases.word(cause.code, known, "reason"),
            variant=aliases.word(cause.variant, known, "reason"),
            waiting=cause.waiting,
            incidental=cause.incidental,
        )
        if cause
        else None,
        provenance=one.provenance,
        tokens=one.tokens,
        used_in=one.used_in,
    )


def _sent(file: SentFile, aliases: Aliases) -> SentFile:
    return SentFile(
        path=aliases.path(file.path),
        kind=file.kind,
        scope=file.scope,
        text="",
        cut=file.cut,
        importer=aliases.optional_path(file.importer),
        line=file.line,
        read=aliases.optional_path(file.read),
        spelled=aliases.optional_path(file.spelled),
        inlined=file.inlined,
    )


def _skipped(file: SkippedFile, aliases: Aliases) -> SkippedFile:
    return SkippedFile(
        path=aliases.path(file.path),
        kind=file.kind,
        reason=aliases.word(file.reason, aliases.public.REASONS, "reason"),
        waiting=file.waiting,
        importer=aliases.optional_path(file.importer),
        line=file.line,
        written=aliases.optional_path(file.written),
        detail=_detail(file.detail, aliases),
        settings=aliases.optional_path(file.settings),
        other=aliases.optional_path(file.other),
        missing=file.missing,
        prose=file.prose,
        folder=aliases.optional_path(file.folder),
        patterns=tuple(map(aliases.path, file.patterns)),
        trigger=aliases.optional_path(file.trigger),
        taken=file.taken,
        instead=aliases.optional_path(file.instead),
        searched=file.searched,
        copied_in=aliases.optional_path(file.copied_in),
        also=_skipped(file.also, aliases) if file.also else None,
    )


def _detail(detail: str | None, aliases: Aliases) -> str | None:
    """One that is not the client's own word is mostly a path or a pattern."""
    return detail if detail in aliases.public.REASON_DETAILS else aliases.optional_path(detail)


def _presence(presence: Presence) -> Presence:
    return Presence(
        first_turn=presence.first_turn,
        lost_turn=presence.lost_turn,
        compacted=presence.compacted,
        back_turn=presence.back_turn,
    )


def _change(change: Change) -> Change:
    return Change(
        held=change.held,
        new_turn=change.new_turn,
        noted_turn=change.noted_turn,
        deleted=change.deleted,
        unsaved=change.unsaved,
    )


def _step(step: Step, aliases: Aliases) -> Step:
    return Step(
        path=aliases.path(step.path),
        scope=step.scope,
        folder=aliases.path(step.folder),
        outcome=aliases.word(step.outcome, aliases.public.REASONS, "reason"),
        importer=aliases.optional_path(step.importer),
        read=aliases.optional_path(step.read),
    )
