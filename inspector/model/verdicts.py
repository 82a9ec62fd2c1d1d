"""Whether a file or a sentence reaches the model: facts only, fit to be saved."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from msgspec import Struct

from inspector.model.extensions import Extension
from inspector.model.load_result import SearchStep, SentFile, SkippedFile
from inspector.model.parts import FileKind, LayerKind, Provenance

VerdictStatus = Literal["sent", "waiting", "never", "not-found"]
PromptRole = Literal["tool definition", "system prompt", "instruction file", "conversation"]
Held = Literal["old", "new", "both"]
Absence = Literal[
    "added-later",  # it was saved after the session had read its files
    "not-given",  # this subagent got no instruction files at its start
    "not-recorded",  # the rules say that it loads, and the record says that it did not
]


class Presence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """When a session held something."""

    first_turn: int
    lost_turn: int | None = None  # the first turn without it, the last time that it went
    compacted: bool = False  # compaction took it
    back_turn: int | None = None

    @property
    def held(self) -> bool:
        return self.lost_turn is None or self.back_turn is not None


class FileChange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The session was sent another text than the file holds now."""

    held: Held | None = None  # None: neither, any more
    new_turn: int | None = None  # when the new text arrived
    noted_turn: int | None = None  # when a note or its own tool use showed it the edit or removal
    deleted: bool = False
    unsaved: bool = False  # the file was not saved since, so the client treated it otherwise
    diff: str | None = None  # unified, from the text sent to the file's


class SimilarPassage(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A passage that resembles a sentence, and is not that sentence."""

    text: str
    file: str | None = None
    line: int | None = None
    layer: str | None = None
    later: bool | None = None  # it comes after the sentence in the prompt
    is_phrase: bool = True  # False for a lone word or file name, which instructs nobody


class Placement(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Where something sits in one request. Counts are None where nothing was counted."""

    layer: str
    kind: LayerKind
    role: PromptRole
    position: int  # of its layer, from 1
    layers: int
    tokens: int | None = None
    tokens_before: int | None = None
    tokens_after: int | None = None
    instruction_tokens: int | None = None  # of all instruction files and memory
    similar_passages: tuple[SimilarPassage, ...] = ()

    @property
    def similar_instructions(self) -> list[SimilarPassage]:
        """The similar passages that could be instructions."""
        return [passage for passage in self.similar_passages if passage.is_phrase]


class FileVerdict(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whether one file reaches the model and, if not, why."""

    path: str
    kind: FileKind
    status: VerdictStatus  # in a session, "sent" means in any turn so far: see `presence`
    provenance: Provenance = "predicted"
    tokens: int | None = None  # as sent, or as it would be
    text: str | None = None  # as last sent
    importer: str | None = None
    line: int | None = None  # of the import
    expected: SentFile | None = None  # how the rules load it; without its text
    skipped: SkippedFile | None = None  # why the rules leave it out; a record may overrule them
    same_as: str | None = None  # the path that it is sent under
    absence: Absence | None = None
    extension: Extension | None = None  # what it defines, if it is no instruction file
    cut: bool = False
    cut_line: int | None = None  # the first line that is lost
    garbled: bool = False
    presence: Presence | None = None
    change: FileChange | None = None
    found_in: LayerKind | None = None  # it came in a layer of this kind, and not as instructions
    opened_turn: int | None = None  # the model first read, wrote or edited it itself
    unpredicted: bool = False  # it was sent, though the rules say that it never loads
    unproven: bool = False  # the record has gaps, so this is the prediction
    placement: Placement | None = None

    @property
    def reason(self) -> str | None:
        """The code of the cause, if it is not sent as instructions under this path."""
        if self.presence and (self.extension or not (self.found_in or self.same_as)):
            return None
        if self.extension:
            return self.extension.reason
        return self.absence or (self.skipped.reason if self.skipped else None)

    @property
    def read(self) -> str | None:
        """The read that loads it."""
        return self.expected.read if self.expected else None

    @property
    def disagrees(self) -> bool:
        return self.unpredicted or self.absence == "not-recorded"


class Subject(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What verdicts are about: the next session, or a recorded one up to a turn."""

    client: str | None = None  # its id; None for the default one
    cwd: str | None = None
    home: str | None = None
    import_host: str | None = None  # the file in which a new import would load from the start
    title: str | None = None
    turn: int | None = None  # None: the next session
    agent: str | None = None  # for a subagent: its type
    client_version: str | None = None
    notices: tuple[str, ...] = ()  # those of the prediction
    partial: bool = False  # the record has gaps, so absence from it proves nothing
    on_disk: bool = True  # its files could be read, and so compared
    saved: bool = False  # it comes from a snapshot, so the files were those of that time
    redacted: bool = False


class Verdicts(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Every candidate file: those sent, in order, then the rest; and every extension."""

    subject: Subject
    files: tuple[FileVerdict, ...] = ()
    walk: tuple[SearchStep, ...] = ()
    extensions: tuple[Extension, ...] = ()


class SentenceVerdict(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whether one sentence reaches the model and, if not, why."""

    subject: Subject
    status: VerdictStatus
    provenance: Provenance = "predicted"
    quote: str | None = None  # the sentence around the match, as it stands there
    corrected: str | None = None  # the words that stand there, if they were slightly misquoted
    file: str | None = None
    line: int | None = None
    reason: str | None = None  # the file's code, or why this text is dropped from it
    source: FileVerdict | None = None  # of `file`
    extension: Extension | None = None  # the one that holds it, or the hook that printed it
    layer: str | None = None  # the first instruction file that held it, else the first layer
    found_in: LayerKind | None = None  # the kind of that layer
    presence: Presence | None = None  # first in any layer; lost once no file that had it is held
    remains_in: LayerKind | None = (
        None  # the kind of layer that still holds its words, though it is lost
    )
    layer_turn: int | None = None  # when `layer` arrived
    outdated: bool = False  # it was sent as part of a file that no longer holds it
    unproven: bool = False
    placement: Placement | None = None
    similar: SimilarPassage | None = None  # offered where the sentence itself was not sent


class OutdatedSession(Struct, frozen=True, kw_only=True):
    """A recent session that still holds an older text of a file."""

    transcript: str
    title: str
    updated: datetime | None
    held: Held
