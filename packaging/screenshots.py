"""Retake the pictures in docs/images from the demo, in a made-up home.

.venv/bin/python packaging/screenshots.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from smoke import environment

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
PICTURES = {
    "layers": ("--demo", "--view", "layers"),
    "instructions": ("--demo", "--view", "instructions"),
    "turns": ("--demo", "--view", "turns", "--turn", "14"),
    "overview": ("--demo", "--view", "overview"),
    "registry": ("prompt-sections.toml",),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        home = Path(name).resolve()
        (project := home / "agent").mkdir()

        def run(*arguments: str) -> None:
            command = [sys.executable, "-m", "inspector", *arguments]
            subprocess.run(command, cwd=project, env=environment(home), check=True)

        run("init", "four-tier")
        for picture, arguments in PICTURES.items():
            run(*arguments, "--theme", "light", "--screenshot", str(IMAGES / f"{picture}.png"))


if __name__ == "__main__":
    main()
