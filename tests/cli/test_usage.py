import pytest

from inspector.model.usage import Usage
from tests.support.spending import days_ago, start_session, talk


@pytest.fixture
def session(home, project):
    writer = start_session(home, project, "one")
    writer.title("Fix the \x1b[31mbuild")
    writer.prompt("Go.")
    writer.reply(usage=Usage(10, 20_000, 2_000, output=500))
    return writer


def test_json_has_the_tokens_and_the_parts_of_the_cost(cli, project, session):
    answer = cli.json("usage", project)
    (row,) = answer["rows"]
    assert row["key"] == days_ago(1).date().isoformat()
    assert (row["turns"], row["usd"], row["lost_usd"]) == (1, 0.02103, 0)
    assert row["usage"]["cache_read_input_tokens"] == 20_000
    assert sum(row["usd_parts"].values()) == pytest.approx(row["usd"])
    assert answer["total"]["usd"] == row["usd"]


def test_the_table_names_sessions_and_models_without_a_price(cli, home, project, session):
    talk(start_session(home, project, "two", model="in-house"))
    table = cli.run("usage", project, "--by", "session")
    assert "Fix the \\x1b[31mbuild" in table
    assert "no price" in table
    assert "$0.02+" in table
    assert "in-house" in table


def test_a_subscription_shows_tokens_first(cli, project, session):
    with session.path.open("a") as file:
        file.write('{"type":"api-request-route","credential":"login"}\n')
    table = cli.run("usage", project)
    assert "22.5k tokens (≈$0.02)" in table
    assert "20,000" in table
    assert "not a bill" in table


def test_one_day_is_today(cli, project, session):
    assert "No sessions today" in cli.run("usage", project, "--since", "1d")
    assert cli.json("usage", project, "--since", "2d")["total"]["turns"] == 1
    assert cli.json("usage", project, "--since", "999999999d")["total"]["turns"] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--since", "0d"), "number of days"),
        (("--since", "2026-13-01"), "neither a date"),
        (("--since", "2026-11-02", "--until", "2026-11-01"), "is before"),
        (("--all-projects",), "not both"),
    ],
)
def test_bad_arguments_are_named(cli, project, arguments, words):
    assert words in cli.run("usage", project, *arguments, status=2)


def test_the_causes_of_one_session_add_up_however_old_it_is(cli, home, project, session):
    old = talk(start_session(home, project, "ancient", days=200), 3)
    answer = cli.json("usage", project, "--session", "ancient", "--causes")
    assert answer["total"]["turns"] == 3
    assert sum(cause["usd"] for cause in answer["causes"]) == pytest.approx(answer["total"]["usd"])
    assert answer["causes"][0]["transcript"] == str(old.path)
    assert "sent 3 times" in cli.run("usage", project, "--session", old.path, "--causes")
    assert "no session" in cli.run("usage", project, "--session", "unknown", status=2)
