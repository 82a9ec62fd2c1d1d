from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.demo.demo import prepare_demo
from inspector.features.layers.outline import SCREEN_ROWS, outline
from inspector.features.layers.rows import slabs_and_lines
from inspector.features.layers.turn_view import turn_view
from inspector.features.registry.examples import example_copy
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
        whole = sum(counted.tokens[n] for n in row.layers)
        assert not row.layers or (
            row.tokens < whole if row.kind == "entry" else row.tokens == whole
        )


def test_breakpoints_and_files_stay_in_sight_at_their_places(session):
    result = folded(session)
    seen, after = -1, []
    for row in in_sight(result.rows):
        if row.kind == "breakpoint":
            after.append(seen)
        elif row.kind != "group":
            seen = max(seen, *row.layers)
    assert after == [placed.after for placed in result.turn_view.counted.breakpoints]
    assert {"Project CLAUDE.md", "MCP server: github", "File reads"} <= {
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
    assert set(map(Path, details)) == {Path("api/style.md"), Path("app/style.md")}


def test_a_clients_request_folds_alike_from_any_source(session):
    names = [
        [row.name for row in in_sight(folded(timeline).rows)]
        for timeline in (session, replace(session, kind=SNAPSHOT))
    ]
    assert "System prompt" in names[0]
    assert names[0] == names[1]


def with_report(timeline, turn):
    counter = TokenCounter("quick")
    report = CacheAnalyzer(counter).update(timeline).turns[turn - 1]
    return outline(turn_view(timeline, turn, counter), report=report)


@pytest.mark.parametrize("turn", [1, 14, 18, 24])
def test_a_large_session_fits_one_screen(session, turn):
    assert len(list(in_sight(with_report(session, turn).rows))) <= SCREEN_ROWS


def test_a_miss_is_marked_above_the_layer_that_changed(session):
    result = with_report(session, 14)
    names = [row.name for row in slabs_and_lines(result.rows)]
    assert names[1:4] == ["MCP server: github", "Cache broke here", "MCP server: tracker"]
    lost, written, _ = result.cache
    assert (lost.state, lost.start, written.state) == ("lost", 0, "written")
    assert lost.tokens == result.report.miss.lost_tokens


def test_an_expiry_blames_no_layer(session):
    assert with_report(session, 18).rows[0].name == "Cache miss"


def test_on_a_hit_the_cache_is_read_up_to_what_the_turn_added(session):
    result = with_report(session, 23)
    *_, newest, _breakpoint = slabs_and_lines(result.rows)
    assert newest.name == "New in turn 23"
    assert result.cache[0].end == result.turn_view.counted.total - newest.tokens


def test_by_size_a_server_stays_one_row(session):
    rows = folded(session, order="size").rows
    assert [row.name for row in rows[:2]] == ["File reads", "MCP server: github"]
    assert rows[0].children[0].name.replace("\\", "/") == "Read webhooks/delivery.py"


def test_only_a_whole_history_shows_that_a_server_was_not_called(session):
    def warned(timeline):
        return [row.name for row in everything(folded(timeline).rows) if row.warning]

    first, second, *rest = session.requests
    compacted = replace(session, requests=(first, replace(second, compacted=True), *rest))
    assert (warned(session), warned(compacted)) == (["MCP server: github"], [])


def test_an_import_folds_under_the_file_that_names_it(env, project):
    (project / "CLAUDE.md").write_text("@AGENTS.md\n@style.md\n")
    (project / "AGENTS.md").write_text("Be brief.")
    (project / "style.md").write_text("Use tabs.")
    rows = everything(folded(OpenSource(str(project), env).read()).rows)
    assert [row.name for row in rows if row.detail == "with 1 import"] == ["Project CLAUDE.md"]


def test_a_notice_does_not_split_the_conversation(env, project):
    path, writer = start_session(env, project, turns=2)
    writer.prompt("<system-reminder>\nA task has ended.\n</system-reminder>")
    writer.reply()
    writer.prompt("Go on.")
    writer.reply()
    result = folded(OpenSource(str(path), env).read())
    assert "Other" in [layer.group for layer in result.turn_view.counted.layers]
    groups = [row.name for row in result.rows if row.kind == "group"]
    assert groups[-2:] == ["First message", "Conversation"]


@pytest.mark.parametrize("name", ["six-layer", "four-tier", "fragments"])
def test_neighbouring_groups_never_share_a_colour(env, name):
    rows = folded(OpenSource(str(example_copy(name)), env).read()).rows
    for one, other in pairwise(row for row in rows if row.kind == "group"):
        assert (one.tone == other.tone) == (one.name == other.name)


def test_a_left_out_section_keeps_its_place(env, project):
    sections = [("a", "on"), ("b", "off"), ("c", "on")]
    (project / "r.toml").write_text(
        '[variables]\nmode = "on"\n'
        + "".join(
            f'[[section]]\nname = "{name}"\ntext = "x"\nwhen = {{ mode = "{mode}" }}\n'
            for name, mode in sections
        )
    )
    rows = folded(OpenSource(str(project / "r.toml"), env).read()).rows[0].children
    assert [(row.name, row.kind) for row in rows] == [
        ("a", "layer"),
        ("b", "left-out"),
        ("c", "layer"),
    ]


def test_the_turns_of_a_long_session_fold_into_runs(env, project):
    path, _ = start_session(env, project, turns=45)
    *_, conversation, _breakpoint = folded(OpenSource(str(path), env).read(), order="turn").rows
    names = [row.name for row in conversation.children]
    assert (names[0], names[-1], len(names)) == ("Turns 2 to 10", "Turns 41 to 45", 5)
