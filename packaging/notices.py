"""Third-party notices for whatever the standalone app really contains."""

import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENSES = Path(__file__).with_name("licenses")
_NOTICE_NAMES = ("LICEN", "COPYING", "NOTICE")
_INTRODUCTION = "Prompt Inspector is under the MIT licence. This app also contains the following."
_QT = """\
Qt and Qt for Python are used unchanged, under version 3 of the GNU Lesser General Public License,
which follows with the licence that it builds on. They are shared libraries in this app's folder,
and you may replace them. Their source is at https://download.qt.io/official_releases/, and the
notices for the code of others within Qt are at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""


def write_notices(target: Path, contents: Iterable[tuple[str, str | None, str]]) -> None:
    """`contents` are PyInstaller's (name, source, kind)."""
    files = (source for _, source, kind in contents if kind != "SYMLINK")
    sources = {Path(source).resolve() for source in files if source}
    packages = sorted(_packages(sources), key=lambda package: package.name.lower())
    sections = [
        _python(),
        ("Qt", "\n\n".join([_QT, *map(_text, sorted(_LICENSES.iterdir(), reverse=True))])),
        *((f"{package.name} {package.version}", _terms(package)) for package in packages),
        *_system_libraries(sources),
    ]
    rule = "=" * 79
    parts = (f"{rule}\n{title}\n{rule}\n\n{text.strip()}" for title, text in sections)
    target.write_text("\n\n".join([_INTRODUCTION, *parts]) + "\n", encoding="utf-8")


def _packages(sources: set[Path]) -> Iterator[Distribution]:
    for package in distributions():
        files = (Path(file.locate()).resolve() for file in package.files or ())
        if package.name != "prompt-inspector" and not sources.isdisjoint(files):
            yield package


def _terms(package: Distribution) -> str:
    stated = package.metadata.get("License-Expression") or package.metadata.get("License")
    texts = [
        _text(Path(file.locate()))
        for file in package.files or ()
        if file.name.upper().startswith(_NOTICE_NAMES) and file.parts[0].endswith(".dist-info")
    ]
    if not texts and not stated:
        sys.exit(f"{package.name} states no licence, so the app cannot include it")
    return "\n\n".join(texts) or f"Licence: {stated}"


def _python() -> tuple[str, str]:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return f"Python {platform.python_version()}", _text(Path(folder, "LICENSE.txt"))


def _system_libraries(sources: set[Path]) -> Iterator[tuple[str, str]]:
    """On Linux some are copied from the machine that builds, whose packages hold their notices."""
    own = (Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve())
    names = sorted(
        f"*/{path.name}"
        for path in sources
        if ".so" in path.suffixes and not any(map(path.is_relative_to, own))
    )
    if not names:
        return
    if not shutil.which("dpkg-query"):
        sys.exit("Build on Debian or Ubuntu: the notices of system libraries come from dpkg.")
    found = subprocess.check_output(["dpkg-query", "--search", *names], text=True)
    for package in sorted({line.partition(":")[0] for line in found.splitlines()}):
        yield package, _text(Path("/usr/share/doc", package, "copyright"))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
