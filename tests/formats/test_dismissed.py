import pytest

from inspector.formats.dismissed import ProblemKey, dismissed_file, load_dismissed, set_dismissed
from inspector.model.errors import InputError

VERSION_1 = '{"version": 1, "dismissed": [{"rule": "other-tool", "file": "/w/.cursorrules"}]}'


def key(message):
    return ProblemKey.within("import-missing", "/w/CLAUDE.md", message)


def test_a_key_ignores_line_numbers_and_counts_but_not_names():
    assert key("@a.md at CLAUDE.md:9 costs 1,200.") == key("@a.md at CLAUDE.md:12 costs 7.")
    assert len({key(f"@{name} is missing") for name in ("v1.md", "v2.md", "1.md", "2.md")}) == 4


def test_version_1_opens_as_an_editor_may_save_it():
    dismissed_file().parent.mkdir(parents=True)
    dismissed_file().write_bytes(f"{VERSION_1}\r\n".encode("utf-8-sig"))
    set_dismissed([key("new")], True)
    assert load_dismissed() == {ProblemKey("other-tool", "/w/.cursorrules"), key("new")}


def test_a_newer_file_is_left_alone():
    dismissed_file().parent.mkdir(parents=True)
    dismissed_file().write_text(newer := VERSION_1.replace("1", "2"))
    with pytest.raises(InputError, match="newer"):
        set_dismissed([key("new")], True)
    assert dismissed_file().read_text() == newer
