"""Whether the script that a hook's command names can start. Nothing is run to find out."""

import os
import re
import shlex
import stat
from itertools import dropwhile, pairwise

from inspector.clients.claude_code.extensions.setup import Setup
from inspector.model.extensions import Cause
from inspector.model.fixes import ConvertToLf, MakeExecutable
from inspector.util.filesystem import forward_slashes, is_inside, parents
from inspector.util.git_checkout import is_in_absent_submodule
from inspector.util.storage import MIB

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")
_INTERPRETER = re.compile(r"sh|bash|zsh|node|ruby|perl|python[\d.]*")
_EXITS_WITH_2 = re.compile(r"sh|python[\d.]*")
_BEFORE_SCRIPT = rf"\s*(?:(?:{_INTERPRETER.pattern}|uv run)\s+)?"
# Claude Code itself may fill in a variable that is written with braces.
_SINGLE_QUOTED = re.compile(rf"{_BEFORE_SCRIPT}'(\$\w+)")
_QUOTED_TILDE = re.compile(rf"{_BEFORE_SCRIPT}['\"]~/")
_PERCENT_VARIABLE = re.compile(rf'{_BEFORE_SCRIPT}"?%(\w+)%')
_BACKSLASH_PATH = re.compile(rf"{_BEFORE_SCRIPT}[^\s=;|&]+\\[\w-]+\.\w+['\"]?(?!\S)")
# The options that take no value and leave the next word a script, by interpreter.
_PLAIN_OPTIONS = re.compile(
    r"(?:ba|z)?sh -[elux]+|python[\d.]* -[BEIOsu]+|node --no-warnings"
    r"|uv (?:-q|--quiet|--script|--no-project)"
)
# With these, a later command may not run or may run elsewhere, or a | may be mere text.
_NO_PLAIN_PIPELINE = re.compile(r"""\n|['"\\]\|""")
_SEPARATOR = re.compile(r"[;&()]+")
# Near misses of CLAUDE_PROJECT_DIR, and other tools' names for it. The user may export any other.
_MISTAKEN_VARIABLE = re.compile(
    r"\$\{?(?!CLAUDE_PROJECT_DIR\b)(workspace(?:Folder|Root)|(?:CLAUDE|CURSOR|GEMINI)_(?:CODE_)?"
    r"(?:PROJECT|WORKSPACE|WORKING)(?:_(?:DIR|DIRECTORY|FOLDER|PATH|ROOT))?)\}?/"
)
# A shell does not know these words with a carriage return after them.
_BLOCK_END_WITH_CR = re.compile(rb"^[ \t]*(?:fi|done|esac)\r$", re.MULTILINE)
_PROGRAMS_BY_ENDING = {".py": "python3", ".js": "node", ".mjs": "node", ".rb": "ruby"}
_UNRESOLVED = re.compile(r"[$`*?%{=]")
_GENERATED = ("node_modules", ".venv", "venv", "vendor", "dist", "build", "target")
_PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
_ASSIGNMENT = re.compile(r"\w+=")
_BASH_WORDS = ("source", "[[")
_BEFORE_COMMAND = (";", "&&", "if")
_DURATION = re.compile(r"[\d.]+[smh]?")
# Many examples on the web use these. A default, as in ${NAME:-x}, provides for their absence.
_CALL_VARIABLE = re.compile(
    r"\$\{?(CLAUDE_FILE_PATHS?|CLAUDE_TOOL_(?:NAME|INPUT|OUTPUT)\w*|TOOL_INPUT\w*)\b(?!:?-)"
)


def script_fault(command: str, setup: Setup, plugin_folder: str | None) -> Cause | None:
    """The fault of the command's first program, or its pipeline's last, if that is certain."""
    if f"${{{_PLUGIN_ROOT}}}" in command and not plugin_folder:
        return Cause("script-cannot-start", "plugin-root")
    if "||" in command:
        return None  # The author has provided for a failure.
    if quoted := _SINGLE_QUOTED.match(command):
        return Cause("script-cannot-start", "single-quotes", quoted[1])
    is_windows = setup.env.platform == "win32"
    if _QUOTED_TILDE.match(command) and not is_windows:
        return Cause("script-cannot-start", "quoted-tilde")
    if (named := _PERCENT_VARIABLE.match(command)) and not is_windows:
        return Cause("script-cannot-start", "percent-variable", named[1])
    if _BACKSLASH_PATH.match(command) and not is_windows:
        return Cause("script-cannot-start", "backslashes")
    words = _first_words(command, setup, plugin_folder)
    if cause := _program_fault(words, command, setup):
        return cause
    if "|" not in words or _NO_PLAIN_PIPELINE.search(command):
        return None
    if any(map(_SEPARATOR.fullmatch, words)):
        return None
    return _program_fault(words[len(words) - words[::-1].index("|") :], command, setup)


