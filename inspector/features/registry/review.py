"""A registry as its author needs to see it: findings, variables, omissions and a better order."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from inspector.features.checks.registry import RegistryChecks
from inspector.features.checks.registry_turns import registry_findings
from inspector.features.registry.ordering import suggest_order
from inspector.features.registry.prefix_sharing import sharing
from inspector.features.registry.results import (
    LeftOut,
    PrefixSharing,
    RegistryOutline,
    RegistryReview,
    Variable,
)
from inspector.formats.registry.template import SWITCH
from inspector.formats.registry.types import Registry
from inspector.model.environment import Environment, Options
from inspector.model.layers import Measure
from inspector.model.request import Request
from inspector.model.timeline import Progress, no_progress
from inspector.sources.registry.render import Rendered
from inspector.sources.registry.request import RenderedRequest
from inspector.sources.registry.source import RegistrySource


class RegistryReviewer:
    """One reading of a registry. Turns count from 1; one that it lacks stands for its last."""

    def __init__(
        self, path: str, env: Environment, options: Options, progress: Progress = no_progress
    ) -> None:
        self._env, self._options = env, options
        self._session = RegistrySource(path, env, options).render_session(progress)
        self._registry = self._session.registry
        self._checks = RegistryChecks(self._registry, self._session.rendered_turns)

    def outline(self, turn: int) -> RegistryOutline:
        index = self._index(turn)
        rendered = self._session.rendered_turns[index]
        return RegistryOutline(
            variables=tuple(_variables(self._registry, index + 1)),
            dynamic_to_user=self._registry.dynamic_to_user,
            left_out=tuple(_left_out(rendered)),
            stale=tuple(self._session.stale[index].values()),
            withholds=any(one.withheld for one in rendered.all_sections),
        )

    def review(self, turn: int, measure: Measure) -> RegistryReview:
        changes = [
            self._checks.changes(one) or ("session" if one.variable else "release")
            for block in self._session.rendered_turns[self._index(turn)].system
            if isinstance(one := block.origin, Rendered)
        ]
        suggestion = suggest_order(measure(self._request(turn)), changes)
        return RegistryReview(tuple(registry_findings(self._session, measure)), suggestion)

    def against(self, variables: Mapping[str, str], turn: int, measure: Measure) -> PrefixSharing:
        """Whether it shares a cache with itself with these variables in place of its own.

        Names that it no longer has are ignored.
        """
        known = {name: v for name, v in variables.items() if name in self._registry.variables}
        other = RegistryReviewer(
            self._registry.path, self._env, replace(self._options, variables=known)
        )
        return sharing(measure(self._request(turn)), measure(other._request(turn)))

    def _index(self, turn: int) -> int:
        return min(turn, len(self._session.rendered_turns)) - 1

    def _request(self, turn: int) -> Request:
        return self._session.timeline.requests[self._index(turn)]


def _variables(registry: Registry, turn: int) -> Iterator[Variable]:
    asked: dict[str, list[str]] = {}
    conditions = [one.when for one in registry.tools] + [one.when for one in registry.sections]
    for condition in conditions:
        for name, values in condition.items():
            asked.setdefault(name, [registry.variables[name]]).extend(values)
    imposed = {
        name: (number, value)
        for number, changes in enumerate(registry.turns[:turn], 1)
        for name, value in changes.items()
    }
    for name, default in registry.variables.items():
        choices = tuple(dict.fromkeys(asked.get(name, ())))
        is_switch = all(value in SWITCH for value in (default, *choices))
        yield Variable(name, default, choices, is_switch, imposed.get(name))


def _left_out(rendered: RenderedRequest) -> Iterator[LeftOut]:
    for made in rendered.all_tools:
        if made.reason:
            tool = made.tool
            yield LeftOut(tool.name, "tool", made.reason, tool.line, bool(tool.breakpoint))
    for one in rendered.all_sections:
        if one.reason:
            section = one.section
            unmarked = bool(section.breakpoint and not one.enabled)
            yield LeftOut(section.name, "section", one.reason, section.line, unmarked)
