"""One table of a project's instruction files, with each client's verdict on each."""

import os
from collections.abc import Iterable

from msgspec import Struct

from inspector.clients import all_clients, client_by_id
from inspector.clients.base import Client, LoadedProject
from inspector.clients.common.tool_files import tool_of, unchecked_tool_of
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import SentFile, SkippedFile, is_virtual
from inspector.model.verdicts import VerdictStatus
from inspector.model.watched import Watched
from inspector.util.filesystem import Disk, FileSystem, is_inside
from inspector.util.git_checkout import find_checkout


class Cell(Struct, frozen=True):
    """What one client does with one file."""

    status: VerdictStatus
    file: SentFile | SkippedFile
    explanation: str

    @property
    def reason(self) -> str | None:
        return self.file.reason if isinstance(self.file, SkippedFile) else None


class Row(Struct, frozen=True):
    """One instruction file. A client that would not start has no cell."""

    path: str
    cells: dict[str, Cell]
    unchecked_tool: str | None  # the tool whose file it is, if the app has no rules for that
    lacking: tuple[str, ...]  # the clients in use that are not told what another is


class ReaderTable(Struct, frozen=True, kw_only=True):
    """The answer of `files --for all`."""

    cwd: str
    home: str
    clients: tuple[str, ...]
    in_use: tuple[str, ...]  # those whose files or sessions were found; all if only one's were
    rows: tuple[Row, ...]
    problems: dict[str, str]  # why a client would not start
    watched: Watched


def is_other_clients_file(path: str, client_id: str | None) -> bool:
    """Whether a file is known as that of some other tool than this client."""
    return tool_of(path) not in (None, client_by_id(client_id).terms.name)


def reader_table(
    cwd: str, env: Environment, options: Options = Options(), files: FileSystem | None = None
) -> ReaderTable:
    files, clients = files or Disk(env.root), all_clients()
    cwd = files.resolve(os.path.abspath(cwd))
    projects: dict[Client, LoadedProject] = {}
    problems, watched = {}, Watched()
    for client in clients:
        try:
            projects[client] = client.load(cwd, env, Options(reads=options.reads), files=files)
            watched |= projects[client].load_result.watched
        except InputError as error:
            if error.path == cwd:
                raise
            problems[client.id] = str(error)
            watched |= Watched(frozenset(filter(None, [error.path])))
    checkout = find_checkout(cwd, files)
    root = checkout.root if checkout else cwd
    paths = sorted(
        _instruction_files(projects.values(), root),
        key=lambda path: (not is_inside(path, root), bool(unchecked_tool_of(path)), _depth(path)),
    )
    owners = {tool_of(path) for path in paths}
    used = [
        client.id
        for client in clients
        if client.terms.name in owners or files.state(client.sessions_folder(env)) == "folder"
    ]
    in_use = tuple(used if used[1:] else (client.id for client in clients))
    told = {
        client.id: _told(project) for client, project in projects.items() if client.id in in_use
    }
    return ReaderTable(
        cwd=cwd,
        home=env.home,
        clients=tuple(client.id for client in clients),
        in_use=in_use,
        rows=tuple(_row(path, projects, told if is_inside(path, root) else {}) for path in paths),
        problems=problems,
        watched=watched,
    )


def _depth(path: str) -> tuple[int, str]:
    return path.count(os.sep), path


def _instruction_files(projects: Iterable[LoadedProject], root: str) -> set[str]:
    """The files that some client gets or would get, and the project's files of any tool."""
    paths = set()
    for project in projects:
        result = project.load_result
        paths |= {file.path for file in (*result.start, *result.after_reads)}
        paths |= {
            file.path
            for file in result.skipped
            if file.waiting or (tool_of(file.path) and is_inside(file.path, root))
            if not file.missing
        }
    return paths


def _lines(text: str) -> set[str]:
    """Those that tell the model something. An import only points at another file."""
    lines = (line.strip("\ufeff \t") for line in text.splitlines())
    return {line for line in lines if line and not (line[0] == "@" and " " not in line)}


def _told(project: LoadedProject) -> set[str]:
    """Every line that a client is sent at the start."""
    sent = project.load_result.start
    texts = (file.text if file.cut else project.text(file.path) or "" for file in sent)
    return _lines("\n".join(texts))


def _row(path: str, projects: dict[Client, LoadedProject], told: dict[str, set[str]]) -> Row:
    cells = {client.id: _cell(path, client, project) for client, project in projects.items()}
    at_start = (
        _lines(project.text(path) or "")
        for client, project in projects.items()
        if client.id in told and any(file.path == path for file in project.load_result.start)
    )
    lines = min(at_start, key=len, default=set())
    lacking = tuple(client_id for client_id in told if not lines <= told[client_id])
    return Row(path, cells, unchecked_tool_of(path), lacking)


def _cell(path: str, client: Client, project: LoadedProject) -> Cell:
    result = project.load_result
    if is_virtual(path) and all(file.path != path for file in result.start):
        setting = SkippedFile(path=path, kind="user", reason="other-tool")
        return Cell("never", setting, "It is a setting of another agent.")
    file = project.explain(path)
    explanation = client.advise(file, result).explanation
    if isinstance(file, SentFile) or file.reason in ("duplicate", "already-read"):
        return Cell("sent", file, explanation)
    return Cell("waiting" if file.waiting else "never", file, explanation)
