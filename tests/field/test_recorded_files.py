"""Small transcripts and logs, each made after a wrong answer on a real one.

A case in `cases/cases.json` has a command line, an exit status and what its JSON must hold. In the
path of an expectation, `*` stands for every element.
"""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((FOLDER / "cases.json").read_bytes())


def values_at(answer, path):
    values = [answer]
    for step in path.split("."):
        values = [
            child
            for value in values
            if isinstance(value, dict | list)
            for key, child in (value.items() if isinstance(value, dict) else enumerate(value))
            if step in ("*", str(key))
        ]
    return values


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(cli, project, monkeypatch, case):
    monkeypatch.chdir(project)
    arguments = [FOLDER / word if (FOLDER / word).is_file() else word for word in case["args"]]
    printed = cli.run(*arguments, status=case["exit"])
    for wanted in case["expect"]:
        values = values_at(json.loads(printed), wanted["path"])
        text = json.dumps(values).lower()
        match wanted:
            case {"equals": value}:
                assert value in values
            case {"about": value}:
                assert values == [pytest.approx(value, rel=0.01)]
            case {"contains": part}:
                assert part.lower() in text
            case _:
                assert wanted["not_contains"].lower() not in text


@pytest.mark.parametrize(
    ("name", "clue"),
    [("earlier-turn", "earlier-turn"), ("tool-search", "tool-loaded"), ("resumed", "resumed")],
)
def test_a_clue_has_a_code(cli, name, clue):
    turns = cli.json("turns", FOLDER / f"{name}.jsonl")["turns"]
    assert [turn["miss"]["clues"] for turn in turns if turn["miss"]] == [[clue]]
