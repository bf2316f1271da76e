"""Converts measurements to a pandas DataFrame, and back."""

from pathlib import Path

import pandas as pd

from fimibench.analysis.runs import SHAPE_COLUMNS, Measurement, labels, measurements, read_runs
from fimibench.store import Row

INTEGERS = ["support", "count", *SHAPE_COLUMNS]
FLOATS = ["job_s", "process_s", "cpu_s", "queued_s", "peak_mb", "job_mb"]


def load(*runs: Path | str) -> pd.DataFrame:
    """Return the measurements of one or more run folders, one row for each repetition.

    The columns are the fields of `measurements.jsonl`, one for each swept parameter, and the
    run, the machine, the kind of pattern and the shape of the data. docs/reports.md lists them.
    """
    named = read_runs(runs)
    rows = [dict(measurement["params"]) | measurement for measurement in measurements(named)]
    columns = dict.fromkeys([*Row.model_fields, *(key for row in rows for key in row), *INTEGERS])
    frame = pd.DataFrame(rows, columns=list(columns)).astype(dict.fromkeys(FLOATS, float))
    for column in INTEGERS:
        # pandas would turn a column with missing values into floats, which round large counts.
        values = [row[column] for row in rows]
        fits = max(filter(None, values), default=0) < 2**63
        frame[column] = pd.Series(values, dtype="Int64" if fits else object)
    # Filtering a frame keeps its categories, so a miner has the same colour in every plot.
    frame["miner"] = pd.Categorical(frame["miner"], labels(named))
    return frame


def to_measurements(frame: pd.DataFrame) -> list[Measurement]:
    return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))
