"""Why a file that the client never comes to is not sent, judged by its name and place."""

import os
import re
from collections.abc import Iterator

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.common.tool_files import tool_of, unchecked_tool_of
from inspector.model.load_result import SkippedFile
from inspector.util.filesystem import FileSystem, forward_slashes, is_inside

# Every name that `right_name` or `other_tool` knows holds one of these, or lies in such a folder.
NAME_PARTS = ("cl", "agent", "rules", "gemini", "copilot", "conventions")
FOLDER_PARTS = ("/.c", "/.windsurf/", "/.github/instructions/")

_NEAR_NAME = re.compile(
    r"[. _]?(?P<before>local[._-])?(?P<stem>claude|claud|cluade|calude|cladue|agents?)"
    r"(?P<after>(?:\.md)?[ ._-](?:local|override))?(?P<ending>(?:\.(?:md[xc]?|markdown|txt))*) *",
    re.IGNORECASE,
)
_PAGES_FOLDER = re.compile(
    r"/(?:docs?|documentation|content|pages|_?posts|blog|wiki|prompts)(?:/|\Z)"
)


def right_name(name: str) -> str | None:
    """The name that a near miss stands for."""
    near = _NEAR_NAME.fullmatch(name)
    if not near or name in names.RIGHT_NAMES:
        return None
    if not (near["ending"] or near["after"] or near["stem"].isupper()):
        return None  # a program called `claude`, or a link called `.claude`
    if near["before"] or near["after"]:
        return names.LOCAL_NAME
    return "AGENTS.md" if near["stem"].lower().startswith("agent") else "CLAUDE.md"


def other_tool(path: str) -> str | None:
    """Claude Code can read AGENTS.md too, so that is no other tool's file."""
    name = os.path.basename(path)
    is_own = name in names.RIGHT_NAMES or right_name(name) or owner(path)
    return unchecked_tool_of(path) or (None if is_own else tool_of(path))


def as_markdown(path: str) -> str:
    return re.sub(r"(?i)(?:\.(?:md[xc]?|markdown|txt))*\Z", ".md", path, count=1)


def is_prose(name: str) -> bool:
    return name.lower().endswith((".md", ".mdc", ".mdx", ".markdown", ".txt"))


def is_clutter(path: str) -> bool:
    """Whether this is a .gitkeep, .DS_Store or editor's swap file in a rules folder."""
    name = os.path.basename(path)
    return name.startswith(".") and f"{os.sep}rules{os.sep}" in path and not is_prose(name)


def could_be_one(path: str) -> bool:
    """Whether its name or place suggests that it is meant as instructions."""
    name = os.path.basename(path)
    if is_clutter(path):
        return False
    return bool(
        name in (*names.RIGHT_NAMES, names.MEMORY_NAME)
        or right_name(name)
        or other_tool(path)
        or owner(path)
        or os.path.join(".claude", "rule", "") in path
    )


def owner(path: str) -> str | None:
    """The folder for which the client would read this path, if it is at a right place in one."""
    head, rules, _ = path.rpartition(os.sep + names.RULES_FOLDER + os.sep)
    if rules:
        return head or os.sep
    folder, name = os.path.split(path)
    if name not in names.RIGHT_NAMES:
        return None
    if os.path.basename(folder) == ".claude":
        return None if name == names.LOCAL_NAME else os.path.dirname(folder)
    return None if os.path.basename(folder) == ".agents" else folder


