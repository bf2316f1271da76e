"""Lists and checks everything that a config asks for, before any data is read or measured."""

from dataclasses import dataclass

from fimibench.config.report import ReportSettings
from fimibench.config.schema import Config, DatasetSection
from fimibench.config.values import parse_percentage
from fimibench.contestants.base import Contestant
from fimibench.contestants.checkout import Checkout
from fimibench.contestants.resolver import ContestantResolver
from fimibench.contestants.types.peers import is_program
from fimibench.plan.sources import Source, sources_of
from fimibench.store import ContestantInfo, Limits, Missing, Output
from fimibench.store.machine import default_limits
from fimine.data.support import Support
from fimine.errors import unknown
from fimine.kinds import KINDS
from fimine.search.kind import Kind

MAX_MEASUREMENTS = 1_000_000


@dataclass(frozen=True)
class Series:
    """One dataset and task with all its contestants, measured from high supports to low ones."""

    source: Source
    task: str
    supports: list[Support]  # Empty for `auto`, and for a kind of pattern that has no support.
    threads: list[int]
    output: Output
    contestants: list[Contestant]
    repeats: int
    counters: bool
    baseline: str | None
    factor: float | None
    threshold: float | None  # The smallest change that fails the gate, if the config sets one.

    @property
    def auto(self) -> bool:
        """Whether the supports are chosen from the data, as `supports: auto` asks."""
        return KINDS[self.source.kind].has_support and not self.supports

    @property
    def measurements_per_support(self) -> int:
        """The number of measurements at each support, if none fails."""
        return len(self.threads) * len(self.contestants) * self.repeats

    @property
    def n_measurements(self) -> int:
        """The number of measurements if none fails. With `auto`, this is a lower bound."""
        return max(len(self.supports), 1) * self.measurements_per_support


@dataclass(frozen=True)
class Plan:
    """All series of a config, with the contestants that take part and those that are missing."""

    config: Config
    series: list[Series]
    contestants: list[ContestantInfo]
    missing_contestants: list[Missing]
    limits: Limits

    @property
    def compares_whole_processes(self) -> bool:
        """Whether the run's report will rank by `process_s`."""
        measure = self.config.report.get("measure")
        return measure == "process_s" if measure else any(map(is_program, self.contestants))


def make_plan(config: Config, checkout: Checkout | None = None) -> Plan:
    """Expand and check a config. With a `checkout`, the contestants are those of that revision."""
    resolver = ContestantResolver(config, checkout)
    series: list[Series] = []
    n_measurements = 0
    for dataset in config.datasets:
        added = _series_of(dataset, config, resolver)
        n_measurements += sum(one.n_measurements for one in added)
        if n_measurements > MAX_MEASUREMENTS:
            raise dataset.origin.error(f"the plan has more than {MAX_MEASUREMENTS:,} measurements")
        series += added
    _check_names_are_unique(series)
    labels = list(
        dict.fromkeys([*(miner.effective_label for miner in config.miners), *resolver.infos])
    )
    known = [*labels, *resolver.missing]
    if config.baseline and config.baseline not in known:
        raise config.origin.error(unknown("miner", config.baseline, known), "baseline")
    _check_report(config, known)
    defaults = default_limits()
    limits = Limits(
        time_s=config.limits.time or defaults.time_s,
        memory_mb=config.limits.memory or defaults.memory_mb,
    )
    contestants = [resolver.infos[label] for label in labels if label in resolver.infos]
    return Plan(config, series, contestants, list(resolver.missing.values()), limits)


def _series_of(
    dataset: DatasetSection, config: Config, resolver: ContestantResolver
) -> list[Series]:
    sources = sources_of(dataset)
    kind = KINDS[sources[0].kind]
    supports = [Support.parse(given) for given in dataset.supports or [] if given != "auto"]
    tasks = _tasks(dataset, config, kind)
    by_task = {task: resolver.contestants(dataset, kind.name, task) for task in tasks}
    if not any(by_task.values()) and not resolver.missing:
        raise dataset.origin.error(f"none of its miners can do the task {' or '.join(by_task)}")
    baseline = dataset.baseline or config.baseline
    threshold = dataset.threshold or config.threshold
    if dataset.factor:
        if len(tasks) * len(sources) > 1 or (kind.has_support and len(supports) != 1):
            raise dataset.origin.error(
                "a factor applies to one dataset, task and support", "factor"
            )
        labels = [
            *(one.label for contestants in by_task.values() for one in contestants),
            *resolver.missing,
        ]
        if baseline not in labels:
            message = f"a factor needs a 'baseline' among {', '.join(labels)}"
            raise dataset.origin.error(message, "baseline" if dataset.baseline else "factor")
    return [
        Series(
            source=source,
            task=task,
            supports=supports,
            threads=list(dict.fromkeys(dataset.threads or config.threads)),
            output=dataset.output or config.output,
            contestants=contestants,
            repeats=config.repeats,
            counters=config.counters,
            baseline=baseline,
            factor=dataset.factor,
            threshold=parse_percentage(threshold) if threshold else None,
        )
        for source in sources
        for task, contestants in by_task.items()
        if contestants
    ]


def _tasks(dataset: DatasetSection, config: Config, kind: Kind) -> list[str]:
    """Return the dataset's tasks, or else the config's that the kind has, or else its default."""
    for task in dataset.tasks or []:
        if task not in kind.tasks:
            raise dataset.origin.error(unknown(f"task for {kind.name}", task, kind.tasks), "tasks")
    shared = [task for task in config.tasks or [] if task in kind.tasks]
    return dataset.tasks or shared or [kind.default_task]


def _check_report(config: Config, labels: list[str]) -> None:
    """Check the miners that the report's settings name now, and not after hours of measuring."""
    settings = ReportSettings.model_validate(config.report)
    focus = [settings.focus] if settings.focus else []
    named = {"miners": settings.miners or [], "style": list(settings.style), "focus": focus}
    for key, wanted in named.items():
        for label in wanted:
            if label not in labels:
                raise config.origin.error(unknown("miner", label, labels), "report", key)
    names = {label: label for label in labels}
    names |= {label: style.name for label, style in settings.style.items() if style.name}
    if len(set(names.values())) < len(names):
        raise config.origin.error("two miners would be shown under one name", "report", "style")


def _check_names_are_unique(series: list[Series]) -> None:
    """Stored rows identify a dataset by its name and swept values, so these must be unique."""
    seen: dict[tuple[object, ...], Source] = {}
    for source in (one.source for one in series):
        first = seen.setdefault((source.name, *source.swept.items()), source)
        if _identity(first) != _identity(source):
            raise source.origin.error(
                f"two different datasets are called {source.name!r}; give one its own 'name'"
            )


def _identity(source: Source) -> tuple[object, ...]:
    """One file is a different dataset if it is read with other options or for another kind."""
    return source.data, source.kind, source.read_options
