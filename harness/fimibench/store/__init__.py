"""The run folder, in which measurements are stored.

`format` defines what its files hold, `files` reads and writes them, and `folder` locks a folder
and resumes the run in it.
"""

from fimibench.store.files import append, read_manifest, read_run, replace_lines, write_manifest
from fimibench.store.format import (
    FORMAT_VERSION,
    MANIFEST,
    MEASUREMENTS,
    WORK,
    ContestantInfo,
    DatasetInfo,
    DatasetKey,
    Factor,
    Kind,
    Limits,
    Machine,
    Manifest,
    Method,
    Missing,
    Output,
    Params,
    Row,
    Run,
    Status,
    Verified,
    WorkRow,
    dataset_key,
)

__all__ = [
    "FORMAT_VERSION",
    "MANIFEST",
    "MEASUREMENTS",
    "WORK",
    "ContestantInfo",
    "DatasetInfo",
    "DatasetKey",
    "Factor",
    "Kind",
    "Limits",
    "Machine",
    "Manifest",
    "Method",
    "Missing",
    "Output",
    "Params",
    "Row",
    "Run",
    "Status",
    "Verified",
    "WorkRow",
    "append",
    "dataset_key",
    "read_manifest",
    "read_run",
    "replace_lines",
    "write_manifest",
]
