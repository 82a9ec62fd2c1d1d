"""What to say of a file that is no instruction file and that nothing imports."""

import re

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.reasons.common import import_it
from inspector.clients.reasons import NO_CHANGE, Advice, PathFormatter
from inspector.model.load_result import SkippedFile

_ON_READ = "Claude sees it only if it reads the file."
# The first pattern that is found in the path, in lower case and with forward slashes, applies.
_KINDS = {
    r"/(?:\.claude/settings(?:\.local)?|managed-settings|remote-settings)\.json\Z": Advice(
        "It is a settings file. Claude Code obeys it, but does not send its text to the model.",
        NO_CHANGE,
    ),
    r"/(?:\.|managed-)mcp\.json\Z": Advice(
        "It configures MCP servers. Their tools can reach the model, but this file does not.",
        NO_CHANGE,
    ),
    r"/\.claude/hooks/|/hooks/hooks\.json\Z": Advice(
        "It is in a hooks folder. A hook's output can reach the model, but its source does not.",
        "A script runs if a hook's command, or another script, calls it. prompt-inspector "
        "extensions lists the hooks, and says which of them fire.",
    ),
    r"/\.claude(?:-plugin)?/(?:.*/)?(?:skills|commands|agents|output-styles|plugins)/": Advice(
        "It is among Claude Code's skills, commands, agents, styles or plugins, which are not "
        "loaded as instruction files.",
        NO_CHANGE,
    ),
    r"/\.claudeignore\Z": Advice(
        "Claude Code does not read .claudeignore, so it hides nothing.",
        "To keep Claude from reading a file, add a Read(...) rule under permissions.deny in "
        ".claude/settings.json.",
    ),
    r"/(?:\.git|node_modules|\.?venv|site-packages)/": Advice(
        f"It belongs to git or to an installed package, and nothing imports it. {_ON_READ}",
        NO_CHANGE,
    ),
}
_DOCUMENT = re.compile(r"(?:\.(?:md[xc]?|markdown|txt|text|rst|adoc|asciidoc|org)|/readme)\Z")
_BINARY = re.compile(r"\.(?:png|jpe?g|gif|webp|ico|pdf|docx?|xlsx?|pptx?|zip|gz|db|sqlite3?|exe)\Z")
_NOT_A_DOCUMENT = re.compile(r"/(?:requirements[^/]*|constraints|cmakelists|robots)\.txt\Z")


def is_document(path: str) -> bool:
    path = path.replace("\\", "/").lower()
    return bool(_DOCUMENT.search(path)) and not _NOT_A_DOCUMENT.search(path)


def is_binary(path: str) -> bool:
    return bool(_BINARY.search(path.lower()))


def not_imported(file: SkippedFile, paths: PathFormatter) -> Advice:
    """Only a document is worth importing. Of any other file, this says what it is."""
    if file.missing:
        return Advice("There is no file at this path.", "Check its spelling, or create it.")
    if file.detail == "folder":
        return Advice("It is a folder, and only files are sent.", "Ask about a file in it.")
    path = file.path.replace("\\", "/").lower()
    for pattern, advice in _KINDS.items():
        if re.search(pattern, path):
            return advice
    cause = "It is not an instruction file, and no loaded file imports it."
    if file.detail == names.HOLDS_SECRET:
        return Advice(
            f"{cause} It contains what looks like a key or a token.",
            "Do not import it while it does, since that would send the key with every request.",
        )
    if is_document(path):
        return import_it(file, paths, cause, "If Claude needs it in every session, import")
    return Advice(f"{cause} {_ON_READ}", NO_CHANGE)
