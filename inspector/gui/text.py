"""The sentences of the window itself."""

from collections.abc import Iterable

from inspector.clients.base import Client
from inspector.features.layers.text import PROVENANCE, counting
from inspector.model.errors import AppError
from inspector.model.layers import CountedRequest, Layer
from inspector.util.formatting import short_path, signed

TAGLINE = "See what is in an agent's prompt, why a file did not load, and what broke the cache."
DROP_HINT = "Or drop a project folder, transcript, request, capture, registry or snapshot here."
NO_PROJECTS = "No project on this machine has a session of Claude Code, Codex or Gemini CLI."
NO_SESSIONS = "No sessions yet. Each one that you run in this folder appears here."
NO_TURNS = "It has no completed request yet. The first one appears here as soon as it is recorded."
KEPT_OPEN = "Showing the last successful load. It updates as soon as the file can be read."
FRAMING = "Show the words that the agent wraps around this file. The tokens always include them."
UNWATCHED = (
    "Refresh after you edit a file. On Linux, raising fs.inotify.max_user_watches and "
    "fs.inotify.max_user_instances fixes this."
)
BREAKPOINT = (
    "The request asks the API to cache everything above this line. A later request that begins "
    "with exactly the same content reads it at the cache price. A change in any layer above "
    "means that this prefix is written again."
)
SHORT_BREAKPOINT = (
    "The prefix above this line is shorter than the model's minimum, so the API ignores this "
    "breakpoint, and reports no error. Move it below more content that does not change."
)
COMMANDS_HINT = "The commands work without it: try `prompt-inspector layers`, or --help"
_QT_PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0"
)
_EDITS_NAMED = 3


REPORT_BUG = (
    "This is not caused by your files. The details for a bug report contain none of your text."
)


def no_display(name: str | None = None) -> str:
    cause = f"the display {name} cannot be reached" if name else "there is no display here"
    return f"the window cannot open, as {cause}. {COMMANDS_HINT}; --screenshot FILE.png draws it"


def no_qt() -> str:
    return (
        "this install has no window, since it was made without Qt. To add the window, run "
        "`pip install PySide6-Essentials` in its environment, or with pipx "
        f"`pipx inject prompt-inspector PySide6-Essentials`. {COMMANDS_HINT}"
    )


def missing_libraries(cause: str, platform: str) -> str:
    remedy = (
        f"On Debian or Ubuntu: sudo apt install {_QT_PACKAGES}"
        if platform == "linux" and "No module" not in cause
        else "Install it again: pip install --force-reinstall PySide6-Essentials"
    )
    return f"the window needs Qt, which did not load ({cause}). {remedy}. {COMMANDS_HINT}"


def failure(error: AppError, home: str) -> str:
    if error.path is None:
        return error.cause[:1].upper() + error.cause[1:]
    line = f", line {error.line}" if error.line else ""
    return f"{short_path(error.path, home)}{line}: {error.cause}"


def last_edit(edits: Iterable[tuple[str, str, int]], counted: bool) -> str:
    """A line on the last edit.

    Each edit is a layer's name, what happened to it, and the tokens that it gained.
    """
    said = [
        f"{name} {status}" + (f" ({signed(delta)} tokens)" if counted else "")
        for name, status, delta in edits
    ]
    more = f", and {len(said) - _EDITS_NAMED} more" if len(said) > _EDITS_NAMED else ""
    return f"Last edit: {', '.join(said[:_EDITS_NAMED])}{more}" if said else ""


def count_origin(counted: CountedRequest) -> str:
    return f"Layers: {counting(counted)}"


def dry_run_tip(client: Client) -> str:
    if client.has_dry_run:
        return f"See the request that {client.terms.name} really builds, at no cost"
    return f"There is no dry run for {client.terms.name}"


def no_text(layer: Layer, redacted: bool) -> str:
    if layer.part < 0:
        return (
            "The API adds its own instructions for using tools. Their size is known, "
            "but their text is not in the request."
        )
    if redacted:
        return "The text was removed when this snapshot was redacted."
    if layer.provenance == "typical":
        return f"{PROVENANCE['typical']} A recorded session may show it."
    if layer.span.remainder:
        return (
            f"The session's file does not record {layer.label.detail}. This size is the API's "
            "total minus the other layers."
        )
    return "The source does not include this layer's text."
