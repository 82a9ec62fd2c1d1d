"""The manual agrees with the code, and with itself."""

import re
import runpy
from pathlib import Path

import pytest

from inspector import __version__
from inspector.formats.registry.parse import SECTION_KEYS, TOOL_KEYS, TOP_KEYS
from tests.support.docs import FENCED, PAGES, blocks, page
from tests.support.registries import NAME
from tests.support.shared import REPOSITORY

REGISTRY = page("docs/reference/registry.md")


def links(name):
    """The file and the heading that each of a page's own links names."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCED.sub("", page(name))):
        path, _, heading = target.partition("#")
        yield ((REPOSITORY / name).parent / (path or Path(name).name)).resolve(), heading


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.+)$", FENCED.sub("", page(path)))
    return [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for path, heading in links(name):
        assert path.is_file()
        assert not heading or heading in anchors(path)


def test_the_readme_leads_to_every_page_and_picture():
    linked = {path for path, _ in links("README.md")}
    assert {path.resolve() for path in REPOSITORY.glob("docs/**/[!.]*.*")} <= linked


@pytest.mark.parametrize("name", [name for name in PAGES if "<!-- generated" in page(name)])
def test_the_generated_tables_are_current(name):
    updated = runpy.run_path(str(REPOSITORY / "packaging" / "write_docs.py"))["updated"]
    assert updated(page(name)) == page(name), "run packaging/write_docs.py"
    assert "|  |" not in page(name), "write the new row's cause and fix"


def test_the_changelog_starts_with_this_version():
    assert re.search(r"(?m)^## (.+)$", page("CHANGELOG.md"))[1] == __version__


def test_the_registries_on_the_reference_page_open(project, cli):
    found = []
    for _, text in blocks(REGISTRY):
        (project / NAME).write_text(text)
        found.append(cli.json("layers", project / NAME, "--count", "none"))
    assert found[0]["breakpoints"][0]["ttl"] == "1h"
    assert "only names sections" in found[1]["notices"][0]


def test_the_reference_page_names_every_key():
    keys = {*TOP_KEYS, *TOOL_KEYS, *SECTION_KEYS}
    assert [key for key in keys if not re.search(rf"`\[*{key}\]*`", REGISTRY)] == []
