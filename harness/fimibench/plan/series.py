"""The plan: all that a config asks for, checked, before any data is read or anything runs."""

from dataclasses import dataclass

from fimibench.config.schema import Config, DatasetEntry
from fimibench.config.values import TASKS
from fimibench.contestants.base import Contestant
from fimibench.contestants.checkout import Checkout
from fimibench.contestants.resolver import ContestantResolver
from fimibench.plan.sources import Source, sources_of
from fimibench.store import ContestantInfo, Kind, Limits, Missing, Output
from fimibench.store.machine import default_limits
from fimine.data.support import Support
from fimine.errors import unknown

MAX_MEASUREMENTS = 1_000_000
TASKS_OF: dict[Kind, tuple[str, ...]] = {"itemsets": TASKS, "cliques": ("all", "maximal")}
DEFAULT_TASK: dict[Kind, str] = {"itemsets": "all", "cliques": "maximal"}


@dataclass(frozen=True)
class Series:
    """The unit of work: one dataset and task with all its contestants, down its supports."""

    source: Source
    task: str
    supports: list[Support]  # Empty for a graph and for `auto`.
    threads: list[int]
    output: Output
    contestants: list[Contestant]
    repeats: int
    counters: bool
    baseline: str | None
    factor: float | None

    @property
    def auto(self) -> bool:
        return self.source.kind == "itemsets" and not self.supports

    @property
    def per_support(self) -> int:
        """The number of measurements at each support, if none fails."""
        return len(self.threads) * len(self.contestants) * self.repeats

    @property
    def size(self) -> int:
        return max(len(self.supports), 1) * self.per_support


@dataclass(frozen=True)
class Plan:
    config: Config
    series: list[Series]
    contestants: list[ContestantInfo]
    missing_peers: list[Missing]
    limits: Limits


def make_plan(config: Config, checkout: Checkout | None = None) -> Plan:
    resolver = ContestantResolver(config, checkout)
    series: list[Series] = []
    size = 0
    for entry in config.datasets:
        added = _series_of(entry, config, resolver)
        size += sum(one.size for one in added)
        if size > MAX_MEASUREMENTS:
            raise entry.origin.error(f"the plan has more than {MAX_MEASUREMENTS:,} measurements")
        series += added
    _check_names(series)
    labels = list(dict.fromkeys([*(miner.title for miner in config.miners), *resolver.infos]))
    known = [*labels, *resolver.missing]
    if config.baseline and config.baseline not in known:
        raise config.origin.error(unknown("miner", config.baseline, known), "baseline")
    for label in config.report.get("miners") or []:
        if label not in known:
            raise config.origin.error(unknown("miner", label, known), "report", "miners")
    defaults = default_limits()
    limits = Limits(
        time_s=config.limits.time or defaults.time_s,
        memory_mb=config.limits.memory or defaults.memory_mb,
    )
    contestants = [resolver.infos[label] for label in labels if label in resolver.infos]
    return Plan(config, series, contestants, list(resolver.missing.values()), limits)


def _series_of(entry: DatasetEntry, config: Config, resolver: ContestantResolver) -> list[Series]:
    sources = sources_of(entry)
    kind = sources[0].kind
    supports = [Support.parse(given) for given in entry.supports or [] if given != "auto"]
    teams = {task: resolver.contestants(entry, kind, task) for task in _tasks(entry, config, kind)}
    if not any(teams.values()) and not resolver.missing:
        raise entry.origin.error(f"none of its miners can do the task {' or '.join(teams)}")
    baseline = entry.baseline or config.baseline
    if entry.factor:
        if len(teams) * len(sources) > 1 or len(supports) != (kind == "itemsets"):
            raise entry.origin.error("a factor is for one dataset, task and support", "factor")
        labels = [*(one.label for team in teams.values() for one in team), *resolver.missing]
        if baseline not in labels:
            message = f"a factor needs a 'baseline' among {', '.join(labels)}"
            raise entry.origin.error(message, "baseline" if entry.baseline else "factor")
    return [
        Series(
            source=source,
            task=task,
            supports=supports,
            threads=list(dict.fromkeys(entry.threads or config.threads)),
            output=entry.output or config.output,
            contestants=team,
            repeats=config.repeats,
            counters=config.counters,
            baseline=baseline,
            factor=entry.factor,
        )
        for source in sources
        for task, team in teams.items()
        if team
    ]


def _tasks(entry: DatasetEntry, config: Config, kind: Kind) -> list[str]:
    for task in entry.tasks or []:
        if task not in TASKS_OF[kind]:
            raise entry.origin.error(unknown("task of a graph", task, TASKS_OF[kind]), "tasks")
    shared = [task for task in config.tasks or [] if task in TASKS_OF[kind]]
    return entry.tasks or shared or [DEFAULT_TASK[kind]]


def _check_names(series: list[Series]) -> None:
    """Rows know a dataset by its name and swept values, so those must tell datasets apart."""
    seen: dict[tuple[object, ...], Source] = {}
    for source in (one.source for one in series):
        first = seen.setdefault((source.name, *source.swept.items()), source)
        if (first.data, first.reading) != (source.data, source.reading):
            raise source.origin.error(
                f"two different datasets are called {source.name!r}; give one its own 'name'"
            )
