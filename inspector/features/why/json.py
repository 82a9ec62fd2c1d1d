"""The JSON of `why`. Every key is always there, so that scripts can rely on it."""

from collections.abc import Sequence

from inspector.clients.reasons import NO_CHANGE, Advice
from inspector.features.why import file_text as files
from inspector.features.why import sentence_text as sentences
from inspector.model.blocks import Json
from inspector.model.verdicts import (
    FileChange,
    FileVerdict,
    OutdatedSession,
    Placement,
    SentenceVerdict,
    SimilarPassage,
    Subject,
)
from inspector.util.secrets import mask_secrets


def file_verdict_json(
    verdict: FileVerdict, subject: Subject, outdated: Sequence[OutdatedSession]
) -> Json:
    return _answer(verdict, files.file_advice(verdict, subject), subject) | {
        "file": verdict.path,
        "line": verdict.cut_line,
        "kind": verdict.kind,
        "tokens": verdict.tokens,
        "cut": verdict.cut,
        "change": verdict.change and _change(verdict.change),
        "disagrees": verdict.disagrees,
        "outdated_sessions": [session.transcript for session in outdated],
    }


def sentence_verdict_json(verdict: SentenceVerdict) -> Json:
    return _answer(verdict, sentences.sentence_advice(verdict), verdict.subject) | {
        "file": verdict.file,
        "line": verdict.line,
        "quote": verdict.quote and mask_secrets(verdict.quote),
        "exact": verdict.corrected is None,
        "similar": verdict.similar and _similar(verdict.similar),
    }


def _answer(verdict: FileVerdict | SentenceVerdict, advice: Advice, subject: Subject) -> Json:
    presence = verdict.presence if subject.turn else None
    is_well = verdict.status == "sent" and not verdict.unproven
    return {
        "verdict": verdict.status,
        "reason": verdict.reason,
        "first_turn": presence.first_turn if presence else None,
        "held": presence.held if presence else None,
        "explanation": advice.explanation,
        "fix": advice.fix or (NO_CHANGE if is_well else "No fix is known from this record."),
        "provenance": verdict.provenance,
        "unproven": verdict.unproven,
        "placement": verdict.placement and _placement(verdict.placement),
        "notices": list(files.caveats(subject)),
    }


def _change(change: FileChange) -> Json:
    return {
        "held": change.held,
        "new_turn": change.new_turn,
        "noted_turn": change.noted_turn,
        "deleted": change.deleted,
        "unsaved": change.unsaved,
        "diff": change.diff,
    }


def _similar(similar: SimilarPassage) -> Json:
    return {
        "text": similar.text,
        "file": similar.file,
        "line": similar.line,
        "layer": similar.layer,
        "later": similar.later,
    }


def _placement(placement: Placement) -> Json:
    return {
        "layer": placement.layer,
        "kind": placement.kind,
        "role": placement.role,
        "position": placement.position,
        "layers": placement.layers,
        "tokens": placement.tokens,
        "tokens_before": placement.tokens_before,
        "tokens_after": placement.tokens_after,
        "instruction_tokens": placement.instruction_tokens,
        "lookalikes": list(map(_similar, placement.similar_passages)),
    }
