import json

import pytest

from inspector.model.usage import Usage
from inspector.tokens.counter import TokenCounter
from tests.support.spending import MODEL, start_session, start_subagent, talk, transcript_path

LONG = "Use it step by step, with care. " * 15
SHARED = (
    "- Run the whole test suite before every commit, and never skip a failing test.\n"
    "- Write each commit message in the imperative, and say why the change is needed.\n"
)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def tool(name, description=LONG):
    return {"name": name, "description": description, "input_schema": {"type": "object"}}


def skill(project, name, description=LONG, more=""):
    text = f"---\ndescription: {description}\n{more}---\nDo it.\n"
    write(project / ".claude" / "skills" / name / "SKILL.md", text)


@pytest.fixture
def run_sessions(home, project):
    """Sessions that are sent these servers' tools, skills and subagents, and use none."""

    def run(count=3, tools=(), deferred=(), skills=(), agents=(), prefix="session"):
        writers = []
        for number in range(count):
            search = [tool("ToolSearch")] if deferred else []
            own = [tool("Read"), *search, *map(tool, tools)]
            writer = start_session(home, project, f"{number}-{prefix}", tools=own)
            if deferred:
                text = "\n".join(
                    ["The following deferred tools are available:", "WebFetch", *deferred]
                )
                writer.attach("deferred_tools_delta", text, addedNames=list(deferred))
            writer.attach("skill_listing", "The following skills", names=list(skills))
            writer.attach("agent_listing_delta", "Available agent types", addedTypes=list(agents))
            writers.append(talk(writer))
        return writers

    return run


@pytest.fixture
def savings(cli, project):
    return lambda: {one["name"]: one for one in cli.json("savings", project)["savings"]}


def servers(project, *names):
    write(project / ".mcp.json", {"mcpServers": {name: {"command": "run"} for name in names}})


def local_settings(project):
    return json.loads((project / ".claude" / "settings.local.json").read_text())


def test_an_unused_server_is_sized_priced_turned_off_and_undone(
    cli, project, run_sessions, savings
):
    servers(project, "big.data", "used")
    tools = [*(f"mcp__big_data__report_{n}" for n in range(5)), "mcp__used__find"]
    first, *_ = run_sessions(tools=tools)
    first.prompt("Find it.")
    first.call("mcp__used__find", {}, "Found.")
    (saving,) = savings().values()
    layers = cli.json("layers", first.path)["layers"]
    tokens = sum(one["tokens"] for one in layers if one["name"].startswith("mcp__big_data__"))
    assert (saving["name"], saving["tokens"], saving["uses"]) == ("big.data", tokens, 0)
    assert saving["explanation"] == "Never called in 3 sessions."
    assert saving["usd"] == pytest.approx(tokens * (3 * 3.75 + 4 * 0.3) / 1e6, rel=0.01)
    cli.run("fix", project, "--only", saving["fix_id"], "--apply")
    assert local_settings(project) == {"disabledMcpjsonServers": ["big.data"]}
    assert not savings()
    cli.run("fix", project, "--undo")
    assert savings().keys() == {"big.data"}


def test_a_server_of_the_user_is_turned_off_for_this_project_only(
    cli, home, project, run_sessions, savings
):
    write(home / ".claude.json", {"mcpServers": {"mine": {"command": "run"}}})
    run_sessions(tools=["mcp__mine__look"])
    cli.run("fix", project, "--only", savings()["mine"]["fix_id"], "--apply")
    state = json.loads((home / ".claude.json").read_text())
    assert state["projects"] == {project.as_posix(): {"disabledMcpServers": ["mine"]}}
    assert "mine" in state["mcpServers"]


def test_a_deferred_server_costs_only_its_names(project, run_sessions, savings):
    servers(project, "lazy")
    run_sessions(deferred=[f"mcp__lazy__report_{n}" for n in range(10)])
    assert 50 < savings()["lazy"]["tokens"] < 150


def test_nothing_is_advised_on_fewer_than_three_sessions_that_were_sent_it(
    cli, project, run_sessions, savings
):
    servers(project, "new")
    run_sessions(2, tools=["mcp__new__look"])
    assert "It takes 3 Claude Code sessions" in cli.run("savings", project)
    run_sessions(5, prefix="before")
    assert not savings()


