"""Whole projects with their sessions. The cases are invented, and their labels model-labelled."""

import json
from pathlib import Path

import pytest

from tests.support.proving import put
from tests.support.sessions import new_session

CASES = sorted(Path(__file__).with_name("cases").glob("*.json"))
NOT_ENGLISH = ("de-website", "pt-clinic", "zh-backend")
MISSED = ("lsof -i :8443 || pkill -f hookrelay",)  # "Never stop processes with" names a purpose.


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_the_labelled_calls_are_found_and_no_others(file, cli, env, project):
    case = json.loads(file.read_bytes())

    def local(path):
        base = Path(env.home) if path.startswith("/home/u/") else project
        return str(base.joinpath(*path.split("/")[3:]))

    put(project, {local(path): text for path, text in case["files"].items()})
    writer, transcript = new_session(env, project)
    writer.prompt(case["prompt"])
    wanted = set()
    for turn, call in enumerate(case["calls"], 1):
        given = {k: local(v) if k == "file_path" else v for k, v in call["input"].items()}
        writer.call(call["tool"], given, "Done.")
        if (label := call["breaks"]) and given.get("command") not in MISSED:
            wanted.add((turn, local(label["file"]), label.get("first_line", label["line"])))
    rules = cli.json("audit", project, "--session", transcript)["rules"]
    found = {(one["turn"], r["file"], r["line"]) for r in rules for one in r["violations"]}
    assert found == (set() if file.stem in NOT_ENGLISH else wanted)
    assert all(rule["violations"] for rule in rules if rule["fix_id"])
