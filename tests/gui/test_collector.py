import gc
import threading
import weakref

from PySide6.QtCore import QObject

from inspector.gui.application import _Collector
from inspector.gui.jobs import Job, activity


class Cycle:
    def __init__(self):
        self.itself, self.load = self, [[] for _ in range(60_000)]


def test_old_garbage_is_freed_though_the_jobs_never_pause(threads, settle):
    owner, release = QObject(), threading.Event()
    collector = _Collector(owner)
    try:
        Job(owner).start(lambda _: release.wait(), lambda _: None)
        cycle = Cycle()
        gc.collect()  # It is now among the oldest objects.
        seen = weakref.ref(cycle)
        del cycle
        assert activity().busy
        collector._collect()
        assert seen() is None
    finally:
        gc.unfreeze()
        activity().changed.disconnect(collector._soon)
        collector._timer.stop()
        release.set()
        settle()
