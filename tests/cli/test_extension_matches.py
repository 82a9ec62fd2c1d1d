from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from tests.support.extensions import markdown
from tests.support.proving import put

SKILL, PART = ".claude/skills/ship/SKILL.md", ".claude/skills/ship/more.md"


def test_a_search_says_which_lines_of_a_skill_were_sent(cli, project, home):
    used = markdown("Tag the zebra.", description="Ships a zebra.")
    other = markdown("Tag the zebra.", description="Rests.")
    put(project, {SKILL: used, ".claude/skills/rest/SKILL.md": other, PART: "Feed the okapi."})
    lines = []
    writer = TranscriptWriter(lines.append, str(project))
    listing = "- ship: Ships a zebra.\n- rest: Rests."
    writer.attach("skill_listing", f"The following skills are here:\n\n{listing}", content=listing)
    writer.prompt("Go.")
    writer.call("Skill", {"skill": "ship"}, "Loaded.")
    writer.prompt("Base directory for this skill: /ship\n\nTag the zebra.")
    writer.reply()
    path = home / "one.jsonl"
    path.write_bytes(b"".join(lines))
    matches = cli.json("why", project, "--text", "zebra", "--session", path)["matches"]
    verdicts = [(one["line"], one["verdict"]) for one in matches if one["line"]]
    assert verdicts == [(2, "sent"), (4, "sent"), (4, "waiting")]
    said = cli.run("why", project, "--text", "Feed the okapi.", "--session", path)
    assert "not used" not in " ".join(said.split())


def test_a_search_finds_the_error_of_a_hook_that_claude_never_saw(cli, project, home):
    lines = []
    writer = TranscriptWriter(lines.append, str(project))
    writer.prompt("Go.")
    error = {"command": "guard", "exitCode": 1, "stderr": "Do not push on Fridays."}
    writer.attach("hook_non_blocking_error", hookEvent="PreToolUse", **error)
    writer.reply()
    path = home / "one.jsonl"
    path.write_bytes(b"".join(lines))
    answer = cli.json("why", project, "--text", error["stderr"], "--session", path)
    assert (answer["verdict"], answer["reason"]) == ("never", "exit-code")
