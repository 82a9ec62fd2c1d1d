import pytest

from tests.support.registries import CORE, LONG, findings, rules, section, tool, turns, write

VARIABLES = {"v": "a", "role": "main"}
VOLATILE, MID_SESSION = "volatile-before-breakpoint", "changes-mid-session"
BEHIND = "stable-behind-volatile"
CLOCK = section("clock", "Step {{v}}", changes="turn")
VALUE = section("value", "It is {{v}}")
MARK = section("mark", breakpoint=True)
READER = tool("stock", when={"role": "reader"})
FULL = "Counts {{v}}. Use it when asked. Not for prices. Returns a number."


def marks(*ttls):
    return [section(f"s{n}", f"Part {n}", breakpoint={"ttl": ttl}) for n, ttl in enumerate(ttls)]


CASES = {
    "healthy": ([CORE, CLOCK], []),
    "declared volatile": ([CLOCK, CORE], [VOLATILE, BEHIND]),
    "the clock, undeclared": ([CORE, section("now", provider="time"), MARK], [VOLATILE]),
    "seen to be volatile": ([CORE, VALUE, MARK, turns({}, {"v": "b"})], [VOLATILE]),
    "against its declaration": (
        [CORE, VALUE + 'changes = "never"\n', MARK, turns({}, {"v": "b"}, {"v": "c"})],
        [VOLATILE],
    ),
    "frozen": ([CORE, CLOCK + "freeze = true\n", MARK, turns({}, {"v": "b"})], []),
    "sent as news": ([CORE, CLOCK + 'place = "latest-message"\n', turns({}, {"v": "b"})], []),
    "one change": ([CORE, VALUE, MARK, turns({}, {}, {"v": "b"})], [MID_SESSION]),
    "one switch": (
        [CORE, section("s", "S", when={"v": "b"}), MARK, turns({}, {"v": "b"})],
        [MID_SESSION],
    ),
    "a tool arrives": ([READER, CORE, turns({}, {"role": "reader"})], [MID_SESSION]),
    "a deferred tool arrives": (
        [tool("load"), READER + "deferred = true\n", CORE, turns({}, {"role": "reader"})],
        [],
    ),
    "all tools deferred": ([tool("t", deferred=True), READER], ["tool-refused"]),
    "a space in a tool's name": ([tool("count stock")], ["tool-refused"]),
    "a schema with no type": ([tool("t", input_schema={"properties": {}})], ["tool-refused"]),
    "a schema of a string": ([tool("t", input_schema={"type": "string"})], ["tool-refused"]),
    "a volatile tool": ([tool("t", description=FULL), CORE, turns({}, {"v": "b"})], [VOLATILE]),
    "order": ([section("a", "A", changes="session"), CORE], [BEHIND]),
    "a date": ([section("day", provider="date"), section("rest", LONG), MARK], ["stamp-in-prefix"]),
    "a date after the breakpoint": ([CORE, section("day", provider="date")], []),
    "too short": (marks("5m"), ["below-cache-minimum"]),
    "four": ([CORE, *marks("5m", "5m", "5m")], []),
    "five": ([CORE, *marks("5m", "5m", "5m", "5m")], ["too-many-breakpoints"]),
    "1h first": ([section("long", LONG), *marks("1h", "5m")], []),
    "1h last": ([CORE, *marks("1h")], ["ttl-order"]),
    "duplicated": ([CORE, section("again", LONG[:200])], ["duplicated-text"]),
    "variants may agree": ([CORE, section("again", LONG, when={"v": "b"})], []),
    "so may those that take turns": (
        [*(section("s", LONG, when={"v": v}) for v in "ab"), turns({}, {"v": "b"})],
        [],
    ),
    "a late duplicate": (
        [CORE, section("again", LONG, when={"v": "b"}), turns({}, {"v": "b"})],
        ["duplicated-text"],
    ),
    "a disabled tool": ([READER, section("s", "Call `stock` first.")], ["guide-for-disabled-tool"]),
    "its name as a word": ([READER, section("s", "Keep stock low.")], []),
    "an enabled variant": ([READER, tool("stock"), section("s", "Call `stock` first.")], []),
    "single braces": ([section("s", "Greet {v}.")], ["single-braces"]),
    "braces around no variable": ([section("s", "Open /users/{id} or ${v}.")], []),
    "no gatherer": ([tool("t", guide="Count twice.")], ["guide-not-sent"]),
    "notes": (
        [
            tool("t", description="Do it."),
            section("a", "Use tabs."),
            section("b", "Never use tabs."),
        ],
        ["tool-description-incomplete", "opposite-rules", "bare-prohibition"],
    ),
}


@pytest.mark.parametrize(("entries", "expected"), CASES.values(), ids=CASES)
def test_what_is_found(project, env, entries, expected):
    assert rules(findings(write(project, *entries, variables=VARIABLES), env)) == expected


@pytest.mark.parametrize(("entries", "expected"), CASES.values(), ids=CASES)
def test_a_forecast_says_when_the_api_would_refuse_the_request(project, cli, entries, expected):
    said = cli.run("turns", write(project, *entries, variables=VARIABLES))
    is_refused = bool({"tool-refused", "too-many-breakpoints", "ttl-order"} & set(expected))
    assert ("The API would refuse turn 1" in said) == is_refused


def test_a_cached_conversation_puts_the_whole_system_prompt_in_the_prefix(project, env):
    (found,) = findings(write(project, CORE, CLOCK, variables=VARIABLES, cache_messages=True), env)
    assert (found.rule, found.severity) == (VOLATILE, "error")
    assert "latest-message" in found.fix


def test_a_misspelt_model_is_reported_with_the_nearest_known_one(project, env):
    (found,) = findings(write(project, CORE, model="claude-sonet-5-5"), env)
    assert (found.rule, found.severity) == ("model-unknown", "warning")
    assert '"claude-sonnet-5-5"' in found.fix
    assert not findings(write(project, CORE, model="claude-sonnet-5-5-20261001"), env)


def test_a_conversation_that_is_still_short_is_only_noted(project, env):
    (found,) = findings(write(project, section("a", "A"), cache_messages=True), env)
    assert (found.rule, found.severity, found.line) == ("below-cache-minimum", "note", 2)


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("Current time: {{now}}", {"changes": "never"}, ["stamp-in-prefix"]),
        ("The current time is {{v}}.", {}, ["stamp-in-prefix"]),
        ("Quote {{requestId}}.", {}, ["stamp-in-prefix"]),
        ("Current time: {{now}}", {"freeze": True}, []),
        ("You now work for {{v}}.", {"changes": "never"}, []),
    ],
)
def test_a_time_variable_is_found_whatever_its_default(project, env, text, keys, expected):
    variables = dict.fromkeys(("now", "v", "requestId"), "unset")
    path = write(project, section("a", text, **keys), CORE, variables=variables)
    assert [one.rule for one in findings(path, env) if one.rule != BEHIND] == expected


def test_a_stamp_that_is_written_out_is_only_noted(project, env):
    def severity(text):
        path = write(project, section("day", text), CORE, variables={"day": "2026-12-01"})
        return [finding.severity for finding in findings(path, env)]

    assert severity("Today is {{day}}") == ["warning"]
    assert severity("Today is 2026-12-01") == ["note"]


def test_findings_point_into_a_sections_file(project, env):
    (project / "a.md").write_text("# Rules\n\nNever rebase.")
    (found,) = findings(write(project, section("a", file="a.md")), env)
    assert (found.file, found.line) == (str(project / "a.md"), 3)
