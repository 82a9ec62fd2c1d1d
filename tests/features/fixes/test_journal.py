import errno
import os
import random
import subprocess
import sys
import time

import pytest

from inspector.features.fixes import journal, steps
from inspector.features.fixes.planning import plan
from inspector.model import fixes
from inspector.model.errors import InputError
from inspector.util.filesystem import Disk
from tests.support.systems import needs_windows

NAMES = ("a.md", "b.json", "é c.md", "d", "e")
CONTENTS = (b"", b"x", b"\xef\xbb\xbfx\r\ny\r\n", b'{"a": [1]}\n', b"caf\xe9\n", b"\xff\xfex\0")
POSIX = os.name == "posix"


def tree(root, files=None):
    """Each path below a folder, with its link's target, or its content and its owner's rights."""
    files, found = files or Disk(), {}
    for name, is_folder in files.names(str(root)).items():
        path = os.path.join(root, name)
        found[path] = files.link_target(path) or (files.content(path, 999), files.mode(path))
        if is_folder:
            found |= tree(path, files)
    return found


def contents(found):
    return {path: one if isinstance(one, str) else one[0] for path, one in found.items()}


def random_path(chance, root):
    return root.joinpath(*chance.choices("de", k=chance.randrange(3)), chance.choice(NAMES))


def random_entry(seed, root):
    """Lay out a random tree, and plan random edits that fit it."""
    chance = random.Random(seed)
    for _ in range(8):
        path = random_path(chance, root)
        if not any(os.path.lexists(one) and not one.is_dir() for one in path.parents):
            path.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(path):
                continue
            if POSIX and chance.random() < 0.2:
                path.symlink_to(chance.choice(NAMES))
            else:
                path.write_bytes(chance.choice(CONTENTS))
                path.chmod(chance.choice((0o600, 0o664, 0o755)))
    edits, planned = [], ()
    while len(edits) < 5 or not planned:
        path, other = (str(random_path(chance, root)) for _ in range(2))
        edit = chance.choice(
            [
                fixes.Append(path, "@a.md"),
                fixes.ReplaceText(path, "x", "y\nz"),
                fixes.AddToJsonList(path, ("a",), 2),
                fixes.ConvertToUtf8(path),
                fixes.Move(path, other),
                fixes.Copy(path, other),
                *[fixes.MakeExecutable(path)] * POSIX,
            ]
        )
        try:
            planned, after = plan([*edits, edit], Disk())
        except InputError:
            continue
        edits.append(edit)
    return journal.Entry({"id": "Title"}, planned), after


@pytest.fixture
def root(project):
    return project.resolve()


@pytest.mark.parametrize("seed", range(40))
def test_apply_gives_the_previewed_files_and_undo_restores_every_byte(root, seed):
    entry, after = random_entry(seed, root)
    before, previewed = tree(root), contents(tree(root, after))
    journal.apply(str(root), entry)
    assert contents(tree(root)) == previewed
    journal.undo(str(root))
    assert tree(root) == before


class Killed(BaseException):
    pass


def stop_at(patch, count, error):
    """Make one of the calls that change the disk fail."""
    calls = iter(range(10_000))

    def failing(real):
        def call(*arguments, **options):
            if next(calls) == count:
                raise error
            return real(*arguments, **options)

        return call

    for name in ("replace", "rename", "fsync", "chmod", "unlink", "rmdir"):
        patch.setattr(steps.os, name, failing(getattr(os, name)))


@pytest.mark.parametrize("seed", range(12))
def test_an_apply_that_is_interrupted_anywhere_is_recovered(root, seed, monkeypatch):
    entry, _ = random_entry(seed, root)
    before = tree(root)
    for count in range(100):
        with monkeypatch.context() as patch:
            patch.setattr(journal, "_take_back_pending", lambda *_: [])  # no chance to tidy up
            stop_at(patch, count, Killed)
            try:
                journal.apply(str(root), entry)
                break
            except Killed:
                pass
        assert journal.recover() == [str(root)]
        assert tree(root) == before
    assert count
    with monkeypatch.context() as patch:
        stop_at(patch, seed % 2, Killed)
        with pytest.raises(Killed):
            journal.undo(str(root))
    journal.recover()
    assert tree(root) == before


