"""Build the usual wheel and the one without Qt, and run each outside the checkout.

    .venv/bin/python packaging/check_wheel.py

The new environment takes its dependencies from the running one, so that this takes seconds.
"""

import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

from smoke import check_program

CHECKOUT = Path(__file__).resolve().parent.parent
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
# The app must not need a network, so here it has none.
NO_NETWORK = """\
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise SystemExit(f"the app tried to use the network: {arguments}")

sys.addaudithook(refuse)
"""
NO_QT = 'sys.modules["PySide6"] = None\n'


def missing_files(wheel: Path) -> list[str]:
    """An ignore rule is enough to drop a file from a wheel."""
    wanted = [
        (prefix + path.relative_to(CHECKOUT / folder).as_posix())
        for folder, prefix in (("inspector", "inspector/"), ("resources", "inspector/_resources/"))
        for path in (CHECKOUT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    with zipfile.ZipFile(wheel) as archive:
        return sorted(set(wanted) - set(archive.namelist()))


def install(wheel: Path, folder: Path, window: bool) -> Path:
    """Gives the installed command."""
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    python = scripts / ("python.exe" if sys.platform == "win32" else "python")
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", wheel], check=True)
    # A folder named this way brings its packages, but not its editable install of the checkout.
    (packages / "dependencies.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport offline\n")
    (packages / "offline.py").write_text(NO_NETWORK if window else NO_NETWORK + NO_QT)
    return scripts / "prompt-inspector"


def check(source: Path, window: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="wheel-") as name:
        scratch = Path(name).resolve()
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", scratch, source], check=True)
        (wheel,) = scratch.glob("*.whl")
        if missing := missing_files(wheel):
            sys.exit(f"The wheel lacks {', '.join(missing)}")
        count_method = check_program(install(wheel, scratch / "venv", window), window)
        print(
            f"{wheel.name} works {'with' if window else 'without'} Qt, with {count_method} counts."
        )


if __name__ == "__main__":
    check(CHECKOUT, window=True)
    check(CHECKOUT / "packaging" / "headless", window=False)
