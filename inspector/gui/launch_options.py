"""What the command line asks of the window."""

from typing import Literal

from msgspec import Struct

from inspector.model.environment import Host, Options
from inspector.model.layers import Counter


class Launch(Struct, frozen=True, kw_only=True):
    path: str | None  # None: the current folder if it could be a project, else the start page
    host: Host
    options: Options = Options()
    turn: int | None = None
    counter: Counter | None = None
    view: str | None = None
    theme: Literal["light", "dark"] | None = None
    screenshot: str | None = None
