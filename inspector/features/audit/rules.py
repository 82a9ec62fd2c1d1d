"""Find the outright prohibitions in a project's instruction files, and where each holds."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.audit import wording
from inspector.features.audit.blocks import Block, blocks
from inspector.features.audit.matching import after_runner, covers, fits, plain_form
from inspector.features.fixes.project import Project
from inspector.model.load_result import SentFile, SkippedFile
from inspector.model.tool_calls import Action, Audience, Ban
from inspector.util.command_line import commands
from inspector.util.filesystem import forward_slashes, is_inside

_SHARED_FILE = "AGENTS.md"  # It is written for every agent, even one that is not sent it.
_SHORT_SENTENCE = 6  # words
_CODE = re.compile(r"`([^`]+)`")
_CLAUSE = re.compile(r"(?:`[^`]*`|(?! - )[^;—–(`])+")
_MAY_FORBID = re.compile(r"\bno|never|n['’]t|forbid|banned|prohib|instead|rather|limits", re.I)
_NEGATION = re.compile(r"\b(?:not?|never|avoid|instead of|rather than|wrong|bad)\b|n['’]t|❌", re.I)
_PERMISSION = re.compile(
    r"\b(?:except(?:ion)?s?|fine|allowed|ok|okay|may|welcome|safe|permitted|acceptable|free to"
    r"|you can)\b",
    re.I,
)
_REQUEST = re.compile(r"\b(?:use|run|with|via|prefer|edit|update|change|add|try)\b[^`]*`|✅", re.I)
_PLAIN_REQUEST = re.compile(r"\b(?:uses?|run|prefer) ([\w-]+)", re.I)
_PREFERS_A_FORM = re.compile(
    r"\b(?:directly|bare|plain|raw|global(?:ly)?|system|\w*env|environment|pip3|python3? -m)\b",
    re.I,
)
_EARLIER_FILES = re.compile(
    r"\b(?:existing|old(?:er)?|past|previous|applied|committed|merged|shipped|released)\b", re.I
)
_TAKES_BACK = re.compile(
    r"(?<!no )(?<!without )\b(?:exceptions?|except|unless|only (?:if|when|after|with)"
    r"|ask (?:me )?first"
    r"|(?:my|explicit|get) (?:approval|permission)|if (?:i|the user) (?:ask|say|tell)s?"
    r"|(?:this|that|these|it)(?: rules?)? (?:only )?(?:appl(?:y|ies)|is fine|is allowed))\b",
    re.I,
)


class SentencePlace(Struct, frozen=True):
    """A sentence of an instruction file."""

    file: str
    line: int
    quote: str


class Rule(Struct, frozen=True, kw_only=True):
    """A sentence that forbids commands or paths without any condition."""

    file: str
    line: int
    last_line: int
    sentence: str
    quote: str  # the sentence, after the heading that makes it a prohibition
    source_line: str  # its first line, as it stands in the file
    bans: tuple[Ban, ...]
    audience: Audience  # whom its file is for
    conflicts: tuple[
        SentencePlace, ...
    ] = ()  # other files' sentences that seem to ask for the same thing


class _File:
    """An instruction file, with the folder that it is about."""

    def __init__(self, file: SentFile | SkippedFile, text: str, project: Project) -> None:
        self.path, self.text = file.path, text
        self._cwd = project.cwd
        self.is_scoped = isinstance(file, SkippedFile) and bool(file.patterns)
        scope = file.scope if isinstance(file, SentFile) else file.kind
        self.audience: Audience = "me" if scope == "local" else "team"
        self.folder: str | None = project.cwd
        stems = (project.client.terms.main_file.partition(".")[0], _SHARED_FILE)
        if scope in ("user", "managed"):
            self.audience, self.folder = "user", None
        elif os.path.basename(file.path).startswith(stems):
            self.folder = re.sub(r"[\\/]\.[^\\/]+$", "", os.path.dirname(file.path), count=1)
            if file.path == os.path.join(project.cwd, os.path.basename(file.path)):
                self.folder = project.cwd
        elif isinstance(file, SkippedFile):
            self.folder = file.folder or os.path.dirname(file.path)

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks(self.text)

    @cached_property
    def mentions(self) -> list[tuple[SentencePlace, str, bool]]:
        """Each name that is asked for or allowed, and whether it is expressly allowed."""
        found = []
        is_nested = self.folder is not None and not is_inside(self._cwd, self.folder)
        for block in self.blocks:
            if block.is_quoted or wording.is_forbidding(block.label):
                continue
            if block.is_code:
                lines = () if _NEGATION.search(block.text) else block.text.splitlines()
                found += [(SentencePlace(self.path, block.line, one), one, False) for one in lines]
                continue
            for line, _, sentence in block.sentences():
                for clause in _CLAUSE.findall(sentence):
                    said = _NEGATION.split(clause)[0]
                    allowed = bool(_PERMISSION.search(said))
                    place = SentencePlace(self.path, line, sentence)
                    if allowed or _REQUEST.search(f"{block.label} {said}"):
                        found += [(place, name, allowed) for name in _CODE.findall(said)]
                    # A subfolder's "Use npm here" overrules a ban, even without backticks.
                    if is_nested:
                        found += [(place, name, allowed) for name in _PLAIN_REQUEST.findall(said)]
        return found


def find_rules(project: Project) -> list[Rule]:
    loaded = project.loaded
    texts = list(loaded.checks().prose())
    shared = loaded.explain(os.path.join(project.cwd, _SHARED_FILE))
    known = {loaded.files.real(file.path) for file, _ in texts}
    if loaded.files.real(shared.path) not in known and (marked := loaded.marked(shared.path)):
        blank = re.sub(r"(?s)<!--.*?-->", lambda one: "\n" * one[0].count("\n"), marked.source)
        texts.append((shared, blank))
    files = [_File(file, text, project) for file, text in texts]
    return [rule for file in files for rule in _rules_in(file, files, project)]


def _rules_in(file: _File, files: Sequence[_File], project: Project) -> Iterator[Rule]:
    found = file.blocks if _MAY_FORBID.search(file.text) else []
    for index, block in enumerate(found):
        if block.is_code or block.is_quoted or not _MAY_FORBID.search(block.label + block.text):
            continue
        sentences = list(block.sentences())
        for number, (line, last_line, sentence) in enumerate(sentences):
            label = block.label if not number and wording.is_forbidding(block.label) else ""
            named = wording.forbidden(sentence, label)
            if not named:
                continue
            # A short sentence before it serves as a heading, and a list after it gives the cases.
            before = [one for *_, one in sentences[:number] if len(one.split()) < _SHORT_SENTENCE]
            has_cases = sentence.endswith(":") and not any(
                one.is_code for one in found[index:][1:2]
            )
            if has_cases or _is_limited(block, before, file):
                continue
            later = [text for *_, text in sentences[number + 1 :]]
            remarks = [*later, *(one.text for one in found[index + 1 : index + 2])]
            place, conflicts = SentencePlace(file.path, line, sentence), list[SentencePlace]()
            bans = [
                ban
                for action, name in named
                if (drafted := _ban(action, name, block, file, project))
                and (ban := _with_exceptions(drafted, place, remarks, file, files, conflicts))
            ]
            if bans:
                yield Rule(
                    file=file.path,
                    line=line,
                    last_line=last_line,
                    sentence=sentence,
                    quote=f"{label.strip('*_: ')}: {sentence}" if label else sentence,
                    source_line=re.split(r"\r\n?|\n", file.text)[line - 1].strip("\ufeff \t"),
                    bans=tuple(dict.fromkeys(bans)),
                    audience=file.audience,
                    conflicts=tuple(dict.fromkeys(conflicts)),
                )


def _is_limited(block: Block, before: Sequence[str], file: _File) -> bool:
    """Whether a heading or a neighbouring cell sets a condition. The file's title sets none."""
    title = file.text.lstrip("\ufeff \r\n").partition("\n")[0].strip()
    above = (heading for heading in (*block.headings, *before) if f"# {heading}" != title)
    return any(map(wording.is_conditional, above)) or wording.is_qualified(block.beside)


