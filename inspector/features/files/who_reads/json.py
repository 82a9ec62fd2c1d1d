"""The JSON of `files --for all`."""

from inspector.features.files.who_reads.table import Cell, ReaderTable, Row
from inspector.model.blocks import Json
from inspector.model.fixes import Fix


def reader_table_json(table: ReaderTable, fix: Fix | None) -> Json:
    return {
        "files": [_row(row, table) for row in table.rows],
        "problems": table.problems,
        "fix_id": fix and fix.id,
    }


def _row(row: Row, table: ReaderTable) -> Json:
    return {
        "path": row.path,
        "clients": {
            client_id: _cell(row.cells.get(client_id), table.problems.get(client_id))
            for client_id in table.clients
        },
        "not_told": row.lacking,
        "not_checked": row.unchecked_tool,
    }


def _cell(cell: Cell | None, problem: str | None) -> Json:
    if cell is None:
        return {"verdict": "never", "reason": None, "explanation": problem}
    return {"verdict": cell.status, "reason": cell.reason, "explanation": cell.explanation}
