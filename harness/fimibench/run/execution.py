"""Carries out a plan: prepares the data, opens the run folder, and stores each measurement."""

import logging
from collections.abc import Collection
from contextlib import AbstractContextManager, closing, nullcontext
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from fimibench import store
from fimibench.datasets import DatasetUnavailable
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.plan.inputs import Input, prepare
from fimibench.plan.series import Plan, Series
from fimibench.plan.sources import Source
from fimibench.run.recorder import Recorder
from fimibench.run.sweep import PreparedSeries, measure_group, supports_of, warm_up_jobs
from fimibench.store import Factor, Machine, Manifest, Method, Missing, Row, Run, machine
from fimibench.store.folder import check_available, new_folder, open_run
from fimibench.store.scratch import scratch_folder
from fimibench.terminal import Progress
from fimine import InputError
from fimine.errors import unknown
from fimine.runtime.resources import cpu_quota

if TYPE_CHECKING:
    from fimibench.run.cluster.dispatch import Dispatcher

log = logging.getLogger("fimibench")


def run_plan(
    plan: Plan,
    out: Path | None,
    data_dir: Path | None,
    redo: Collection[str],
    progress: Progress,
    scheduler: str | None = None,
) -> Run | None:
    """Measure what the folder `out` still lacks, and return the whole run.

    Return None if the plan has no series for which the data and a contestant are available.
    """
    labels = [info.label for info in plan.contestants]
    for label in set(redo) - set(labels):
        raise InputError(f"--redo: {unknown('miner', label, labels)}")
    if out:
        check_available(out)
    method = choose_method()
    with (
        scratch_folder() as scratch,
        nullcontext() if scheduler is None else _connect(scheduler, plan, progress) as cluster,
    ):
        inputs, missing = prepare_inputs(plan, scratch, data_dir, progress)
        prepared = [
            (series, inputs[series.source]) for series in plan.series if series.source in inputs
        ]
        if not prepared:
            return None
        manifest = manifest_of(plan, prepared, missing, method)
        if cluster:
            manifest = cluster.workers.update_manifest(manifest)
            with _open_folder(out, manifest, redo, cluster.workers.machines) as run:
                cluster.measure(_make_recorder(prepared, run, progress))
        else:
            runner = JobRunner(scratch, plan.limits, method, plan.compares_whole_processes)
            with _open_folder(out, manifest, redo) as run, closing(runner.servers):
                _measure_locally(prepared, run, runner, progress)
        return run


def prepare_inputs(
    plan: Plan, scratch: Path, data_dir: Path | None, progress: Progress
) -> tuple[dict[Source, Input], list[Missing]]:
    """Prepare the input file of each source, and list a preset's datasets that are unavailable."""
    inputs: dict[Source, Input] = {}
    missing: dict[str, Missing] = {}
    for number, source in enumerate(dict.fromkeys(series.source for series in plan.series)):
        if source.name in missing:
            continue
        progress.say(f"Preparing {source}")
        with source.origin.locating_errors():
            try:
                inputs[source] = prepare(source, scratch / f"input-{number}", data_dir)
            except DatasetUnavailable as error:
                if not source.origin.document.preset:
                    raise
                log.warning("%s", error)
                missing[source.name] = Missing(what="dataset", name=source.name, reason=str(error))
    unfit = (
        (contestant.label, series.source.name)
        for series in plan.series
        if series.source in inputs
        for contestant in series.contestants
        if not inputs[series.source].fits(contestant.input_format)
    )
    for label, dataset in dict.fromkeys(unfit):
        log.warning("%s is left out on %s, since its input format cannot hold it", label, dataset)
    return inputs, list(missing.values())


def manifest_of(
    plan: Plan, prepared: list[PreparedSeries], missing: list[Missing], method: Method
) -> Manifest:
    config = plan.config
    datasets = {
        store.dataset_key(data.info.name, data.info.params): data.info for _, data in prepared
    }
    factors = [
        Factor(
            dataset=data.info.name,
            params=data.info.params,
            task=series.task,
            support=supports_of(series, data)[0],
            output=series.output,
            baseline=series.baseline,
            factor=series.factor,
        )
        for series, data in prepared
        if series.baseline and series.factor
    ]
    return Manifest(
        format_version=store.FORMAT_VERSION,
        name=str(config.name),
        started=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        machine=machine.this_machine(),
        caches=machine.cache_sizes(),
        cpu_quota=cpu_quota(),
        method=method,
        versions=machine.versions(),
        commit=machine.commit_of(config.origin.document.folder),
        limits=plan.limits,
        baseline=config.baseline,
        report=config.report,
        datasets=list(datasets.values()),
        contestants=plan.contestants,
        series=[_series_info(series, data) for series, data in prepared],
        factors=factors,
        missing=[*missing, *plan.missing_contestants],
        config=config.model_dump(mode="json", exclude_defaults=True, exclude={"extends"}),
    )


def _series_info(series: Series, data: Input) -> store.SeriesInfo:
    return store.SeriesInfo(
        dataset=data.info.name,
        params=data.info.params,
        task=series.task,
        supports={support.count(data.info.rows or 0): support.text for support in series.supports},
        threshold=series.threshold,
    )


def _open_folder(
    folder: Path | None, manifest: Manifest, redo: Collection[str], others: Collection[Machine] = ()
) -> AbstractContextManager[Run]:
    return open_run(folder or new_folder(manifest.name), manifest, redo, others)


def _make_recorder(prepared: list[PreparedSeries], run: Run, progress: Progress) -> Recorder:
    if run.rows:
        progress.say(f"Resuming from the {len(run.rows):,} measurements in {run.folder}")
    else:
        progress.say(f"Storing the run in {run.folder}")
    return Recorder(prepared, run, progress)


def _measure_locally(
    prepared: list[PreparedSeries], run: Run, runner: JobRunner, progress: Progress
) -> None:
    recorder, here = _make_recorder(prepared, run, progress), machine.this_machine()
    for group in recorder.unfinished:
        if group.machine not in (None, here):
            raise InputError(
                f"cannot resume {group} here: it was begun on another machine ({group.machine})"
            )
    if recorder.unfinished:
        progress.say("Warming up; a miner is compiled when it is first used")
    remaining = [one for group in recorder.unfinished for one in group.prepared]
    runner.servers.prepare(warm_up_jobs(remaining, runner.scratch))
    recorder.start()
    for group in recorder.unfinished:
        for line in measure_group(group.prepared, runner, group.lines):
            if isinstance(line, Row) and here != run.manifest.machine:
                line.machine = here
            recorder.add(group, line)
        recorder.finish(group)


def _connect(address: str, plan: Plan, progress: Progress) -> "AbstractContextManager[Dispatcher]":
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask; install it with the extra 'cluster'")
    from fimibench.run.cluster.dispatch import connect

    return connect(address, plan, progress)
