import json
from pathlib import Path

from tests.support.registries import NAME

FOLDER = Path(__file__).parent / "version_1"


def test_a_registry_of_the_first_release_renders_as_it_did(cli):
    request = cli.json("export", FOLDER / NAME, "--as", "request")
    assert request == json.loads((FOLDER / "request.json").read_bytes())
