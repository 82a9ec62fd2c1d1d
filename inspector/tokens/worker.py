"""Counting in processes of their own, since ctok would hold the window's interpreter lock."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import LifoQueue

from inspector.model.errors import InputError
from inspector.tokens.tokenizers import count_here

FLAG = "--count-worker"
_MOST_PROCESSES = 4  # Each holds a vocabulary in memory.


class TokenizerPool:
    """A `Tokenizer` that serves several calls at once, each in a process.

    A further process starts only when the others are busy.
    """

    def __init__(self, size: int = min(os.cpu_count() or 1, _MOST_PROCESSES)) -> None:
        self.processes = [TokenizerProcess() for _ in range(size)]
        self._idle: LifoQueue[TokenizerProcess] = LifoQueue()
        for process in reversed(self.processes):
            self._idle.put(process)

    def __call__(self, vocabulary: str, texts: Sequence[str]) -> list[int]:
        process = self._idle.get()
        try:
            return process(vocabulary, texts)
        finally:
            self._idle.put(process)

    def close(self) -> None:
        for process in self.processes:
            process.close()


class TokenizerProcess:
    """A `Tokenizer` in one process. The process starts on first use, and again if it was killed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def __call__(self, vocabulary: str, texts: Sequence[str]) -> list[int]:
        question = json.dumps([vocabulary, texts]).encode() + b"\n"
        with self._lock:
            for _attempt in range(2):
                with suppress(OSError):
                    if answer := self._ask(question):
                        return list(json.loads(answer))
                self._stop()
        raise InputError("the counting process stopped, so the counts are estimates")

    def _ask(self, question: bytes) -> bytes:
        if self._closed:
            return b""
        if self._process is None:
            # -P keeps the current folder, which may be the inspected project, off the import path.
            module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "inspector"]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                [sys.executable, *module, FLAG], stdin=pipe, stdout=pipe
            )
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(question)
        self._process.stdin.flush()
        answer: bytes = self._process.stdout.readline()
        return answer if answer.endswith(b"\n") else b""

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def close(self) -> None:
        """End the process at once, even in mid-count."""
        self._closed = True
        if process := self._process:
            process.kill()
        with self._lock:
            self._stop()


def serve() -> int:
    """Answer until the parent closes the pipe or dies."""
    if sys.platform != "win32":
        os.nice(5)  # The window comes first when every core is counting.
    with suppress(BrokenPipeError, KeyboardInterrupt):
        for line in sys.stdin.buffer:
            if line.endswith(b"\n"):
                print(json.dumps(count_here(*json.loads(line))), flush=True)
    return 0