def _ban(action: Action, name: str, block: Block, file: _File, project: Project) -> Ban | None:
    if action == "run":
        # "Never run `pytest`" often asks for `uv run pytest`, but no runner makes `pip` right.
        wrapped = re.search(rf"directly|(?:run|exec|npx|-m)(?:`| {re.escape(name)})", block.text)
        through = (" " in name or name == "pip") and not (wrapped and wrapped[0] != f"run {name}")
        # Likewise, "Never run `python`" often asks for the one in the project's environment.
        any_form = not (name.startswith("python") or _PREFERS_A_FORM.search(block.text))
        ban = Ban(action, name, file.folder, through_runners=through, in_any_form=any_form)
        # A rule for some paths says nothing certain about a command.
        return None if file.is_scoped else ban
    # Adding a new migration is not editing one.
    allows_new = action == "edit" and bool(
        re.search("migrat|versions", name) and not re.search("hand|manual|yourself", block.text)
    )
    if allows_new and _EARLIER_FILES.search(block.text):
        return None  # A call does not show how old its file is.
    pattern = name.removeprefix("./").strip("/")
    folder = file.folder or project.cwd
    own = (
        forward_slashes(os.path.relpath(folder, project.cwd))
        if is_inside(folder, project.cwd)
        else "."
    )
    pattern = pattern.removeprefix(f"{own}/")
    if not pattern.strip("*/."):
        return None
    exists = project.files.state(os.path.join(folder, pattern)) != "absent"
    # "`.env` files" means every file of that name, and not only the one beside the rule.
    is_plural = "." in name and not name.endswith("/") and f"`{name}` files" in block.text
    is_one_path = name.startswith(("/", "./")) or (exists and file.folder and not is_plural)
    if "/" not in pattern and not is_one_path:
        if file.is_scoped:
            return None
        pattern = f"**/{pattern}"
    samples = (
        ("**/*.example", "**/*.sample", "**/*.template") if re.search(r"env.*\*", name) else ()
    )
    pattern += "/**" * name.endswith("/")
    return Ban(action, pattern, file.folder, samples, allows_new_files=allows_new)


