import threading
from contextlib import suppress

import pytest

from inspector.util import priority
from inspector.util.priority import give_way, urgent


@pytest.fixture
def long_pause(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_PAUSE", 60)


def in_background():
    thread = threading.Thread(target=give_way)
    thread.start()
    return thread


def test_another_thread_pauses_until_the_outermost_block_ends(long_pause):
    with urgent():
        with urgent():
            thread = in_background()
        thread.join(0.05)
        assert thread.is_alive()
    thread.join(30)
    assert not thread.is_alive()


def test_a_block_that_raises_frees_the_others(long_pause):
    with suppress(KeyError), urgent():
        thread = in_background()
        raise KeyError
    thread.join(30)
    assert not thread.is_alive()


def test_a_block_that_waits_for_a_paused_thread_does_not_hang():
    with urgent():
        thread = in_background()
        thread.join(30)
        assert not thread.is_alive()


def test_the_main_thread_never_pauses_for_itself(long_pause, monkeypatch):
    waits = []
    monkeypatch.setattr(threading.Event, "wait", lambda *given: waits.append(given))
    with urgent():
        give_way()
    assert not waits
