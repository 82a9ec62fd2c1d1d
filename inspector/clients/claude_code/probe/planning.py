"""Work out what a dry run would start, or why it must not. Nothing is run here."""

import mmap
import os
import re

from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.probe import invocation
from inspector.clients.claude_code.probe.locate import find_client, lies_in
from inspector.clients.claude_code.probe.policy import check_policy
from inspector.clients.claude_code.sessions import ClaudeCodeSessions
from inspector.clients.claude_code.settings import is_on
from inspector.model.dry_run import DryRunOptions, DryRunPlan
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.sessions import RecordedSession
from inspector.util.filesystem import Disk, is_inside
from inspector.util.git_checkout import find_checkout
from inspector.util.storage import open_file

# These go on a command line, and the project's files may have supplied them.
_PLAIN_WORD = re.compile(r"\w[\w.:@/\[\]-]*", re.ASCII)


def make_plan(
    folder: str, env: Environment, options: Options, choices: DryRunOptions
) -> DryRunPlan:
    folder = os.path.realpath(folder)
    session = _session(folder, env, choices.resume) if choices.resume else None
    cwd = os.path.realpath(session.cwd) if session and session.cwd else folder
    if not os.path.isdir(cwd):
        raise InputError("there is no such folder to start Claude Code in", cwd)
    disk = Disk(env.root)
    checkout = find_checkout(cwd, disk)
    configuration = Configuration(cwd, checkout, env, options, disk)
    # A home folder that is kept in git does not make everything in it part of the project.
    whole = checkout and not is_inside(os.path.realpath(env.home), checkout.root)
    project = checkout.root if checkout and whole else folder if is_inside(cwd, folder) else cwd
    model = _model_flag(configuration, options)
    variables = invocation.overrides(configuration.project_variables, env.variables)
    resumed = session.id if session else None
    arguments = invocation.arguments(choices, resumed, model, options.flags, variables)
    _check_writes(configuration, project)
    check_policy(env, configuration.user_folder, choices)
    return DryRunPlan(
        client=find_client(choices.client, env, project),
        arguments=arguments,
        cwd=cwd,
        project=project,
        env=env,
        options=options,
        choices=choices,
        session=session,
        named_model=bool(options.model or configuration.model),
        own_endpoint=bool(configuration.variable("ANTHROPIC_BASE_URL")[0]),
    )


def _model_flag(configuration: Configuration, options: Options) -> str | None:
    """The model, where it depends on variables that the client does not get in a dry run."""
    named = options.model or configuration.model or ""
    pinned = configuration.variable(f"ANTHROPIC_DEFAULT_{named.upper()}_MODEL")[0]
    by_variable = configuration.variable("ANTHROPIC_MODEL")[0] and not configuration.flags.model
    model = pinned or (named if options.model or by_variable else None)
    if model and not _PLAIN_WORD.fullmatch(model):
        raise InputError(f"{model!r} is not the name of a model")
    return model


def _check_writes(configuration: Configuration, project: str) -> None:
    if lies_in(configuration.user_folder, project):
        raise InputError(
            "a dry run must change nothing in the project, but Claude Code writes to this folder "
            "inside it",
            configuration.user_folder,
        )
    for name in invocation.OUTPUT_VARIABLES:
        value, origin = configuration.variable(name)
        if value and lies_in(configuration.absolute(value), project):
            raise InputError(f"{name} would make a dry run write into the project", origin)
    value, origin = configuration.variable(invocation.SCRUB_SWITCH)
    if is_on(value):
        raise InputError(
            f"{invocation.SCRUB_SWITCH} would make a dry run write into the project", origin
        )


def _session(folder: str, env: Environment, wanted: str) -> RecordedSession:
    finder, start = ClaudeCodeSessions(folder, env), wanted.strip().lower()
    paths = [h.path for h in finder.heads() if os.path.basename(h.path).startswith(start)]
    if len(paths) > 1:
        raise InputError(f"the ids of {len(paths)} sessions here start with {wanted!r}", folder)
    session = finder.session(paths[0]) if paths else None
    if session is None or not _PLAIN_WORD.fullmatch(session.id):
        raise InputError(f"no session here has the id {wanted!r}; `sessions` lists them", folder)
    if _has_deferred_call(session.transcript):
        raise InputError(
            "this session waits on a tool call that a dry run would carry out",
            session.transcript,
        )
    return session


def _has_deferred_call(transcript: str) -> bool:
    with (
        open_file(transcript) as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rows,
    ):
        return rows.find(invocation.DEFERRED_CALL, max(rows.rfind(invocation.REPLY_ROW), 0)) >= 0
