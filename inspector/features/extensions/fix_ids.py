"""The ids under which `fix --only` finds the fixes for extensions."""

from collections.abc import Sequence

from inspector.features.extensions import text
from inspector.features.fixes.preview import confirmed
from inspector.features.fixes.project import Project
from inspector.model.extensions import Extension
from inspector.model.verdicts import Subject

_MOST_PROOFS = 30  # Each reads the project again. `fix` itself proves any that it is given.


def proved_fix_ids(
    extensions: Sequence[Extension], subject: Subject, project: Project
) -> dict[str, str | None]:
    """By extension, the id of its fix. Those that the same edits cure share one id."""
    by_edits: dict[str, str | None] = {}
    ids = {}
    for one in sorted(extensions, key=text.is_idle):
        for fix in text.advice(one, subject).fixes[:1]:
            if (edits := repr(fix.edits)) not in by_edits:
                holds = len(by_edits) >= _MOST_PROOFS or any(confirmed(project, [fix]))
                by_edits[edits] = fix.id if holds else None
            ids[one.id] = by_edits[edits]
    return ids
