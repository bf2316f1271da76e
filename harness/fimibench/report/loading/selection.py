"""Applies the settings that name miners, datasets and tasks to those that a run has."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from fimibench.analysis.runs import Measurement
from fimibench.config.report import ReportSettings
from fimine.errors import InputError, unknown

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class Selection:
    """The part of a run that is shown. Miners go by the names that `style` gives them."""

    settings: ReportSettings  # Its `style` is keyed by those names.
    names: dict[str, str]  # for each label in the run, shown or not
    miners: list[str]
    datasets: list[str]
    tasks: list[str]
    focus: str | None

    def includes(self, miner: str, dataset: str, task: str) -> bool:
        return miner in self.miners and dataset in self.datasets and task in self.tasks

    def apply(self, rows: Iterable[Measurement]) -> list[Measurement]:
        renamed = (row | {"miner": self.names[row["miner"]]} for row in rows)
        return [row for row in renamed if self.includes(row["miner"], row["dataset"], row["task"])]


def select(
    rows: list[Measurement],
    labels: list[str],
    stored: Mapping[str, Any],
    given: Mapping[str, Any],
    absent: Collection[str] = (),
) -> Selection:
    """Check the `given` settings, which override the `stored` ones, and find what they name.

    An unknown name is an error if it was given. If it was stored, or is among the things that the
    run had to leave out, it is only reported.
    """
    try:
        settings = ReportSettings.model_validate({**stored, **given})
    except ValidationError as error:
        first = error.errors()[0]
        key, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise InputError(f"report setting {key}: {cause}") from None

    def find(key: str, what: str, wanted: Iterable[str] | None, known: list[str]) -> list[str]:
        found = []
        for name in wanted or []:
            if not (matches := matching(name, known)):
                if key in given and name not in absent:
                    raise InputError(unknown(what, name, known))
                log.warning("The report's setting %s names %r, which is not in the run.", key, name)
            found += matches
        return list(dict.fromkeys(found))

    names = {label: label for label in labels}
    styles = {}
    for key, style in settings.style.items():
        for label in find("style", "miner", [key], labels):
            names[label] = (style.name or key) + label.removeprefix(key)
            # Several miners that one key stands for must not look alike.
            styles[names[label]] = style if label == key else type(style)(note=style.note)
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise InputError(f"report setting style: {count} miners would be called {name!r}")

    def miners(key: str, wanted: Iterable[str] | None) -> list[str]:
        known = list(dict.fromkeys([*labels, *names.values()]))
        return list(dict.fromkeys(names.get(m, m) for m in find(key, "miner", wanted, known)))

    datasets, tasks = (list(dict.fromkeys(row[key] for row in rows)) for key in ("dataset", "task"))
    return Selection(
        settings.model_copy(update={"style": styles}),
        names,
        miners=miners("miners", settings.miners) or list(names.values()),
        datasets=find("datasets", "dataset", settings.datasets, datasets) or datasets,
        tasks=find("tasks", "task", settings.tasks, tasks) or tasks,
        focus=next(iter(miners("focus", [settings.focus] if settings.focus else None)), None),
    )


def matching(name: str, known: list[str]) -> list[str]:
    """Return what a name stands for: itself, or else each `name [some run]`."""
    return [name] if name in known else [one for one in known if one.startswith(f"{name} [")]
