"""The sentences of each problem that the checks on instruction files find."""

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.reasons.loading import NO_FILE_MATCHES
from inspector.clients.claude_code.reasons.table import REASONS, advise
from inspector.clients.reasons import Advice, PathFormatter, line_range
from inspector.model.findings import Finding, Severity
from inspector.model.fixes import Fix
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.util.formatting import one_line

_LONGEST_DETAIL = 200
_ALWAYS_ON = "so the rule is always on"
_GOOD_FORM = 'paths: ["src/**/*.ts", "lib/**"]'
_SENTENCES = {
    ("settings-ignored", ""): Advice(
        "Claude Code ignores all of these settings, as {detail}.",
        "Fix that. Until then none of them applies, not even deny rules and excludes.",
    ),
    ("exclude-matches-nothing", ""): Advice(
        '"{detail}" in claudeMdExcludes matches nothing, because it must match a whole '
        "absolute path.",
        "Begin it with **/ or /, and end it with a file's name or /**.",
    ),
    ("exclude-too-slow", ""): Advice(
        '"{detail}" in claudeMdExcludes takes too long to match, so it is treated as matching '
        "nothing. Claude Code may stall on it too.",
        "Simplify the pattern.",
    ),
    ("paths-match-nothing", "all"): Advice(
        NO_FILE_MATCHES,
        "Correct the patterns, which are relative to the folder that contains .claude, or remove "
        "paths:.",
    ),
    ("paths-match-nothing", "brackets"): Advice(
        "No file matches this rule's paths: ({detail}), because [ ] matches a single one of the "
        "characters inside it.",
        "For a folder with brackets in its name, put a backslash before each, in single quotes.",
        r"paths: 'app/\[id\]/**'",
    ),
    ("paths-match-nothing", "one"): Advice(
        "No file matches {detail} in this rule's paths:, though others of its patterns match.",
        "Correct or remove that pattern.",
    ),
    ("paths-match-nothing", "never"): Advice(
        "{detail} in this rule's paths: can never match a file.",
        "Write it as a .gitignore line, relative to the folder that contains .claude, with no ./",
    ),
    ("front-matter-ignored", "yaml"): Advice(
        f"Its front matter is not valid YAML, {_ALWAYS_ON}.",
        "Put each pattern in quotes, in this form.",
        _GOOD_FORM,
    ),
    ("front-matter-ignored", "key"): Advice(
        f"Claude Code ignores the key {{detail}}, {_ALWAYS_ON}.", "Rename the key to paths."
    ),
    ("front-matter-ignored", "value"): Advice(
        f"Its paths: key has no pattern, {_ALWAYS_ON}.",
        "Remove the key, or give it patterns in this form.",
        _GOOD_FORM,
    ),
    ("front-matter-ignored", "place"): Advice(
        f"Its front matter is unclosed or does not start on the first line, {_ALWAYS_ON}.",
        "Make --- the very first line, and close the block with another.",
    ),
    ("front-matter-ignored", "breaks"): Advice(
        f"Its lines end in CR alone, which hides its front matter, {_ALWAYS_ON}.",
        "Save it with LF or CRLF line ends.",
    ),
    ("front-matter-ignored", "no-rule"): Advice(
        "paths: scopes only the files in a rules folder, so this file loads regardless of it.",
        "Move the scoped text to a file in .claude/rules.",
    ),
    ("front-matter-ignored", "imported"): Advice(
        "This import sends {path} in every session, regardless of its paths:.",
        "Remove the import, and keep that file in .claude/rules.",
    ),
    ("front-matter-eats-text", "text"): Advice(
        "The --- on its first line opens front matter, so Claude Code removes {lines}.",
        "Delete that first line.",
    ),
    ("front-matter-eats-text", "early"): Advice(
        "A --- inside a line ends its front matter there, so Claude Code removes {lines} and "
        "sends the rest as text.",
        "Take the three hyphens out of that line, or close the front matter above it.",
    ),
    ("letter-case", ""): Advice(
        "{path} is stored in another letter case, so it loads here but will not load on Linux.",
        "Use the same letter case on disk, in git and in any import.",
    ),
    ("import-not-scoped", ""): Advice(
        "This rule is scoped, but {path}, which it imports, is sent in every session.",
        "Give that file the same paths:, or move its text into the rule.",
    ),
}


class Mistake(Struct, frozen=True):
    """A mistake in a project's files, before it is put into words."""

    rule: str
    severity: Severity
    file: str | None
    line: int | None = None
    last_line: int | None = None
    variant: str = ""  # which of a rule's faults it is
    detail: str = ""  # the pattern, key or characters at fault
    subject: SentFile | SkippedFile | None = None  # its cause and fix are the problem's


def finding(problem: Mistake, load_result: LoadResult, own_fixes: tuple[Fix, ...] = ()) -> Finding:
    advice = _advice(problem, load_result)
    fixes = (*own_fixes, *advice.fixes)
    return Finding(
        rule=problem.rule,
        severity=problem.severity,
        file=problem.file,
        line=problem.line,
        message=advice.explanation,
        fix=advice.fix,
        remedy=advice.remedy,
        always_sent=_always_sent(problem),
        # A note may be what its author meant, so its fix is never applied unasked.
        fixes=tuple(replace(fix, safe=fix.safe and problem.severity != "note") for fix in fixes),
    )


def _always_sent(problem: Mistake) -> str | None:
    if problem.rule == "import-not-scoped" or problem.variant == "imported":
        return problem.detail
    # A whole CLAUDE.md, or a rule whose paths: is empty, may well be needed in every session.
    is_meant = problem.rule == "front-matter-ignored" and problem.variant not in (
        "no-rule",
        "value",
    )
    return problem.file if is_meant else None


def _advice(problem: Mistake, load_result: LoadResult) -> Advice:
    if subject := problem.subject:
        advice = advise(subject, load_result)
        explanation = advice.explanation
        # The finding stands at the import, so "it" would be read as the importer.
        if subject.importer and not (isinstance(subject, SkippedFile) and "@" in explanation):
            explanation = f"{PathFormatter.of(load_result).name(subject.path)}: {explanation}"
        return replace(advice, explanation=explanation)
    lines = (problem.line or 1, problem.last_line or 1)
    if not (template := _SENTENCES.get((problem.rule, problem.variant))):
        return REASONS[problem.rule].for_lines(
            problem.file or "", PathFormatter.of(load_result), lines
        )
    explanation = template.explanation.format(
        detail=one_line(problem.detail, _LONGEST_DETAIL),
        path=PathFormatter.of(load_result).name(problem.detail),
        lines=line_range(*lines),
    )
    return replace(template, explanation=explanation)
