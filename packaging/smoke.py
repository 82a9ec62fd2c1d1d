"""Run an installed `prompt-inspector` on a made-up project, in a made-up home.

python packaging/smoke.py PROGRAM
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SYSTEM_VARIABLES = ("PATH", "SYSTEMROOT", "LANG", "LD_LIBRARY_PATH")
_HOME_VARIABLES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP")


def environment(home: Path) -> dict[str, str]:
    """Only the system's own variables, and this home."""
    system = {key: os.environ[key] for key in _SYSTEM_VARIABLES if key in os.environ}
    return system | dict.fromkeys(_HOME_VARIABLES, str(home))


def check_program(program: Path, window: bool = True) -> str:
    """Exits with the reason if something fails. Gives the kind of counts that it has."""
    with tempfile.TemporaryDirectory(prefix="smoke-") as name:
        home = Path(name).resolve()
        project = home / "app"
        project.mkdir()
        (project / "CLAUDE.md").write_text("Indent with tabs.\n\n@style.md\n")
        (project / "style.md").write_text("Keep functions short.\n")

        def run(*arguments: str, given: str = "") -> str:
            done = subprocess.run(
                [program, *arguments],
                cwd=project,
                env=environment(home),
                input=given,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=300,
            )
            failed = done.returncode or "Traceback" in done.stderr
            _expect(not failed, f"{' '.join(arguments)} failed: {done.stderr}")
            return done.stdout

        # First, so that the window has no cached counts and needs its counting process.
        if window:
            run("--screenshot", "window.png")
            _expect((project / "window.png").stat().st_size > 10_000, "the window is blank")
        layers = json.loads(run("layers", "--json"))
        own = [layer for layer in layers["layers"] if layer["file"] == str(project / "style.md")]
        _expect(own and own[0]["tokens"] > 0, "an imported file is not among the counted layers")
        why = json.loads(run("why", "--json", "--text", "Keep functions short."))
        _expect(
            why["verdict"] == "sent", f"a sentence that is sent has the verdict {why['verdict']}"
        )
        turns = json.loads(run("turns", "--json", "--demo"))["turns"]
        _expect(any(turn["miss"] for turn in turns), "the demo shows no cache miss")
        counts = run("--count-worker", given='["o200k", ["one two three"]]\n')
        _expect(counts.strip() == "[3]", f"the counting process answered {counts!r}")
        return str(layers["counter"])


def _expect(holds: object, problem: str) -> None:
    if not holds:
        sys.exit(problem)


if __name__ == "__main__":
    print(f"It works, with {check_program(Path(sys.argv[1]).absolute())} counts.")
