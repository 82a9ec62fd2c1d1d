"""Small projects with skills, subagents and hooks."""

import json
import posixpath

from inspector.clients.claude_code.loader.load import load_project
from inspector.model.environment import Environment, Options
from tests.support.loading import HOME, Memory, laid_out
from tests.support.systems import use_paths


def predict(case, calls=()):
    use_paths(posixpath)
    return load_project(
        case.get("cwd", "/w/app"),
        Environment(home=HOME, variables=case.get("env", {}), platform="linux"),
        Options(calls=tuple(calls), flags=tuple(case.get("args", ()))),
        files=Memory(laid_out(case)),
    )


def predict_files(files, *calls, **case):
    """Paths that are not absolute lie in /w/app, where the session starts."""
    files = {posixpath.join("/w/app", path): spec for path, spec in files.items()}
    return predict({"files": files, **case}, calls)


def markdown(body="Do it well.", **fields):
    lines = "".join(f"{key.replace('__', '-')}: {value}\n" for key, value in fields.items())
    return f"---\n{lines}---\n{body}\n"


def hook_settings(event, command="true", matcher=None, **handler):
    group = {"hooks": [{"type": "command", "command": command, **handler}]}
    return json.dumps({"hooks": {event: [group | ({"matcher": matcher} if matcher else {})]}})
