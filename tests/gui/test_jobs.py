import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from inspector.gui.jobs import Job, activity
from inspector.model.errors import InputError, UnexpectedError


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
    ("error", "arrives_as"),
    [(InputError("it is empty"), InputError), (KeyError("k"), UnexpectedError)],
)
def test_a_bug_is_not_passed_off_as_bad_input(owner, settle, bugs, error, arrives_as):
    def work(_):
        raise error

    errors = []
    Job(owner).start(work, pytest.fail, errors.append)
    settle()
    assert [type(one) for one in errors] == [arrives_as]
    assert bugs == [one for one in errors if isinstance(one, UnexpectedError)]
    bugs.clear()


def test_a_bug_gets_a_banner_whose_details_can_be_copied(open_window, project, settle, bugs):
    window = open_window(project)
    Job(window).start(lambda _: {}["the secret sentence"], pytest.fail)
    settle()
    assert (window.messages.bug.isVisible(), window.messages.error.isVisible()) == (True, False)
    window.messages.copy_details.click()
    assert QApplication.clipboard().text() == bugs.pop().details
    assert "KeyError" in QApplication.clipboard().text()
    assert "secret" not in QApplication.clipboard().text()


def test_queued_work_lets_the_running_work_finish_and_then_runs_once(owner, settle):
    job, gate, results = Job(owner), threading.Event(), []
    job.queue(lambda _: gate.wait() and "first", results.append)
    for number in range(5):
        job.queue(lambda _, number=number: number, results.append)
    gate.set()
    settle()
    assert results == ["first", 4]


def test_a_deleted_widget_gets_no_result(owner, settle, qtbot):
    gate, results = threading.Event(), []
    Job(owner).start(lambda _: gate.wait(), results.append)
    with qtbot.waitSignal(owner.destroyed):
        owner.deleteLater()
    gate.set()
    settle()
    assert results == []


def test_a_job_that_gets_no_thread_fails_with_the_cause(owner, settle, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    job, errors = Job(owner, "Reading"), []
    job.start(endless, pytest.fail, errors.append)
    settle()
    assert "out of memory or threads" in str(errors[0])
    assert not job.running
