import pytest

from inspector.features.files.review import FileRow
from tests.support.extensions import hook_settings, markdown
from tests.support.proving import put

FILES = {
    "CLAUDE.md": "Deploy on Tuesdays only.\n",
    ".claude/skills/ship/SKILL.md": markdown(description="Cut a release."),
    ".claude/skills/flat.md": markdown(description="Lies in the wrong place."),
    ".claude/settings.json": hook_settings(
        "PreToolUse", "echo no", "Bash", **{"if": "Bash(git *)"}
    ),
}


@pytest.fixture
def tab(open_window, project):
    put(project, FILES)
    return open_window(project, "instructions").tab("instructions")


def titles(tab):
    return {row.name: row.title for row in tab.extensions.values if isinstance(row, FileRow)}


def test_the_list_opens_on_the_first_fault(tab, shown_text):
    assert tab.lists.value == "extensions"
    assert list(titles(tab).items()) == [
        ("flat", "Wrong location"),
        ("ship", "Listed"),
        ("PreToolUse: echo no", "Waiting for its event"),
    ]
    assert ".claude/skills/flat/SKILL.md" in shown_text(tab.detail)
    assert tab.detail.text.text == FILES[".claude/skills/flat.md"]


def test_a_new_skill_appears_without_a_reload(tab, project, qtbot):
    put(project, {".claude/skills/audit/SKILL.md": markdown(description="Audit it.")})
    qtbot.waitUntil(lambda: titles(tab).get("audit") == "Listed", timeout=20_000)


@pytest.mark.parametrize(
    ("call", "outcome"),
    [("Bash(git push)", "Would fire: PreToolUse: echo no"), ("Bash(ls)", "No hook would fire")],
)
def test_what_if_says_whether_a_hook_would_fire(tab, settle, call, outcome):
    tab.what_if_button.click()
    tab.what_if.call.setText(call)
    tab.what_if.call.editingFinished.emit()
    settle()
    assert outcome in tab.what_if.outcome.text()
