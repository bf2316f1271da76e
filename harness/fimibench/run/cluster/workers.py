"""The workers that a run may use, as they come and go."""

import logging
import pickle
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client

from fimibench.plan.series import Plan
from fimibench.run.cluster import session as station
from fimibench.run.cluster.rpc import connected, list_workers
from fimibench.run.cluster.session import Description
from fimibench.store import Limits, Machine, Manifest
from fimibench.terminal import Progress
from fimine import InputError

LOOK_EVERY_S = 0.5
ANSWER_S, FAREWELL_S = 120, 5  # A frozen host must not hold up the run.

log = logging.getLogger("fimibench")


class Workers:
    """Waits for the first worker. Those that are there by then set the `limits`."""

    def __init__(self, client: Client, plan: Plan, progress: Progress) -> None:
        self._client = client
        self._plan = plan
        self._pickled_plan = pickle.dumps(plan)
        self._addresses: dict[str, str] = {}  # By id, of the refused ones too.
        self.admitted: dict[str, Description] = {}  # By id.
        if not client.run_on_scheduler(list_workers):
            progress.say("Waiting for a worker")
        while not (present := connected(client).run_on_scheduler(list_workers)):
            time.sleep(LOOK_EVERY_S)
        enrolled = self._enrol(present)
        if not enrolled:
            raise InputError("none of the scheduler's workers can take part")
        self._first = next(iter(enrolled.values()))
        memory_mb = plan.config.limits.memory or min(one.memory_mb for one in enrolled.values())
        self.limits = Limits(time_s=plan.limits.time_s, memory_mb=memory_mb)
        self._admit(enrolled)

    @property
    def machines(self) -> list[Machine]:
        """The kind of each worker."""
        return [worker.machine for worker in self.admitted.values()]

    def as_measured(self, manifest: Manifest) -> Manifest:
        """The manifest, with the workers in place of the harness's own machine."""
        fields = {key: getattr(self._first, key) for key in ("machine", "caches", "method")}
        return manifest.model_copy(
            update=fields | {"versions": self._first.versions, "limits": self.limits}
        )

    def by_line(self, line: str) -> Description | None:
        return next((worker for worker in self.admitted.values() if worker.line == line), None)

    def resource(self, machine: Machine) -> str:
        """The name of Dask's resource of which each admitted worker of a kind has one."""
        return f"{self._client.id} on {machine}"

    def refresh(self) -> bool:
        """Note who has come and gone; True if a worker was admitted."""
        present = connected(self._client).run_on_scheduler(list_workers)
        for worker in self.admitted.keys() - present.keys():
            kind = self.admitted.pop(worker).machine
            then = "another goes on" if kind in self.machines else f"waiting for one with {kind}"
            log.warning("the worker %s is lost; %s", self._addresses[worker], then)
        return self._admit(self._enrol(present))

    def forget(self, worker: str) -> None:
        """Treat a worker whose station has closed as a new one."""
        self.admitted.pop(worker, None)
        self._addresses.pop(worker, None)

    def close(self) -> None:
        addresses = [self._addresses[worker] for worker in self.admitted]
        with suppress(Exception):  # A station that is not reached closes by itself.
            run = partial(connected(self._client).run, callback_timeout=FAREWELL_S)
            run(station.dismiss, self._client.id, workers=addresses, on_error="ignore")

    def _enrol(self, present: dict[str, str]) -> dict[str, Description]:
        new = {worker: at for worker, at in present.items() if worker not in self._addresses}
        self._addresses |= new
        arguments = self._client.id, station.software(), self._pickled_plan
        return self._on_each(list(new), station.enrol, *arguments)

    def _admit(self, enrolled: dict[str, Description]) -> bool:
        before = len(self.admitted)
        for worker, described in enrolled.items():
            if reason := self._misfit(described):
                log.warning("the worker %s is refused: %s", self._addresses[worker], reason)
                self._on_each([worker], station.dismiss, self._client.id)
            elif self._on_each([worker], station.admit, self.resource(described.machine)):
                self.admitted[worker] = described
        hosts = Counter(worker.host for worker in self.admitted.values())
        for host in sorted({worker.host for worker in enrolled.values()}):
            if hosts[host] > 1:
                log.warning(
                    "%d workers share the host %s and disturb each other's times; start one a host",
                    hosts[host],
                    host,
                )
        return len(self.admitted) > before

    def _misfit(self, worker: Description) -> str | None:
        if worker.method != self._first.method:
            return f"it measures by the method {worker.method}, not {self._first.method}"
        if not self._plan.config.limits.memory and worker.memory_mb < 0.99 * self.limits.memory_mb:
            return f"it has too little memory for the limit of {self.limits.memory_mb:g} MB"
        return None

    def _on_each(self, workers: list[str], function: Any, *arguments: Any) -> dict[str, Any]:
        """Call a function on some workers, and refuse those on which it fails."""
        at = {self._addresses[worker]: worker for worker in workers}
        run = partial(self._client.run, function, *arguments, on_error="return")

        def call(address: str) -> Any:
            try:
                return run(workers=[address], callback_timeout=ANSWER_S)[address]
            except TimeoutError:
                return InputError(f"it has not answered within {ANSWER_S} s")

        pool = ThreadPoolExecutor(len(at) or 1)
        try:
            results = dict(zip(at, pool.map(call, at), strict=True))
        finally:
            pool.shutdown(wait=False)
        for address, error in results.items():
            if isinstance(error, Exception):
                reason = error if isinstance(error, InputError) else repr(error)
                log.warning("the worker %s is refused: %s", address, reason)
        return {at[a]: result for a, result in results.items() if not isinstance(result, Exception)}
