import pytest

from inspector.model.errors import InputError
from inspector.util.editor import editor_command, line_in_file


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "-a $(b) {line}.md").write_text("x")
    return str(path)


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("code", ["code", "--goto", "FILE:7"]),
        ('"/opt/My Editor/edit" -n', ["/opt/My Editor/edit", "-n", "FILE"]),
        ("xterm -e vi +{line} {file}", ["xterm", "-e", "vi", "+7", "FILE"]),
    ],
)
def test_the_path_stays_one_untouched_argument(file, chosen, expected):
    assert editor_command(file, 7, chosen) == [word.replace("FILE", file) for word in expected]


def test_an_installed_editor_is_found_and_the_users_own_comes_first(file, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("VISUAL", "subl -w")
    with pytest.raises(InputError, match="name yours in Settings"):
        editor_command(file, 3)
    for name in ("code", "subl"):
        (tmp_path / name).touch(0o755)
    assert editor_command(file, 3) == [str(tmp_path / "subl"), f"{file}:3"]


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_place_in_the_sent_text_is_found_in_the_file(tmp_path, mark, end):
    lines = ["---", "a: b", "---", "same", "<!-- gone -->", "", "same", "last <!-- too -->"]
    (path := tmp_path / "CLAUDE.md").write_bytes((mark + end.join(lines)).encode())
    sent = "same\n\nsame\nlast"
    assert [line_in_file(str(path), sent, at) for at in (0, 5, 7, len(sent))] == [4, 4, 7, 8]
    assert line_in_file(str(path), "since removed", 0) is None
