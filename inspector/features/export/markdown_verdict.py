"""A verdict as Markdown, for an issue or a chat."""

from collections.abc import Iterator, Sequence

from inspector.clients.reasons import Advice
from inspector.features.export.markdown import block, code, document, text
from inspector.features.why import file_text as files
from inspector.features.why import sentence_text as sentences
from inspector.model.verdicts import FileVerdict, Placement, SentenceVerdict, Subject


def file_markdown(file: FileVerdict, subject: Subject) -> str:
    diff = file.change and file.change.diff
    return document(
        f"### {code(files.name(file.path, subject))}: {text(files.file_title(file, subject))}",
        text(f"{files.subject_title(subject)} ({file.provenance})."),
        *_advice(files.file_advice(file, subject)),
        block(diff, "diff") if diff else None,
        _placement(file.placement, subject, whole_file=True),
        *map(text, files.caveats(subject)),
    )


def sentence_markdown(sentence: str, verdicts: Sequence[SentenceVerdict]) -> str:
    """A sentence's verdicts as Markdown, with a section for each session that was asked."""
    paragraphs: list[str | None] = [f"### {text(sentences.quoted(sentence))}"]
    for verdict in verdicts:
        subject, title = verdict.subject, sentences.sentence_title(verdict)
        paragraphs += [
            f"**{text(files.subject_title(subject))}: {text(title)}** ({verdict.provenance})",
            *_advice(sentences.sentence_advice(verdict)),
            _placement(verdict.placement, subject),
            *map(text, files.caveats(subject)),
        ]
    return document(*paragraphs)


def _advice(advice: Advice) -> Iterator[str]:
    yield text(advice.explanation)
    if advice.remedy:
        yield f"**Fix:** {text(advice.remedy)}"
    if advice.snippet:
        yield block(advice.snippet)


def _placement(placement: Placement | None, subject: Subject, whole_file: bool = False) -> str:
    if placement is None:
        return ""
    facts = sentences.placement_facts(placement, whole_file)
    facts += [
        (sentences.similar_heading(found, subject), sentences.quoted(found.text))
        for found in placement.similar_instructions
    ]
    return "\n".join(f"- {text(label)}: {text(fact)}" for label, fact in facts)
