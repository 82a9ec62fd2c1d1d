"""Made-up sessions in a made-up home, for the tests of spending."""

from datetime import datetime, timedelta

from inspector.clients.claude_code.locations import folder_name
from inspector.clients.claude_code.transcript.writer import TranscriptWriter

MODEL = "claude-sonnet-4-5"
SYSTEM = ("You are Claude Code, in a made-up session.", "# Harness\n" + "Be careful. " * 1500)


def days_ago(count, hour=9):
    today = datetime.now().replace(hour=hour, minute=0, second=0, microsecond=0)
    return (today - timedelta(days=count)).astimezone()


def transcript_path(home, project, name):
    return home / ".claude" / "projects" / folder_name(str(project)) / f"{name}.jsonl"


def start_session(home, project, name, days=1, path=None, **options):
    """A writer that appends to a new transcript, whose path is its `path`."""
    path = path or transcript_path(home, project, name)
    path.parent.mkdir(parents=True, exist_ok=True)

    def append(line):
        with path.open("ab") as file:
            file.write(line)

    options = {"model": MODEL, "system": SYSTEM, "start": days_ago(days)} | options
    writer = TranscriptWriter(append, str(project), session_id=name, **options)
    writer.path = path
    return writer


def start_subagent(session, project, name, **options):
    path = session.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl"
    return start_session(None, project, name, path=path, sidechain=True, **options)


def talk(writer, turns=2):
    for number in range(turns):
        writer.prompt(f"A private question, number {number}.")
        writer.reply("A private answer.")
    return writer
