import errno
import os
import shutil
import threading
from contextlib import closing
from queue import SimpleQueue

import pytest

from inspector.model.watched import Watched
from inspector.util import watcher as watcher_module
from inspector.util.folder_events import Change, TreeEvents, Watch
from inspector.util.watcher import SystemEvents, Watcher
from tests.support.systems import not_under_wine

PATIENCE = 20  # seconds; only a failing test waits this long


@pytest.fixture(autouse=True, params=dict.fromkeys([SystemEvents, TreeEvents]))
def system(request, monkeypatch):
    """The events of macOS and Windows are tried on Linux too."""
    monkeypatch.setattr(watcher_module, "SystemEvents", request.param)


class Follower:
    """Reads a file after each change and watches it again, as the front ends do."""

    def __init__(self, path):
        self.path = path
        self.seen = SimpleQueue()
        self.watcher = Watcher(self.look)
        self.look()

    def look(self):
        self.watcher.watch(Watched(frozenset({str(self.path)})))
        try:
            self.seen.put(self.path.read_text())
        except OSError:
            self.seen.put(None)

    def sees(self, text):
        while self.seen.get(timeout=PATIENCE) != text:
            pass
        return True


@pytest.fixture
def follow():
    followers = []

    def start(path):
        followers.append(Follower(path))
        return followers[-1]

    yield start
    for follower in followers:
        follower.watcher.close()


def test_saves_deletes_and_renames(project, follow):
    path, draft = project / "CLAUDE.md", project / "draft"
    follower = follow(path)
    for text in ("created", "written over"):
        path.write_text(text)
        assert follower.sees(text)
    for text in ("saved atomically", "and again"):
        draft.write_text(text)
        draft.replace(path)
        assert follower.sees(text)
    path.rename(draft)
    assert follower.sees(None)


@not_under_wine("a watched folder cannot be deleted")
def test_folders_that_come_go_and_come_back(project, follow):
    path = project / ".claude" / "rules" / "a.md"
    follower = follow(path)
    for text in ("first", "second"):
        path.parent.mkdir(parents=True)
        path.write_text(text)
        assert follower.sees(text)
        path.write_text(text + " edited")
        assert follower.sees(text + " edited")
        shutil.rmtree(project / ".claude")
        assert follower.sees(None)


def test_a_links_target_is_followed_and_so_is_the_link(project, tmp_path, follow):
    first, second, link = tmp_path / "a" / "x.md", tmp_path / "b" / "y.md", project / "CLAUDE.md"
    for target in (first, second):
        target.parent.mkdir()
        target.write_text(target.name)
    link.symlink_to(first)
    follower = follow(link)
    first.write_text("edited")
    assert follower.sees("edited")
    link.unlink()
    link.symlink_to(second)
    assert follower.sees("y.md")
    second.write_text("edited too")
    assert follower.sees("edited too")


def test_reads_and_other_files_stir_nothing(project):
    path, stirring = project / "CLAUDE.md", SimpleQueue()
    path.touch()

    class Recording(Watcher):
        def _changed(self, change):
            if change and self._matters(change):
                stirring.put(change)

    with closing(Recording(lambda: None)) as watcher:
        watcher.watch(Watched(frozenset({str(path)})))
        path.read_text()
        (project / "other.txt").write_text("x")
        path.unlink()
        # Events come in order, so none came before this one.
        assert stirring.get(timeout=PATIENCE) == (str(path), False, False)


def test_running_out_of_watches_is_reported_until_it_is_mended(project, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    watched = Watched(folders=frozenset({str(project)}))
    with closing(Watcher(lambda: None)) as watcher:
        with monkeypatch.context() as patch:
            patch.setattr(watcher._events, "add", refuse)
            watcher.watch(watched)
        assert "run out of file watches" in watcher.problem
        watcher.watch(watched)
        assert watcher.problem is None


def test_a_linked_folder_is_followed_when_the_link_is_moved(project, tmp_path, follow):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "rule.md").write_text(name)
    (project / "rules").symlink_to(tmp_path / "a")
    follower = follow(project / "rules" / "rule.md")
    (tmp_path / "a/rule.md").write_text("edited")
    assert follower.sees("edited")
    (project / "rules").unlink()
    (project / "rules").symlink_to(tmp_path / "b")
    assert follower.sees("b")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_change_of_permissions_is_noticed(project, monkeypatch):
    monkeypatch.setattr(watcher_module, "changed_since", lambda *_: False)
    (path := project / "CLAUDE.md").touch()
    with closing(Watcher((changed := threading.Event()).set)) as watcher:
        watcher.watch(Watched(frozenset({str(path)})))
        path.chmod(0o200)
        assert changed.wait(PATIENCE)


@not_under_wine("a change in a subfolder that is older than the watch is not reported")
def test_many_folders_take_few_threads_and_report_new_files_by_name(project, monkeypatch):
    monkeypatch.setattr(watcher_module, "changed_since", lambda *_: False)
    folders = [project, *(project / str(number) for number in range(100))]
    for folder in folders[1:]:
        folder.mkdir()
    before = threading.active_count()
    with closing(Watcher((changed := threading.Event()).set)) as watcher:
        watcher.watch(Watched(searched=frozenset(map(str, folders)), names=frozenset({"claude"})))
        assert threading.active_count() - before < 10
        assert not watcher._matters(Change(str(folders[7] / "main.py"), False, False))
        (folders[7] / "CLAUDE.md").touch()
        assert changed.wait(PATIENCE)


def test_the_home_folder_and_those_above_it_are_polled(home):
    above, project = str(home.parent), str(home / "app")
    with closing(TreeEvents(print)) as events:
        plan = events.plan({str(home), project, os.path.join(project, ".claude")}, {above})
    assert plan == {Watch(above, polled=True), Watch(str(home), polled=True), Watch(project)}
