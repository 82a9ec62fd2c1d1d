"""`fix`: preview, apply and undo the edits that cure a problem."""

import os
from argparse import ArgumentParser, Namespace

from inspector.cli import options
from inspector.cli.output import print_json, say, warn
from inspector.features.fixes import journal, selection
from inspector.features.fixes.json import fixes_json
from inspector.features.fixes.preview import Preview
from inspector.features.fixes.project import Project
from inspector.features.fixes.text import shown_diff, token_change
from inspector.model.errors import InputError
from inspector.util.formatting import one_line, pluralize
from inspector.util.shell import shell_word


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True)
    options.add_json(parser)
    add = parser.add_argument
    add("--file", metavar="PATH", help="list the ways to have this file sent, best first")
    add("--only", action="append", default=[], metavar="ID", help="this fix only; may be repeated")
    add("--apply", action="store_true", help="write the safe fixes, or the ones chosen")
    add("--undo", action="store_true", help="undo the project's latest --apply")


def run(args: Namespace) -> int:
    if args.undo and (args.apply or args.file or args.only):
        raise InputError("--undo cannot be combined with --apply, --file or --only")
    folder, env = options.target(args)
    if recovered := journal.recover(os.path.realpath(folder)):
        warn(journal.RECOVERED)
    project = Project(folder, env, options.options(args, folder))
    listed: list[Preview] = []
    applied: list[Preview] = []
    undone: dict[str, str] = {}
    if not args.undo:
        listed, applied = _chosen(project, args)
    elif project.cwd not in recovered:  # Else the latest apply has just been taken back.
        undone = journal.undo(project.cwd).titles
    if applied:
        selection.apply(project.cwd, applied)
    if args.json:
        print_json(fixes_json(listed, applied, list(undone)))
    elif args.undo:
        for title in undone.values():
            say(f"Undone: {one_line(title)}")
    else:
        for preview in applied or listed:
            _show(preview, bool(applied))
        if args.file and not listed:
            for refusal in selection.refusals(project, _located(args.file, project)):
                say(one_line(refusal))
        say(_summary(listed, applied, args))
    return 0


def _chosen(project: Project, args: Namespace) -> tuple[list[Preview], list[Preview]]:
    """The fixes to list, and those to apply."""
    counter = options.counter(args)
    if args.only:
        listed = chosen = selection.in_sequence(project, args.only, counter)
    elif args.file:
        listed = selection.for_file(project, _located(args.file, project), counter)
        chosen = listed[:1]
    else:
        listed = selection.for_findings(project, counter)
        safe = [one.fix.id for one in listed if one.safe and args.apply]
        chosen = selection.in_sequence(project, safe, counter, safe_only=True)
    return listed, chosen if args.apply else []


def _located(path: str, project: Project) -> str:
    """A relative path starts here if it exists here, and otherwise in the project."""
    path = os.path.expanduser(path)
    return project.files.in_real_folder(os.path.abspath(path)) if os.path.lexists(path) else path


def _show(preview: Preview, is_applied: bool) -> None:
    state = "Applied" if is_applied else "Safe" if preview.safe else "Your choice"
    say(f"{state}: {one_line(preview.fix.title)}")
    say(f"  Result: {one_line(preview.result)} {token_change(preview.token_delta)}".rstrip())
    for consequence in preview.consequences:
        say(f"  Note: {one_line(consequence)}")
    if not is_applied:
        say(f"  To apply it: --only {shell_word(preview.fix.id)} --apply")
    for line in shown_diff(preview.diff).split("\n"):
        say(f"    {line}".rstrip())
    say()


def _summary(listed: list[Preview], applied: list[Preview], args: Namespace) -> str:
    if not listed:
        command = f"why --file {shell_word(args.file)}" if args.file else "check"
        if args.for_client:
            command += f" --for {args.for_client}"
        return f"No edit was found that would help. `prompt-inspector {command}` explains more."
    if applied:
        left = 0 if args.file else len(listed) - len(applied)
        rest = f" Run fix again to see the other {left:,}." if left else ""
        return f"{pluralize(len(applied), 'fix', 'fixes')} applied; use --undo to revert.{rest}"
    if args.only or args.file:
        return f"Nothing was written. Add --apply to apply {'this' if args.only else 'the first'}."
    if safe := sum(one.safe for one in listed):
        return f"Nothing was written. --apply applies {pluralize(safe, 'safe fix', 'safe fixes')}."
    return "Nothing was written. No fix is safe to apply automatically, so choose one with --only."
