import os

import pytest

from tests.support.registries import NAME


@pytest.fixture(autouse=True)
def here(project, monkeypatch):
    monkeypatch.chdir(project)


@pytest.mark.parametrize(
    "example", [[], ["six-layer"], ["four-tier"], ["fragments"], ["minimal-agent"]]
)
def test_what_it_writes_has_a_breakpoint_that_caches(cli, project, example):
    answer = cli.json("init", *example)
    assert sorted(answer["written"]) == sorted(map(str, project.iterdir()))
    assert os.path.isfile(answer["schema"])
    assert not cli.json("layers", NAME)["breakpoints"][0]["too_short"]


@pytest.mark.parametrize("name", [NAME, "core.md"])
def test_it_never_overwrites_and_then_writes_nothing(cli, project, name):
    (project / name).write_text("Mine")
    assert f"{name}: it exists already" in cli.run("init", "four-tier", status=2)
    assert {file.name: file.read_text() for file in project.iterdir()} == {name: "Mine"}


def test_it_does_not_write_through_a_dangling_link(cli, project, home):
    (project / NAME).symlink_to(home / "elsewhere")
    cli.run("init", status=2)
    assert not (home / "elsewhere").exists()


def test_an_unknown_example(cli):
    assert 'did you mean "six-layer"' in cli.run("init", "sixlayer", status=2)
