"""The install without Qt and the pre-commit hooks. `packaging/check_wheel.py` builds the wheels."""

import shlex
import tomllib

import pytest
import yaml

from tests.support.shared import REPOSITORY


def read(name):
    return (REPOSITORY / name).read_text(encoding="utf-8")


def test_the_light_install_differs_only_by_qt():
    usual, light = (
        tomllib.loads(read(name))["project"]
        for name in ("pyproject.toml", "packaging/headless/pyproject.toml")
    )
    del usual["readme"], usual["optional-dependencies"]
    usual["dependencies"] = [one for one in usual["dependencies"] if "PySide6" not in one]
    assert light == usual


@pytest.mark.parametrize("hook", yaml.safe_load(read(".pre-commit-hooks.yaml")))
def test_a_hook_fails_only_on_a_broken_project(hook, cli, project, monkeypatch):
    monkeypatch.chdir(project)
    command = shlex.split(hook["entry"])[1:]
    (project / "CLAUDE.md").write_text("@docs/style.md\n")
    assert "import-missing" in cli.run(*command, status=1)
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    cli.run(*command)
