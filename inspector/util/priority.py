"""Priority for the main thread, which is the window's, over those that work in the background.

Python runs one thread at a time, and the window hands over at each of its thousands of calls into
Qt. Beside two busy threads, a paint of 20 ms would take 200.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_PAUSE = 0.1  # seconds; urgent work may open a dialog, or need a paused thread's lock
_LONGEST_RUN = 0.004
_SHORTEST_PAUSE = 0.0001

_MAIN = threading.main_thread().ident
_urgent: tuple[float, threading.Event] | None = None  # its deadline, and its end
_last_pause = 0.0


@contextmanager
def urgent() -> Iterator[None]:
    """A block of the main thread during which the others pause at `give_way`."""
    global _urgent
    if _urgent:
        yield
        return
    ended = threading.Event()
    _urgent = time.monotonic() + _LONGEST_PAUSE, ended
    try:
        yield
    finally:
        _urgent = None
        ended.set()


def give_way() -> None:
    """Let the main thread go first. Long loops call this at each step."""
    global _last_pause
    if threading.get_ident() == _MAIN:
        return
    now = time.monotonic()
    if current := _urgent:
        deadline, ended = current
        ended.wait(deadline - now)
    elif now - _last_pause > _LONGEST_RUN:
        # A run of quick system calls frees the interpreter lock too briefly for another thread to
        # take it, and yet so often that Python never forces a switch.
        _last_pause = now
        time.sleep(_SHORTEST_PAUSE)
