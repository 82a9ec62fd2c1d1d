"""The lines of the sidebar and the start page."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from inspector.clients import client_by_id
from inspector.features.cost.session_text import session_price
from inspector.features.sessions.project_sessions import find_session
from inspector.formats.registry.types import FILE_NAME
from inspector.model.environment import Environment
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Timeline
from inspector.providers.catalogue import catalogue
from inspector.providers.pricing import session_cost
from inspector.util.formatting import format_time, one_line, pluralize, short_path, usd


class SidebarItem(Struct, frozen=True):
    """One line of the sidebar or the start page."""

    kind: Literal[
        "heading", "next", "probe", "registry", "session", "subagent", "conversation", "project"
    ]
    title: str
    detail: str = ""
    figure: str = ""
    note: str = ""
    path: str | None = None
    conversation: int | None = None
    open: bool = False


class SidebarItems:
    """Lists what belongs beside a timeline. A session is priced again only when it has changed."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, list[SidebarItem]]] = {}

    def entries(
        self,
        timeline: Timeline,
        project: str | None,
        sessions: Sequence[RecordedSession],
        conversation: int | None,
    ) -> list[SidebarItem]:
        if project is None:
            return [
                SidebarItem("heading", "Conversations"),
                *_conversations(timeline, conversation),
            ]
        predicted = timeline.kind.is_prediction
        found = [
            SidebarItem(
                "next", "Next session", "Predicted from the files", path=project, open=predicted
            )
        ]
        if timeline.kind.is_dry_run:
            found.append(
                SidebarItem("probe", one_line(timeline.title, 200), "From the client", open=True)
            )
        if os.path.isfile(registry := os.path.join(project, FILE_NAME)):
            found.append(SidebarItem("registry", "Section registry", FILE_NAME, path=registry))
        if sessions:
            found.append(SidebarItem("heading", pluralize(len(sessions), "session")))
        known, self._known = self._known, {}
        for session in sessions:
            own = find_session([session], timeline.path)
            facts = session, own and own.transcript, catalogue(), date.today()
            before, lines = known.get(session.transcript, (None, []))
            if facts != before:
                lines = list(_session_entries(session, timeline.path))
            self._known[session.transcript] = facts, lines
            found += lines
        return found


def project_entries(env: Environment) -> list[SidebarItem]:
    """The projects that Claude Code has been used in, last used first."""

    return [
        SidebarItem(
            "project",
            one_line(os.path.basename(project.path) or project.path),
            one_line(short_path(project.path, env.home)),
            f"{pluralize(project.sessions, 'session')} · {format_time(project.updated)}",
            path=project.path,
        )
        for project in client_by_id(None).known_projects(env)
    ]


def _conversations(timeline: Timeline, chosen: int | None) -> Iterator[SidebarItem]:
    titles = timeline.conversations
    chosen = chosen or (titles.index(timeline.title) + 1 if timeline.title in titles else 1)
    for number, title in enumerate(titles, 1):
        yield SidebarItem(
            "conversation",
            one_line(title, 200),
            f"Conversation {number}",
            path=timeline.path,
            conversation=number,
            open=number == chosen,
        )


def _session_entries(session: RecordedSession, opened: str) -> Iterator[SidebarItem]:

    cost = session_cost(session)
    unfolded = any(one.transcript == opened for one in (session, *session.subagents))
    agents = f" · {pluralize(len(session.subagents), 'subagent')}" if session.subagents else ""
    for one, spend in ((session, cost.total), *(cost.subagents if unfolded else ())):
        turns, price = pluralize(one.turns, "turn"), session_price(spend, session.subscription)
        main = one is session
        yield SidebarItem(
            "session" if main else "subagent",
            one_line(one.title, 200),
            f"{format_time(one.updated) if main else 'Subagent'} · {turns}",
            usd(spend.usd),
            price + (agents if main else ""),
            one.transcript,
            open=one.transcript == opened,
        )
