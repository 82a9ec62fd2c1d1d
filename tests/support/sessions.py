"""Made-up transcripts, placed where the client would put them."""

from pathlib import Path

from inspector.clients.claude_code.locations import folder_name, projects_folder
from inspector.clients.claude_code.transcript.writer import TranscriptWriter

SEARCH = {"name": "Search", "description": "Find text.", "input_schema": {"type": "object"}}


def appending_to(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)

    def write(line):
        with open(path, "ab") as file:
            file.write(line)

    return write


def new_session(env, cwd, name="one", **options):
    """A writer, and the path of the transcript that it appends to."""
    path = Path(projects_folder(env), folder_name(str(cwd)), f"{name}.jsonl")
    options = {"tools": [SEARCH], "session_id": name} | options
    return TranscriptWriter(appending_to(path), str(cwd), **options), path


def chat(writer, turns, about="question"):
    for number in range(1, turns + 1):
        writer.prompt(f"{about} {number}")
        writer.reply(f"answer {number}")
