"""The made-up project and sessions of `--demo`, laid out as a machine of their own."""

import json
import os
import tomllib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from itertools import product
from operator import itemgetter
from pathlib import Path

from msgspec import Struct

from inspector.clients.claude_code.framing import MCP_PREFIX
from inspector.clients.claude_code.loader.load import load
from inspector.clients.claude_code.locations import folder_name, projects_folder
from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.features.demo.filler import filler
from inspector.features.fixes.journal import undo_all
from inspector.model.blocks import Json
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import SentFile
from inspector.util.resources import resource
from inspector.util.storage import cache_folder


class Demo(Struct, frozen=True):
    """Where the demo's project and latest session were written."""

    project: str
    transcript: str  # of its latest session
    env: Environment


@cache
def prepare_demo() -> Demo:
    """Real files, so that it can be watched and edited. Each start puts them back as they were."""
    try:
        return _lay_out(cache_folder() / "demo")
    except OSError:
        import atexit
        import shutil
        import tempfile

        try:
            folder = tempfile.mkdtemp(prefix="prompt-inspector-demo-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            return _lay_out(Path(folder))
        except OSError as error:
            raise InputError(f"the demo needs a folder to write to: {error.strerror}") from error


def _lay_out(folder: Path) -> Demo:
    root = folder.resolve()
    home = root / "home"
    env, project = Environment(home=str(home), root=str(root)), home / "harbor-api"
    records = Path(projects_folder(env), folder_name(str(project)))
    undo_all(str(project))  # A fix may have added or moved files.
    bases = {"~": home, "{memory}": records / "memory"}
    files = _table("files.toml")
    for name, (kind, count) in files.pop("filler").items():
        files[name] = files.get(name, "") + filler(kind, count, name)
    for name, text in files.items():
        first, _, rest = name.partition("/")
        _put(bases[first] / rest if first in bases else project / name, text.encode())
    player = _Player(project, env)
    transcripts = [player.session(records, script) for script in _table("sessions.toml")["session"]]
    _remove_other_sessions(records, {path.stem for path in transcripts})
    return Demo(str(project), str(transcripts[-1]), env)


def _remove_other_sessions(records: Path, ids: set[str]) -> None:
    """Another release's demo may have left sessions here, under other ids."""
    for path in list(records.rglob("*.jsonl")):
        if path.relative_to(records).parts[0].removesuffix(".jsonl") not in ids:
            path.unlink(missing_ok=True)


def _table(name: str) -> Json:
    return tomllib.loads(resource("demo", name).read_text(encoding="utf-8"))


def _put(path: Path, content: bytes) -> None:
    """Whole or not at all, since another window may have it open."""
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.{os.getpid()}.part")
        draft.write_bytes(content)
        draft.replace(path)


def _start_time(script: Json) -> datetime:
    """To the minute, so that commands run one after the other find the same transcript."""
    now = datetime.now().replace(second=0, microsecond=0)
    if "minutes_ago" in script:
        return now.astimezone(UTC) - timedelta(minutes=script["minutes_ago"])
    day = now.date() - timedelta(days=script["days_ago"])
    return datetime.combine(day, script["at"]).astimezone(UTC)


def _definition(tool: Json) -> Json:
    arguments = tool["arguments"].items()
    return {
        "name": tool["name"],
        "description": tool["description"] + filler("prose", tool["sentences"], tool["name"]),
        "input_schema": {
            "type": "object",
            "properties": {name: {"type": "string", "description": of} for name, of in arguments},
        },
    }


class _Player:
    """Turns the scripts of sessions into transcripts."""

    def __init__(self, project: Path, env: Environment) -> None:
        self._project = project
        self._client = _table("client.toml")
        self._env = env

    @cached_property
    def _start_files(self) -> Sequence[SentFile]:
        return load(str(self._project), self._env, Options(), scan=False).start

    @cached_property
    def _system(self) -> list[str]:
        identity, *sections = self._client["system"]
        return [identity, *(text + filler("prose", 24, text) for text in sections)]

    @cached_property
    def _all_tools(self) -> list[Json]:
        generated = [
            {
                "name": family["name"].format(verb=verb, noun=noun),
                "description": family["description"].format(verb=verb, noun=noun),
                "arguments": family["arguments"],
                "sentences": family["sentences"],
            }
            for family in self._client["tool_family"]
            for verb, noun in product(family["verbs"], family["nouns"])
        ]
        tools = sorted([*self._client["tool"], *generated], key=itemgetter("name"))
        return [_definition(tool) for tool in tools]

    def session(self, records: Path, script: Json) -> Path:
        path, lines = records / f"{script['id']}.jsonl", list[bytes]()
        start = _start_time(script)
        # A transcript is dated with its start, which shows that it need not be written again.
        if path.is_file() and path.stat().st_mtime == start.timestamp():
            return path
        writer = self._writer(lines, script["id"], start)
        writer.title(script["title"])
        files = []
        for file in self._start_files:
            text = file.text
            for line in script.get("added_later", ()):
                text = text.replace(line, "")
            files.append((file.path, file.scope, text))
        writer.instructions(files)
        for context in self._client["context"]:
            writer.attach(context["kind"], self._filled(context["text"]), **context.get("data", {}))
        self._play(writer, script["steps"], path)
        _put(path, b"".join(lines))
        if "added_later" in script:  # An edit shows only if it is later than the session's start.
            (self._project / "CLAUDE.md").touch()
        os.utime(path, (start.timestamp(), start.timestamp()))
        return path

    def _writer(
        self, lines: list[bytes], name: str, start: datetime, sidechain: bool = False
    ) -> TranscriptWriter:
        return TranscriptWriter(
            lines.append,
            str(self._project),
            tools=self._tools(None),
            system=self._system,
            start=start,
            session_id=name,
            sidechain=sidechain,
        )

    def _tools(self, connected: str | None) -> list[Json]:
        """The tools of Claude Code and of each server, unless that has yet to connect."""
        late = {f"{MCP_PREFIX}{name}__" for name in self._client["connect_later"]}
        absent = tuple(late - {f"{MCP_PREFIX}{connected}__"})
        return [tool for tool in self._all_tools if not tool["name"].startswith(absent)]

    def _filled(self, text: str) -> str:
        return text.replace("{project}", str(self._project))

    def _play(self, writer: TranscriptWriter, steps: list[Json], path: Path) -> None:
        nested: set[Path] = set()
        for step in steps:
            writer.wait(step.get("pause", 2))
            if "connect" in step:
                writer.tools = self._tools(step["connect"])
            if "prompt" in step:
                writer.prompt(step["prompt"])
            if "read" in step:
                self._read(writer, self._project / step["read"], nested)
            elif "agent" in step:
                self._subagent(writer, step, path)
            elif "tool" in step:
                given = {name: self._filled(value) for name, value in step["input"].items()}
                output = filler("output", step.get("output_lines", 0), step["result"])
                writer.call(step["tool"], given, output + step["result"], step.get("say"))
                if step["tool"] == "Edit":
                    writer.attach("hook_non_blocking_error", **self._client["failed_hook"])
            else:
                writer.reply(step["say"])

    def _read(self, writer: TranscriptWriter, file: Path, nested: set[Path]) -> None:
        lines = enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        writer.call("Read", {"file_path": str(file)}, "\n".join(f"{n}\t{t}" for n, t in lines))
        beside = file.with_name("CLAUDE.md")
        if beside.exists() and beside not in nested:
            nested.add(beside)
            writer.nested(str(beside), beside.read_text(encoding="utf-8"))

    def _subagent(self, parent: TranscriptWriter, step: Json, transcript: Path) -> None:
        path, lines = transcript.with_suffix("") / "subagents" / "agent-demo.jsonl", list[bytes]()
        writer = self._writer(lines, "subagent", parent.time, sidechain=True)
        writer.tools = [tool for tool in writer.tools if tool["name"] in ("Bash", "Grep", "Read")]
        writer.system = [writer.system[0], "Search the repository, and report what you find."]
        self._play(writer, step["steps"], path)
        task, report = step["steps"][0]["prompt"], step["steps"][-1]["say"]
        given = {"description": step["task"], "prompt": task, "subagent_type": step["agent"]}
        call = parent.call("Agent", given, report, step.get("say"))
        meta = {"agentType": step["agent"], "description": step["task"], "toolUseId": call}
        _put(path, b"".join(lines))
        _put(path.with_suffix(".meta.json"), json.dumps(meta).encode())