USES = {
    "a call": lambda writer, _: writer.call("Skill", {"skill": "/deploy"}, "Done."),
    "its alias": lambda writer, _: writer.call("Skill", {"skill": "ship"}, "Done."),
    "typing": lambda writer, _: writer.prompt("<command-name>/deploy</command-name>"),
    "typing it to run in a subagent": lambda writer, _: writer.prompt("/deploy now"),
    "a read": lambda writer, project: writer.call(
        "Read", {"file_path": str(project / ".claude/skills/deploy/SKILL.md")}, "Do it."
    ),
    "a subagent": lambda writer, project: talk(start_subagent(writer, project, "one"), 1).call(
        "Skill", {"skill": "deploy"}, "Done."
    ),
    "a subagent that runs it": lambda writer, project: talk(
        start_subagent(writer, project, "one"), 1
    ).reply(attributionSkill="deploy"),
    "preloading": lambda _, project: write(
        project / ".claude/agents/ops.md",
        "---\nname: ops\ndescription: Ops.\nskills: deploy\n---\n",
    ),
}


@pytest.mark.parametrize("use", USES)
def test_any_use_keeps_a_skill(project, run_sessions, savings, use):
    skill(project, "deploy", more="name: ship\n")
    first, *_ = run_sessions(skills=["deploy"])
    assert savings().keys() == {"deploy"}
    USES[use](first, project)
    assert not savings()


def test_several_unused_skills_and_a_subagent_can_be_cut(cli, project, run_sessions):
    for name in ("one", "two,three"):
        skill(project, name)
    write(project / ".claude/agents/a.md", f"---\nname: planner\ndescription: {LONG}\n---\nPlan.")
    run_sessions(skills=["one", "two,three"], agents=["planner"])
    answer = cli.json("savings", project)
    each, (group,) = {one["name"]: one for one in answer["savings"]}, answer["groups"]
    assert group["tokens"] == pytest.approx(each["one"]["tokens"] * 2, abs=6)
    assert answer["total_tokens"] == group["tokens"] + each["planner"]["tokens"]
    ids = ("--only", group["fix_id"], "--only", each["planner"]["fix_id"])
    cli.run("fix", project, *ids, "--apply")
    assert local_settings(project) == {
        "skillOverrides": dict.fromkeys(("one", "two,three"), "user-invocable-only"),
        "permissions": {"deny": ["Agent(planner)"]},
    }


def test_a_full_skill_list_refills(cli, project, run_sessions):
    names = [f"skill-{number}" for number in range(6)]
    for name in names:
        skill(project, name)
    write(project / ".claude/settings.json", {"model": MODEL})
    run_sessions(skills=names)
    answer = cli.json("savings", project)
    assert not answer["savings"]
    (every_description,) = TokenCounter().count([" ".join([LONG] * len(names))], MODEL)
    assert 200 < answer["groups"][0]["tokens"] < 0.8 * every_description


def test_tool_search_overlaps_with_an_unused_server(cli, project, run_sessions):
    servers(project, "big")
    write(project / ".claude/settings.json", {"env": {"ENABLE_TOOL_SEARCH": "false"}})
    run_sessions(tools=[f"mcp__big__report_{number}" for number in range(20)])
    answer = cli.json("savings", project)
    server, search = answer["savings"]
    assert (server["kind"], search["kind"]) == ("mcp-server", "tool-search")
    assert answer["total_tokens"] <= server["tokens"]
    assert "These cuts overlap" in cli.run("savings", project)
    cli.run("fix", project, "--only", search["fix_id"], "--apply")
    assert local_settings(project) == {"env": {"ENABLE_TOOL_SEARCH": "true"}}
    (deferred,) = cli.json("savings", project)["savings"]
    assert deferred["tokens"] < server["tokens"] / 10


def test_tools_count_from_the_first_turn_without_request_records(home, project, savings):
    servers(project, "big")
    write(project / ".claude/settings.json", {"env": {"ENABLE_TOOL_SEARCH": "false"}})
    tools = [tool("mcp__big__report"), tool("ListMcpResourcesTool", LONG * 20)]
    for number in range(3):
        talk(start_session(home, project, f"{number}-short", tools=tools, records=False), 1)
        path = transcript_path(home, project, f"{number}-short")
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(line for line in lines if b"api-request-shape" not in line))
    assert savings().keys() == {"big", "tool search"}


