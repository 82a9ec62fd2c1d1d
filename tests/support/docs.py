"""The manual's pages, and the code blocks in them."""

import re

from tests.support.shared import REPOSITORY

PAGES = sorted(
    path.relative_to(REPOSITORY).as_posix()
    for path in (*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md"))
)
FENCED = re.compile(r"(?ms)^```(\w+)\n(.*?)^```")


def page(name):
    return (REPOSITORY / name).read_text(encoding="utf-8")


def blocks(text):
    return FENCED.findall(text)
