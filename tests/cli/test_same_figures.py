"""One thing has one figure in every command, or else another name."""

import re

QUICK = ("--demo", "--count", "quick")


def figures(table):
    """The first number after each name."""
    return dict(re.findall(r"(?m)^ *(\S+(?: \S+)*)  +([\d,]+)  ", table))


def test_cost_and_layers_give_the_conversation_two_names(cli):
    cost, layers = cli.run("cost", *QUICK), cli.run("layers", *QUICK)
    assert "Conversation" in figures(layers)
    assert "Conversation" not in figures(cost)
    assert "Messages and tool results" in figures(cost)
    total = cli.json("layers", *QUICK)["total_tokens"]
    assert f"The layers are counted at {total:,} tokens; the API reported" in cost


def test_sessions_and_usage_count_the_same_turns(cli):
    listed = cli.run("sessions", "--demo")
    assert "└" in listed
    turns = re.findall(r"(?m)^\S.*?  (\d+)  +[\d,]+  +\$", listed)
    assert sum(map(int, turns)) == int(
        figures(cli.run("usage", "--demo", "--since", "30d"))["Total"]
    )
