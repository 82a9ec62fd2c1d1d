import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from inspector.features.demo.demo import prepare_demo
from inspector.features.layers.outline import outline
from inspector.features.layers.turn_view import turn_view
from inspector.model.timeline import SNAPSHOT
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from tests.support.window import start_session


def everything(rows):
    for row in rows:
        yield row
        yield from everything(row.children)


def in_sight(rows):
    for row in rows:
        yield row
        yield from in_sight(row.children if row.unfolded else ())


def folded(timeline, turn=None, before=None, order="sent"):
    return outline(turn_view(timeline, turn, TokenCounter("quick")), before, order)


@pytest.fixture
def session():
    demo = prepare_demo()
    return OpenSource(demo.transcript, demo.env).read()


@given(turn=st.integers(1, 24), order=st.sampled_from(["sent", "turn", "size"]))
def test_every_layer_has_one_row_and_every_fold_adds_up(session, turn, order):
    result = folded(session, turn, order=order)
    counted, rows = result.turn_view.counted, list(everything(result.rows))
    leaves = [row.layers[0] for row in rows if row.kind == "layer"]
    assert sorted(leaves) == list(range(len(counted.layers)))
    assert len({row.key for row in rows}) == len(rows)
    assert sum(row.tokens or 0 for row in result.rows) == counted.total
    for row in rows:
        assert not row.layers or row.tokens == sum(counted.tokens[n] for n in row.layers)


def test_breakpoints_and_files_stay_in_sight_at_their_places(session):
    result = folded(session)
    seen, after = -1, []
    for row in in_sight(result.rows):
        if row.kind == "breakpoint":
            after.append(seen)
        elif row.kind != "group":
            seen = max(seen, *row.layers)
    assert after == [placed.after for placed in result.turn_view.counted.breakpoints]
    assert {"Project CLAUDE.md", "MCP server: github"} <= {
        row.name for row in in_sight(result.rows)
    }


def test_a_message_folds_under_the_turn_that_first_sent_it(env, project):
    path, writer = start_session(env, project, turns=3)
    writer.compact("A summary.")
    writer.reply("answer 4")
    for turn in range(5, 9):
        writer.prompt(f"Question {turn}")
        writer.reply(f"answer {turn}")
    result = folded(OpenSource(str(path), env).read(), order="turn")
    rows = {row.name: row for row in everything(result.rows)}
    assert [row.name for row in rows["Conversation"].children] == [f"Turn {n}" for n in range(5, 9)]
    details = [row.detail for row in rows["Turn 6"].children]
    assert details == ["turn 5 · answer 5", "turn 6 · Question 6"]


def test_a_new_file_does_not_mark_its_neighbour_as_edited(env, project):
    (project / "CLAUDE.md").write_text("Use tabs.")
    open_source = OpenSource(str(project), env)
    before = folded(open_source.read()).turn_view.counted
    (project / "CLAUDE.local.md").write_text("Use port 9000.")
    edits = folded(open_source.read(), before=before).edits
    assert [(edit.name, edit.status) for edit in edits] == [("Local CLAUDE.local.md", "added")]


def test_files_of_one_name_are_told_apart_by_their_folders(env, project):
    for folder in ("api", "app"):
        (project / ".claude/rules" / folder).mkdir(parents=True)
        (project / ".claude/rules" / folder / "style.md").write_text(f"Keep {folder} tidy.")
    rows = everything(folded(OpenSource(str(project), env).read()).rows)
    details = {row.detail for row in rows if row.name == "Project rule style.md"}
    assert details == {"api/style.md", "app/style.md"}


def test_a_clients_request_folds_alike_from_any_source(session):
    names = [
        [row.name for row in in_sight(folded(timeline).rows)]
        for timeline in (session, replace(session, kind=SNAPSHOT))
    ]
    assert "System prompt" in names[0]
    assert names[0] == names[1]
