"""A project folder as "Next session": predicted instruction files among typical layers."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from inspector.clients.base import Client
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import LoadResult
from inspector.model.parts import History, Part
from inspector.model.request import Request
from inspector.model.timeline import PROJECT, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.providers.catalogue import first_model


class FirstRequest(NamedTuple):
    """The parts of a first request."""

    tools: Sequence[Part]
    system: Sequence[Part]
    messages: Sequence[Part]


class NextSession(Source):
    """A project folder as a source. `prompt` puts the files where the client sends them."""

    def __init__(
        self,
        client: Client,
        prompt: Callable[[LoadResult], FirstRequest],
        path: str,
        env: Environment,
        options: Options,
    ) -> None:
        self._client, self._prompt = client, prompt
        self._path, self._env, self._options = os.path.realpath(path), env, options
        self._at_fault: str | None = None

    @property
    def watched(self) -> Watched:
        return Watched(frozenset(filter(None, [self._at_fault])))

    def read(self, progress: Progress = no_progress) -> Timeline:
        client = self._client
        try:
            result = client.load(self._path, self._env, self._options, scan=False).load_result
        except InputError as error:
            self._at_fault = error.path
            raise
        tools, system, messages = self._prompt(result)
        request = Request(
            model=first_model(self._options.model, result.model),
            provenance="predicted",
            provider=client.provider_id,
            client=client.id,
            tools=tuple(tools),
            system=tuple(system),
            messages=History().extended(messages),
        )
        name = client.terms.name
        return Timeline(
            kind=PROJECT,
            path=self._path,
            title=f"Next {name} session",
            requests=(request,),
            cwd=result.cwd,
            load_result=result,
            notices=(
                f"Typical sizes are shown for {name}'s built-in prompt and tools. Its skills, "
                "hooks and MCP servers are not predicted; a recorded session shows what it kept "
                "of them.",
            ),
            watched=result.watched,
        )
