"""Build the standalone app for this system, check that it works, and pack it.

python -m pip install . -r packaging/requirements.txt
python packaging/build_app.py [OUTPUT_FOLDER]        default: dist/ in the checkout
"""

import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from smoke import check_program

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent
NAME = "prompt-inspector"


def freeze(output: Path) -> tuple[Path, Path]:
    """Gives the folder to hand out, and the program in it."""
    with tempfile.TemporaryDirectory(prefix="app-") as work:
        places = ("--distpath", output, "--workpath", work)
        command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
        subprocess.run([*command, *places, HERE / "app.spec"], check=True)
    if sys.platform == "darwin":
        bundle = output / "Prompt Inspector.app"
        return bundle, bundle / "Contents" / "MacOS" / NAME
    folder = output / NAME
    shutil.move(folder / "_internal" / "THIRD-PARTY-NOTICES.txt", folder)
    shutil.copy(CHECKOUT / "LICENSE", folder)
    if sys.platform == "linux":
        shutil.copy(HERE / f"{NAME}.desktop", folder)
        shutil.copy(HERE / "add-to-menu.sh", folder)
        shutil.copy(CHECKOUT / "resources" / "icons" / "app.svg", folder / f"{NAME}.svg")
    return folder, folder / NAME


def main() -> None:
    if find_spec("ctok") is None:
        sys.exit("The app is to have precise counts: build it with Python 3.12 or later.")
    output = Path(sys.argv[1] if sys.argv[1:] else CHECKOUT / "dist").resolve()
    folder, program = freeze(output)
    if check_program(program) != "precise":
        sys.exit("The app works, but has no precise counts.")
    name = f"{NAME}-{version(NAME)}-{platform.system()}-{platform.machine()}".lower()
    # A tar keeps the links and modes that Linux and macOS need.
    kind = "zip" if sys.platform == "win32" else "gztar"
    print(shutil.make_archive(str(output / name), kind, output, folder.name))


if __name__ == "__main__":
    main()
