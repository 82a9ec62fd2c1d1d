import json
import os
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

from inspector.cli.main import guarded, run_command
from inspector.model.environment import Environment
from tests.support import systems
from tests.support.shared import record

os.environ["QT_QPA_PLATFORM"] = os.environ.get("TEST_QT_PLATFORM", "offscreen")
if os.name == "nt":
    # Without a screen, Qt finds no fonts there by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["SYSTEMROOT"], "Fonts"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch):
    """Every test has a made-up home and none of the client's or the API's variables."""
    for name in list(os.environ):
        if (
            name.upper().startswith(("CLAUDE", "ANTHROPIC", "CODEX", "GEMINI", "XDG_"))
            or "PROXY" in name.upper()
        ):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    # On Windows, platformdirs asks the system for its folders unless these are set.
    for name in ("APPDATA", "LOCAL_APPDATA"):
        monkeypatch.setenv(f"WIN_PD_OVERRIDE_{name}", str(folder / "AppData"))
    # Shared, so that the tests count each text once.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    return folder


@pytest.fixture(autouse=True)
def portable():
    systems.adapt_to_this_system()
    yield
    systems.patches.undo()


@pytest.fixture
def env(tmp_path, home):
    """A machine whose root is the test's own folder."""
    return Environment(home=str(home), root=str(tmp_path))


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "app"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """`recording("plain")` records that scenario with the real client, once. Use `needs_client`."""
    return partial(record, tmp_path_factory.mktemp("recordings"))


class CommandLine:
    def __init__(self, capfd):
        self._capfd = capfd

    def run(self, command, *arguments, status=0):
        """Standard output or, for a refusal, its one line."""
        self._capfd.readouterr()
        got = guarded(lambda: run_command(command, [str(argument) for argument in arguments]))
        out, self.errors = self._capfd.readouterr()
        assert got == status, self.errors
        if status == 2:
            assert self.errors.count("\n") == 1
            return self.errors
        return out

    def json(self, command, *arguments, status=0):
        return json.loads(self.run(command, "--json", *arguments, status=status))


@pytest.fixture
def cli(capfd, env, monkeypatch):
    """Runs commands in this process, on the `env` machine."""
    monkeypatch.setattr(
        Environment,
        "current",
        lambda: Environment(home=env.home, variables=dict(os.environ), root=env.root),
    )
    return CommandLine(capfd)
