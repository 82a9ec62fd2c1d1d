"""Which output style is sent, and why the others are not."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.claude_code.extensions.definitions import Definition, blocking_cause
from inspector.clients.claude_code.extensions.listing import style_entry
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.model.extensions import Cause, Extension
from inspector.model.fixes import SetJson

_KEY = "outputStyle"
_STRENGTH = ("managed", "project", "user", "plugin", "added", "nested")
_BUILT_IN = ("default", "explanatory", "learning")


def judge_styles(definitions: Sequence[Definition], setup: Setup) -> Iterator[Extension]:
    ordered = sorted(definitions, key=lambda one: _STRENGTH.index(one.place.scope))
    usable = [one for one in ordered if not blocking_cause(one, setup, None)]
    chosen = setup.value(_KEY)
    forced = [one for one in usable if one.place.plugin and one.header.is_on("force-for-plugin")]
    named = [one for one in usable if _name(one) == chosen]
    active = next(iter(forced + named), None)
    for one in ordered:
        name = _name(one)
        if one is active:
            entry = style_entry(name, one.header.body)
            yield replace(one.extension(name, "active", None), entry=entry)
            continue
        cause = blocking_cause(one, setup, None)
        if not cause and active and name == chosen:
            cause = Cause("shadowed", "intended", other=active.path)
        yield one.extension(name, "absent", cause or _not_chosen(one, setup, bool(named)))


def _name(one: Definition) -> str:
    return one.prefix + (one.header.text("name") or one.name.rpartition(":")[2])


def _not_chosen(one: Definition, setup: Setup, has_other: bool) -> Cause:
    name = _name(one)
    for settings in setup.settings:
        value, path = settings.file.data.get(_KEY), settings.file.path
        if settings.cause and value == name:
            return replace(settings.cause, line=None)
        if settings.cause or not isinstance(value, str):
            continue
        edits = (SetJson(path, (_KEY,), name),) if path else ()
        spellings = (name.rpartition(":")[2].lower(), one.name.rpartition(":")[2].lower())
        is_near = value.rpartition(":")[2].lower().removesuffix(".md") in spellings
        if is_near and not has_other and value.lower() not in _BUILT_IN:
            return Cause("style-name-mismatch", "", value, path, edits=edits)
        return Cause("style-not-selected", "", value, path, edits=edits)
    edit = SetJson(setup.settings_path("local"), (_KEY,), name)
    return Cause("style-not-selected", "none", edits=(edit,))
