import sys

from inspector import __main__ as entry
from inspector.cli import files
from inspector.util.log import log_file


def test_a_bug_in_a_command_is_logged_without_the_users_text(monkeypatch, capfd, project):
    def fail(_args):
        raise KeyError("the secret sentence")

    monkeypatch.setattr(files, "run", fail)
    monkeypatch.setattr(entry.gc, "freeze", lambda: None)
    monkeypatch.setattr(entry.gc, "set_threshold", lambda _: None)
    monkeypatch.setattr(sys, "argv", ["prompt-inspector", "files", str(project)])
    assert entry.main() == 70
    said, logged = capfd.readouterr().err, log_file().read_text(encoding="utf-8")
    assert said.count("\n") == 1
    assert "an internal error (KeyError)" in said
    assert "test_log.py" in logged
    assert "secret" not in said + logged
