import pytest

from inspector.clients.claude_code.flags import Flags, parse_flags
from inspector.model.errors import InputError


def test_flags_in_each_spelling():
    words = [
        "--add-dir",
        "a",
        "b",
        "--model=opus",
        "--add-dir=c",
        "--setting-sources",
        "user, local",
    ]
    words += ["--disallowed-tools", "Read(my notes/**),Bash", "--verbose"]
    assert parse_flags(words) == Flags(
        sources=("user", "local"),
        model="opus",
        added_folders=("a", "b", "c"),
        denied_tools=("Read(my notes/**)", "Bash"),
    )


def test_a_prompt_that_looks_like_a_flag_is_none():
    assert parse_flags(["--append-system-prompt", "--bare"]) == Flags()


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--add-dir"], "needs a value"), (["--setting-sources", "projects"], "not 'projects'")],
)
def test_a_bad_flag_is_named(words, cause):
    with pytest.raises(InputError, match=cause):
        parse_flags(words)
