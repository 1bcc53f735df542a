"""One worker process: it runs searches one at a time, and a second thread keeps their leases."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar

from wolfsift.model.building import build_model
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.assemble import assemble
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.plan import Plan
from wolfsift.selection.search import run_search
from wolfsift.spec.selection import Spec
from wolfsift_contract.errors import Cancelled, InvalidInput, WolfsiftError
from wolfsift_contract.results import Report
from wolfsift_contract.specs import split_dataset
from wolfsift_services import logs, queue
from wolfsift_services.backend import Backend
from wolfsift_services.broker import Point
from wolfsift_services.errors import Unavailable, surviving_faults
from wolfsift_services.models import NewModel
from wolfsift_services.processes import RESTART_ME
from wolfsift_services.queue import Claim
from wolfsift_worker import memory

TICK_SECONDS = 0.15
"""How often a running search streams its iterations, and looks whether it has been cancelled."""
RENEW_SECONDS = 0.5
"""How often it also stores its progress, which renews its lease."""
GRACE_SECONDS = 0.3
"""A search that has not heeded a cancel after this long is inside one long call, and its process is replaced."""
OUTAGE_SECONDS = 60
UNFORESEEN = (
    "The same spec would fail in the same way: choose another model or optimizer. The service's log has the details."
)
Answer = TypeVar("Answer")


class _Running(Watcher):
    """The search's thread only appends to a list and reads a flag. All else happens on the keeper's."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.curve: list[Point] = []
        self.started = self.renewed = time.monotonic()
        self.spec: Spec | None = None
        self.lost = self.streamed = False
        self.over = threading.Event()

    def iteration(self, search: int, iteration: int, fitness: float, size: int) -> None:
        self.curve.append((fitness, size))

    def cancelled(self) -> bool:
        return self.lost

    @property
    def progress(self) -> float:
        if self.spec is None:
            return 0.0
        by_clock = (time.monotonic() - self.started) / (self.spec.budget.seconds or float("inf"))
        return min(max(len(self.curve) / self.spec.most_iterations, by_clock), 1.0)


class Runner:
    def __init__(self, backend: Backend, name: str, gauge: memory.Gauge) -> None:
        self._backend, self._name, self._gauge = backend, name, gauge
        self._running: _Running | None = None
        self._switching = threading.Lock()
        """Held to take a search or to let go of one, and for good by a thread that ends the process."""
        self._plan: tuple[str, Plan] | None = None
        threading.Thread(target=self._keep_leases, name="keeper", daemon=True).start()

    def run_searches(self) -> None:
        """Run whatever is next in turn, until nothing is waiting."""
        summoned = False
        with suppress(Unavailable):  # The sweep summons a worker again.
            while running := self._take():
                if running.claim.more and not summoned:
                    self._backend.broker.summon_worker()
                    summoned = True
                try:
                    self._see_through(running)
                finally:
                    self._let_go(running)
        self._plan = None

    def hand_back(self) -> NoReturn:
        """Return the search to the queue, and end the process."""
        self._switching.acquire()
        with suppress(Unavailable):
            queue.release_worker(self._backend, self._name, None)
        self._backend.broker.flush(1)
        os._exit(0)

    def _take(self) -> _Running | None:
        with self._switching:
            claim = queue.claim(self._backend, self._name)
            if claim:
                self._gauge.begin(memory.resident())
            self._running = _Running(claim) if claim else None
            return self._running

    def _let_go(self, running: _Running) -> None:
        running.over.set()
        self._gauge.rest()
        with self._switching:
            self._running = None
            if running.streamed:
                self._backend.broker.drop_streams([(running.claim.job_id, running.claim.number)])

    def _see_through(self, running: _Running) -> None:
        backend, claim = self._backend, running.claim
        logs.info("search started", job=claim.job_id, search=claim.number, attempt=claim.attempt)
        try:
            self._search(running)
        except Cancelled:
            logs.info("search abandoned", job=claim.job_id, search=claim.number)
        except Unavailable as error:
            queue.release_worker(backend, self._name, f"its worker reported: {str(error).partition('.')[0]}")
        except MemoryError:
            queue.fail(backend, claim, memory.out_of_memory())
        except WolfsiftError as error:
            queue.fail(backend, claim, str(error))
        except Exception as error:
            logs.exception("search failed", job=claim.job_id, search=claim.number)
            cause = f"{type(error).__name__}: {error}"[:800].rstrip(". ")
            queue.fail(backend, claim, f"Search {claim.number} failed with {cause}. {UNFORESEEN}")

    def _search(self, running: _Running) -> None:
        backend, claim = self._backend, running.claim

        def persist(step: Callable[[], Answer]) -> Answer:
            """A short outage must not cost the search."""
            deadline = time.monotonic() + OUTAGE_SECONDS
            while time.monotonic() < deadline:
                with suppress(Unavailable):
                    return step()
                time.sleep(TICK_SECONDS)
                running.check()
            return step()

        if self._plan is None or self._plan[0] != claim.job_id:
            fields = split_dataset(json.loads(claim.spec))[1]
            self._plan = (
                claim.job_id,
                Plan(persist(lambda: backend.storage.table(claim.dataset_id)), Spec.parse(fields)),
            )
        plan = self._plan[1]
        running.spec = plan.spec
        if claim.outcome:
            outcome = Outcome.model_validate_json(claim.outcome)
        else:
            outcome = run_search(plan, claim.number, running)
        if claim.last or persist(lambda: queue.record(backend, claim, outcome)):
            outcomes = [*persist(lambda: queue.other_outcomes(backend, claim)), outcome]
            running.check()
            report = assemble(plan, sorted(outcomes, key=lambda each: each.search))
            report = report.model_copy(update={"spec": json.loads(claim.spec), "file_name": claim.file_name})
            model = None
            if not claim.in_study and not _can_wait(report):
                # The result stands without a model. Whoever asks for one is told the cause.
                with suppress(InvalidInput):
                    model = NewModel.of(build_model(plan, report, running.check))
            persist(lambda: queue.conclude(backend, claim, outcome, report, model))

    def _keep_leases(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            running = self._running
            # Most searches are over within a tick, and cost nothing here.
            if running and time.monotonic() - running.started > TICK_SECONDS / 2:
                with surviving_faults():
                    self._keep(running)

    def _keep(self, running: _Running) -> None:
        backend, claim, now = self._backend, running.claim, time.monotonic()
        with self._switching:
            if running.over.is_set():
                return
            backend.broker.stream(claim.job_id, claim.number, running.curve)
            running.streamed = True
        if now - running.renewed > min(backend.settings.lease_seconds / 4, RENEW_SECONDS):
            running.lost = not queue.renew(backend, claim, running.progress)
            running.renewed = now
        else:
            running.lost = not queue.is_held(backend, claim)
        if running.lost and not running.over.wait(GRACE_SECONDS):
            with self._switching:
                if not running.over.is_set():
                    logs.info("search abandoned", job=claim.job_id, search=claim.number)
                    backend.broker.drop_streams([(claim.job_id, claim.number)])
                    backend.broker.flush(GRACE_SECONDS / 3)
                    os._exit(RESTART_ME)


def _can_wait(report: Report) -> bool:
    """Whether nothing is lost by fitting the model on demand, which spares a bare search a tenth of its time.

    No held-out score describes it, and neighbours would not outlive the dataset that the fit needs.
    """
    return report.held_out is None and report.model is not None and report.model.name == "knn"
