"""The standalone app's entry point."""

import os
import sys

from inspector.__main__ import main

# Programs that we start (git, the client, an editor) must load the system's libraries, not ours.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
# So the counting process, which is this program again, has to set that up for itself.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

# A Windows program without a console has no streams.
if sys.stdout is None:
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115

sys.exit(main())
