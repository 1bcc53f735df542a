"""`n_jobs`. Each test makes the caller's own search wait for another process, so that none depends on timing."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from functools import partial

import joblib
import numpy as np
import psutil
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

import wolfsift
from tests.interfaces.tables import ENDLESS, QUICK, planted
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.parallel import crew, starting
from wolfsift.selection.parallel.cores import count_cores, one_thread
from wolfsift_contract.errors import Cancelled

linux = pytest.mark.skipif(sys.platform != "linux", reason="forks")


def assistants():
    """Loky's own trackers stay until the interpreter ends."""
    children = [child for child in psutil.Process().children() if child.status() != "zombie"]
    return {child for child in children if "resource_tracker" not in " ".join(child.cmdline())}


def timeless(report):
    def without_seconds(pairs):
        return {name: value for name, value in pairs if name != "seconds"}

    return json.loads(report.model_dump_json(), object_pairs_hook=without_seconds)


class Recorder(Watcher):
    def __init__(self):
        self.heard, self.threads = defaultdict(list), set()

    def iteration(self, search, *event):
        self.heard[search].append(event)
        self.threads.add(threading.get_ident())


@pytest.fixture
def own(monkeypatch):
    """The searches that the caller ran itself. It ends none until another process has taken one."""
    numbers, run_search, before = [], crew.run_search, assistants()

    def run(plan, number, watcher):
        if watcher._crew._n_jobs:
            deadline = time.monotonic() + 120
            while not numbers and len(watcher._crew._waiting) == watcher._crew._total - 1:
                assert time.monotonic() < deadline
                time.sleep(0.01)
                watcher.check()
            numbers.append(number)
        return run_search(plan, number, watcher)

    monkeypatch.setattr(crew, "run_search", run)
    yield numbers
    assert assistants() == before


@pytest.fixture
def forking(monkeypatch):
    """The test runner's threads are idle."""
    monkeypatch.setattr(starting, "can_fork", lambda plans: True)
    monkeypatch.setattr(crew, "HEAD_START", 0.02)


@linux
@pytest.mark.parametrize("fields", [{}, {"optimizer": QUICK, "runs": 3, "validation": {"folds": 2}}])
def test_the_result_the_model_and_the_progress_are_those_of_one_core(fields, own, forking):
    X, y = planted()
    alone, shared = Recorder(), Recorder()
    expected = wolfsift.fit(X, y, watcher=alone, **fields)
    model = wolfsift.fit(X, y, n_jobs=2, watcher=shared, **fields)
    assert 0 < len(own) < len(alone.heard)
    assert timeless(model.report) == timeless(expected.report)
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))
    assert (shared.heard, shared.threads) == (alone.heard, {threading.get_ident()})


def test_an_unguarded_script_runs_once_and_its_own_estimator_runs_elsewhere(tmp_path):
    script = """
import os, time, numpy as np, wolfsift
from sklearn.neighbors import NearestCentroid
from wolfsift.selection.parallel import crew
print("started")
caller = os.getpid()
class Mine(NearestCentroid):
    def fit(self, X, y):
        if os.getpid() != caller:
            open("elsewhere", "w").close()
        return super().fit(X, y)
X, y = np.random.default_rng(0).normal(size=(40, 12)), np.arange(40) % 2
def runs(**options):
    fields = {"optimizer": {"name": "bgwo", "population": 5, "iterations": 2}, "fitness": {"model": Mine(), "cv": 2}}
    return [run.curve for run in wolfsift.select(X, y, runs=4, validation=None, **fields, **options).runs]
search = crew.run_search
def late(plan, number, watcher):
    while not os.path.exists("elsewhere"):
        time.sleep(0.05)
        watcher.check()
    return search(plan, number, watcher)
crew.run_search = late
print(runs(n_jobs=2) == runs())
"""
    (tmp_path / "script.py").write_text(script)
    (temporary := tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\nTrue\n", "")
    assert list(temporary.iterdir()) == []


@linux
def test_a_killed_process_loses_nothing(own, forking):
    before, fields = assistants(), {"optimizer": QUICK | {"iterations": 30}}

    class Killer(Recorder):
        def check(self):
            for process in assistants() - before if own else ():
                process.kill()

    alone, watcher = Recorder(), Killer()
    expected = wolfsift.select(*planted(), watcher=alone, **fields)
    assert timeless(wolfsift.select(*planted(), n_jobs=2, watcher=watcher, **fields)) == timeless(expected)
    assert watcher.heard == alone.heard


@linux
def test_a_fault_elsewhere_is_raised_here(own, forking, monkeypatch):
    from wolfsift.selection import search

    judge = search.judge
    monkeypatch.setattr(
        search, "judge", lambda plan, number, *rest: 1 / 0 if number == 2 else judge(plan, number, *rest)
    )
    with pytest.raises(ZeroDivisionError):
        wolfsift.select(*planted(), optimizer=QUICK, n_jobs=2)
    assert own[-1] == 2


@linux
def test_cancelling_stops_every_process(own, forking):
    class Impatient(Recorder):
        def cancelled(self):
            return len(self.heard) > 1

    with pytest.raises(Cancelled):
        wolfsift.select(*planted(), n_jobs=2, watcher=Impatient(), **ENDLESS | {"runs": 3})


@linux
@pytest.mark.parametrize(("send", "sent", "code"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)])
def test_the_command_leaves_no_process_behind(folder, send, sent, code):
    (folder / "spec.json").write_text(json.dumps(ENDLESS | {"runs": 3, "target": "cultivar"}))
    cores = [] if joblib.cpu_count() > 1 else ["-j", "2"]
    command = [sys.executable, "-m", "wolfsift_cli", "select", "wine.csv", "--spec", "spec.json", *cores]
    # A shell's background job inherits a deaf ear to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=listen) as process:
        try:
            while not any(child.num_threads() > 1 for child in process.children()):
                assert process.poll() is None
                time.sleep(0.02)
            send(process.pid, sent)
            # The pipe closes only when every process that inherited it has ended.
            assert process.communicate(timeout=60)[1].strip() == b""
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == code