def _program_fault(words: list[str], command: str, setup: Setup) -> Cause | None:
    """The fault of the program that these words of a command start with."""
    is_windows = setup.env.platform == "win32"
    program, script = _program_and_script(words, setup)
    named = _MISTAKEN_VARIABLE.match(script)
    if named and not setup.configuration.variable(named[1])[0]:
        return Cause("script-cannot-start", "unset-variable", named[1])
    is_path = bool(os.path.splitext(script)[1]) if program else "/" in script
    if is_printed := len(words) == 2 and words[0] == "cat":
        script, is_path = words[1], True
    if not is_path or script.startswith("-") or _UNRESOLVED.search(script):
        return None
    path = setup.configuration.absolute(script)
    # Git Bash has paths of its own, and a made-up machine has no system folders.
    is_hidden = setup.env.root is not None and not is_inside(path, setup.env.root)
    if is_hidden or (is_windows and (script.startswith("/") or "\\" in command)):
        return None
    setup.watch(path)
    state = setup.files.state(path)
    if state in ("absent", "broken-link") and not (is_windows and not os.path.splitext(path)[1]):
        variant = "printed" if is_printed else "exit-2" * bool(_EXITS_WITH_2.fullmatch(program))
        return _why_missing(path, setup) or Cause("script-missing", variant, other=path)
    if is_windows or is_printed or state != "file":
        return None
    return _shell_fault(program, path, setup) if program else _start_fault(path, setup)


def unset_variable(command: str, setup: Setup) -> Cause | None:
    """The cause, if a command expects the tool call in a variable that nothing sets."""
    for name in _CALL_VARIABLE.findall(command):
        is_assigned = re.search(rf"(?<![\w${{]){name}\b", command)
        if not (is_assigned or setup.configuration.variable(name)[0]):
            return Cause("variable-unset", detail=name, incidental=True)
    return None


def bash_word(command: str, setup: Setup) -> Cause | None:
    """The cause, if a command needs bash. Only on Linux is /bin/sh commonly another shell."""
    if setup.env.platform != "linux" or "<<" in command or "||" in command:
        return None
    for before, word in pairwise([";", *_first_words(command, setup, None)]):
        if word in _BASH_WORDS and before in _BEFORE_COMMAND:
            return Cause("needs-bash", detail=word, incidental=True)
    return None


def _why_missing(path: str, setup: Setup) -> Cause | None:
    """The cause, if a file is missing for another reason than a wrong path."""
    if " " in setup.cwd and setup.cwd.startswith(f"{path} "):
        return Cause("script-missing", "spaces")
    if folder := _absent_generated_folder(path, setup):
        return Cause("script-missing", "not-built", folder, other=path)
    if is_in_absent_submodule(path, setup.configuration.checkout, setup.files):
        return Cause("script-missing", "submodule", other=path)
    return None


def _absent_generated_folder(path: str, setup: Setup) -> str | None:
    """The name of a folder on the path that a fresh checkout, as in CI, is expected to lack."""
    for folder in parents(path)[:-1]:
        name = os.path.basename(folder)
        if name in _GENERATED and setup.files.state(folder) == "absent":
            return name if is_inside(folder, setup.configuration.key) else None
    return None


def program_and_script(command: str, setup: Setup, plugin_folder: str | None) -> tuple[str, str]:
    """The interpreter that a command starts with, if there is one, and the word that it runs."""
    return _program_and_script(_first_words(command, setup, plugin_folder), setup)


def _program_and_script(words: list[str], setup: Setup) -> tuple[str, str]:
    if words[:3] == ["cd", forward_slashes(setup.cwd), "&&"]:
        words = words[3:]
    words = list(dropwhile(_ASSIGNMENT.match, words))
    if words[:1] == ["timeout"] and _DURATION.fullmatch("".join(words[1:2])):
        del words[:2]
    if words[:2] == ["uv", "run"]:
        del words[1]
    elif len(words) < 2 or not _INTERPRETER.fullmatch(words[0]):
        return "", next(iter(words), "")
    program, *rest = words
    scripts = (word for word in rest if not _PLAIN_OPTIONS.fullmatch(f"{program} {word}"))
    return program, next(scripts, "")


def _first_words(command: str, setup: Setup, plugin_folder: str | None) -> list[str]:
    known = {"CLAUDE_PROJECT_DIR": setup.cwd, "HOME": setup.env.home, _PLUGIN_ROOT: plugin_folder}

    def value(found: re.Match[str]) -> str:
        folder = known.get(found[1] or found[2])
        return forward_slashes(folder) if folder and not re.search("['\"]", folder) else found[0]

    lexer = shlex.shlex(_VARIABLE.sub(value, command[:4000]), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return []


def _shell_fault(program: str, path: str, setup: Setup) -> Cause | None:
    if program in ("sh", "bash") and _BLOCK_END_WITH_CR.search(
        setup.files.content(path, MIB) or b""
    ):
        return Cause("script-cannot-start", "crlf-syntax", other=path, edits=(ConvertToLf(path),))
    return None


def _start_fault(path: str, setup: Setup) -> Cause | None:
    if not setup.files.mode(path) & (stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH):
        return Cause("script-not-executable", other=path, edits=(MakeExecutable(path),))
    first = (setup.files.content(path, MIB) or b"").partition(b"\n")[0].decode(errors="replace")
    if not first.startswith("#!"):
        if first and (program := _PROGRAMS_BY_ENDING.get(os.path.splitext(path)[1])):
            variant = "bom" if first.startswith("\ufeff#!") else "no-interpreter"
            return Cause("script-cannot-start", variant, instead=program, other=path)
        return _shell_fault("sh", path, setup)
    if first.endswith("\r"):
        return Cause("script-cannot-start", "crlf", other=path, edits=(ConvertToLf(path),))
    interpreter = next(iter(first[2:].split()), "")
    has_folder = setup.files.state(os.path.dirname(interpreter)) == "folder"
    if os.path.isabs(interpreter) and has_folder and setup.files.state(interpreter) == "absent":
        return Cause("script-cannot-start", detail=interpreter, other=path)
    return None