class NearMisses:
    """Explains files that have the wrong name or lie in the wrong folder."""

    def __init__(self, configuration: Configuration, files: FileSystem) -> None:
        self._configuration = configuration
        self._files = files
        self._default_folder = os.path.join(configuration.env.home, ".claude")

    def judge(self, path: str) -> SkippedFile:
        reason, detail, other = self._cause(path)
        is_rule = reason == "rule-not-markdown" or f"{os.sep}rules{os.sep}" in path
        return SkippedFile(
            path=path,
            kind="memory" if reason.startswith("memory") else "rule" if is_rule else "project",
            reason=reason,
            detail=detail,
            other=other,
            taken=bool(other) and self._files.state(other or path) != "absent",
            missing=self._files.state(path) == "absent",
        )

    def usual_places(self, walk: list[str]) -> Iterator[str]:
        """Outside the working directory, where people put a file by mistake."""
        configuration = self._configuration
        home, checkout = configuration.env.home, configuration.checkout
        above = [at for at in walk[:-1] if checkout and is_inside(at, checkout.root)]
        for folder in (configuration.user_folder, *above):
            yield from (os.path.join(folder, name) for name in sorted(self._files.names(folder)))
        yield from self.in_subfolders(above)
        added = (*configuration.added_folders, *configuration.permitted_folders)
        personal = (home, os.path.join(home, ".config", "claude"))
        for folder in (*personal, configuration.managed_folder, *added):
            for name in (*names.PROJECT_NAMES, names.LOCAL_NAME):
                yield os.path.join(folder, name)
        if configuration.key not in walk:
            yield os.path.join(configuration.key, names.LOCAL_NAME)

    def in_subfolders(self, folders: list[str]) -> Iterator[str]:
        """The CLAUDE.md of each folder directly in these."""
        for folder in folders:
            for name, is_folder in sorted(self._files.names(folder).items()):
                if is_folder:
                    yield os.path.join(folder, name, "CLAUDE.md")

    def _cause(self, path: str) -> tuple[str, str | None, str | None]:
        """The reason, `detail` and `other`."""
        configuration, default = self._configuration, self._default_folder
        folder, name = os.path.split(path)
        user_folder = configuration.user_folder
        if is_inside(path, default) and not is_inside(path, user_folder):
            return "config-dir-moved", user_folder, user_folder + path[len(default) :]
        if folder == os.path.dirname(configuration.memory_file):
            return "memory-topic-file", None, configuration.memory_file
        if name == names.MEMORY_NAME:
            return "memory-other-project", None, configuration.memory_file
        home = owner(path)
        if home and (lacking := self._lacking(home)):
            return "add-dir-not-enabled", lacking, home
        if self._in_rules_folder(path) and not name.endswith(".md"):
            return "rule-not-markdown", None, as_markdown(path)
        if (tool := other_tool(path)) and (tool != "Aider" or self._uses_aider(folder)):
            rule = os.path.join(configuration.cwd, names.RULES_FOLDER, as_markdown(name))
            return "other-tool", tool, None if names.has_text_ending(name) else rule
        if skill := self._as_skill(path):
            return (
                "wrong-name" if os.path.dirname(skill) == folder else "wrong-location",
                None,
                skill,
            )
        if (right := right_name(name)) and not (self._loads_on_use(path) or self._is_page(path)):
            renamed = os.path.join(folder, right)
            return "wrong-name", None, self._right_place(renamed) or renamed
        if place := self._right_place(path):
            return "wrong-location", None, place
        if home and not is_inside(home, configuration.cwd):
            added = any(is_inside(home, folder) for folder in configuration.added_folders)
            return "outside-project", "--add-dir" if added else None, home
        return "not-imported", None, None

    def _uses_aider(self, folder: str) -> bool:
        """CONVENTIONS.md is a common name, and is Aider's only beside Aider's settings."""
        return any(name.startswith(".aider") for name in self._files.names(folder))

    def _is_page(self, path: str) -> bool:
        """`docs/agent.mdx` and `prompts/claude.md` are about their subject, and are no slips."""
        folder, name = os.path.split(path)
        configuration = self._configuration
        is_below = is_inside(folder, configuration.cwd) and folder != configuration.cwd
        stem = name.lstrip(". _").partition(".")[0]
        if not is_below or stem[:5].isupper() or os.path.basename(folder) == ".claude":
            return False
        below = forward_slashes(folder[len(configuration.cwd) :]).lower()
        others = [other for other in self._files.names(folder) if other != name]
        pages = [other for other in others if is_prose(other) and other[:2] != other[:2].upper()]
        among_pages = len(pages) * 2 > len(others)
        return among_pages or name.endswith(".mdx") or bool(_PAGES_FOLDER.search(below))

    def _lacking(self, folder: str) -> str | None:
        """What a folder that was added in some way still needs."""
        configuration = self._configuration
        if folder in configuration.added_folders:
            return None if configuration.loads_added_folders else names.ADDED_FOLDERS_SWITCH
        return "--add-dir" if folder in configuration.permitted_folders else None

    def _as_skill(self, path: str) -> str | None:
        """Where a would-be skill belongs: only `skills/NAME/SKILL.md` is read."""
        for base in (f"{os.sep}.claude", self._configuration.user_folder):
            head, skills, below = path.rpartition(os.path.join(base, "skills", ""))
            *folders, name = below.split(os.sep)
            if not skills or not name.endswith(".md") or name == "README.md":
                continue
            if not folders:
                return os.path.join(head + skills, name.removesuffix(".md"), names.SKILL_NAME)
            loaded = os.path.join(head + skills, folders[0], names.SKILL_NAME)
            if name.lower() == names.SKILL_NAME.lower() and self._files.state(loaded) == "absent":
                return os.path.join(head + skills, folders[-1], names.SKILL_NAME)
        return None

    def _loads_on_use(self, path: str) -> bool:
        """`.claude/commands/agents.md` is a command, whatever its name is like."""
        return any(
            f"{base}{os.sep}{folder}{os.sep}" in path
            for base in (f"{os.sep}.claude", self._configuration.user_folder)
            for folder in names.ON_USE_FOLDERS
        )

    def _in_rules_folder(self, path: str) -> bool:
        user_rules = os.path.join(self._configuration.user_folder, "rules")
        return is_inside(path, user_rules) or os.sep + names.RULES_FOLDER + os.sep in path

    def _right_place(self, path: str) -> str | None:
        """Where a file belongs that is in one of the places which people take for right."""
        configuration = self._configuration
        home, managed = configuration.env.home, configuration.managed_folder
        folder, name = os.path.split(path)
        if name in names.RIGHT_NAMES:
            personal = (home, configuration.user_folder, os.path.join(home, ".config", "claude"))
            if folder in personal and folder != configuration.cwd:
                return _unless(path, os.path.join(configuration.user_folder, "CLAUDE.md"))
            if folder in (managed, os.path.join(managed, ".claude")):
                return _unless(path, os.path.join(managed, "CLAUDE.md"))
            if owner(path) is None:
                return os.path.join(os.path.dirname(folder), name)
        if not name.endswith(".md"):
            return None
        head, singular, tail = path.rpartition(os.sep + os.path.join(".claude", "rule", ""))
        if singular:
            return os.path.join(head, names.RULES_FOLDER, tail)
        for base in (configuration.cwd, managed):
            if is_inside(path, rules := os.path.join(base, "rules")):
                return os.path.join(base, names.RULES_FOLDER) + path[len(rules) :]
        return None


def _unless(path: str, place: str) -> str | None:
    return None if place == path else place
