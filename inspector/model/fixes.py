"""A fix as data: its edits, and the goal that proves it. All paths are absolute.

`features/fixes` makes the preview, the proof and the undo from these. It drops a fix whose edits
do not fit the files or whose goal is not reached, so a reason may attach one that could fail.
"""

from msgspec import UNSET, Struct, UnsetType

JsonKeys = tuple[str | int, ...]  # from the top of a JSON file down; a number indexes a list


class Append(Struct, frozen=True):
    """An edit that adds a line, as its own paragraph, to a file that may not exist yet."""

    path: str
    line: str


class ReplaceText(Struct, frozen=True):
    """An edit that replaces the first `old` on or after a line. An empty `old` inserts there.

    Write line ends as LF. The file's own line ends and its BOM are kept.
    """

    path: str
    old: str
    new: str
    line: int = 1


class RemoveFrontMatterKey(Struct, frozen=True):
    """An edit that removes a key of the front matter, and the front matter if that empties it."""

    path: str
    key: str


class SetJson(Struct, frozen=True):
    """An edit that sets a JSON value, creating the file and the objects above it as needed."""

    path: str
    keys: JsonKeys
    value: object


class RemoveJson(Struct, frozen=True):
    """An edit that removes a key from a JSON object, or an index from a list."""

    path: str
    keys: JsonKeys


class RenameJsonKey(Struct, frozen=True):
    """An edit that gives the last of the keys a name that its object does not have yet."""

    path: str
    keys: JsonKeys
    name: str


class AddToJsonList(Struct, frozen=True):
    """An edit that appends a value to a JSON list, creating the file and the list as needed."""

    path: str
    keys: JsonKeys
    value: object


class RemoveFromJsonList(Struct, frozen=True):
    """An edit that removes every item of a JSON list that equals a value."""

    path: str
    keys: JsonKeys
    value: object


class Move(Struct, frozen=True):
    """An edit that moves or renames a file or a folder. Nothing is overwritten."""

    path: str
    target: str


class Copy(Struct, frozen=True):
    """An edit that copies a file. Nothing is overwritten."""

    path: str
    target: str


class AllowReading(Struct, frozen=True):
    """An edit that lets the owner read a file or folder."""

    path: str


class MakeExecutable(Struct, frozen=True):
    """An edit that lets the owner run a file."""

    path: str


class ConvertToUtf8(Struct, frozen=True):
    """An edit that saves a file as UTF-8, from the encoding of its BOM or else Windows-1252."""

    path: str


class ConvertToLf(Struct, frozen=True):
    """An edit that changes a file's CRLF line ends to LF."""

    path: str


JsonEdit = SetJson | RemoveJson | RenameJsonKey | AddToJsonList | RemoveFromJsonList
TextEdit = Append | ReplaceText | RemoveFrontMatterKey | JsonEdit
Edit = TextEdit | Move | Copy | AllowReading | MakeExecutable | ConvertToUtf8 | ConvertToLf


class FileSent(Struct, frozen=True):
    """The goal that a file, named by its path after the edits, is sent from the start."""

    path: str
    or_waiting: bool = False  # it is enough that reading some file would load it


class FindingGone(Struct, frozen=True):
    """The goal that `check` reports this rule less often for a file."""

    rule: str
    path: str


class ExtensionWorks(Struct, frozen=True):
    """The goal that the skill, hook or other extension at this path, after the edits, is in use."""

    kind: str
    path: str
    name: str | None = None  # tells apart those that share a file


class ExtensionOff(Struct, frozen=True):
    """The goal that some extensions are no longer sent."""

    names: tuple[tuple[str, str], ...]  # the kind and the name of each


class SettingsRead(Struct, frozen=True):
    """The goal that the client accepts a settings file after the edits."""

    path: str


class Denied(Struct, frozen=True):
    """The goal that these deny entries are in force after the edits."""

    entries: tuple[str, ...]


Goal = Denied | FileSent | FindingGone | ExtensionWorks | ExtensionOff | SettingsRead


class Fix(Struct, frozen=True, kw_only=True):
    """The edits that cure one fault, in order, with what they are meant to achieve.

    `source`, `action` and `subject` make up the id, so none of them may hold a line number or
    anything else that another fix could change.
    """

    source: str = "file"  # the key in `features/fixes/sources.py` that finds this fix again
    action: str  # one word that tells a subject's fixes apart: "import", "rename"
    subject: str  # what the source needs to find it: a path, a name or a pattern
    title: str  # "Rename claude.md to CLAUDE.md"
    reason: str  # the code of the reason or rule that it cures
    edits: tuple[Edit, ...]
    goal: Goal
    safe: bool = False  # the author's intent is plain, so a bare `fix --apply` may apply it
    consequence: str = ""  # what would then run or be sent; a fix that has one is never safe
    stops_sending: tuple[str, ...] = ()  # the files whose text it is meant to keep from the start
    affected_clients: tuple[str, ...] = ()  # the ids of all whose files it edits, if several
    # Where the files alone cannot show it: the change in tokens, or None if that is not known.
    token_delta: int | UnsetType | None = UNSET

    @property
    def id(self) -> str:
        return f"{self.source}:{self.action}:{self.subject}"

    def __hash__(self) -> int:
        return hash(self.id)  # a JSON value in an edit may be a list
