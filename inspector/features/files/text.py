"""The sentences about a set of verdicts as a whole, and of the parts of a file that are lost."""

from collections.abc import Sequence

from inspector.clients import client_by_id
from inspector.clients.reasons import line_range
from inspector.features.extensions.text import needs_attention
from inspector.features.why.file_text import name
from inspector.model.load_result import Dropped
from inspector.model.verdicts import Subject, Verdicts
from inspector.util.formatting import pluralize

NOT_A_PROJECT = (
    "No instruction files in this source",
    "Its requests do not mark any text as an instruction file. To see whether a sentence is in "
    "the prompt, paste it into the search box.",
)
EXTENSIONS = "Skills, commands, subagents, hooks, output styles and MCP servers"
NO_PROBLEMS = ("No problems found", "Imports, rules, settings, skills and hooks were checked.")
NOT_CHECKED = ("Nothing to check", "The checks need the project's folder on this machine.")
NO_WALK = ("No search order", "It is worked out from the project's folder, which is not here.")
_MOST_NAMED = 3


def headline(verdicts: Verdicts) -> str:
    sent = sum(file.status == "sent" for file in verdicts.files)
    if sent == len(verdicts.files):
        return f"{pluralize(sent, 'file')} sent"
    return f"{sent:,} of {pluralize(len(verdicts.files), 'file')} sent"


def basis(verdicts: Verdicts, supposed: bool = False) -> str:
    """What follows the headline."""
    turn = verdicts.subject.turn
    when = "in the next session" if turn is None else f"up to turn {turn:,}"
    waiting = sum(file.status == "waiting" for file in verdicts.files)
    never = sum(file.status not in ("sent", "waiting") for file in verdicts.files)
    rest = [
        f"{count:,} {how}" for count, how in ((waiting, "waiting"), (never, "never sent")) if count
    ]
    if flawed := sum(needs_attention(one, verdicts.subject) for one in verdicts.extensions):
        rest.append(f"{pluralize(flawed, 'extension')} with a problem")
    return " · ".join(["in this what-if" if supposed else when, *rest])


def no_extensions(subject: Subject) -> tuple[str, str]:
    found = f"{EXTENSIONS} would be listed here."
    return "No extensions", unchecked_extensions(subject) or found


def measured_on(client_id: str | None) -> str:
    terms = client_by_id(client_id).terms
    return f"Predicted by rules measured on {terms.name} {terms.measured_on}."


def method(subject: Subject) -> str:
    if subject.turn is None:
        return measured_on(subject.client)
    return f"The transcript shows what was sent, but not why. {measured_on(subject.client)}"


def notice_title(flawed: int, waiting: int) -> str:
    many, one = pluralize(flawed or waiting, "instruction file"), (flawed or waiting) == 1
    return f"{many} need{'s' * one} a look" if flawed else f"{many} wait{'s' * one} for a read"


def no_files(subject: Subject) -> tuple[str, str]:
    terms = client_by_id(subject.client).terms
    return (
        "No instruction files",
        f"{terms.name} finds nothing to send here. It would send {terms.main_file} from the "
        "working directory. Search order lists each place where it looks.",
    )


def unchecked_extensions(subject: Subject) -> str:
    client = client_by_id(subject.client)
    return "" if client.extensions else f"Skills and hooks are not checked for {client.terms.name}."


def no_text(subject: Subject) -> str:
    if subject.redacted:
        return "The text was redacted."
    if subject.saved or not subject.on_disk:
        return "Only the text of files that were sent is recorded."
    return "There is no text to show."


def consequence(lost: Sequence[str], gained: Sequence[str], subject: Subject, more: str) -> str:
    """The effect of a what-if, against the next session as it is. `more` is that on extensions."""

    def listed(verb: str, paths: Sequence[str]) -> str:
        names = ", ".join(name(path, subject) for path in paths[:_MOST_NAMED])
        more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
        return f"You would {verb} {names}{more}." if paths else ""

    changes = f"{listed('lose', lost)} {listed('gain', gained)} {more}".strip()
    return changes or "The same files would be sent."


def loss_note(dropped: Dropped, subject: Subject) -> str:
    return client_by_id(subject.client).reasons[dropped.reason].note


def loss_tip(dropped: Dropped, subject: Subject) -> str:
    lines = line_range(dropped.first_line, dropped.last_line)
    return f"{lines.capitalize()}: {loss_note(dropped, subject)}"
