"""Carry out a plan: start the client, and keep the request that it builds."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from msgspec.structs import replace

from inspector.clients.claude_code import CLIENT_ID
from inspector.clients.claude_code.probe import invocation
from inspector.clients.claude_code.probe.listener import Listener, listening
from inspector.clients.claude_code.probe.locate import trusted_folders
from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.clients.claude_code.versions import oldest_with, rules_for
from inspector.clients.section_patterns import registry_files
from inspector.model.dry_run import DryRunPlan
from inspector.model.errors import InputError
from inspector.model.request import Request
from inspector.model.timeline import Progress, no_progress
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.util.json_input import BadJson
from inspector.util.process import Ending, run

# They say how the request travels or who sent it, and are no part of the prompt.
_TRANSPORT_FIELDS = ("stream", "metadata", "safeguards", "diagnostics")
_LONGEST_QUOTE = 300


def client_version(plan: DryRunPlan, progress: Progress = no_progress) -> str:
    """The installed version, asked for outside the project.

    Raises InputError for a client that is not known to be safe.
    """
    with listening() as listener, tempfile.TemporaryDirectory() as elsewhere:
        env = _environment(plan, listener, opted_in=False)
        ending = run([plan.client, "--version"], elsewhere, env, plan.choices.timeout, progress)
    version = invocation.reported_version(ending.output)
    if version is None:
        cause = f"it did not report its version as Claude Code does: {_outcome(ending, plan)}"
        raise InputError(cause, plan.client)
    if not rules_for(version).safe_dry_run:
        raise InputError(
            f"version {version} might send a dry run to a paid endpoint; update it to "
            f"{oldest_with('safe_dry_run')} or later",
            plan.client,
        )
    return version


def ask_client(plan: DryRunPlan, version: str, progress: Progress = no_progress) -> Request:
    """The request that the installed program builds. `version` is what `client_version` gave."""
    with listening() as listener:
        env = {
            **({} if plan.own_endpoint else invocation.direct_defaults(version)),
            **_environment(plan, listener, opted_in=plan.choices.hooks or plan.choices.mcp),
        }
        ending = run([plan.client, *plan.arguments], plan.cwd, env, plan.choices.timeout, progress)
    bodies = listener.bodies
    try:
        if listener.problem:
            raise BadJson(listener.problem)
        if not bodies:
            raise InputError(f"it made no request: {_outcome(ending, plan)}", plan.client)
        index = invocation.main_request(bodies)
        body = {key: value for key, value in bodies[index].items() if key not in _TRANSPORT_FIELDS}
        builder = MessagesBuilder(ClaudeCodeSegmenter(registry_files(plan.cwd)))
        request = builder.request(body, time=datetime.now(UTC))
    except BadJson as error:
        raise InputError(f"its request cannot be read: {error}", plan.client) from error
    resumed = plan.session is not None
    compacted = resumed and any(earlier.get("tools") for earlier in bodies[:index])
    return replace(
        request, client=CLIENT_ID, client_version=version, resumed=resumed, compacted=compacted
    )


def top_of_project(plan: DryRunPlan) -> set[str]:
    """The places where a client has been seen to leave files."""
    paths: set[str] = set()
    for root in {plan.cwd, plan.project}:
        for folder in (root, os.path.join(root, ".claude"), os.path.join(root, ".git")):
            with suppress(OSError):
                paths.update(os.path.join(folder, name) for name in os.listdir(folder))
    return paths


def _environment(plan: DryRunPlan, listener: Listener, *, opted_in: bool) -> dict[str, str]:
    """Hooks and MCP servers that the user allows may need the network and the project's tools."""
    env = invocation.environment(plan.env.variables, listener.url, network=opted_in)
    if not opted_in:
        env["PATH"] = os.pathsep.join(trusted_folders(plan.env, plan.project)) or os.defpath
    return env


def _outcome(ending: Ending, plan: DryRunPlan) -> str:
    if ending.status is None:
        return f"it was stopped after {plan.choices.timeout:g} s"
    lines: Sequence[str] = ending.output.strip().splitlines()
    said = f", saying “{lines[-1][:_LONGEST_QUOTE]}”" if lines else ""
    return f"it ended with status {ending.status}{said}"
