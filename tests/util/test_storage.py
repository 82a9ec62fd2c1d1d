import errno
import os

import pytest

from inspector.model.errors import InputError
from inspector.util.storage import MIB, read_bytes, read_text, write_atomically


def test_a_full_disk_leaves_the_old_file_and_no_draft(project):
    def chunks():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    path = project / "out.json"
    path.write_text("old")
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, chunks())
    assert [(file.name, file.read_text()) for file in project.iterdir()] == [("out.json", "old")]


def test_writing_through_a_link_keeps_the_link(project):
    (project / "link").symlink_to("real")
    write_atomically(project / "link", [b"new"])
    assert (project / "link").is_symlink()
    assert (project / "real").read_text() == "new"


def test_a_file_past_its_limit_is_refused_unread(project):
    with (project / "big").open("wb") as file:
        file.truncate(100_000 * MIB)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_bytes(project / "big", MIB)


def test_text_in_another_encoding_is_refused_with_its_line(project):
    (project / "a").write_bytes("one\r\ncafé".encode("cp1252"))
    with pytest.raises(InputError, match="a:2: it is not UTF-8"):
        read_text(project / "a", MIB)


@pytest.mark.skipif(os.name == "nt", reason="Windows lists an open file, and removes it at exit")
def test_nothing_is_left_behind_if_the_program_ends_while_the_content_is_made(project):
    def chunks():
        yield b"secret" * 10_000
        assert list(project.iterdir()) == []

    write_atomically(project / "export.json", chunks())
    assert (project / "export.json").stat().st_size == 60_000