def test_a_short_job_starts_no_process(monkeypatch):
    monkeypatch.setattr(crew, "HEAD_START", 1000)
    monkeypatch.setattr(starting, "start_assistants", None)
    assert wolfsift.select(*planted(), optimizer=QUICK, n_jobs=-1).names == ["x2"]


def test_a_process_with_another_thread_does_not_fork():
    stop = threading.Event()
    threading.Thread(target=stop.wait).start()
    try:
        assert not starting.can_fork([])
    finally:
        stop.set()


def test_cores_are_counted_as_scikit_learn_counts_them(monkeypatch):
    monkeypatch.setattr(joblib.parallel, "cpu_count", lambda: 8)
    assert [count_cores(n_jobs)[0] for n_jobs in (None, 3, -1, -2, -20)] == [1, 3, 8, 7, 1]
    with joblib.parallel_config(n_jobs=4):
        assert count_cores(None)[0] == 4
    assert joblib.Parallel(2, backend="threading")(joblib.delayed(count_cores)(n) for n in (-1, 2)) == [
        (1, False),
        (2, False),
    ]
    assert [crew.processes_to_end_together(*each) for each in ((6, 2), (6, 4), (6, 16), (2, 2), (600, 8))] == [
        3,
        6,
        16,
        2,
        9,
    ]
    for wrong in (0, 1.5, True, "all"):
        with pytest.raises(wolfsift.InvalidInput, match="-1 for all"):
            wolfsift.WolfSelector(n_jobs=wrong).fit(*planted())


@linux
def test_the_selector_shares_its_runs_inside_a_grid_search(own, forking):
    def scores(n_jobs):
        pipeline = make_pipeline(wolfsift.WolfSelector(optimizer=QUICK, runs=2, n_jobs=n_jobs), LogisticRegression())
        grid = GridSearchCV(pipeline, {"wolfselector__seed": [0]}, cv=2, error_score="raise").fit(*planted())
        return grid.best_score_, grid.best_estimator_[0].report_.indices

    assert scores(2) == scores(None)
    assert 0 < len(own) < 6


def test_blas_keeps_one_thread_until_the_last_of_overlapping_jobs_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_thread([]), one_thread([])
    with threadpool_limits(2):
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_a_library_that_a_model_loads_later_has_one_thread_too():
    script = (
        "import threadpoolctl, wolfsift\n"
        "from wolfsift.selection.parallel.cores import one_thread\n"
        "with one_thread([wolfsift.Spec(fitness={'model': 'boosted_trees'})]):\n"
        "    import scipy.linalg, sklearn\n"
        "    print(sorted({(each['user_api'], each['num_threads']) for each in threadpoolctl.threadpool_info()}))"
    )
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed == "[('blas', 1), ('openmp', 1)]\n"
