"""What the command line asks of the window."""

from typing import Literal

from msgspec import Struct

from inspector.model.environment import Environment, Options
from inspector.model.layers import CountMethod


class LaunchOptions(Struct, frozen=True, kw_only=True):
    """What the command line asks of the window."""

    path: str | None  # None: the current folder if it could be a project, else the start page
    env: Environment
    options: Options = Options()
    turn: int | None = None
    count_method: CountMethod | None = None
    view: str | None = None
    theme: Literal["light", "dark"] | None = None
    screenshot: str | None = None
