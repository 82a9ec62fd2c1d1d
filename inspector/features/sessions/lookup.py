"""Find a session by the word `latest`, by its id, or by the start of its id."""

import os
from collections.abc import Iterable
from pathlib import Path

from inspector.clients import all_clients, chosen_clients, client_by_id
from inspector.clients.base import Client
from inspector.model.environment import Environment
from inspector.model.errors import InputError

LATEST = "latest"


def transcript_named(name: str, folder: str, env: Environment, client_id: str | None) -> str | None:
    """The transcript of that session. An id is looked for in this project, then in the others."""
    folder = os.path.realpath(folder)
    if name == LATEST:
        head = next(client_by_id(client_id).session_finder(folder, env).heads(), None)
        if head is None:
            hint = other_agents_hint(folder, env, client_id)
            whose = f" by {client_by_id(client_id).terms.name}. {hint}" if hint else ""
            raise InputError(f"no session has been recorded for it{whose}", folder)
        return head.path
    clients = [client_by_id(client_id)] if client_id else all_clients()
    found = _matches(name, ((client, folder) for client in clients), env) or _matches(
        name, ((one, known.path) for one in clients for known in one.known_projects(env)), env
    )
    exact = [path for path, session_id in found.items() if session_id == name.lower()]
    if len(found) > 1 and not exact:
        raise InputError(f"the ids of {len(found)} sessions start with {name!r}; give more of it")
    return next(iter(exact or found), None)


def other_agents_hint(folder: str | None, env: Environment, client_id: str | None) -> str:
    """Which agents that were not asked about have sessions of this project, or of any."""

    def has_sessions(client: Client) -> bool:
        if folder is None:
            return any(client.known_projects(env))
        return any(client.session_finder(os.path.realpath(folder), env).heads())

    asked = {client.id for client in chosen_clients(client_id)}
    others = (one for one in all_clients() if one.id not in asked and has_sessions(one))
    return " ".join(f"For the sessions of {one.terms.name}, add --for {one.id}." for one in others)


def _matches(name: str, projects: Iterable[tuple[Client, str]], env: Environment) -> dict[str, str]:
    """The transcripts whose session's id starts with `name`, each with that id."""
    found, name = {}, name.lower()
    for client, folder in projects:
        finder = client.session_finder(folder, env)
        for path in finder.transcripts():
            # Every client puts the id in the file's name, which spares reading the other files.
            if name[:8] in Path(path).name.lower():
                session = finder.session(path)
                if session and session.id.lower().startswith(name):
                    found[session.transcript] = session.id.lower()
    return found
