"""The fixes for the problems that `check` finds inside a file."""

import re
from collections.abc import Callable, Iterator

from inspector.clients.claude_code.checks.problems import Mistake
from inspector.clients.reasons import PathFormatter
from inspector.model.fixes import (
    ConvertToUtf8,
    Edit,
    FindingGone,
    Fix,
    RemoveFrontMatterKey,
    ReplaceText,
)
from inspector.util.formatting import one_line
from inspector.util.secrets import mask_secrets

# What to do, the edits that do it, and whether the author's intent is plain.
_Remedy = tuple[str, tuple[Edit, ...], bool]
_Remedies = Callable[[Mistake, str, str], Iterator[_Remedy]]

_BARE_PATTERN = re.compile(r"""[ \t]*(?:- |paths:)[ \t]*([^\s"'\[#][^\r\n]*?)[ \t]*""")
_INLINE_LIST = re.compile(r"""paths:[ \t]*\[([^"'\r\n]*)\][ \t]*""")
# A string, which stays, or else a comment or a comma that no value follows.
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
_JSON_EXTRAS = re.compile(rf'("(?:[^"\\\n]|\\.)*+")|{_COMMENT}|,(?=(?>(?>\s|{_COMMENT})*)[\]}}])')
_BRACKETED_FOLDER = re.compile(r"(?<!\\)\[+\.*\w+\]+(?=/)")


def has_remedy(problem: Mistake) -> bool:
    return (problem.rule, problem.variant) in _REMEDIES


def problem_fixes(problem: Mistake, source: str, paths: PathFormatter) -> tuple[Fix, ...]:
    """The fixes for a problem, given the text of its file."""
    path, remedies = problem.file or "", _REMEDIES[problem.rule, problem.variant]
    fixes = (
        Fix(
            source="check",
            action=f"{problem.rule}-{problem.variant}".rstrip("-"),
            subject=paths.portable(path),
            title=f"{what} in {paths.name(path)}",
            reason=problem.rule,
            edits=edits,
            goal=FindingGone(problem.rule, path),
            safe=safe,
            consequence=_consequence(problem, source),
            stops_sending=(path,) if problem.rule == "front-matter-ignored" else (),
        )
        for what, edits, safe in remedies(problem, path, source)
    )
    return tuple(fixes)


def _consequence(problem: Mistake, source: str) -> str:
    if problem.rule == "front-matter-ignored":
        return "The rule then loads only after a read or write that its paths: match."
    if problem.rule == "settings-ignored":
        settings = one_line(mask_secrets(_JSON_EXTRAS.sub(lambda one: one[1] or "", source)), 1500)
        return f"All of these settings then apply: {settings}"
    return ""


def _front_matter_lines(source: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(re.split(r"\r\n|\n|\r", source)[1:], 2):
        if line.startswith("---"):
            return
        yield number, line


def _encoding(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    is_wide = "\0" in source  # only a file with a BOM is then converted, so it is no guess
    what = "Change the encoding" if is_wide else "Convert Windows-1252"
    yield f"{what} to UTF-8", (ConvertToUtf8(path),), is_wide


def _quotes(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    edits = []
    for number, line in _front_matter_lines(source):
        if found := _INLINE_LIST.fullmatch(line):
            patterns = re.split(r",(?![^{]*\})", found[1])
        elif found := _BARE_PATTERN.fullmatch(line):
            patterns = [found[1]]
        if found and number >= (problem.line or 1):
            quoted = ", ".join(_quoted(one.strip()) for one in patterns)
            edits.append(ReplaceText(path, found[1], quoted, number))
    yield "Put the patterns in quotes", tuple(edits), False


def _quoted(pattern: str) -> str:
    return "'" + pattern.replace("'", "''") + "'"


def _key(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    edit = ReplaceText(path, problem.detail, "paths", problem.line or 1)
    yield f"Rename the key {problem.detail} to paths", (edit,), False


def _leading_space(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    if space := re.match(r"\s+(?=---)", source.removeprefix("\ufeff").replace("\r\n", "\n")):
        yield "Start the front matter on the first line", (ReplaceText(path, space[0], ""),), False


def _first_line(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    if not re.search(r"(?m)^[\w-]+:", "\n".join(line for _, line in _front_matter_lines(source))):
        yield "Delete the first ---", (ReplaceText(path, "---\n", ""),), False


def _relative_patterns(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    lines = _front_matter_lines(source)
    edits = tuple(
        ReplaceText(path, line, new, number)
        for number, line in lines
        if (new := re.sub(r"""(?<=[\s"'\[,])\./""", "", line)) != line
    )
    yield "Remove ./ from the patterns", edits, True


def _brackets(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    def escaped(line: str) -> str:
        backslash = "\\\\" if '"' in line else "\\"  # double quotes have escapes of their own
        return _BRACKETED_FOLDER.sub(
            lambda name: name[0].replace("[", f"{backslash}[").replace("]", f"{backslash}]"), line
        )

    lines = _front_matter_lines(source)
    edits = tuple(ReplaceText(path, line, escaped(line), number) for number, line in lines if line)
    yield "Escape the brackets of the patterns", edits, True


def _unscoped(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    yield "Always load the rule, by removing paths:", (RemoveFrontMatterKey(path, "paths"),), False


def _strict_json(problem: Mistake, path: str, source: str) -> Iterator[_Remedy]:
    text = source.removeprefix("\ufeff").replace("\r\n", "\n")
    edits = []
    # From the end, and each with the start of its line, so that no edit moves another's text.
    for extra in reversed([one for one in _JSON_EXTRAS.finditer(text) if not one[1]]):
        lead = text[text.rfind("\n", 0, extra.start()) + 1 : extra.start()]
        line = text.count("\n", 0, extra.start()) + 1
        edits.append(ReplaceText(path, lead + extra[0], lead, line))
    yield "Remove the comments and trailing commas", tuple(edits), False


_REMEDIES: dict[tuple[str, str], _Remedies] = {
    ("garbled", ""): _encoding,
    ("settings-ignored", ""): _strict_json,
    ("paths-match-nothing", "all"): _unscoped,
    ("front-matter-ignored", "yaml"): _quotes,
    ("front-matter-ignored", "key"): _key,
    ("front-matter-ignored", "place"): _leading_space,
    ("front-matter-eats-text", "text"): _first_line,
    ("paths-match-nothing", "never"): _relative_patterns,
    ("paths-match-nothing", "brackets"): _brackets,
}
