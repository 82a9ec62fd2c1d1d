"""A session with a little of everything, in which all that is private holds the word MARK."""

import json
from pathlib import Path

from jsonschema import Draft202012Validator

from inspector.util.resources import resource
from tests.support.sessions import SEARCH, new_session

MARK = "zqx"
SCHEMA = json.loads(resource("snapshot.schema.json").read_bytes())
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": MARK}}


def valid(text):
    document = json.loads(text)
    Draft202012Validator(SCHEMA).validate(document)
    return document


def varied_session(env, parent):
    """Its project and transcript. Turn 3 has a new system prompt, 4 expires, 5 is compacted."""
    project = Path(parent, f"{MARK}-shop")
    files = {
        "CLAUDE.md": f"Indent {MARK} with tabs.\n@docs/{MARK}.md\n@{MARK}-gone.md",
        f"docs/{MARK}.md": f"Keep {MARK} short.",
        f"{MARK}-api/CLAUDE.md": f"Return {MARK} as JSON.",
        f".claude/rules/{MARK}.md": f"---\npaths: ['{MARK}/**/*.ts']\n---\nExport {MARK}.",
        f"{MARK}-api/a.py": "x = 1",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    mcp = {"name": f"mcp__{MARK}__find_{MARK}", "description": MARK, "input_schema": {MARK: 1}}
    system = ["You are Claude Code, made up.", "# Harness\n" + "Be brief. " * 300, f"{MARK} one"]
    writer, path = new_session(env, project, MARK, tools=[SEARCH, mcp], system=system)
    writer.title(f"About {MARK}")
    start = ("CLAUDE.md", f"docs/{MARK}.md")
    writer.instructions((str(project / name), "project", files[name]) for name in start)
    writer.attach(
        "session_context", f"As you answer:\n# userEmail\n{MARK}@example.com", role="user"
    )
    writer.attach(f"{MARK}_notice", f"# {MARK} heading")
    writer.prompt(f"Fix {MARK}, 请 🙂")
    writer.call("Read", {"file_path": str(project / f"{MARK}-api/a.py"), MARK: 4}, f"x = {MARK}")
    nested = f"{MARK}-api/CLAUDE.md"
    writer.nested(str(project / nested), files[nested])
    writer.reply([{"type": "thinking", "thinking": MARK, "signature": MARK}, IMAGE])
    writer.system[-1] = f"{MARK} two"
    writer.prompt("Go on.")
    writer.call(mcp["name"], {"key": MARK}, MARK, say=f"Asking {MARK}.")
    writer.wait(1200)
    writer.reply()
    writer.compact(f"We fixed {MARK}.")
    writer.reply()
    (project / "CLAUDE.md").write_text(files["CLAUDE.md"].replace("tabs", "spaces"))
    return project, path
