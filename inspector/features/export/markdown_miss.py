"""A cache miss, or any other comparison, as Markdown for an issue or a chat."""

from inspector.diff import text as differences
from inspector.diff.changed_lines import unified_lines
from inspector.diff.layer_diff import text_diff
from inspector.features.compare import text as wording
from inspector.features.compare.comparison import Comparison
from inspector.features.export.markdown import block, code, document, table, text
from inspector.util.formatting import pluralize, short_path, signed

_MAX_LAYERS = 20
_MAX_ROWS = 30


def miss_markdown(shown: Comparison, home: str) -> str:
    """A comparison as Markdown.

    It quotes the lines around the first difference, and no other text of the prompt.
    """
    lead = wording.lead(shown, home)
    return document(
        f"### {text(lead.title)} ({text(wording.title(shown))})",
        text(lead.sentence),
        _usage(shown),
        *_layers(shown, home),
        _lines(shown),
        *map(text, lead.notes),
    )


def _usage(shown: Comparison) -> str | None:
    if shown.report is None or not (rows := wording.usage_rows(shown.report)):
        return None
    return table(wording.USAGE_COLUMNS, rows, right=(1, 2, 3))


def _layers(shown: Comparison, home: str) -> list[str]:
    changes = [change for change in shown.changes if change.status != "same"]
    rows = [
        (
            change.status,
            text(change.layer.name),
            "–" if change.token_delta is None else signed(change.token_delta),
            code(short_path(change.layer.file or "", home, shown.after.timeline.cwd)),
        )
        for change in changes[:_MAX_LAYERS]
    ]
    more = len(changes) - len(rows)
    return [
        table(("Status", "Layer", "Tokens", "File"), rows, right=(2,)) if rows else "",
        f"And {pluralize(more, 'more layer')}." if more else "",
    ]


def _lines(shown: Comparison) -> str | None:
    change = shown.leading_change
    if not (shown.difference and shown.difference.label and change and change.status == "changed"):
        return None
    lines = text_diff(change)
    return document(
        *map(text, differences.remarks(change)),
        block("\n".join(unified_lines(lines, _MAX_ROWS)), "diff") if lines else None,
    ).strip()
