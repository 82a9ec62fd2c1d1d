"""A dry run: the installed client builds a request, which is answered on this machine."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from inspector.model.difference import Difference
from inspector.model.environment import Environment, Options
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Timeline


class DryRunOptions(Struct, frozen=True, kw_only=True):
    """The user's choices for a dry run."""

    client: str | None = None  # None: look for it
    resume: str | None = None  # a session's id, or the start of it
    hooks: bool = False  # let the user's and the project's hooks run
    mcp: bool = False  # let MCP servers start
    timeout: float = 60


class DryRunPlan(Struct, frozen=True, kw_only=True):
    """What a dry run will do. Making one runs nothing."""

    client: str
    arguments: tuple[str, ...]
    cwd: str
    project: str  # the folder from which nothing may run: `cwd`, or the checkout around it
    env: Environment
    options: Options
    choices: DryRunOptions
    session: RecordedSession | None = None  # the one to resume
    named_model: bool = False  # a flag, variable or setting chooses the model
    own_endpoint: bool = False  # the user's sessions go through a base URL of their own


class Disagreement(Struct, frozen=True, kw_only=True):
    """One way in which the client's request is not as predicted."""

    kind: Literal["not-sent", "not-predicted", "text", "order", "model"]
    file: str | None = None
    line: int | None = None  # text: the first that differs, counted in the text as sent
    predicted: str | None = None  # that line, the model, or the file expected in this place
    sent: str | None = None


class ResumePrediction(Struct, frozen=True, kw_only=True):
    """Whether resuming a session now would read its prompt from the cache."""

    verdict: Literal["hit", "miss", "unknown"]
    cause: Literal["expiry", "compaction", "change", "settings", "not-caching"] | None = None
    difference: Difference | None = None
    settings: tuple[str, ...] = ()  # the request's parameters that differ
    tokens: int | None = None  # the size of the session's last request
    warm_until: datetime | None = None
    assumes_mcp: bool = False  # its MCP servers were not started, and are taken to be unchanged


class DryRun(Struct, frozen=True, kw_only=True, eq=False):
    """The result of a dry run."""

    plan: DryRunPlan
    client_version: str
    timeline: Timeline
    disagreements: tuple[Disagreement, ...] = ()
    resume_prediction: ResumePrediction | None = None  # for a resumed session
    new_files: tuple[str, ...] = ()  # that appeared at the top of the project meanwhile