def test_the_edits_to_one_file_are_shown_as_one_diff(cli, project, savings):
    write(project / "CLAUDE.md", f"# Rules\n\n{SHARED}")
    write(project / ".claude/rules/git.md", f"# Git\n\n{SHARED}- Sign commits.\n")
    (saving,) = savings().values()
    shown = cli.run("fix", project, "--only", saving["fix_id"])
    assert shown.count("+++ b/") == 1
    assert all(f"-{line}" in shown for line in SHARED.splitlines())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_repeated_passage_is_removed_from_one_file(cli, project, savings, line_end):
    write(project / "CLAUDE.md", f"# Rules\n\n{SHARED}")
    rule = project / ".claude/rules/git.md"
    rule.parent.mkdir(parents=True)
    rule.write_bytes(f"# Git\n\n{SHARED}- Sign commits.\n".replace("\n", line_end).encode())
    (saving,) = savings().values()
    before = cli.json("layers", project)["total_tokens"]
    (fix,) = cli.json("fix", project, "--only", saving["fix_id"], "--apply")["fixes"]
    assert fix["token_delta"] == -saving["tokens"]
    assert rule.read_bytes().decode() == "# Git\n\n- Sign commits.\n".replace("\n", line_end)
    saved = before - cli.json("layers", project)["total_tokens"]
    assert saved == pytest.approx(saving["tokens"], abs=2)


def test_a_rule_that_fails_to_be_scoped_saves_what_its_fix_says(cli, project, savings):
    write(project / "CLAUDE.md", "Be brief.\n")
    write(project / "web/app.tsx", "")
    write(project / ".claude/rules/web.md", f'---\nglobs: ["web/**"]\n---\n{SHARED}')
    (saving,) = savings().values()
    before = cli.json("layers", project)["total_tokens"]
    (fix,) = cli.json("fix", project, "--only", saving["fix_id"], "--apply")["fixes"]
    saved = before - cli.json("layers", project)["total_tokens"]
    assert (saving["kind"], saved) == ("rule", pytest.approx(saving["tokens"], abs=2))
    assert saving["tokens"] == -fix["token_delta"]


def test_a_model_without_a_price_has_no_dollars(home, project, savings):
    servers(project, "big")
    for name in ("one", "two", "three"):
        writer = start_session(home, project, name, model="mine", tools=[tool("mcp__big__look")])
        writer.prompt("Go.")
        writer.reply(usage=Usage(9000))
    assert savings()["big"]["usd"] is None


def hook_on_server(project, server):
    handler = {"type": "mcp_tool", "server": server, "tool": "scan"}
    write(project / ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [handler]}]}})


def test_a_server_that_a_hook_calls_is_kept(project, run_sessions, savings):
    servers(project, "my.guard", "idle")
    run_sessions(tools=["mcp__my_guard__scan", "mcp__idle__scan"])
    hook_on_server(project, "my.guard")
    assert savings().keys() == {"idle"}


@pytest.mark.parametrize(
    ("off", "state", "reason"), [("guard", "never", "server-disabled"), ("idle", "fires", None)]
)
def test_a_hook_fails_once_its_server_is_turned_off(cli, project, off, state, reason):
    servers(project, "guard", "idle")
    hook_on_server(project, "guard")
    write(project / ".claude/settings.local.json", {"disabledMcpjsonServers": [off]})
    (hook,) = (x for x in cli.json("extensions", project)["extensions"] if x["kind"] == "hook")
    assert (hook["command"], hook["state"], hook["reason"]) == ("guard/scan", state, reason)


@pytest.mark.parametrize(
    ("instruction", "is_offered"),
    [
        ("Use the deploy skill for releases.", False),
        ("To release, run /deploy.", False),
        ("Releases go through `deploy`.", False),
        ("Never deploy on a Friday. The scripts are in ops/deploy.", True),
    ],
)
def test_a_skill_that_the_instructions_name_is_not_offered(
    project, run_sessions, savings, instruction, is_offered
):
    skill(project, "deploy")
    write(project / "CLAUDE.md", instruction)
    run_sessions(skills=["deploy"])
    assert ("deploy" in savings()) == is_offered


