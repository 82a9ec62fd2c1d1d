import os
from pathlib import Path

from inspector.features.checks.sarif import sarif_log
from inspector.model.findings import Finding

ROOT = Path(os.path.abspath("/w/app"))
OUTSIDE = ROOT.with_name("a.md")


def finding(rule, file=None, line=None, message="Wrong."):
    return Finding(rule=rule, severity="note", file=file, line=line, message=message, fix="Fix.")


def results(*findings):
    (run,) = sarif_log(findings, str(ROOT / "a.toml"), str(ROOT))["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rules[one["ruleIndex"]]["id"] for one in run["results"]] == [f.rule for f in findings]
    assert run["originalUriBaseIds"] == {"%SRCROOT%": {"uri": f"{ROOT.as_uri()}/"}}
    return run["results"]


def test_each_result_has_a_file_and_a_line():
    found = results(
        finding("b", str(ROOT / "规 a.md"), 3), finding("a", str(OUTSIDE)), finding("b")
    )
    places = [one["locations"][0]["physicalLocation"] for one in found]
    assert [(place["artifactLocation"], place["region"]["startLine"]) for place in places] == [
        ({"uri": "%E8%A7%84%20a.md", "uriBaseId": "%SRCROOT%"}, 3),
        ({"uri": OUTSIDE.as_uri()}, 1),
        ({"uri": "a.toml", "uriBaseId": "%SRCROOT%"}, 1),
    ]


def test_a_users_text_is_neither_placeholder_nor_link():
    (result,) = results(finding("a", message="{0} [a](https://example.invalid)"))
    assert result["message"]["text"] == "{{0}} [a] (https://example.invalid) Fix: Fix."
