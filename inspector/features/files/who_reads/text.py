"""The words of the table of who reads what."""

from inspector.clients import client_by_id
from inspector.features.files.who_reads.table import Cell, ReaderTable, Row
from inspector.model.load_result import SentFile
from inspector.util.formatting import listed, one_line, short_path

TITLE = "Who reads what"
OTHER_TOOLS = "Other tools"
NO_FILES = "No agent has an instruction file here."


def client_name(client_id: str) -> str:
    return client_by_id(client_id).terms.name


def file_name(row: Row, table: ReaderTable) -> str:
    return one_line(short_path(row.path, table.home, table.cwd))


def cell_title(cell: Cell | None, client_id: str) -> str:
    if cell is None:
        return "Will not start"
    if cell.status == "sent":
        file = cell.file
        return "Cut short" if isinstance(file, SentFile) and file.cut else "Sent"
    if cell.status == "waiting":
        return "After a read"
    reason = client_by_id(client_id).reasons.get(cell.reason or "")
    # Only a cause that the user might want to remove is worth naming here.
    is_fault = reason and reason.severity in ("error", "warning") and cell.reason != "wrong-name"
    return reason.title if reason and is_fault else "Not sent"


def other_tool(row: Row) -> str:
    return f"{row.unchecked_tool}: not checked" if row.unchecked_tool else ""


def differences(table: ReaderTable) -> list[str]:
    """A sentence for each client that is not told what another is, or else one that all are."""
    said = list(table.problems.values())
    for client_id in table.in_use:
        names = [file_name(row, table) for row in table.rows if client_id in row.lacking]
        if names:
            said.append(f"{client_name(client_id)} does not get everything in {listed(names)}.")
    if said or not table.rows:
        return said or [NO_FILES]
    agents = listed([client_name(client_id) for client_id in table.in_use])
    return [f"At the start, {agents} get the same instructions from this project's files."]