def test_a_group_saves_what_its_fix_says(cli, project, run_sessions):
    write(project / ".claude/settings.json", {"model": MODEL})
    names = ["one", "two", "three"]
    for name in names:
        skill(project, name)
    run_sessions(skills=names)
    (group,) = cli.json("savings", project)["groups"]
    (fix,) = cli.json("fix", project, "--only", group["fix_id"])["fixes"]
    assert group["tokens"] == -fix["token_delta"]


@pytest.mark.parametrize(
    ("after", "left"),
    [
        ("## Tags\nSign them.\n", "# Git\n## Tags\nSign them.\n"),
        ("### Tags\nSign them.\n", "# Git\n## Commits\n### Tags\nSign them.\n"),
    ],
)
def test_a_heading_goes_with_the_last_text_under_it(cli, project, savings, after, left):
    write(project / "CLAUDE.md", SHARED)
    rule = project / ".claude/rules/git.md"
    write(rule, f"# Git\n## Commits\n{SHARED}{after}")
    (saving,) = savings().values()
    cli.run("fix", project, "--only", saving["fix_id"], "--apply")
    assert rule.read_text() == left


LEAD_IN = "Never do any of the following things in this repository:\n"


@pytest.mark.parametrize(
    ("shared", "own", "left"),
    [
        (f"{LEAD_IN}{SHARED}", "- Force a push.\n", f"{LEAD_IN}- Force a push.\n"),
        (f"{LEAD_IN}{SHARED}", "\nSign tags.\n", "\nSign tags.\n"),
        (f"{SHARED}\n{LEAD_IN}", "```\ngit gc\n```\n", f"\n{LEAD_IN}```\ngit gc\n```\n"),
        (f"{SHARED}- Avoid these\n", "  - git gc\n", "- Avoid these\n  - git gc\n"),
    ],
)
def test_repeated_text_stays_if_it_introduces_other_text(cli, project, savings, shared, own, left):
    write(project / "CLAUDE.md", shared)
    write(rule := project / ".claude/rules/git.md", shared + own)
    (saving,) = savings().values()
    cli.run("fix", project, "--only", saving["fix_id"], "--apply")
    assert rule.read_text() == left


def test_a_personal_file_that_is_all_repeated_is_the_one_that_is_cut(cli, project, savings):
    write(project / "CLAUDE.md", f"# Rules\n{SHARED}")
    write(project / "CLAUDE.local.md", f"# Mine\n{SHARED}")
    (saving,) = savings().values()
    cli.run("fix", project, "--only", saving["fix_id"], "--apply")
    assert (project / "CLAUDE.md").read_text() == f"# Rules\n{SHARED}"
    assert (project / "CLAUDE.local.md").read_text() == ""


def test_a_repeat_is_named_after_the_file_that_its_fix_cuts(project, savings):
    words = " ".join(line.removeprefix("- ") for line in SHARED.splitlines())
    write(project / "CLAUDE.md", f"Be brief.\n\n{words}\n")
    write(project / "CLAUDE.local.md", f"Sign tags. {words}\n")
    (saving,) = savings().values()
    assert saving["fix_id"] == "saving:remove-copy:CLAUDE.md=CLAUDE.local.md"
    assert saving["name"] == "CLAUDE.md"


@pytest.mark.parametrize(("heading", "warns"), [("## Ask first", True), ("# never", False)])
def test_a_repeat_under_another_heading_may_mean_something_else(
    cli, project, savings, heading, warns
):
    write(project / "CLAUDE.md", f"{heading}\n{SHARED}")
    write(project / ".claude/rules/git.md", f"## Never\n{SHARED}")
    (saving,) = savings().values()
    (fix,) = cli.json("fix", project, "--only", saving["fix_id"])["fixes"]
    said = " ".join(fix["consequences"])
    assert ("Here it is under “Never” and there under “Ask first”" in said) == warns
    assert ("check that it means the same" in said) == warns


def test_a_fix_counts_for_the_last_sessions_model_as_its_saving_does(cli, home, project, savings):
    talk(start_session(home, project, "one", model="claude-haiku-4-5", tools=[tool("Read")]))
    write(project / "CLAUDE.md", SHARED)
    write(project / ".claude/rules/git.md", f"{SHARED}- Sign commits.\n")
    (saving,) = savings().values()
    (fix,) = cli.json("fix", project, "--only", saving["fix_id"])["fixes"]
    assert fix["token_delta"] == -saving["tokens"]
