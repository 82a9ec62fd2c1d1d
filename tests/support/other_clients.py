"""Loading cases for Codex and Gemini CLI, and made-up sessions in their formats."""

import json
import posixpath
import uuid
from datetime import UTC, datetime, timedelta

from inspector.clients import client_by_id
from inspector.model.environment import Environment, Options
from tests.support.loading import HOME, Memory, laid_out
from tests.support.systems import use_paths

METADATA = "internal_chat_message_metadata_passthrough"
START = datetime(2026, 12, 28, 9, tzinfo=UTC)


def load_case(client_id, case, scan=True):
    use_paths(posixpath)
    return client_by_id(client_id).load(
        case.get("cwd", "/w/app"),
        Environment(home=HOME, variables=case.get("env", {}), platform="linux"),
        Options(reads=tuple(case.get("reads", ())), flags=tuple(case.get("args", ()))),
        scan=scan,
        files=Memory(laid_out(case)),
    )


class _Writer:
    def __init__(self, path, time):
        self.path, self.time = path, time
        path.parent.mkdir(parents=True, exist_ok=True)

    def wait(self, seconds):
        self.time += timedelta(seconds=seconds)
        return self

    def write(self, row):
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n")
        return self.wait(1)


class Rollout(_Writer):
    """Writes a Codex session. `old` leaves out what versions before 0.153 did not record."""

    def __init__(self, home, cwd, *, old=False, rewind=None, ordinal=0, time=START, **meta):
        self.id, self.old, self.ordinal = meta.pop("id", str(uuid.uuid4())), old, ordinal
        name = f"rollout-{time:%Y-%m-%dT%H-%M-%S}-{self.id}{f'_{rewind}' if rewind else ''}.jsonl"
        super().__init__(home / ".codex" / "sessions" / f"{time:%Y/%m/%d}" / name, time)
        self.cwd, self.model, self.total = str(cwd), "gpt-5.5" if old else "gpt-6.3-astra", 0
        base = {"text": "You are a careful engineer."}
        own = {"id": self.id, "cwd": self.cwd, "cli_version": "0.144.0" if old else "0.177.3"}
        self.row("session_meta", {**own, "base_instructions": base, "source": "cli", **meta})
        if not old and "history_base" not in meta:
            tools = [{"type": "custom", "name": "exec", "description": "Run a script."}]
            spaces = [{"type": "namespace", "name": "functions", "tools": tools}]
            self.item(type="additional_tools", role="developer", tools=spaces)
            self.message("developer", base["text"], "model.base_instructions")

    def row(self, kind, payload, **more):
        self.ordinal += 1
        number = {} if self.old else {"ordinal": self.ordinal - 1}
        time = self.time.isoformat()
        return self.write({"timestamp": time, **number, "type": kind, "payload": payload, **more})

    def item(self, **payload):
        return self.row("response_item", {"id": str(uuid.uuid4()), **payload})

    def message(self, role, text, kind=None):
        kinds = {METADATA: {"content_item_kinds": [kind]}} if kind and not self.old else {}
        content = [{"type": "input_text", "text": text}]
        return self.item(type="message", role=role, content=content, **kinds)

    def agents(self, text):
        framed = (
            f"# AGENTS.md instructions for {self.cwd}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"
        )
        return self.message("user", framed, "agents_md.instructions")

    def prompt(self, text, **task):
        self.model = task.pop("model", self.model)
        self.row("turn_context", {"model": self.model, **task})
        return self.message("user", text, "user.text")

    def usage(self, total, read=0, write=0, output=10, reasoning=0):
        self.reply_id = f"resp_{uuid.uuid4().hex}"
        tokens = {
            "input_tokens": total,
            "cached_input_tokens": read,
            "cache_write_input_tokens": write,
            "output_tokens": output,
            "reasoning_output_tokens": reasoning,
        }
        if not self.old:
            record = {"response_id": self.reply_id, "model": self.model, "usage": tokens}
            self.row("token_usage_record", record)
        self.total += total
        info = {"total_token_usage": {"input_tokens": self.total}, "last_token_usage": tokens}
        for _repeat in range(2):
            self.row("event_msg", {"type": "token_count", "info": info})
        return self

    def reply(self, text, total, **tokens):
        return self.message("assistant", text).usage(total, **tokens)

    def call(self, output, total, **tokens):
        """A call and, unless it is None, its output."""
        call_id = f"call_{uuid.uuid4().hex}"
        self.item(type="custom_tool_call", call_id=call_id, name="exec", input="ls")
        self.usage(total, **tokens)
        if output is None:
            return self
        blocks = [{"type": "input_text", "text": text} for text in output]
        return self.item(type="custom_tool_call_output", call_id=call_id, output=blocks)


class Chat(_Writer):
    """Writes a Gemini CLI session, whose first message holds `files`, by their paths."""

    def __init__(self, home, cwd, files=None, *, parent=None, time=START):
        self.id, store = str(uuid.uuid4()), home / ".gemini" / "tmp" / cwd.name
        name = f"{parent}/{self.id}" if parent else f"session-{time:%Y-%m-%dT%H-%M}-{self.id[:8]}"
        super().__init__(store / "chats" / f"{name}.jsonl", time)
        (store / ".project_root").write_text(str(cwd), encoding="utf-8")
        header = {"sessionId": self.id, "projectHash": "0" * 64, "startTime": time.isoformat()}
        self.write({**header, "kind": "subagent" if parent else "main"})
        loaded = f"<project_context>\n{self.framed(files or {})}\n</project_context>"
        self.prompt(
            f"<session_context>\n<loaded_context>\n{loaded}\n</loaded_context>\n</session_context>"
        )

    @staticmethod
    def framed(files):
        return "\n\n".join(
            f"--- Context from: {path} ---\n{text}\n--- End of Context from: {path} ---"
            for path, text in files.items()
        )

    def message(self, kind, content, **more):
        self.last = {"id": str(uuid.uuid4()), "timestamp": self.time.isoformat(), "type": kind}
        self.last |= {"content": content, **more}
        return self.write(self.last)

    def prompt(self, text):
        return self.message("user", [{"text": text}])

    def reply(self, text, total, cached=0, output=10, thoughts=0, model="gemini-3.8-flash"):
        tokens = {"input": total, "cached": cached, "output": output, "thoughts": thoughts}
        return self.message("gemini", text, tokens=tokens, model=model)

    def read(self, path, output, total, nested=None, **tokens):
        """A reply that reads a file, stored three times as the real one is, and then its result."""
        self.reply("", total, **tokens)
        call = {"id": f"read_file__{self.last['id']}", "name": "read_file"}
        if nested:
            output += f"\n\n--- Newly Discovered Project Context ---\n{self.framed(nested)}"
            output += "\n--- End Project Context ---"
        result = [{"functionResponse": {**call, "response": {"output": output}}}]
        for state in ({"status": "scheduled"}, {"status": "success", "result": result}):
            self.write({**self.last, "toolCalls": [{**call, "args": {"file_path": path}, **state}]})
        return self.message("user", result)
