"""The made-up project and sessions of `--demo`."""
