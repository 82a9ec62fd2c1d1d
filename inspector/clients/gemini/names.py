"""The names, limits and words of Gemini CLI, as measured."""

import os

from inspector.clients.base import Terms
from inspector.model.environment import Environment
from inspector.model.load_result import Scope

MAIN_NAME = "GEMINI.md"
MEMORY_NAME = "MEMORY.md"
FOLDER_NAME = ".gemini"
HOME_VARIABLE = "GEMINI_CLI_HOME"
TRUST_VARIABLE = "GEMINI_CLI_TRUST_WORKSPACE"
DEFAULT_MODEL = "gemini-3.8-flash"
SYSTEM_SCOPES: tuple[Scope, ...] = ("user", "memory")  # sent in the system instruction
MOST_HOPS = 5
# What JavaScript trims.
SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
# From Gemini CLI's source; only the folder for Linux was measured.
_SYSTEM_FOLDERS = {
    "darwin": "/Library/Application Support/GeminiCli",
    "win32": r"C:\ProgramData\gemini-cli",
}

TERMS = Terms(
    name="Gemini CLI",
    agent="Gemini",
    main_file=MAIN_NAME,
    reload="Start a new session, or quit Gemini CLI and resume this one",
    measured_on="0.72.0 for Linux",
    unrecorded_start="This session's file does not include the first message that Gemini CLI sent.",
    program="gemini",
    unrecorded_cost=(
        "Gemini CLI does not record the requests that choose a model or compress the "
        "conversation. With a Google login, dollars are API equivalents, not a bill."
    ),
    reconstruction="Gemini CLI records no checksum, so this cannot be verified.",
)


def default_folder(env: Environment) -> str:
    return os.path.join(env.home, FOLDER_NAME)


def system_folder(env: Environment) -> str:
    if env.root or env.platform not in _SYSTEM_FOLDERS:
        return os.path.join(env.root or os.sep, "etc", "gemini-cli")
    return _SYSTEM_FOLDERS[env.platform]


def config_folder(env: Environment) -> str:
    return os.path.join(os.path.abspath(env.variables.get(HOME_VARIABLE) or env.home), FOLDER_NAME)
