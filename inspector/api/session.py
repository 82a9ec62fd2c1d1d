"""One conversation's prompt, rendered from a registry."""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from datetime import datetime
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, cast

from inspector.formats.registry.parse import load_registry
from inspector.formats.registry.template import as_value
from inspector.formats.registry.types import FILE_NAME
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.providers.catalogue import full_id
from inspector.sources.registry.files import Files
from inspector.sources.registry.render import Renderer, with_values
from inspector.sources.registry.session import SessionState

if TYPE_CHECKING:
    from anthropic.types import MessageParam, TextBlockParam, ToolUnionParam

Values = Mapping[str, str | int | float | bool]


class Arguments(TypedDict):
    """Keyword arguments for `messages.create` and `messages.stream`."""

    model: str
    max_tokens: int
    messages: "list[MessageParam]"
    system: NotRequired["list[TextBlockParam]"]
    tools: NotRequired["list[ToolUnionParam]"]


class Session:
    """Make one for each conversation: it holds that conversation's frozen sections.

    `variables` override the registry's defaults, and `model` its model. Providers describe `cwd`,
    which is the registry's folder by default. Files outside those two folders are read only with
    `allow_outside`. Every fault in the registry or the variables raises `InputError`.
    """

    def __init__(
        self,
        registry: str | os.PathLike[str] = FILE_NAME,
        variables: Values | None = None,
        *,
        model: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        allow_outside: bool = False,
    ) -> None:
        self._registry = load_registry(os.fspath(registry), allow_outside=allow_outside)
        if not (model := model or self._registry.model):
            raise InputError("it names no model, and none was passed", self._registry.path)
        self._model = full_id(model)
        self._cwd = None if cwd is None else os.path.abspath(cwd)
        self._values = with_values(self._registry, _spelled(variables))
        self._state = SessionState(self._registry)

    def request(
        self, messages: Iterable[Mapping[str, Any]], variables: Values | None = None
    ) -> Arguments:
        """The next request, around the whole conversation so far, which is left unchanged.

        `variables` hold from this turn on. A locked section that has changed raises `InputError`.
        """
        if isinstance(messages, str):
            raise TypeError('messages must be a list, such as [{"role": "user", "content": "Hi"}]')
        conversation = [dict(message) for message in messages]
        if not any(message["role"] == "user" for message in conversation):
            raise ValueError("messages must include at least one from the user")
        self._values = with_values(self._registry, self._values, _spelled(variables))
        request = self._state.request(self._renderer(), self._values, _now(), conversation)
        for one in request.all_sections:
            if one.broken_lock:
                cause = f'the locked section "{one.section.name}" has changed to {one.broken_lock}'
                raise InputError(cause, self._registry.path, one.section.line)
        settings = {"model": self._model, "max_tokens": self._registry.max_tokens}
        body = request.body()
        if "tools" in body:
            body["tools"] = deepcopy(body["tools"])  # Their schemas are the registry's own.
        return cast(Arguments, settings | body)

    def stale(self) -> list[str]:
        """The names of the frozen sections that a new session would render otherwise."""
        stale = self._state.stale(self._renderer(), self._values, _now())
        return [one.section.name for one in stale]

    def _renderer(self) -> Renderer:
        return Renderer(self._registry, Environment.current(), Files(self._registry, self._cwd))


def _spelled(variables: Values | None) -> dict[str, str]:
    return {name: as_value(value) for name, value in (variables or {}).items()}


def _now() -> datetime:
    return datetime.now().astimezone()
