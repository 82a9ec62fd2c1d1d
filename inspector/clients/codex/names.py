"""The names, limits and words of Codex, as measured."""

import os

from inspector.clients.base import Terms
from inspector.model.environment import Environment
from inspector.model.load_result import SentFile

MAIN_NAME = "AGENTS.md"
OVERRIDE_NAME = "AGENTS.override.md"
OWN_NAMES = (OVERRIDE_NAME, MAIN_NAME)  # in order of precedence
CONFIG_NAME = "config.toml"
HOME_VARIABLE = "CODEX_HOME"
BASE_TEXT = "<base-instructions>"
DEVELOPER_TEXT = "<developer-instructions>"
DEFAULT_MODEL = "gpt-6.3-astra"
DEFAULT_BUDGET = 32_768  # bytes
# What Rust trims. Python's own list has four control characters more.
SPACES = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)

TERMS = Terms(
    name="Codex",
    agent="Codex",
    main_file=MAIN_NAME,
    reload="Start a new session, or quit Codex and resume this one",
    measured_on="0.177.3 for Linux",
    unrecorded_start=(
        "Codex records the text of its instruction files without their paths, and some of that "
        "text matches no file on this machine."
    ),
    program="codex",
    unrecorded_cost="Codex does not record failed attempts, or requests for titles and memories.",
    reconstruction="Codex records no checksum, so this cannot be verified.",
)


def default_home(env: Environment) -> str:
    return os.path.join(env.home, ".codex")


def system_folder(env: Environment) -> str:
    """The folder for Windows is from Codex's source, and was not measured."""
    if env.platform == "win32" and not env.root:
        return os.path.join(env.variables.get("PROGRAMDATA", r"C:\ProgramData"), "OpenAI", "Codex")
    return os.path.join(env.root or os.sep, "etc", "codex")


def codex_home(env: Environment) -> str:
    moved = env.variables.get(HOME_VARIABLE)
    return os.path.abspath(moved) if moved else default_home(env)


def is_base_prompt(file: SentFile) -> bool:
    """Whether a file or setting takes the place of Codex's built-in prompt."""
    return file.scope == "user" and not file.path.endswith((*OWN_NAMES, DEVELOPER_TEXT))
