"""`extensions`: whether each skill, command, subagent, hook, style and MCP server applies."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from inspector.cli import options
from inspector.cli.output import Styled, print_json, print_table, say
from inspector.cli.why import add_session, open_query
from inspector.clients import client_by_id
from inspector.features.extensions import text as wording
from inspector.features.extensions.fix_ids import proved_fix_ids
from inspector.features.extensions.json import extension_json
from inspector.features.files.text import method
from inspector.features.fixes.project import Project
from inspector.features.why.file_text import caveats, name, subject_title
from inspector.model.errors import InputError
from inspector.model.extensions import Extension
from inspector.model.verdicts import Subject
from inspector.util.formatting import number, one_line

_TONES = {"sent": "success", "waiting": "muted", "never": "muted"}


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True)
    options.add_json(parser)
    add_session(parser)
    parser.add_argument(
        "--call",
        action="append",
        default=[],
        metavar="'Tool(ARGUMENT)'",
        help="as if the model had then made this call, such as 'Bash(git push)'",
    )


def run(args: Namespace) -> int:
    folder, env = options.target(args)
    given = replace(options.options(args, folder), calls=tuple(args.call))
    if args.call and args.session:
        raise InputError("--call is for the next session; a recorded one has its own calls")
    query = open_query(args, folder, env, given)
    subject = query.subject
    client = client_by_id(subject.client)
    if not client.extensions:
        raise InputError(f"the skills, hooks and servers of {client.terms.name} are not covered")
    extensions = query.counted_extensions()
    if args.json:
        project = Project(query.folder, env, given) if query.folder else None
        ids = proved_fix_ids(extensions, subject, project) if project else {}
        rows = [extension_json(one, subject, ids.get(one.id)) for one in extensions]
        print_json({"extensions": rows})
    else:
        _show(extensions, subject, explains_hooks=bool(args.call))
    return 0


def _show(extensions: Sequence[Extension], subject: Subject, explains_hooks: bool) -> None:
    shown = [one for one in extensions if not wording.is_idle(one)]
    say(Styled(f"{subject_title(subject)}: {wording.headline(shown, subject)}\n", "strong"))
    rows: list[Sequence[str] | str] = []
    for kind, group in groupby(shown, lambda one: one.kind):
        rows += [Styled(wording.HEADINGS[kind], "strong"), *(_row(one, subject) for one in group)]
    if rows:
        print_table(("Name", "State", "Tokens", "From"), rows, right=(2,))
        say()
    explained: dict[object, list[Extension]] = {}
    for one in shown:
        if wording.is_notable(one) or (explains_hooks and one.kind == "hook"):
            advice = wording.advice(one, subject)
            explained.setdefault((advice.explanation, advice.remedy, one.command), []).append(one)
    for alike in explained.values():
        _explain(alike, subject)
    for notice in filter(
        None, (wording.idle_plugins(extensions), *caveats(subject), method(subject))
    ):
        say(notice)


def _row(one: Extension, subject: Subject) -> Sequence[str]:
    is_flawed = wording.needs_attention(one, subject)
    state = Styled(
        wording.title(one, subject),
        "danger" if is_flawed else _TONES[wording.shown_status(one, subject)],
    )
    place = f"plugin {one.plugin}" if one.plugin else name(one.path, subject) if one.path else ""
    return f"  {wording.label(one)}", state, number(one.tokens) if one.entry else "", place


def _explain(alike: Sequence[Extension], subject: Subject) -> None:
    first, advice = alike[0], wording.advice(alike[0], subject)
    labels = one_line(", ".join(map(wording.label, alike)), 200)
    say(Styled(labels + (f" [{first.reason}]" if first.reason else ""), "strong"))
    say(f"  {one_line(advice.explanation)}")
    for label, fact in wording.facts(first, subject) if first.kind == "hook" else ():
        say(f"  {label}: {one_line(fact, 300)}")
    if advice.remedy:
        say(f"  Fix: {one_line(advice.remedy)}")
    say()
