"""One turn's tools and sections, before a session freezes or places any of them."""

import os
from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct

from inspector.formats.registry.template import SWITCH, filled, first_fault, names_in, unknown
from inspector.formats.registry.types import Condition, Registry, Section, Tool, Variables
from inspector.model.blocks import Json, text_digest
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.parts import ChangeRate
from inspector.sources.registry.files import Files
from inspector.sources.registry.text_providers import Provided, ProviderContext

_OF_TOOLS = ("tool-guides", "deferred-tools")  # providers that are as stable as the tools


class RenderedTool(Struct, frozen=True, eq=False):
    """A tool as one turn sends it, or why it does not."""

    tool: Tool
    body: Json
    guide: str
    reason: str | None  # why it is left out


class Rendered(Struct, frozen=True, kw_only=True, eq=False):
    """A section as one turn sends it, or why it does not."""

    section: Section
    text: str = ""  # as sent; empty if it is left out
    reason: str | None = None  # why it is left out
    enabled: bool = True  # False: its breakpoint is left out with it
    lost_conflict: bool = False
    variable: bool = False  # a variable or a provider has a part in its text
    template: str = ""  # as written, before its variables are filled in
    file: str | None = None
    withheld: tuple[str, ...] = ()
    broken_lock: str | None = None  # the digest that `locked` would have to hold

    @property
    def changes(self) -> ChangeRate | None:
        """How often its text changes in a request: as declared, unless we know better."""
        section = self.section
        changes = "turn" if section.provider == "time" else section.changes
        if section.freeze and changes in ("turn", None):
            return "session"
        return changes or ("session" if section.provider == "date" else None)


def with_values(registry: Registry, *overrides: Mapping[str, str]) -> Variables:
    """The registry's defaults, overridden in order."""
    values = dict(registry.variables)
    for override in overrides:
        for name, value in override.items():
            if name not in values:
                raise InputError(unknown("variable", name, values), registry.path)
            is_switch = registry.variables[name] in SWITCH and value.lower() in SWITCH
            values[name] = value.lower() if is_switch else value
    return values


def _unmet(condition: Condition, values: Variables) -> str | None:
    for name, allowed in condition.items():
        if values[name] not in allowed:
            wanted = " or ".join(f'"{value}"' for value in allowed)
            return f'{name} is "{values[name]}", not {wanted}'
    return None


class Renderer:
    """Renders any number of turns from one reading of the disk."""

    def __init__(self, registry: Registry, env: Environment, files: Files) -> None:
        self.registry = registry
        self.files = files
        self._around = ProviderContext(self.files, env)
        self._names: dict[str, list[str]] = {}
        self._filled: dict[tuple[object, ...], str] = {}
        self._written: dict[Section, Provided] = {}
        self._rendered: dict[tuple[Section, Provided, str | None], Rendered] = {}

    def tools(self, values: Variables) -> list[RenderedTool]:
        rendered, enabled = [], set()
        for tool in self.registry.tools:
            if not (reason := _unmet(tool.when, values)):
                if tool.name in enabled:
                    cause = (
                        f'two tools named "{tool.name}" are enabled; tell them apart with `when`'
                    )
                    raise InputError(cause, self.registry.path, tool.line)
                enabled.add(tool.name)
            body: Json = {"name": tool.name}
            if tool.description is not None:
                body["description"] = self._fill(tool, tool.description, values)
            body["input_schema"] = tool.input_schema
            if tool.deferred:
                body["defer_loading"] = True
            guide = self._fill(tool, tool.guide or "", values)
            rendered.append(RenderedTool(tool, body, guide, reason))
        return rendered

    def section(
        self, section: Section, values: Variables, tools: list[RenderedTool], now: datetime
    ) -> Rendered:
        reason = _unmet(section.when, values)
        written = self._as_written(section)
        if reason:
            source = written
        elif section.provider:
            enabled = [tool for tool in tools if not tool.reason]
            guides = [tool.guide.strip() for tool in enabled if tool.guide.strip()]
            deferred = [tool.tool.name for tool in enabled if tool.tool.deferred]
            source = self._around.provide(section.provider, now, guides, deferred)
        else:
            source = Provided(self._fill(section, written.text, values), written.lack, written.file)
        key = (section, source, reason)
        if key not in self._rendered:
            if section.provider:
                self.files.spend(len(source.text))
            self._rendered[key] = _finished(section, written.text, source, reason)
        return self._rendered[key]

    def _as_written(self, section: Section) -> Provided:
        """A file is read even while its section is left out, so that its faults show early."""
        if section not in self._written:
            text, path = section.text or "", None
            if section.file:
                path = os.path.normpath(os.path.join(self.registry.folder, section.file))
                text = self._read(section, path)
            self._written[section] = Provided(text, "its text is empty", path)
        return self._written[section]

    def _read(self, section: Section, path: str) -> str:
        try:
            text = self.files.read(path)
        except InputError as error:
            cause = f'file "{section.file}" of section "{section.name}": {error.cause}'
            raise InputError(cause, self.registry.path, section.line) from error
        self.files.spend(len(text))
        if fault := first_fault(text, self.registry.variables):
            raise InputError(fault.cause, path, fault.lines_before + 1)
        return text

    def _names_in(self, template: str) -> list[str]:
        if template not in self._names:
            self._names[template] = names_in(template)
        return self._names[template]

    def _fill(self, owner: Section | Tool, template: str, values: Variables) -> str:
        used = [values[name] for name in self._names_in(template)]
        key = (owner, template, *used)
        if key not in self._filled:
            self.files.spend(len(template) + sum(map(len, used)))
            self._filled[key] = filled(template, values)
        return self._filled[key]


def _finished(section: Section, written: str, source: Provided, unmet: str | None) -> Rendered:
    text = "" if unmet or source.text.isspace() else source.text
    lack = "its files are outside the registry's folder" if source.withheld else source.lack
    return Rendered(
        section=section,
        text=f"<{section.tag}>\n{text}\n</{section.tag}>" if text and section.tag else text,
        reason=unmet or (lack if section.produced and not text else None),
        enabled=not unmet,
        variable=bool(names_in(written)) or section.provider not in (None, *_OF_TOOLS),
        template=written,
        file=source.file,
        withheld=source.withheld,
        broken_lock=_broken_lock(section, written, None if unmet else source.text),
    )


def _broken_lock(section: Section, written: str, rendered: str | None) -> str | None:
    """A lock holds the digest of the text as written or, to fix its variables too, as rendered."""
    if not section.locked:
        return None
    if rendered is None:
        texts = [] if section.provider or names_in(written) else [written]
    else:
        texts = [rendered] if section.provider else [written, rendered]
    digests = [f"sha256:{text_digest(text)}" for text in texts]
    return digests[0] if digests and section.locked not in digests else None
