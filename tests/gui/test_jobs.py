import threading

import pytest
from PySide6.QtCore import QObject

from inspector.gui.jobs import Job, activity
from inspector.model.errors import InputError


@pytest.fixture
def owner(threads):
    return QObject()


def endless(progress):
    while True:
        progress(1, 2)


def test_work_runs_on_a_thread_and_reports_on_the_gui_thread(owner, settle):
    seen = []
    here = threading.current_thread
    Job(owner).start(lambda _: here(), lambda there: seen.extend((there, here())))
    settle()
    assert seen[0] is not threading.main_thread()
    assert seen[1] is threading.main_thread()


def test_the_newest_request_wins_and_those_between_never_run(owner, settle):
    job, ran, results = Job(owner), [], []
    job.start(endless, results.append)
    for number in range(50):
        job.start(lambda _, number=number: ran.append(number) or number, results.append)
    settle()
    assert ran == results == [49]
    assert not job.running


def test_progress_is_shown_until_the_job_is_cancelled(owner, settle, qtbot):
    job = Job(owner, "Reading")
    job.start(endless, pytest.fail)
    qtbot.waitUntil(lambda: activity().current() == ("Reading", 0.5))
    job.cancel()
    settle()
    assert activity().current() is None


@pytest.mark.parametrize(
    ("error", "said"), [(InputError("it is empty"), "it is empty"), (KeyError("k"), "a fault in")]
)
def test_a_failure_arrives_as_an_input_error(owner, settle, error, said):
    def work(_):
        raise error

    errors = []
    Job(owner).start(work, pytest.fail, errors.append)
    settle()
    assert said in errors[0].cause


def test_a_deleted_widget_gets_no_result(owner, settle, qtbot):
    gate, results = threading.Event(), []
    Job(owner).start(lambda _: gate.wait(), results.append)
    with qtbot.waitSignal(owner.destroyed):
        owner.deleteLater()
    gate.set()
    settle()
    assert results == []
