"""`files --for all`: a project's instruction files against every client."""

from inspector.cli.output import print_json, print_table, say
from inspector.features.files.who_reads import text as wording
from inspector.features.files.who_reads.json import reader_table_json
from inspector.features.files.who_reads.sharing import sharing_fix
from inspector.features.files.who_reads.table import reader_table
from inspector.features.fixes.preview import confirmed
from inspector.features.fixes.project import Project
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.util.formatting import one_line


def show(path: str, env: Environment, options: Options, as_json: bool) -> None:
    if options.flags:
        raise InputError("flags after -- belong to one agent, so name that one with --for")
    project = Project(path, env, Options())
    table = reader_table(path, env, options, project.files)
    offered = filter(None, [sharing_fix(table, project.files)])
    fix = next((preview.fix for preview in confirmed(project, offered)), None)
    if as_json:
        print_json(reader_table_json(table, fix))
        return
    for sentence in wording.differences(table):
        say(one_line(sentence))
    if fix:
        say(f"Fix: {fix.title}.\n  prompt-inspector fix --only {fix.id}")
    if not table.rows:
        return
    say()
    has_others = any(row.unchecked_tool for row in table.rows)
    rows = (
        (
            wording.file_name(row, table),
            *(wording.cell_title(row.cells.get(client), client) for client in table.clients),
            *([wording.other_tool(row)] if has_others else []),
        )
        for row in table.rows
    )
    names = map(wording.client_name, table.clients)
    print_table(("File", *names, *([wording.OTHER_TOOLS] if has_others else [])), rows)
    say("\nFor the causes and their fixes, name one agent with --for.")
