"""The sentences about a difference between two requests."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from inspector.diff.changed_lines import code_point, is_invisible, spelled
from inspector.model.difference import Aspect, ChangeStatus, Difference, Excerpt, LayerChange
from inspector.model.parts import Label
from inspector.providers.catalogue import find_model
from inspector.util.formatting import one_line, short_path

STATUS_SIGNS: dict[ChangeStatus, str] = {
    "added": "+",
    "removed": "−",
    "changed": "~",
    "moved": "↕",
    "same": "=",
}
_ASPECTS: dict[Aspect, str] = {
    "text": "",
    "key-order": "only in the order of its keys",
    "fields": "outside its text",
    "boundary": "only in how its text is split into blocks",
    "unseen": "",
}
_CONTROL_NAMES = {"\n": "line break", "\r": "carriage return", "\t": "tab", "": "end of the text"}


def in_brief(difference: Difference) -> str:
    """A few words, with no full stop."""
    if difference.models:
        return f"the model changed to {_model_names(*difference.models)[1]}"
    return _event(difference, "")


def what_changed(difference: Difference, home: str | None = None, cwd: str | None = None) -> str:
    """One sentence: the layer, its file, and the place in it."""
    if difference.models:
        return "The model changed from {} to {}.".format(*_model_names(*difference.models))
    path = one_line(short_path(difference.file or "", home, cwd))
    file = f" ({path})" if path and not _name(difference.label).endswith(f" {path}") else ""
    if difference.tier == "messages" and not path and difference.place[1]:
        file = f" (message {difference.place[1] + 1:,})"
    event = _event(difference, file)
    if difference.status == "changed" and not difference.replaced:
        event = " ".join(filter(None, (event, _ASPECTS[difference.aspect])))
        if excerpt := difference.excerpt:
            at = f" at line {excerpt.line:,}, column {excerpt.column:,}"
            event += f"{at if difference.aspect == 'text' else ''}: {_quoted(excerpt)}"
    return f"{event[0].upper()}{event[1:]}."


def _model_names(before: str, after: str) -> tuple[str, str]:
    names = find_model(before).name, find_model(after).name
    was, now = (before, after) if names[0] == names[1] else names
    return one_line(was, 60), one_line(now, 60)


def _event(difference: Difference, where: str) -> str:
    subject = _subject(difference.label) + where
    if difference.replaced:
        return f"{subject} took the place of {_subject(difference.replaced)}"
    if difference.status == "moved":
        if difference.tier == "tools":
            return f"the tools changed order, starting with {_name(difference.label)}"
        return f"{subject} moved"
    return f"{subject} {'was ' * (difference.status != 'changed')}{difference.status}"


def _name(label: Label | None) -> str:
    return one_line(label.name, 60) if label else "a layer"


def _subject(label: Label | None) -> str:
    if label and label.kind in ("tool", "mcp-tool"):
        return f"the {'MCP ' * (label.kind == 'mcp-tool')}tool {_name(label)}"
    if label and label.kind in ("instructions", "memory"):
        return _name(label)
    return f"the layer “{_name(label)}”"


def _quoted(excerpt: Excerpt) -> str:
    lead = excerpt.lead
    if excerpt.column - 1 > len(lead):
        lead = "…" + (lead.partition(" ")[2] or lead)
    was, now = (spelled(lead.lstrip() + rest) for rest in (excerpt.was, excerpt.now))
    quotes = f"“{was}” became “{now}”"
    old, new = excerpt.was[:1], excerpt.now[:1]
    if _hard_to_see(old, new) or _hard_to_see(new, old):
        return f"{quotes} ({_letter(old)} → {_letter(new)})"
    return quotes


def _hard_to_see(letter: str, other: str) -> bool:
    if not letter or letter == "\n":
        return False
    if letter == " ":
        return not other.strip()
    # A Cyrillic "а" for a Latin one, or a curly quotation mark for a straight one.
    look_alike = not letter.isascii() and bool(other.strip()) and other.isascii()
    return look_alike or is_invisible(letter)


def _letter(letter: str) -> str:
    if letter in _CONTROL_NAMES:
        return _CONTROL_NAMES[letter]
    return f"{code_point(letter)} {unicodedata.name(letter, '').lower()}".strip()


def tally(changes: Iterable[LayerChange]) -> str:
    counts = Counter(change.status for change in changes)
    words = [f"{counts[s]:,} {s}" for s in ("changed", "added", "removed", "moved") if counts[s]]
    return ", ".join([*words, f"{counts['same']:,} the same"])


def remarks(change: LayerChange) -> list[str]:
    """What a layer's text diff does not show."""
    was, now, layer = change.before, change.after, change.layer
    said = []
    if change.aspect and (aspect := _ASPECTS[change.aspect]):
        said.append(f"It changed {aspect}.")
    if was and now and was.tier != now.tier:
        said.append(f"It moved from {was.group} to {now.group}.")
    elif change.status == "moved":
        said.append("Only its place in the order changed.")
    if layer.deferred:
        said.append("It is deferred, so it is outside the cached prefix.")
    versions = dict.fromkeys(side.label.version for side in (was, now) if side)
    if any(versions):
        said.append(f"Version {' → '.join(one_line(v or 'none', 40) for v in versions)}.")
    if layer.label.note:
        said.append(f"Note: {one_line(layer.label.note, 300)}")
    return said


def why_no_text(change: LayerChange) -> str:
    sides = [side for side in (change.before, change.after) if side and side.text is None]
    if any(side.part < 0 for side in sides):
        return "The API adds this text itself and does not show it."
    if any(side.provenance == "typical" for side in sides):
        return "Only a typical size of this layer is known, so there is no text to compare."
    return (
        "The text of this layer is not available: it was redacted, or the source does not "
        "include it."
    )


def row_words(changes: Sequence[LayerChange]) -> tuple[str, str]:
    """A name and a detail for a layer, or for a run of layers with one status."""
    layer, status = changes[0].layer, changes[0].status
    if len(changes) == 1:
        return layer.name, "" if status == "same" else status
    bundles = {change.layer.label.bundle for change in changes}
    name = (len(bundles) == 1 and layer.label.bundle) or changes[-1].layer.group
    return name, f"{len(changes):,} {'unchanged' if status == 'same' else status}"
