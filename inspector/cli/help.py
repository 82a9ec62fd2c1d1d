"""What each command's --help shows: its examples, and only the options that apply to it."""

import textwrap
from argparse import SUPPRESS, Action, ArgumentParser, HelpFormatter
from typing import Any, NoReturn

from inspector.model.errors import InputError

PROGRAM = "prompt-inspector"
EXAMPLES = {
    "": ("--demo", "latest", "~/work/shop --view instructions"),
    "layers": ("layers", "layers latest --by size", "layers latest --turn 12 --all"),
    "files": ("files", "files --read src/app.py"),
    "why": ("why --file AGENTS.md", 'why --text "Use pnpm" --session latest'),
    "extensions": ("extensions", "extensions --call 'Bash(git push)'"),
    "check": ("check", "check --strict --sarif"),
    "fix": ("fix", "fix --file AGENTS.md --apply", "fix --undo"),
    "audit": ("audit", "audit --session latest"),
    "sessions": ("sessions", "sessions ~/work/shop --json"),
    "usage": ("usage", "usage --all-projects --by project", "usage --session latest --causes"),
    "savings": ("savings --since 30d",),
    "turns": ("turns latest", "turns latest --turn 14"),
    "diff": ("diff latest --to 14", "diff . --rev HEAD"),
    "cost": ("cost latest", "cost --tokens 80000 --turns 20"),
    "export": ("export latest --all --redact -o session.json", "export latest --as request"),
    "probe": ("probe", "probe --allow-mcp"),
    "init": ("init", "init six-layer"),
}
_AGENT_FLAGS = "--"
# Options that a command accepts, so that scripts keep working, though they do nothing for it.
_UNUSED = {
    "files": ("--turn",),
    "extensions": ("--turn",),
    "fix": ("--turn",),
    "audit": ("--turn", "--model", "--count", "--read"),
    "sessions": ("--turn", "--count", "--read", _AGENT_FLAGS),
    "usage": (_AGENT_FLAGS,),
    "savings": (_AGENT_FLAGS,),
    "export": ("--json",),
    "probe": ("--turn", "--read", "--demo"),
    "init": (_AGENT_FLAGS,),
}
_AFTER_DASHES = (
    "For a project, flags after -- are the agent's own, such as --add-dir: the answer is as if "
    "it were started with them."
)


class _Formatter(HelpFormatter):
    """Wraps a description as usual, but leaves its indented lines as they are."""

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        lines = text.splitlines()
        return "\n".join(one if one[:1] == " " else textwrap.fill(one, width) for one in lines)


class CommandParser(ArgumentParser):
    """Parses one command's arguments, or those of the window if the command is empty."""

    def __init__(self, command: str, description: str, usage: str | None = None) -> None:
        self._unused = _UNUSED.get(command, ())
        examples = "".join(f"\n  {PROGRAM} {one}" for one in EXAMPLES[command])
        note = "" if _AGENT_FLAGS in self._unused else f"{_AFTER_DASHES}\n\n"
        super().__init__(
            f"{PROGRAM} {command}".rstrip(),
            usage,
            description,
            f"{note}examples:{examples}",
            formatter_class=_Formatter,
            allow_abbrev=False,
        )

    def add_argument(self, *names: str, **settings: Any) -> Action:
        if names[0] in self._unused:
            settings["help"] = SUPPRESS
        return super().add_argument(*names, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")
