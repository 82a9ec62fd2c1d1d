"""Before Python 3.11.5, `(?:…)*+` keeps the text that its last, failed round had consumed.

Debian 12 has 3.11.2. The form `(?>(?:…)*)` means the same, and is right in every version.
"""

import re
from pathlib import Path

import inspector

_POSSESSIVE_GROUP = re.compile(r"\)[*+?]\+")
# A choice between one character and an escape has nothing inside it to go back on.
_HARMLESS = re.compile(r"\(\?:(?:\\\\\.\|\[\^\S{1,6}\]|\[\^\S{1,6}\]\|\\\\\.)\)\*\+")


def test_no_pattern_repeats_a_compound_group_possessively():
    found = [
        f"{file.name}:{number}"
        for file in Path(inspector.__file__).parent.rglob("*.py")
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
        if _POSSESSIVE_GROUP.search(_HARMLESS.sub("", line))
    ]
    assert found == []
