"""Run folders with made-up measurements."""

from itertools import product

from fimibench import store
from fimibench.analysis.results import summarize
from fimibench.analysis.rules import JOB
from fimibench.analysis.runs import measurements, read_runs

MACHINE = {"cpu": "Some CPU", "cores": 2, "system": "Linux"}


def rows(miner, seconds, dataset="toy", task="all", support=10, **fields):
    """Return a row for each of the times in `seconds`. A status in place of a time is a failure."""
    outcomes = seconds if isinstance(seconds, list) else [seconds]
    return [
        store.Row(
            **{
                "dataset": dataset,
                "task": task,
                "miner": miner,
                "support": support,
                "threads": 1,
                "params": {},
                "output": "discard",
                "repeat": repeat,
                **_outcome(outcome),
                **fields,
            }
        )
        for repeat, outcome in enumerate(outcomes, 1)
    ]


def _outcome(outcome):
    if isinstance(outcome, str):
        measures = dict.fromkeys(["job_s", "process_s", "cpu_s", "peak_mb", "job_mb"])
        return {"status": outcome, "count": None, "verified": "none", **measures}
    times = {"job_s": outcome, "process_s": outcome + 1.5, "cpu_s": outcome}
    return {
        "status": "ok",
        "count": 100,
        "verified": "digest",
        "peak_mb": 150,
        "job_mb": 5,
        **times,
    }


def write_run(folder, *groups, data=None, who=None, **manifest):
    """Write a run folder that holds these groups of rows, and return the folder.

    `data` and `who` hold further fields for the manifest's entries, by dataset and by contestant. A
    dataset is a graph if its rows have no support, unless `data` gives another kind.
    """
    lines = [row for group in groups for row in group]
    measured = [row for row in lines if isinstance(row, store.Row)]
    datasets = {(row.dataset, str(row.params)): _dataset(row) for row in measured}
    contestant = {"kind": "builtin", "implementation": "fimine", "version": "1", "sha256": "c0de"}
    fields = {
        "format_version": store.FORMAT_VERSION,
        "name": folder.name,
        "started": "2027-01-01T00:00:00Z",
        "machine": MACHINE,
        "method": "fork",
        "versions": {"python": "3.12"},
        "limits": {"time_s": 60, "memory_mb": 4000},
        "datasets": [d | (data or {}).get(d["name"], {}) for d in datasets.values()],
        "contestants": [
            {"label": label, "miner": label, **contestant, **(who or {}).get(label, {})}
            for label in dict.fromkeys(row.miner for row in measured)
        ],
        "config": {},
    }
    folder.mkdir(parents=True)
    store.write_manifest(folder, store.Manifest.model_validate(fields | manifest))
    for line in lines:
        store.append(folder, line)
    return folder


def results_of(*folders):
    return summarize(measurements(read_runs(folders)), JOB)


def _dataset(row):
    if row.support is None:
        degree = 2 * row.params.get("distance", 5)
        shape = {"kind": "cliques", "vertices": row.params.get("n", 50), "max_degree": degree}
    else:
        size = row.params.get("rows", 1000)
        shape = {"kind": "itemsets", "rows": size, "items": 20, "mean_length": 5}
    return {"name": row.dataset, "params": row.params, "sha256": "da7a", **shape}


HOSTILE = '</script><img src=x onerror="document.title=1"> --a_b & 50% $x$ {é中}'


def write_troubled_run(folder, **manifest):
    """Write a run with time-outs, a crash, a wrong answer, a command and a hostile label."""
    speeds = {"lcm": 0.2, "eclat": 3, "apriori": 11, HOSTILE: 0.6, "flaky": 1.1, "liar": 0.4}
    failures = {
        ("flaky", "chess", "all", 300): "crashed",
        ("liar", "chess", "closed", 600): "wrong",
    }
    groups = []
    for dataset, task, (miner, speed) in product(
        ("chess", "shop"), ("all", "closed"), speeds.items()
    ):
        for step, support in enumerate((900, 600, 300, 100)):
            seconds = speed * (4 if dataset == "chess" else 2) ** step
            outcome = "timeout" if seconds > 60 else [seconds, 1.02 * seconds, 0.97 * seconds]
            fields = {}
            if failure := failures.get((miner, dataset, task, support)):
                outcome, fields["note"] = failure, f"<b>{failure}</b> " + "with a long note " * 9
            elif outcome != "timeout":
                fields = {"count": 70 * 9**step, "peak_mb": 60 + 9 * speed * (step + 1)}
            groups.append(rows(miner, outcome, dataset, task, support, **fields))
    data = {name: {"family": "made up"} for name in ("chess", "shop")}
    who = {HOSTILE: {"kind": "command", "miner": None}}
    return write_run(folder, *groups, data=data, who=who, **manifest)
