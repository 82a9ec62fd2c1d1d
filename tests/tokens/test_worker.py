import os
import signal
from contextlib import closing

import pytest

from inspector.model.errors import InputError
from inspector.tokens.tokenizers import O200K, count_here
from inspector.tokens.worker import TokenizerProcess
from tests.support.systems import process_exists

TEXTS = ["Hello, world!", "two\nlines \ud83d"]


def test_it_survives_being_killed_and_leaves_no_process(project, monkeypatch):
    # It must not import from the current folder, which may be the inspected project.
    (project / "json.py").write_text("raise SystemExit")
    monkeypatch.chdir(project)
    with closing(TokenizerProcess()) as worker:
        assert worker(O200K, TEXTS) == count_here(O200K, TEXTS)
        os.kill(worker.pid, signal.SIGKILL)
        assert worker(O200K, TEXTS) == count_here(O200K, TEXTS)
        last = worker.pid
    assert not process_exists(last)
    with pytest.raises(InputError, match="counting process stopped"):
        worker(O200K, TEXTS)
