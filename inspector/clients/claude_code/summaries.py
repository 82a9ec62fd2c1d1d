"""Claude Code's `Summarizer`: its transcripts' paths, summaries and titles."""

import glob
import os
from contextlib import suppress

from inspector.clients.claude_code.locations import projects_folder
from inspector.clients.claude_code.sessions import ClaudeCodeSessions
from inspector.clients.claude_code.transcript.subagents import read_head
from inspector.clients.claude_code.transcript.summary import summarize as summarize
from inspector.model.blocks import as_object, well_formed
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.transcript_summary import TranscriptFacts
from inspector.util.json_input import BadJson, decode
from inspector.util.storage import MIB, open_file


def transcripts(env: Environment, project: str | None) -> list[str]:
    if project is None:
        folders = [os.path.join(glob.escape(projects_folder(env)), "*")]
    else:
        folders = [glob.escape(folder) for folder in ClaudeCodeSessions(project, env).folders()]
    patterns = ("*.jsonl", os.path.join("*", "subagents", "**", "agent-*.jsonl"))
    return [
        path
        for folder in folders
        for pattern in patterns
        for path in glob.glob(os.path.join(folder, pattern), recursive=True)
    ]


def title(path: str, facts: TranscriptFacts | None) -> str | None:
    if facts and facts.title_offset is not None:
        with suppress(InputError, BadJson), open_file(path) as file:
            file.seek(facts.title_offset)
            row = as_object(decode(file.readline(MIB)))
            text = row.get("customTitle") or row.get("aiTitle") or row.get("summary")
            if isinstance(text, str):
                return well_formed(text)
    return read_head(path).title
