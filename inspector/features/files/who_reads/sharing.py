"""The fix that has all clients in use read one file."""

import os

from inspector.clients import all_clients, client_by_id
from inspector.features.files.who_reads.table import ReaderTable, reader_table
from inspector.features.fixes.project import Project
from inspector.model.fixes import Append, Edit, FileSent, Fix, Move
from inspector.util.filesystem import FileSystem
from inspector.util.formatting import listed


def sharing_fix(table: ReaderTable, files: FileSystem) -> Fix | None:
    """One client has no imports, so its file is the shared one, and the others import that."""
    name = next(client.terms.main_file for client in all_clients() if not client.imports_files)
    shared = os.path.join(table.cwd, name)
    importers = {
        client: os.path.join(table.cwd, client.terms.main_file)
        for client in map(client_by_id, table.in_use)
        if client.imports_files
    }
    edits: list[Edit] = []
    consequence = ""
    if row := next((row for row in table.rows if row.path == shared), None):
        # A client that already has the import lacks the file for some other cause.
        cells = ((client, row.cells.get(client.id)) for client in importers)
        unreached = [
            client
            for client, cell in cells
            if cell and client.id in row.lacking and not cell.file.importer
        ]
        importers = {client: importers[client] for client in unreached}
    elif own := next((path for path in importers.values() if files.state(path) == "file"), None):
        edits.append(Move(own, shared))
        consequence = (
            f"The text of {os.path.basename(own)} moves to {name}, where other agents read it too. "
            "Not all of them follow imports or skip comments."
        )
    else:
        return None
    if not importers:
        return None
    edits += (Append(path, f"@./{name}") for path in importers.values())
    names = listed([os.path.basename(path) for path in importers.values()])
    return Fix(
        source="share",
        action="import",
        subject=name,
        title=f"Share {name}, by importing it from {names}",
        reason="other-tool",
        edits=tuple(edits),
        goal=FileSent(shared),
        consequence=consequence,
        affected_clients=tuple(one for one in table.in_use if one not in table.problems),
    )


def sharing_fixes(project: Project, _subject: str = "") -> list[Fix]:
    table = reader_table(project.cwd, project.env, files=project.files)
    return list(filter(None, [sharing_fix(table, project.files)]))
