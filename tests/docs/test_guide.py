"""The guide, run as it is written: each recipe's commands must print what the page shows."""

import re
import shlex

import pytest

from inspector.features.demo.demo import prepare_demo
from inspector.model.environment import Environment
from tests.support.docs import blocks, page
from tests.support.messages_server import serving

RECIPES = dict(re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", page("docs/guide.md")))
BUILDING = "Design my own agent's prompt"


def follow(recipe, cli):
    """Gives the names that the recipe's Python defined."""
    program, printed, ran = {}, "", 0
    for language, code in blocks(recipe):
        if language == "python":
            exec(code, program)
        for line in code.splitlines():
            if language == "sh":
                status = 1 if "# exit status 1" in line else 0
                printed += cli.run(*shlex.split(line, comments=True)[1:], status=status)
                ran += 1
            elif language == "text":
                shown = ".*".join(re.escape(part.strip()) for part in line.split("…"))
                assert re.search(shown, printed.replace("\\", "/")), line
    assert ran
    return program


@pytest.mark.parametrize("job", [job for job in RECIPES if job != BUILDING])
def test_a_recipe_on_the_demo(job, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("inspector.features.demo.demo.cache_folder", lambda: tmp_path)
    demo = prepare_demo.__wrapped__()  # A copy of its own, since the recipes write into it.
    monkeypatch.setattr(Environment, "current", lambda: demo.env)
    monkeypatch.chdir(demo.project)
    follow(RECIPES[job], cli)


def test_from_init_to_a_cached_call(project, cli, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    with serving() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        program = follow(RECIPES[BUILDING], cli)
        program["client"].close()

    first, second = cli.json("turns", "requests.jsonl")["turns"]
    assert first["usage"]["cache_read_input_tokens"] == 0
    assert program["reply"].usage.cache_read_input_tokens == first["tokens"] > 512
    assert (second["change"], second["miss"]) == (None, None)
    layers = cli.json("layers", "requests.jsonl")["layers"]
    assert [layer["name"] for layer in layers[:3]] == ["identity", "policies", "customer"]
