"""The managed policy on this machine, and whether it permits a dry run."""

import os
from typing import Any

from inspector.clients.claude_code import locations
from inspector.clients.claude_code.managed_policy import policies
from inspector.clients.claude_code.probe import invocation
from inspector.model.dry_run import DryRunOptions
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.util.filesystem import Disk
from inspector.util.json_input import decode


def check_policy(env: Environment, user_folder: str, choices: DryRunOptions) -> None:
    """Check the managed policy.

    Raises InputError if a policy rules the run out, or cannot be read.
    """
    servers = os.path.join(locations.managed_folder(env), invocation.MANAGED_MCP)
    if os.path.lexists(servers) and not choices.mcp:
        raise _declined(
            "it keeps MCP servers on, so a dry run works only if you allow them", servers
        )
    for found in policies(env, user_folder, Disk(env.root)):
        place, policy = found.place, _parsed(found.text)
        if not isinstance(policy, dict):
            raise _declined("it cannot be read as settings, so it cannot be checked", place)
        if objection := invocation.policy_objection(policy, choices):
            raise _declined(objection, place)


def _declined(reason: str, place: str) -> InputError:
    return InputError(f"this managed policy rules out a dry run: {reason}", place)


def _parsed(text: str | None) -> Any:
    try:
        return (
            None if text is None else decode(text.removeprefix("\ufeff").strip().encode() or b"{}")
        )
    except ValueError:
        return None
