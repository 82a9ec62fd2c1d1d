"""A dry run, by the client that the options name."""

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import DryRunner
from inspector.features.probe import text
from inspector.model.dry_run import DryRun, DryRunPlan
from inspector.model.environment import Options
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, no_progress


def dry_runner(options: Options) -> DryRunner:
    client = client_by_id(options.client)
    if client.dry_runner is None:
        raise InputError(f"there is no dry run for {client.terms.name}")
    return client.dry_runner


def perform_dry_run(
    plan: DryRunPlan, version: str, progress: Progress = no_progress, *, borrow: bool = False
) -> DryRun:
    """The request that the client builds, with its title and notices.

    With `borrow`, a session's MCP and hook layers stand in for those that were left out.
    """
    result = dry_runner(plan.options).perform(plan, version, progress, borrow=borrow)
    timeline = replace(result.timeline, title=text.title(plan), notices=text.notices(result))
    return replace(result, timeline=timeline)
