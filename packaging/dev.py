"""Set up a virtual environment in the checkout, then run the app or its tests.

    python3 packaging/dev.py run [ARGUMENTS]     the app; from any folder
    python3 packaging/dev.py test [ARGUMENTS]    pytest

It uses only the standard library, and syntax that an old Python can read far enough to say so.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)
CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "pyproject.sha256"
TOO_OLD = """\
Prompt Inspector needs Python 3.11 or later, and this is {}.{}.
Install one from python.org, or with `brew install python` (macOS), `winget install
Python.Python.3.13` (Windows) or your system's package manager, and run this command with it."""
NO_VENV = "Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv."


def succeeds(*command):
    # The app's answer may be piped, so the set-up keeps off standard output.
    return subprocess.call([str(word) for word in command], stdout=sys.stderr) == 0


def set_up():
    # An editable install names the checkout, so a moved one needs a new set-up too.
    wanted = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes() + bytes(CHECKOUT))
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == wanted.hexdigest():
        return
    print("Installing into .venv, which takes about a minute the first time.", file=sys.stderr)
    if not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit(NO_VENV)
    install = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if not succeeds(*install, "--editable", f"{CHECKOUT}[dev]"):
        sys.exit("The installation failed; pip's message is above.")
    # ctok declares Python 3.12, yet gives the same counts on 3.11, as the tests check.
    ctok = ("--no-deps", "--ignore-requires-python", "ctok==1.3.0")
    if sys.version_info < (3, 12) and not succeeds(*install, *ctok):
        print("ctok could not be installed, so counts will be quick ones.", file=sys.stderr)
    STAMP.write_text(wanted.hexdigest())


def main(action=None, *arguments):
    if sys.version_info < OLDEST:
        sys.exit(TOO_OLD.format(*sys.version_info))
    if action not in ("run", "test"):
        sys.exit(__doc__.rpartition("\n\n")[0])
    set_up()
    if action == "test":
        os.chdir(CHECKOUT)
    # -P keeps the current folder, which may be the inspected project, off the import path.
    module = ("-m", "pytest", "-n", "auto") if action == "test" else ("-P", "-m", "inspector")
    command = [str(PYTHON), *module, *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