def _with_exceptions(
    ban: Ban,
    rule: SentencePlace,
    remarks: Sequence[str],
    own: _File,
    files: Sequence[_File],
    conflicts: list[SentencePlace],
) -> Ban | None:
    """The ban with what the files allow all the same; None if that leaves nothing certain."""
    for remark in remarks:
        is_named = any(_instance(ban, name) for name in _CODE.findall(remark))
        if _TAKES_BACK.search(remark) and not (is_named or wording.has_own_rule(remark)):
            return None
    for file in files:
        # The file of a folder further down overrules this one, and is overruled by none above it.
        is_above = bool(ban.folder and file.folder and not is_inside(file.folder, ban.folder))
        is_below = bool(ban.folder and file.folder != ban.folder and file.folder and not is_above)
        for place, name, is_allowed in () if is_above else file.mentions:
            if ban.action == "run" and _is_wrapped(ban, name):
                ban = replace(ban, through_runners=False, in_any_form=False)
            elif ban.action == "run" and _is_other_form(ban, name):
                ban = replace(ban, in_any_form=False)
            if not (instance := _instance(ban, name)):
                continue
            if ban.action != "run" and not is_allowed:
                continue
            if not (is_allowed or is_below or file is own or file.is_scoped):
                conflicts.append(place)
            elif instance != ban.pattern:
                ban = replace(ban, exceptions=(*ban.exceptions, instance))
            elif place != rule or name != ban.pattern:
                return None
    return ban


def _is_wrapped(ban: Ban, name: str) -> bool:
    inner = after_runner(tuple(name.split()))
    return bool(inner) and fits(ban.pattern, inner)


def _is_other_form(ban: Ban, name: str) -> bool:
    words = tuple(name.split())
    return bool(words) and not fits(ban.pattern, words) and fits(ban.pattern, plain_form(words))


def _instance(ban: Ban, name: str) -> str | None:
    """The name as a pattern, if it is a case of what the ban forbids."""
    if ban.action != "run":
        path = name.removeprefix("./").rstrip("/") + "/**" * name.endswith("/")
        if ban.pattern in (path, f"**/{path}"):
            return ban.pattern
        return path if covers(ban.pattern, path) else None
    for command in commands(re.sub(r"[<>]", "", name.removeprefix("$ "))):
        words = (command.words[0].rpartition("/")[2], *command.words[1:])
        if fits(ban.pattern, command.words) or fits(ban.pattern, words):
            return " ".join(words)
    return None
