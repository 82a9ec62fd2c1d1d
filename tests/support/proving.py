"""A project with a made-up session that is sent what the loader predicts."""

from datetime import UTC, datetime, timedelta

from inspector.clients.claude_code.loader.load import load
from inspector.model.environment import Options
from tests.support.sessions import new_session


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


class Played:
    """It began an hour ago, so that every file counts as saved since; or, if `late`, in an hour."""

    def __init__(self, env, project, name="one", late=False, files=True, **options):
        self.env, self.project = env, project
        start = datetime.now(UTC) + timedelta(hours=1 if late else -1)
        self.writer, self.path = new_session(env, project, name, start=start, **options)
        if files:
            self.send_start_files()
        self.say("Hello.")

    def send_start_files(self):
        start = load(str(self.project), self.env, Options()).start
        self.writer.instructions((file.path, file.scope, file.text) for file in start)

    def say(self, prompt):
        self.writer.prompt(prompt)
        self.writer.reply()

    def read(self, name):
        """Two turns: the call, and the request that holds its result."""
        path = self.project / name
        lines = enumerate(path.read_text().splitlines(), 1)
        self.writer.prompt("Look.")
        self.writer.call("Read", {"file_path": str(path)}, "\n".join(f"{n}\t{t}" for n, t in lines))
        for file in load(str(self.project), self.env, Options(reads=(str(path),))).after_reads:
            self.writer.nested(file.path, file.text)
        self.writer.reply()

    def compact(self):
        self.writer.compact("We talked.")
        self.send_start_files()
        self.say("Go on.")
