import pytest

from inspector.clients.claude_code.loader import version_in_use
from inspector.clients.claude_code.versions import MEASURED_VERSION, Rules, rules_for
from tests.support.loading import REFERENCE_CASES, inspect_case, inspect_files, predicted, read_case

OLDER = read_case(REFERENCE_CASES.with_name("older_versions.json"))


@pytest.mark.parametrize("version", [None, "", "unknown", MEASURED_VERSION, "3.0.0"])
def test_an_unknown_or_later_version_has_the_measured_rules(version):
    assert rules_for(version) == Rules()


def test_each_difference_holds_for_all_versions_before_it():
    assert [rules_for(f"2.1.{n}").appends_edits for n in (100, 267, 268)] == [False, False, True]
    assert [rules_for(f"2.1.{n}").safe_dry_run for n in (266, 267)] == [False, True]
    assert [rules_for(f"2.1.{n}").reads_agents_md for n in (280, 281)] == [False, True]


@pytest.fixture
def last_used(monkeypatch):
    return lambda version: monkeypatch.setattr(
        version_in_use, "last_used_version", lambda _: version
    )


@pytest.mark.parametrize("version", sorted(OLDER))
def test_the_loader_agrees_with_older_versions(version, last_used):
    """The cases in which they were seen to differ from the measured version."""
    last_used(version)
    for name, observed in OLDER[version].items():
        case = read_case(REFERENCE_CASES / "cases" / f"{name}.json")
        loaded = inspect_case(case)
        got = predicted(loaded)
        assert {key: sorted(got[key]) for key in observed} == observed, name
        assert name == "agents-mode-managed-only" or version in loaded.load_result.notices[0], name


def test_a_version_between_two_measured_ones_is_uncertain_only_where_they_differ(last_used):
    def notices(version, text):
        last_used(version)
        return inspect_files({"CLAUDE.md": text, "a.md": "A"}).load_result.notices

    assert "uncertain: on 2.1.321, punctuation" in notices("2.1.325", "See @a.md.")[0]
    assert notices("2.1.325", "See @a.md") == notices("2.1.345", "See @a.md.") == ()
