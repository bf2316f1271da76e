"""Tracks the workers that a run may use, as they join and leave the cluster."""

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
from fimibench.run.cluster import session
from fimibench.run.cluster.rpc import list_workers, require_connection
from fimibench.run.cluster.session import WorkerInfo
from fimibench.store import Limits, Machine, Manifest
from fimibench.terminal import Progress
from fimine import InputError

POLL_INTERVAL_S = 0.5
# A frozen host must not hold up the run.
REPLY_TIMEOUT_S = 120
CLOSE_TIMEOUT_S = 5

log = logging.getLogger("fimibench")


class Workers:
    """The admitted workers.

    The constructor waits for the first worker. Those that are present then set the `limits`.
    """

    def __init__(self, client: Client, plan: Plan, progress: Progress) -> None:
        self._client = client
        self._plan = plan
        self._pickled_plan = pickle.dumps(plan)
        self._addresses: dict[str, str] = {}  # by id, including the refused workers
        self.admitted: dict[str, WorkerInfo] = {}  # by id
        if not client.run_on_scheduler(list_workers):
            progress.say("Waiting for a worker")
        while not (present := require_connection(client).run_on_scheduler(list_workers)):
            time.sleep(POLL_INTERVAL_S)
        opened = self._open_sessions(present)
        if not opened:
            raise InputError("none of the scheduler's workers can take part")
        self._first = next(iter(opened.values()))
        memory_mb = plan.config.limits.memory or min(one.memory_mb for one in opened.values())
        self.limits = Limits(time_s=plan.limits.time_s, memory_mb=memory_mb)
        self._admit(opened)

    @property
    def machines(self) -> list[Machine]:
        """The type of machine of each worker."""
        return [worker.machine for worker in self.admitted.values()]

    def update_manifest(self, manifest: Manifest) -> Manifest:
        """The manifest, with the workers in place of the harness's own machine."""
        keys = ("machine", "caches", "cpu_quota", "method", "versions")
        fields = {key: getattr(self._first, key) for key in keys}
        return manifest.model_copy(update=fields | {"limits": self.limits})

    def has_caller(self, caller: str) -> bool:
        """Whether the `RpcClient` of this name belongs to an admitted worker."""
        return any(worker.caller == caller for worker in self.admitted.values())

    def resource(self, machine: Machine) -> str:
        """The name of the Dask resource that each admitted worker of this type holds once."""
        return f"{self._client.id} on {machine}"

    def refresh(self) -> bool:
        """Take note of new and lost workers, and return whether one was admitted."""
        present = require_connection(self._client).run_on_scheduler(list_workers)
        for worker in self.admitted.keys() - present.keys():
            machine = self.admitted.pop(worker).machine
            then = (
                "another one takes over"
                if machine in self.machines
                else f"waiting for one with {machine}"
            )
            log.warning("the worker %s is lost; %s", self._addresses[worker], then)
        return self._admit(self._open_sessions(present))

    def forget(self, worker: str) -> None:
        """Treat a worker whose session has closed as a new one."""
        self.admitted.pop(worker, None)
        self._addresses.pop(worker, None)

    def close(self) -> None:
        addresses = [self._addresses[worker] for worker in self.admitted]
        with suppress(Exception):  # A session that is not reached closes by itself.
            run = partial(require_connection(self._client).run, callback_timeout=CLOSE_TIMEOUT_S)
            run(session.close_session, self._client.id, workers=addresses, on_error="ignore")

    def _open_sessions(self, present: dict[str, str]) -> dict[str, WorkerInfo]:
        new = {
            worker: address for worker, address in present.items() if worker not in self._addresses
        }
        self._addresses |= new
        arguments = self._client.id, session.software_versions(), self._pickled_plan
        return self._call_each(list(new), session.open_session, *arguments)

    def _admit(self, opened: dict[str, WorkerInfo]) -> bool:
        before = len(self.admitted)
        for worker, info in opened.items():
            if reason := self._reason_to_refuse(info):
                log.warning("the worker %s is refused: %s", self._addresses[worker], reason)
                self._call_each([worker], session.close_session, self._client.id)
            elif self._call_each([worker], session.admit, self.resource(info.machine)):
                self.admitted[worker] = info
        hosts = Counter(worker.host for worker in self.admitted.values())
        for host in sorted({worker.host for worker in opened.values()}):
            if hosts[host] > 1:
                log.warning(
                    "%d workers share the host %s and disturb each other's times; start one a host",
                    hosts[host],
                    host,
                )
        return len(self.admitted) > before

    def _reason_to_refuse(self, worker: WorkerInfo) -> str | None:
        if worker.method != self._first.method:
            return f"it measures by the method {worker.method}, not {self._first.method}"
        if not self._plan.config.limits.memory and worker.memory_mb < 0.99 * self.limits.memory_mb:
            return f"it has too little memory for the limit of {self.limits.memory_mb:g} MB"
        return None

    def _call_each(self, workers: list[str], function: Any, *arguments: Any) -> dict[str, Any]:
        """Call a function on some workers, and refuse those on which it fails."""
        by_address = {self._addresses[worker]: worker for worker in workers}
        run = partial(self._client.run, function, *arguments, on_error="return")

        def call(address: str) -> Any:
            try:
                return run(workers=[address], callback_timeout=REPLY_TIMEOUT_S)[address]
            except TimeoutError:
                return InputError(f"it has not answered within {REPLY_TIMEOUT_S} s")

        pool = ThreadPoolExecutor(len(by_address) or 1)
        try:
            results = dict(zip(by_address, pool.map(call, by_address), strict=True))
        finally:
            pool.shutdown(wait=False)
        for address, error in results.items():
            if isinstance(error, Exception):
                reason = error if isinstance(error, InputError) else repr(error)
                log.warning("the worker %s is refused: %s", address, reason)
        return {
            by_address[address]: result
            for address, result in results.items()
            if not isinstance(result, Exception)
        }
