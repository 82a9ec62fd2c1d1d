"""`audit`: the rules that forbid a command or a path, and the calls that broke them."""

from argparse import ArgumentParser, Namespace

from inspector.cli import options
from inspector.cli.output import Styled, print_json, say, warn
from inspector.clients.reasons import PathFormatter
from inspector.features.audit import text as wording
from inspector.features.audit.blocking import Blocker
from inspector.features.audit.json import audit_json
from inspector.features.audit.violations import DAYS, AuditedRule, audit, recent_sessions
from inspector.features.fixes.project import Project
from inspector.model.errors import InputError
from inspector.model.sessions import RecordedSession
from inspector.util.formatting import one_line
from inspector.util.shell import shell_word

_MOST_CALLS = 10  # of one rule; --json has them all


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True)
    options.add_json(parser)
    parser.add_argument(
        "--session",
        metavar="TRANSCRIPT",
        help=f"`latest`, a session's id or a transcript (default: the last {DAYS} days)",
    )


def run(args: Namespace) -> int:
    folder, env = options.target(args)
    project = Project(folder, env, options.options(args, folder))
    Blocker(project)  # It refuses an agent whose calls cannot be read, before any work is done.
    sessions = [_session(args.session, project)] if args.session else recent_sessions(project)
    found = audit(project, sessions)
    blocker = Blocker(project, found.calls)
    if args.json:
        print_json(audit_json(found, blocker))
        return 0
    say(Styled(wording.summary(found), "strong"))
    for audited in sorted(found.rules, key=lambda one: (-len(one.broken), -len(one.violations))):
        _show(audited, project, blocker)
    say(f"\n{wording.LIMITS}")
    for error in found.unreadable:
        warn(error)
    return 0


def _session(name: str, project: Project) -> RecordedSession:
    path = options.session_path(name, project.cwd, project.env, project.options.client)
    session = project.client.session_finder(project.cwd, project.env).session(path)
    if not session:
        raise InputError(
            f"it is not a transcript of {project.client.terms.name} with a reply", path
        )
    return session


def _show(audited: AuditedRule, project: Project, blocker: Blocker) -> None:
    rule, paths = audited.rule, PathFormatter.of(project.loaded.load_result)
    say()
    say(Styled(one_line(f"{wording.place(rule, paths)}: {rule.quote}"), "strong"))
    say(f"  {wording.verdict(audited, project.client.terms)}.")
    if conflict := wording.conflict(rule, paths):
        say(f"  {one_line(conflict)}")
    for one in audited.violations[-_MOST_CALLS:]:
        remarks = f" ({said})" if (said := wording.remarks(one)) else ""
        where = f"{one_line(one.title, 40)}, turn {one.call.turn}"
        say(f"    {where}: {one.call.tool} {wording.target(one.call, paths)}{remarks}")
    if len(audited.violations) > _MOST_CALLS:
        say(f"    … and {len(audited.violations) - _MOST_CALLS:,} earlier, shown with --json")
    if fix := blocker.rule_fix(rule, [one.call for one in audited.violations]):
        if audited.violations:
            say(f"  {one_line(fix.title)}. {one_line(fix.consequence)}")
        say(f"  To block it: prompt-inspector fix --only {shell_word(fix.id)} --apply", wrap=False)
    elif blocker.is_enforced(rule):
        say(f"  {one_line(blocker.in_force(blocker.wider_entries(rule.bans, rule.audience)))}")
    elif audited.violations:
        say(f"  {one_line(blocker.why_no_entry(rule.bans, rule.audience))}")
