"""The lines of the sidebar and the start page."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from typing import Literal

from msgspec import Struct

from inspector.clients import all_clients, client_by_id
from inspector.clients.base import Client
from inspector.features.cost.session_text import session_price, unpriced_mark
from inspector.features.sessions.project_sessions import find_session
from inspector.features.usage.text import money
from inspector.formats.registry.types import FILE_NAME
from inspector.model.environment import Environment
from inspector.model.sessions import KnownProject, RecordedSession
from inspector.model.timeline import Timeline
from inspector.providers.catalogue import catalogue
from inspector.providers.pricing import SessionCost, session_cost
from inspector.util.formatting import format_time, one_line, pluralize, short_path

# A transcript does not say when its session ends, so a recent reply has to stand for that.
RUNNING = timedelta(minutes=5)


class SidebarItem(Struct, frozen=True):
    """One line of the sidebar or the start page."""

    kind: Literal[
        "heading",
        "overview",
        "next",
        "probe",
        "registry",
        "session",
        "subagent",
        "conversation",
        "project",
    ]
    title: str
    detail: str = ""
    figure: str = ""
    note: str = ""
    path: str | None = None
    conversation: int | None = None
    open: bool = False
    running: bool = False
    total: str = ""  # a figure beside the title
    client: str | None = None  # of a next session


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
        wanted: str = "",
    ) -> list[SidebarItem]:
        """The lines. Only sessions whose title or id has all the words of `wanted` are listed."""
        if project is None:
            return [
                SidebarItem("heading", "Conversations"),
                *_conversations(timeline, conversation),
            ]
        clients = _clients(timeline, sessions)
        found = [
            SidebarItem("overview", "Overview", "Problems and spending"),
            *(_next_session(client, project, timeline, len(clients) > 1) for client in clients),
        ]
        if timeline.kind.is_dry_run:
            found.append(
                SidebarItem("probe", one_line(timeline.title, 200), "From a dry run", open=True)
            )
        if os.path.isfile(registry := os.path.join(project, FILE_NAME)):
            found.append(SidebarItem("registry", "Section registry", FILE_NAME, path=registry))
        listed = {session.transcript for session in sessions}
        self._known = {path: known for path, known in self._known.items() if path in listed}
        words = wanted.casefold().split()
        matching = [
            one for one in sessions if all(w in f"{one.title} {one.id}".casefold() for w in words)
        ]
        for day, own in groupby(matching, lambda session: _day(session.updated)):
            # A day has no total here, since a session can span days. The Overview has one.
            found.append(SidebarItem("heading", day))
            found += (line for session in own for line in self._priced(session, timeline.path))
        if sessions and not matching:
            found.append(SidebarItem("heading", "No session matches"))
        return found

    def _priced(self, session: RecordedSession, opened: str) -> list[SidebarItem]:
        own = find_session([session], opened)
        facts = session, own and own.transcript, catalogue(), _is_running(session)
        known = self._known.get(session.transcript)
        if known is None or known[0] != facts:
            known = facts, list(_session_entries(session, session_cost(session), opened))
            self._known[session.transcript] = known
        return known[1]


def _clients(timeline: Timeline, sessions: Sequence[RecordedSession]) -> list[Client]:
    """The default client, the one that is shown, and those that have sessions here."""
    ids = {client_by_id(one).id for one in {None, timeline.client, *(s.client for s in sessions)}}
    return [client for client in all_clients() if client.id in ids]


def _next_session(client: Client, project: str, timeline: Timeline, named: bool) -> SidebarItem:
    is_open = timeline.kind.is_prediction and client is client_by_id(timeline.client)
    detail = client.terms.name if named else "Predicted from the files"
    return SidebarItem("next", "Next session", detail, path=project, open=is_open, client=client.id)


def _day(time: datetime | None) -> str:
    if time is None:
        return "Undated"
    day, today = time.astimezone().date(), date.today()
    year = f" {day.year}" if day.year != today.year else ""
    return {0: "Today", 1: "Yesterday"}.get(
        (today - day).days, f"{day:%a} {day.day} {day:%b}{year}"
    )


def _is_running(session: RecordedSession) -> bool:
    times = (one.updated for one in (session, *session.subagents) if one.updated)
    return any(abs(datetime.now(UTC) - time) < RUNNING for time in times)


def project_entries(env: Environment) -> list[SidebarItem]:
    """The projects that any client has been used in, last used first."""
    projects: dict[str, KnownProject] = {}
    for found in (project for client in all_clients() for project in client.known_projects(env)):
        if known := projects.get(found.path):
            count, updated = known.sessions + found.sessions, max(known.updated, found.updated)
            found = KnownProject(found.path, count, updated)
        projects[found.path] = found
    return [
        SidebarItem(
            "project",
            one_line(os.path.basename(project.path) or project.path),
            one_line(short_path(project.path, env.home)),
            f"{pluralize(project.sessions, 'session')} · {format_time(project.updated)}",
            path=project.path,
        )
        for project in sorted(projects.values(), key=lambda one: one.updated, reverse=True)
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


def _session_entries(
    session: RecordedSession, cost: SessionCost, opened: str
) -> Iterator[SidebarItem]:
    running = _is_running(session)
    when = f"{session.updated.astimezone():%H:%M}" if session.updated else "–"
    when = "recent" if running else when
    when = f"{client_by_id(session.client).terms.agent} · {when}" if session.client else when
    unfolded = any(one.transcript == opened for one in (session, *session.subagents))
    agents = f" · {pluralize(len(session.subagents), 'subagent')}" if session.subagents else ""
    for one, spend in ((session, cost.total), *(cost.subagents if unfolded else ())):
        turns, price = pluralize(one.turns, "turn"), session_price(spend, session.subscription)
        main = one is session
        yield SidebarItem(
            "session" if main else "subagent",
            one_line(one.title, 200),
            f"{when if main else 'Subagent'} · {turns}",
            money(spend.usd) + unpriced_mark(spend),
            price + (agents if main else ""),
            one.transcript,
            open=one.transcript == opened,
            running=running and main,
        )
