"""`check`: problems in instruction files, registries and requests."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from difflib import get_close_matches

from inspector.cli import options
from inspector.cli.output import Styled, print_json, say, warn
from inspector.features.checks.json import finding_json
from inspector.features.checks.run import check
from inspector.features.checks.sarif import sarif_log
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.findings import Finding
from inspector.util.filesystem import Disk
from inspector.util.formatting import pluralize, short_path
from inspector.util.git_checkout import find_checkout

FOUND_ERROR = 1

_ALIKE = 0.85  # Rules such as import-missing and script-missing are less alike than this.
_TONES = {"error": "danger", "warning": "warning", "note": "strong"}


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser)
    options.add_json(parser)
    add = parser.add_argument
    add("--sarif", action="store_true", help="print SARIF 2.1.0, for code scanning")
    add("--strict", action="store_true", help="exit with status 1 on a warning too")
    add("--ignore", action="append", default=[], metavar="RULE", help="leave out this rule")


def run(args: Namespace) -> int:
    if args.json and args.sarif:
        raise InputError("give --json or --sarif, not both")
    args.wants_folder = args.demo  # The demo's faults are in its project, not in its session.
    path, env = options.target(args)
    found = check(path, env, options.options(args, path), options.counter(args), args.turn)
    findings = [finding for finding in found if finding.rule not in args.ignore]
    for name in sorted(set(args.ignore) - {finding.rule for finding in found}):
        for meant in get_close_matches(name.lower(), {one.rule for one in findings}, 1, _ALIKE):
            warn(f"--ignore {name} leaves out nothing; did you mean {meant}?")
    if args.sarif:
        print_json(sarif_log(findings, os.path.realpath(path), _repository_root(path, env)))
    elif args.json:
        print_json({"findings": list(map(finding_json, findings))})
    else:
        _show(findings, env.home, args.for_client)
    failing = ("error", "warning") if args.strict else ("error",)
    return FOUND_ERROR if any(finding.severity in failing for finding in findings) else 0


def _repository_root(source: str, env: Environment) -> str:
    """Code scanning takes paths from the repository's root. Outside git, they start here."""
    checkout = find_checkout(source, Disk(env.root))
    return checkout.root if checkout else os.getcwd()


def _show(findings: list[Finding], home: str, client_id: str | None) -> None:
    for finding in findings:
        file = short_path(finding.file, home, os.getcwd()) if finding.file else None
        place = "".join(f"{part}:" for part in (file, finding.line) if part)
        heading, message, fix = (
            line.replace("\n", "\\n")
            for line in (
                f"{place} {finding.severity} [{finding.rule}]".lstrip(),
                f"  {finding.message}",
                f"  Fix: {finding.fix}",
            )
        )
        say(Styled(heading, _TONES[finding.severity]))
        say(message)
        say(fix, wrap=False)  # It may hold a command.
        say()
    counts = Counter(finding.severity for finding in findings)
    say(", ".join(pluralize(count, name) for name, count in counts.items()) or "No problems found.")
    if any(finding.fixes for finding in findings):
        command = f"prompt-inspector fix{options.client_flag(client_id)}"
        say(f"To preview and apply edits for these, run {command}.")
