import pytest

from inspector.clients.claude_code.versions import MEASURED_VERSION, Rules, rules_for


@pytest.mark.parametrize("version", [None, "", "unknown", MEASURED_VERSION, "3.0.0"])
def test_an_unknown_or_later_version_has_the_measured_rules(version):
    assert rules_for(version) == Rules()


def test_each_difference_holds_for_all_versions_before_it():
    assert [rules_for(f"2.1.{n}").appends_edits for n in (100, 267, 268)] == [False, False, True]
    assert [rules_for(f"2.1.{n}").safe_dry_run for n in (266, 267)] == [False, True]
    measured = [rules_for(f"2.1.{n}").loading_differences[:7] for n in (150, 151, 280, 281)]
    assert measured == ["2.1.150", "2.1.280", "2.1.280", ""]
