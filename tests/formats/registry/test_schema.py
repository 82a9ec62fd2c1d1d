import json
import tomllib
from pathlib import Path
from typing import get_args

import pytest
from jsonschema import Draft7Validator

from inspector.formats.registry import parse
from inspector.formats.registry.types import SCHEMA_NAME, MatchTier, SectionPlace, TextProvider, Ttl
from inspector.model.errors import InputError
from inspector.model.parts import ChangeRate, LayerKind
from inspector.util.resources import resource
from tests.support.registries import NAME, entry, write

SCHEMA = json.loads(resource(SCHEMA_NAME).read_bytes())
PARTS = SCHEMA["definitions"]
VALIDATOR = Draft7Validator(SCHEMA)
REGISTRIES = [
    *resource("examples").glob("*/*.toml"),
    *resource("registries").glob("*.toml"),
    Path(__file__).parent / "version_1" / NAME,
]


def test_it_is_a_schema():
    Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("path", REGISTRIES, ids=lambda path: path.parent.name)
def test_every_bundled_registry_is_valid(path):
    VALIDATOR.validate(tomllib.loads(path.read_text(encoding="utf-8")))


def test_it_describes_exactly_the_parsers_keys():
    for part, keys in (
        (SCHEMA, parse.TOP_KEYS),
        (PARTS["tool"], parse.TOOL_KEYS),
        (PARTS["section"], parse.SECTION_KEYS),
    ):
        assert set(part["properties"]) == set(keys)
        assert all(one["description"] for one in part["properties"].values())


def test_it_has_the_parsers_choices_and_limits():
    keys = PARTS["section"]["properties"] | PARTS["breakpoint"]["anyOf"][1]["properties"]
    choices = {key: tuple(one["enum"]) for key, one in keys.items() if "enum" in one}
    kinds = {
        "changes": ChangeRate,
        "kind": LayerKind,
        "place": SectionPlace,
        "provider": TextProvider,
        "tier": MatchTier,
        "ttl": Ttl,
    }
    assert choices == {key: get_args(kind) for key, kind in kinds.items()}
    top = SCHEMA["properties"]
    assert {key: top[key]["maxItems"] for key in parse.MAX_ENTRIES} == parse.MAX_ENTRIES
    assert top["variables"]["maxProperties"] == parse.MAX_VARIABLES


@pytest.mark.parametrize("value", ["a", "sha256:0f", True, 1, 1.5, ["a"], [1], {}], ids=repr)
def test_it_agrees_with_the_parser_on_each_keys_type(project, value):
    cases = [
        ([entry("section", **({"name": "a", "text": "x"} | {k: value}))], {})
        for k in parse.SECTION_KEYS
    ]
    cases += [([entry("tool", **({"name": "a"} | {k: value}))], {}) for k in parse.TOOL_KEYS]
    cases += [([], {key: value}) for key in parse.TOP_KEYS]
    for entries, top in cases:
        path = write(project, *entries, **top)
        try:
            parse.load_registry(str(path))
            accepted = True
        except InputError as error:
            accepted = "unknown section" in error.cause  # A schema cannot follow references.
        assert VALIDATOR.is_valid(tomllib.loads(path.read_text())) == accepted, path.read_text()