@pytest.mark.parametrize("seed", range(12))
def test_a_full_disk_leaves_everything_as_it_was(root, seed, monkeypatch):
    entry, _ = random_entry(seed, root)
    before = tree(root)
    stop_at(monkeypatch, seed % 3, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(InputError, match="No space left"):
        journal.apply(str(root), entry)
    assert tree(root) == before


def append_to(root, *names):
    edits = [fixes.Append(str(root / name), "New.") for name in names]
    return journal.Entry({"id": "Title"}, plan(edits, Disk())[0])


def test_a_process_that_dies_between_two_edits_is_recovered(root):
    program = """
import os, sys, pathlib
from tests.features.fixes.test_journal import append_to, journal
replace = os.replace
os.replace = lambda old, new: os._exit(9) if new.endswith("b.md") else replace(old, new)
journal.apply(sys.argv[1], append_to(pathlib.Path(sys.argv[1]), "a.md", "d/b.md"))
"""
    assert subprocess.run([sys.executable, "-c", program, root], check=False).returncode == 9
    assert (root / "a.md").exists()
    assert journal.recover() == [str(root)]
    assert not tree(root)


def test_neither_apply_nor_undo_overwrites_a_later_edit(root):
    stale = append_to(root, "a.md", "b.md")
    (root / "b.md").write_text("Mine.")
    with pytest.raises(InputError, match=r"b\.md: it has changed since the preview"):
        journal.apply(str(root), stale)
    assert not (root / "a.md").exists()
    journal.apply(str(root), append_to(root, "a.md", "b.md"))
    (root / "a.md").write_text("Mine too.")
    before = tree(root)
    with pytest.raises(InputError, match=r"a\.md: it has changed since the fix"):
        journal.undo(str(root))
    assert tree(root) == before


def test_undo_leaves_a_new_folder_that_has_gained_a_file(root):
    journal.apply(str(root), append_to(root, "d/a.md"))
    (root / "d/mine.md").write_text("Mine.")
    journal.undo(str(root))
    assert os.listdir(root / "d") == ["mine.md"]


def test_the_journal_is_private_and_forgets_old_entries(root, monkeypatch):
    (root / "a.md").write_text("A private sentence.")
    journal.apply(str(root), append_to(root, "a.md"))
    folder = journal.journal_file().parent
    assert not POSIX or not any(one.stat().st_mode & 0o077 for one in (folder, *folder.iterdir()))
    later = time.time() + (journal.KEPT_DAYS + 1) * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(InputError, match="no fix of the last 30 days"):
        journal.undo(str(root))
    assert not any(b"private sentence" in one.read_bytes() for one in folder.iterdir())


@needs_windows
def test_an_edit_is_undone_in_a_folder_that_was_named_in_another_letter_case(project):
    (project / "docs").mkdir()
    (project / "docs" / "a.md").write_bytes(b"x\n")
    planned, _ = plan([fixes.Append(str(project / "Docs" / "a.md"), "y")], Disk())
    journal.apply(str(project), journal.Entry({}, planned))
    assert (project / "docs" / "a.md").read_bytes() == b"x\n\ny\n"
    journal.undo(str(project))
    assert (project / "docs" / "a.md").read_bytes() == b"x\n"


def refuse_writing(patch, name):
    replace = os.replace

    def refusing(old, new):
        if new.endswith(name):
            raise PermissionError(errno.EACCES, "Permission denied")
        replace(old, new)

    patch.setattr(steps.os, "replace", refusing)


def test_an_undo_that_fails_changes_nothing_and_can_be_tried_again(root, monkeypatch):
    (root / "a.md").write_text("A.")
    before = tree(root)
    journal.apply(str(root), append_to(root, "a.md", "d/b.md"))
    applied = tree(root)
    with monkeypatch.context() as patch:
        refuse_writing(patch, "a.md")
        with pytest.raises(InputError, match="Permission denied"):
            journal.undo(str(root))
    assert journal.recover() == []
    assert tree(root) == applied
    journal.undo(str(root))
    assert tree(root) == before


def test_a_project_that_cannot_be_restored_does_not_hold_up_another(root, monkeypatch):
    stuck, other = root / "stuck", root / "other"
    stuck.mkdir()
    (stuck / "a.md").write_text("A.")
    journal.apply(str(stuck), append_to(stuck, "a.md"))
    with monkeypatch.context() as patch:
        stop_at(patch, 0, Killed)
        with pytest.raises(Killed):
            journal.undo(str(stuck))
    with monkeypatch.context() as patch:
        refuse_writing(patch, "a.md")
        with pytest.raises(InputError, match=r"a\.md: an unfinished fix cannot be reverted"):
            journal.recover(str(stuck))
        assert journal.recover(str(other)) == []
        journal.apply(str(other), append_to(other, "b.md"))
    assert journal.recover() == [str(stuck)]
    assert (stuck / "a.md").read_text() == "A."
