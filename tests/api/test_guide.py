"""The pages on registries, run as they are written."""

import re
import shlex

from inspector.formats.registry.parse import SECTION_KEYS, TOOL_KEYS, TOP_KEYS
from tests.support.registries import NAME
from tests.support.shared import REPOSITORY

BUILDING = (REPOSITORY / "docs" / "building.md").read_text(encoding="utf-8")
REGISTRY = (REPOSITORY / "docs" / "registry.md").read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def test_from_init_to_a_cached_call(project, server, cli, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    program = {}
    for language, code in blocks(BUILDING):
        if language == "python":
            exec(code, program)
        else:
            for line in code.splitlines():
                cli.run(*shlex.split(line)[1:])
    program["client"].close()

    first, second = cli.json("turns", "requests.jsonl")["turns"]
    assert first["usage"]["cache_read_input_tokens"] == 0
    assert program["reply"].usage.cache_read_input_tokens == first["tokens"] > 512
    assert (second["change"], second["miss"]) == (None, None)
    layers = cli.json("layers", "requests.jsonl")["layers"]
    assert [layer["name"] for layer in layers[:3]] == ["identity", "policies", "customer"]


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
